"""Runs a suite on other code than the user's: the base, a commit under bisection, or an agent's work."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gate.checks.tests.attempts import fold
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import Locator
from gate.checks.tests.record.execute import Run, Site, SuiteRunner, Targets
from gate.checks.tests.record.retries import with_retries
from gate.config import Suite
from gate.core import console
from gate.core.model import GateError
from gate.runner.adapters.adapter import Shard, Target
from gate.runner.isolation import Isolation
from gate.runner.process import run_command
from gate.runner.worktree import Worktree


class Elsewhere:
    """A suite in a temporary checkout as it stands. No run sees what an earlier one left behind."""

    def __init__(
        self,
        places: Locator,
        worktree: Worktree,
        suite: Suite,
        side: str,
        store: Path | None = None,
        shard: Shard | None = None,
        is_set_up: bool = False,
    ) -> None:
        self.worktree, self.isolation = worktree, Isolation(worktree, suite)
        self.isolation.prepare()
        if suite.setup and not is_set_up:
            self._set_up()
        self.isolation.forget_imports()
        site = Site(side, worktree.root, worktree.cwd, store or worktree.store, self.isolation.environment)
        self.runner = SuiteRunner(places, self.isolation.suite, site, shard)
        if not is_set_up:
            worktree.keep_untracked()

    def run(self, targets: Targets = None) -> Run:
        self.worktree.clean()
        return self.runner.run(targets)

    def run_narrow(self, targets: Sequence[Target], may_be_empty: bool) -> Run | None:
        self.worktree.clean()
        return self.runner.run_narrow(targets, may_be_empty)

    @property
    def doubt(self) -> str:
        """After a run: why a failure there may not be the code's own."""
        return self.isolation.doubt_about_code() or self.isolation.doubt_about_surroundings()

    def _set_up(self) -> None:
        suite = self.isolation.suite
        console.log(f"gate: {suite.name}: setup")
        folder = self.worktree.cwd / suite.working_dir
        outcome = run_command(
            suite.setup, folder, suite.timeout, env=self.isolation.environment, live=False, strict=True
        )
        if outcome.exit_code:
            how = "timed out" if outcome.timed_out else f"exited {outcome.exit_code}"
            said = outcome.stdout.strip().rpartition("\n")[2][-200:]
            cause = f"the `setup` of suite `{suite.name}` {how}" + (f" ({said})" if said else "")
            raise GateError("command-not-found", cause, "Make it work in a fresh checkout.")


class Execution(NamedTuple):
    results: Results
    attempts: list[dict[str, Any]]
    coverage: Sequence[dict[str, str]]
    doubt_about_code: str
    doubt: str  # that, or any other reason not to believe a failure there


def run_elsewhere(
    places: Locator, worktree: Worktree, suite: Suite, side: str, store: Path, targets: Targets = None
) -> Execution:
    """One run with its retries."""
    there = Elsewhere(places, worktree, suite, side, store)
    runs = with_retries(there.runner, there.run(targets))
    coverage = next((run.coverage for run in reversed(runs) if run.coverage), ())
    results, records = fold([run.attempt for run in runs]), [run.record for run in runs]
    return Execution(results, records, coverage, there.isolation.doubt_about_code(), there.doubt)
