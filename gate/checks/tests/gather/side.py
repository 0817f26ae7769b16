"""Which of a change's files are its test side. Most changes have none, so this reads no file."""

import posixpath
import re
from collections.abc import Sequence

from gate.checks.tests.edits import MANIFESTS, TestEdits
from gate.config import Suite
from gate.config.policy import Policy
from gate.core import paths
from gate.core.cache import cached
from gate.repo.checkout import Checkout

_SETTINGS = (
    r"\.?pytest\.(?:ini|toml)|conftest\.py|(?:site|user)customize\.py|pytest\.py|noxfile\.py|\.mocharc.*|\.rspec|phpunit\.xml.*"
    r"|(?:jest|vitest|vite|ava|karma|playwright)[.-](?:.*\.)?(?:config|conf|setup|workspace|projects)\.\w+|setupTests\.\w+"
)


def is_settings(path: str, suites: Sequence[Suite]) -> bool:
    """A runner's config or set-up file, or a script that a suite's command runs."""
    name = posixpath.basename(path)
    if re.fullmatch(_SETTINGS, name):
        return True
    commands = " ".join(suite.command for suite in suites)
    if name == "Makefile":
        return re.search(r"\bmake\b", commands) is not None
    scripts = re.findall(r"(?:\$\w+)?([\w./-]+\.sh)(?![\w.-])", commands) if name.endswith(".sh") else ()
    return any(f"/{path}".endswith(f"/{script.lstrip('./')}") for script in scripts)


@cached
def candidates(checkout: Checkout, policy: Policy) -> list[str]:
    """The changed paths that may be test side, in whole or in part."""
    layout = checkout.layout
    return [
        path
        for path in (checkout.change.status if checkout.commits.base else ())
        if not paths.is_by_product(path)
        and (
            (layout.is_test(path) and not layout.is_documentation(path))
            or is_settings(path, policy.base_suites)
            or posixpath.basename(path) in MANIFESTS
            or path.endswith(".rs")
        )
    ]


def edited_commands(policy: Policy) -> list[str]:
    return [
        suite.name
        for suite in policy.config.suites
        if (old := policy.at_base(suite))
        and old.command
        and (old.command, old.working_dir) != (suite.command, suite.working_dir)
    ]


@cached
def gather_edits(checkout: Checkout, policy: Policy) -> TestEdits:
    changed, commands = candidates(checkout, policy), edited_commands(policy)
    if not (changed or commands):
        return TestEdits()
    from gate.checks.tests.gather.edits import read_edits

    return read_edits(
        checkout, changed, commands, policy.config.path, lambda path: is_settings(path, policy.base_suites)
    )
