"""What the baseline remembers about a label's tests from run to run of the default branch."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from gate.checks.tests.failures import signature
from gate.checks.tests.formats.baseline import Record
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Failure, Results

RUNS = 50
MAX_TESTS = 5_000
PERSISTENT = 3  # flakes within those runs
_SIGNATURES = 5
PASSED, FAILED, FLAKED, SKIPPED = ".", "F", "~", "s"

History = Mapping[TestId, Record]


class Flake(NamedTuple):
    test: TestId
    flakes: int
    runs: int


def flakes_of(record: Record) -> int:
    """A red run between two green ones may be a break and its fix, so that counts only from the second time on."""
    lone_failures = record.outcomes.replace(SKIPPED, "").replace(PASSED, PASSED * 2).count(PASSED + FAILED + PASSED)
    return record.outcomes.count(FLAKED) + (lone_failures if lone_failures > 1 else 0)


def is_known_flake(history: History, failure: Failure) -> bool:
    record = history.get(failure.id)
    return record is not None and flakes_of(record) > 0 and signature(failure) in record.signatures


def flakiest(history: History) -> list[Flake]:
    flakes = (Flake(test, flakes_of(record), len(record.outcomes)) for test, record in history.items())
    return sorted((flake for flake in flakes if flake.flakes), key=lambda flake: (-flake.flakes, flake.test))


def with_run(history: History, results: Results, unexcused: Collection[TestId]) -> dict[TestId, Record]:
    """Only tests that were red in a recent run have a record; the others have passed throughout."""
    records = dict(_records(history, results, unexcused))
    kept = sorted(records, key=lambda test: (-flakes_of(records[test]), test))[:MAX_TESTS]
    return {test: records[test] for test in kept}


def _records(history: History, results: Results, unexcused: Collection[TestId]) -> Iterator[tuple[TestId, Record]]:
    red = {failure.id: (FAILED if failure.id in unexcused else FLAKED, failure) for failure in results.flaky}
    red |= {failure.id: (FAILED, failure) for failure in results.failed}
    groups = {group for group, _ in history}
    calm = {(group, name): SKIPPED for group in groups for name in results.skipped.of(group)}
    calm |= {(group, name): PASSED for group in groups for name in results.passed.of(group)}
    for test in red.keys() | (history.keys() & calm.keys()):
        record = history.get(test, Record(PASSED, ()))
        outcome, failure = red.get(test) or (calm[test], None)
        signatures = [*record.signatures]
        # A test that stays red is broken, and how it fails then must not become a way in which it is known to flake.
        if outcome == FAILED and record.outcomes.endswith(FAILED):
            signatures = [known for known in signatures if not known.endswith("?")]
        elif failure:
            signatures.append(signature(failure) + ("?" if outcome == FAILED else ""))
        elif outcome == PASSED:
            signatures = [known.rstrip("?") for known in signatures]
        outcomes = (record.outcomes + outcome)[-RUNS:]
        if outcomes.strip(PASSED + SKIPPED):
            yield test, Record(outcomes, tuple(dict.fromkeys(signatures))[-_SIGNATURES:])
