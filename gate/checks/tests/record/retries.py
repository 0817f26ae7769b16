"""Runs failed tests again."""

import time
from collections.abc import Callable, Iterator

from gate.checks.tests.attempts import fold
from gate.checks.tests.formats.results import Failure
from gate.checks.tests.record.execute import Run, SuiteRunner
from gate.checks.tests.record.targets import targets_for
from gate.config.commands import may_stop_early

REPEATS = 10
BUDGET_SECONDS = 120


def budget(runs: int = REPEATS, at_least: int = 1) -> Iterator[int]:
    """Counts up to `runs`, and stops sooner when the time is spent."""
    deadline = time.monotonic() + BUDGET_SECONDS
    for number in range(runs):
        if number >= at_least and time.monotonic() > deadline:
            return
        yield number


def with_retries(
    runner: SuiteRunner, *runs: Run, deserves_more: Callable[[Failure], bool] = lambda _: False
) -> list[Run]:
    """These runs and the retries after them. Failures that all deserve more get up to REPEATS further attempts."""
    done, retries = list(runs), runner.suite.retries
    for _ in budget(REPEATS + retries, at_least=retries) if retries else ():
        results = fold([run.attempt for run in done])
        failures = [failure for failure in results.failures if len(done) <= retries or deserves_more(failure)]
        if not failures:
            break
        targets = targets_for((failure.id for failure in failures), results, runner.places, runner.suite.name)
        done.append(run := runner.run(targets))
        is_green = not {failure.id for failure in failures} & {failure.id for failure in run.results.failures}
        stopped = any(failure.crash for failure in failures) or may_stop_early(runner.steps, done[0].attempt.output)
        if run.attempt.partial and is_green and stopped:
            done.append(runner.run())  # whatever came after the failure has still not run
    return done
