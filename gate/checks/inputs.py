"""The facts that a check starts from. A check's helpers take only the ones that they need."""

import os
from contextlib import suppress
from functools import cached_property
from typing import Final

from gate.checks.documentation import is_documentation_only
from gate.config import Config
from gate.config.policy import Policy, is_config, read_policy
from gate.core.model import GateError
from gate.core.options import Options
from gate.github.remote import Remote
from gate.repo.checkout import Checkout
from gate.repo.event import Event, read_event
from gate.repo.history import Commits
from gate.repo.reader import Reader
from gate.repo.state import States
from gate.repo.workspace import Workspace


class Inputs:
    def __init__(self, options: Options, policy: Policy, checkout: Checkout, reader: Reader, remote: Remote) -> None:
        self.options: Final = options
        self.policy: Final = policy
        self.config: Final = policy.config
        self.checkout: Final = checkout
        self.reader: Final = reader
        self.remote: Final = remote
        self.states: Final = States(checkout, reader)

    def refreshed(self, options: Options | None = None) -> Inputs:
        """After commands have run, the checkout may hold new files and new state."""
        return Inputs(options or self.options, self.policy, self.checkout.refreshed(), self.reader, self.remote)

    @cached_property
    def documentation_only(self) -> bool:
        criteria = self.options.criteria or self.config.section("criteria").get("from", ())
        return is_documentation_only(self.checkout, self.config, criteria)


def read_inputs(options: Options, workspace: Workspace, reader: Reader | None = None) -> Inputs:
    reader, event = reader or Reader(workspace.name_of), read_event(workspace.environment)
    requested = options.config or os.environ.get("FORGE_CONFIG", "")
    has_commits = workspace.git or options.base or event.head
    commits = workspace.history.commits(event, options.base) if has_commits else Commits()
    policy = read_policy(workspace, reader, commits.base, requested)
    # Where git knows no default branch the config may name one, and the policy then comes from there.
    if (branch := policy.config.default_branch) and workspace.git and not (options.base or event.base):
        commits = workspace.history.commits(event, "", branch)
        policy = read_policy(workspace, reader, commits.base, requested) if commits.base else policy
    checkout = Checkout(workspace, event, commits)
    return Inputs(options, policy, checkout, reader, Remote(checkout, policy.config, options.base, options.prs))


def minimal_inputs(options: Options, workspace: Workspace, reader: Reader) -> Inputs:
    """Enough to publish an ERROR when the event, the commits or the config cannot be read."""
    event = Event()
    with suppress(GateError):
        event = read_event(workspace.environment)
    is_forge = workspace.path(options.config or "forge.yaml").name == "forge.yaml"
    config = Config()
    with suppress(GateError):
        config = Config(forge=is_forge and is_config(workspace.path("forge.yaml")))
    checkout = Checkout(workspace, event, Commits())
    return Inputs(options, Policy(config), checkout, reader, Remote(checkout, config, options.base, options.prs))
