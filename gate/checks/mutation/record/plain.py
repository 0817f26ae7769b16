"""The plain path, which suits any command: the edit written to disk, a fresh process and the whole suite."""

import re
from collections.abc import Sequence

from gate.checks.mutation.facts import Mutant, is_among
from gate.checks.mutation.record.bench import Bench
from gate.checks.mutation.record.choose import Candidate
from gate.checks.tests.formats.results import WHOLE_SUITE, Failure
from gate.checks.tests.record.execute import Run, SuiteRunner
from gate.core.model import GateError

_DOES_NOT_COMPILE = re.compile(r"\[build failed\]|error\W+(?:\[\d+m)*\s*TS\d{4}")
_SLOWDOWN, _SPARE_SECONDS = 5, 5
KEPT_TESTS = 5


class UnusableError(Exception):
    """The suite can catch nothing in a temporary checkout. The message says why."""


def _said(run: Run, failures: Sequence[Failure]) -> str:
    return "\n".join([run.attempt.output, *(f"{failure.message}\n{failure.detail}" for failure in failures)])


class Plain:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.plan = bench, bench.plan
        self.plan.schedule.wait_until_alone()
        bench.plant([])
        control = self._run("a fresh checkout", bench.suite.timeout, {})
        if control is None:
            raise UnusableError(f"suite `{bench.suite.name}` ran past its timeout in a temporary checkout")
        self._excused = {*self.plan.schedule.head.excused, *(failure.id for failure in control.results.failures)}
        self.failing = {self.plan.key_of(failure.id, control.results) for failure in control.results.failures}
        self._seconds = _SLOWDOWN * control.record["seconds"] + _SPARE_SECONDS
        self._is_broken = bool(_DOES_NOT_COMPILE.search(control.attempt.output))
        if doubt := bench.isolation.doubt_about_code():
            raise UnusableError(f"in a temporary checkout, {doubt}")
        if set(control.results.passed) <= self._excused:
            raise UnusableError(f"suite `{bench.suite.name}` does not pass reliably in a temporary checkout")

    def answer(self, candidate: Candidate) -> Mutant | None:
        """None if it does not compile."""
        edited = candidate.mutant.applied(self.bench.checkout.content(candidate.file))
        try:
            run = self._run(f"mutant {candidate.number}", self._seconds, {candidate.file: edited})
        except GateError as error:
            return candidate.mutant._replace(note=error.message)
        finally:
            self.bench.plant([])
        if run is None:
            return candidate.mutant._replace(status="caught")
        failures = [failure for failure in run.results.failures if failure.id not in self._excused]
        if failures and not self._is_broken and _DOES_NOT_COMPILE.search(_said(run, failures)):
            return None
        keys = [self.plan.key_of(failure.id, run.results) for failure in failures if failure.name != WHOLE_SUITE]
        linked = [key for key in keys if any(is_among(key, group) for group in self.plan.schedule.head.linked)]
        return candidate.mutant._replace(
            status="caught" if failures else "survived",
            tests=keys[:KEPT_TESTS],
            linked_reached=linked,
            linked_caught=linked,
        )

    def _run(self, side: str, seconds: float, edits: dict[str, bytes]) -> Run | None:
        """None if it does not end in time. A run that may have lost a port to another worker is repeated alone."""
        with self.plan.turns.taken(alone=False):
            run = self._run_once(side, seconds, edits)
        if run and run.results.failures and self.bench.may_have_collided(_said(run, run.results.failures)):
            with self.plan.turns.taken(alone=True):
                run = self._run_once(side, seconds, edits)
        return run

    def _run_once(self, side: str, seconds: float, edits: dict[str, bytes]) -> Run | None:
        bench = self.bench
        bench.restore()
        bench.worktree.write(edits)
        suite = bench.suite._replace(timeout=min(seconds, self.plan.schedule.time_left()))
        try:
            return SuiteRunner(self.plan.places, suite, bench.site._replace(side=side, env=bench.env)).run()
        except GateError as error:
            if error.code != "suite-timeout":
                raise
            self.plan.schedule.time_left()
            return None
