"""Runs a suite on other code than the user's: the base, a commit under bisection, or an agent's work."""

from pathlib import Path
from typing import NamedTuple

from gate.checks.tests.gather.places import Locator
from gate.checks.tests.record.execute import Execution, Site, execute
from gate.config import Suite
from gate.core import console
from gate.core.model import GateError
from gate.runner.isolation import Isolation
from gate.runner.process import run_command
from gate.runner.worktree import Worktree


class Elsewhere(NamedTuple):
    execution: Execution
    doubt_about_code: str
    doubt: str  # that, or any other reason not to believe a failure there


def run_elsewhere(
    places: Locator, worktree: Worktree, suite: Suite, side: str, store: Path, live: bool = True
) -> Elsewhere:
    """The suite's run in the checkout as it stands."""
    isolation = Isolation(worktree, suite)
    isolation.prepare()
    if suite.setup:
        _set_up(worktree, isolation, live)
    isolation.forget_imports()
    site = Site(side, worktree.root, worktree.cwd, store, isolation.environment, live)
    execution, doubt = execute(places, isolation.suite, site), isolation.doubt_about_code()
    return Elsewhere(execution, doubt, doubt or isolation.doubt_about_surroundings())


def _set_up(worktree: Worktree, isolation: Isolation, live: bool) -> None:
    suite = isolation.suite
    if live:
        console.log(f"gate: {suite.name}: setup")
    folder = worktree.cwd / suite.working_dir
    outcome = run_command(suite.setup, folder, suite.timeout, env=isolation.environment, live=live, strict=True)
    if outcome.exit_code:
        how = "timed out" if outcome.timed_out else f"exited {outcome.exit_code}"
        raise GateError(
            "command-not-found", f"the `setup` of suite `{suite.name}` {how}", "Make it work in a fresh checkout."
        )
