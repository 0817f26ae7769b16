"""Bisects the first-parent commits of a change for the one that introduced each new failure."""

from collections.abc import Mapping, Sequence
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Failure, Results
from gate.checks.tests.gather.places import Locator, locator
from gate.checks.tests.record.elsewhere import run_elsewhere
from gate.checks.tests.record.execute import Targets
from gate.checks.tests.record.targets import targets_for
from gate.config import Suite
from gate.core import console
from gate.core.model import GateError
from gate.github.bundle import pulls_of_commits
from gate.repo.freshness import uncommitted
from gate.runner.worktree import Worktree, temporary_worktree

_UNCOMMITTED = ""


def blame(inputs: Inputs, suite: Suite, failures: Sequence[Failure], results: Results) -> dict[str, Any]:
    base, head = inputs.checkout.start, inputs.checkout.commits.head or ""
    places = locator(inputs.checkout, inputs.config)
    targets = targets_for((failure.id for failure in failures), results, places, suite.name)
    git = inputs.checkout.history.git
    # A test merge commit's first parent is the base itself; the commits to blame are those of its other side.
    tip = next((parent for parent in git.parents(head)[1:] if parent == inputs.checkout.event.head), head)
    inputs.checkout.history.complete(base, tip)
    commits = git.text("rev-list", "--first-parent", "--reverse", f"{base}..{tip}").split()
    commits += [head] if tip != head else []
    commits += [_UNCOMMITTED] if uncommitted(inputs.checkout) or not commits else []
    with temporary_worktree(inputs.checkout) as worktree:
        search = _Search(places, worktree, suite._replace(retries=0), commits, targets)
        suspects = {failure.id: search.narrow(failure) for failure in failures}
    pulls = pulls_of_commits(
        inputs.remote, sorted({found[0] for found in suspects.values() if len(found) == 1 and found[0]})
    )
    culprits = [{"group": test[0], "name": test[1], **_culprit(found, pulls)} for test, found in suspects.items()]
    untestable = [commit for commit, results in search.runs.items() if results is None or commit in search.unclear]
    return {"culprits": culprits, "untestable": untestable, "steps": len(search.runs)}


def _culprit(suspects: Sequence[str], pulls: Mapping[str, int]) -> dict[str, Any]:
    if len(suspects) > 1:
        return {"commit": None, "pr": None, "candidates": list(filter(None, suspects))}
    return {"commit": suspects[0] or None, "pr": pulls.get(suspects[0])}


class _Search:
    """One run of a commit answers for every failure, so failures with one cause cost no more than one."""

    def __init__(
        self, places: Locator, worktree: Worktree, suite: Suite, commits: Sequence[str], targets: Targets
    ) -> None:
        self.targets = targets
        self.places, self.worktree, self.suite, self.commits = places, worktree, suite, commits
        self.runs: dict[str, Results | None] = {}
        self.unclear: set[str] = set()

    def narrow(self, failure: Failure) -> Sequence[str]:
        """The commits that may have introduced a failure: one, unless some could not be tested."""
        good, bad, passed_over = -1, len(self.commits) - 1, set[int]()
        while open_positions := [at for at in range(good + 1, bad) if at not in passed_over]:
            tested = [at for at in open_positions if self.commits[at] in self.runs]
            position = min(tested or open_positions, key=lambda at: abs(2 * at - good - bad))
            fails = self._fails(self.commits[position], failure.id)
            if fails is None:
                passed_over.add(position)
            good, bad = (good, position) if fails else (good if fails is None else position, bad)
        return self.commits[good + 1 : bad + 1]

    def _fails(self, commit: str, test: TestId) -> bool | None:
        if commit not in self.runs:
            self.runs[commit] = self._run(commit)
        if (results := self.runs[commit]) is None:
            return None
        if any(failure.id == test for failure in results.failures):
            return True
        # After a crash, a test that is absent may simply not have been reached.
        if test[1] not in results.passed.of(test[0]) and any(failure.crash for failure in results.failures):
            self.unclear.add(commit)
            return None
        return False

    def _run(self, commit: str) -> Results | None:
        console.log(f"gate: {self.suite.name}: bisecting, step {len(self.runs) + 1} at {commit[:7]}")
        try:
            self.worktree.switch(commit)
            self.worktree.lend_ignored(data=False)
            execution = run_elsewhere(
                self.places, self.worktree, self.suite, commit[:7], self.worktree.store, self.targets
            )
        except GateError as error:
            console.log(f"gate: cannot test {commit[:7]}: {error}")
            return None
        if doubt := execution.doubt:
            console.log(f"gate: cannot trust the run of {commit[:7]}: {doubt}")
        return None if doubt else execution.results
