"""Decides whether a green retry has earned its excuse, by repeating the test in fresh checkouts of both commits."""

from collections.abc import Sequence
from functools import partial

from gate.checks.tests.facts import FlakeVerdict
from gate.checks.tests.failures import fails_alike
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Failure, Results
from gate.checks.tests.record.base import BaseRuns
from gate.checks.tests.record.elsewhere import Elsewhere
from gate.checks.tests.record.execute import Run, Targets
from gate.checks.tests.record.retries import REPEATS, budget
from gate.checks.tests.record.targets import targets_for
from gate.runner.jobs import side_by_side


class Trial:
    """`surroundings` are the tests that ran beside the suspects the first time; None is the whole suite."""

    def __init__(
        self, results: Results, fresh: Elsewhere, base: BaseRuns, surroundings: Targets, together: bool
    ) -> None:
        self.results, self.fresh, self.base = results, fresh, base
        self.surroundings, self.together = surroundings, together
        self._passed: set[TestId] = set()  # in a fresh checkout of the head

    def verdicts(self, suspects: Sequence[Failure]) -> dict[TestId, FlakeVerdict]:
        alone, old = side_by_side(
            partial(self._at_head, suspects), partial(self._at_base, suspects, REPEATS), self.together
        )
        # A rare flake can get through a few runs of the base, so that side has more before the change is blamed.
        old |= self._at_base([test for test in suspects if test.id in alone - old], 2 * REPEATS)
        calm = [test for test in suspects if test.id not in alone | old]
        in_company = self._fail_again(calm, self.fresh.run()) if calm and self.fresh.runner.can_narrow else set()
        old |= self._at_base([test for test in calm if test.id in in_company], REPEATS, in_company=True)
        return {test.id: "old" if test.id in old else self._verdict(test.id, alone, in_company) for test in suspects}

    def _verdict(self, test: TestId, alone: set[TestId], in_company: set[TestId]) -> FlakeVerdict:
        if test not in alone | in_company:
            return "once" if test in self._passed and not self.fresh.isolation.doubt_about_code() else "unchecked"
        # With no base to ask, a test that also passes on this very code is a flake of unknown age.
        is_unplaced = self.base.doubt and test in alone and test in self._passed
        return "unchecked" if is_unplaced else "unstable"

    def _at_head(self, suspects: Sequence[Failure]) -> set[TestId]:
        failed: set[TestId] = set()
        for _ in budget():
            waiting = [
                test for test in suspects if test.id not in failed or (self.base.doubt and test.id not in self._passed)
            ]
            if not waiting:
                break
            targets = targets_for(
                (test.id for test in waiting), self.results, self.fresh.runner.places, self.base.suite.name
            )
            failed |= self._fail_again(waiting, self.fresh.run(targets))
        return failed

    def _fail_again(self, suspects: Sequence[Failure], run: Run) -> set[TestId]:
        now = {failure.id: failure for failure in run.results.failures}
        self._passed.update(
            test.id
            for test in suspects
            if test.id not in now and (test.crash or test.name in run.results.passed.of(test.group))
        )
        return {test.id for test in suspects if test.id in now and fails_alike(now[test.id], test)}

    def _at_base(self, suspects: Sequence[Failure], runs: int, in_company: bool = False) -> set[TestId]:
        failed: set[TestId] = set()
        for _ in budget(runs, at_least=2):
            waiting = [test for test in suspects if test.id not in failed]
            tests = (test.id for test in waiting)
            run = waiting and (
                self.base.run(self.surroundings) if in_company else self.base.run_tests(tests, self.results)
            )
            if not run:
                break
            failed |= failing_at_base(waiting, self.base, [run])
        return failed


def failing_at_base(failures: Sequence[Failure], base: BaseRuns, runs: Sequence[Run]) -> set[TestId]:
    """The tests that failed in the same way in any of these runs."""
    red = Results()
    red.failed = list(failures)
    return {failure.id for run in runs if run.results.failures for failure in base.compare(red, [run]).old}
