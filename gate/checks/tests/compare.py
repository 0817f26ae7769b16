"""One label's tests now, set against the same label at the base."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gate.checks.tests.formats.names import Names, TestId
from gate.checks.tests.formats.results import NEVER_EXCUSED, WHOLE_SUITE, Failure, Results


class Comparison(NamedTuple):
    label: str
    head: Results
    base: Results | None
    new: Sequence[Failure]  # one for each test
    old: Sequence[Failure]
    flaky: Sequence[Failure]
    fixed: Sequence[TestId] = ()
    silenced: Sequence[TestId] = ()
    added: Sequence[TestId] = ()
    removed: Sequence[TestId] = ()


def treat_repeats_as_retries(results: Results) -> None:
    """Count a test that is recorded both red and green as one flaky pass."""
    green = {one.id for one in results.failures}.intersection(results.passed)
    results.flaky += [one for one in results.failures if one.id in green]
    results.failed = [one for one in results.failed if one.id not in green]
    results.uncounted = [one for one in results.uncounted if one.id not in green]


def compare(label: str, head: Results, base: Results | None) -> Comparison:
    failing = _by_id(head.failures)
    flaky = [records[0] for test, records in _by_id(head.flaky).items() if test not in failing]
    if base is None:
        return Comparison(label, head, None, [records[0] for records in failing.values()], [], flaky)
    failed_before = _by_id(base.failures)
    now, before = _Tally(head), _Tally(base)
    anything_ran = bool(head.passed) or not all(map(_never_started, head.failed))
    new, old = [], []
    for test, records in failing.items():
        repeated = now.records(test) > 1 or before.records(test) > 1
        unmatched = _unmatched(records, failed_before.get(test, []), repeated)
        # A crash or a stopped service that lets no test run hides every new failure, however old it is.
        if unmatched or (_never_started(records[0]) and not anything_ran):
            new.append(unmatched or records[0])
        else:
            old.append(records[0])
    fixed = [test for test in failed_before if test not in failing and now.passes(test)]
    added, removed = _difference(now, before)
    # pytest reports a module that skips itself as one record, and none for its tests.
    skipped_modules = set(head.skipped.of(""))
    muted = {test for test in removed if _in_any(test, skipped_modules) and before.passes(test)}
    silenced = sorted({*_silenced(now, before), *muted})
    return Comparison(
        label, head, base, new, old, flaky, fixed, silenced, added, [one for one in removed if one not in muted]
    )


def _never_started(failure: Failure) -> bool:
    return (
        failure.crash
        or re.search(r"(?i)^failed on setup|connection ?refused|ECONNREFUSED", failure.message) is not None
    )


def _by_id(failures: Iterable[Failure]) -> dict[TestId, list[Failure]]:
    grouped: dict[TestId, list[Failure]] = {}
    for one in sorted(failures, key=lambda one: (one.id, one.variant, one.message, one.detail)):
        grouped.setdefault(one.id, []).append(one)
    return grouped


def _unmatched(records: Sequence[Failure], earlier: Sequence[Failure], repeated: bool) -> Failure | None:
    """A record that no failure at the base accounts for. Variants matter only where an id is shared."""
    allowance = Counter(one.variant if repeated else "" for one in earlier)
    known_parts = {part for one in earlier for part in one.parts} - {NEVER_EXCUSED}
    for one in records:
        variant = one.variant if repeated else ""
        allowance[variant] -= 1
        if allowance[variant] < 0 or not known_parts.issuperset(one.parts):
            return one
    return None


class _Tally:
    """Counts of one side's records, built a group at a time so that untouched groups cost nothing."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.failed = Names()
        for one in results.failed:
            self.failed.add(*one.id)
        self._counts: dict[tuple[str, bool], Counter[str]] = {}

    def texts(self, group: str) -> list[str | None]:
        return [names.text(group) for names in (self.results.passed, self.results.skipped, self.failed)]

    def names(self, group: str) -> list[str]:
        return self.results.passed.of(group) + self.results.skipped.of(group) + self.failed.of(group)

    def records(self, test: TestId) -> int:
        return self._count(test, passed_only=False)

    def passes(self, test: TestId) -> int:
        return self._count(test, passed_only=True)

    def _count(self, test: TestId, passed_only: bool) -> int:
        group, name = test
        if (group, passed_only) not in self._counts:
            names = self.results.passed.of(group) if passed_only else self.names(group)
            self._counts[group, passed_only] = Counter(names)
        return self._counts[group, passed_only][name]


def _silenced(now: _Tally, before: _Tally) -> list[TestId]:
    newly_skipped = Counter(now.results.skipped) - Counter(before.results.skipped)
    return [test for test in newly_skipped if before.passes(test) > now.passes(test)]


def _in_any(test: TestId, modules: Collection[str]) -> bool:
    parts = test[0].split(".")
    return bool(test[0]) and any(".".join(parts[:end]) in modules for end in range(1, len(parts) + 1))


def _difference(now: _Tally, before: _Tally) -> tuple[list[TestId], list[TestId]]:
    added: list[TestId] = []
    removed: list[TestId] = []
    for group in now.results.groups | before.results.groups:
        if now.texts(group) == before.texts(group):
            continue
        current, earlier = now.names(group), before.names(group)
        gained: Iterable[str] = (present := set(current)) - (known := set(earlier))
        lost: Iterable[str] = known - present
        if len(present) < len(current) or len(known) < len(earlier):
            gained = (Counter(current) - Counter(earlier)).elements()
            lost = (Counter(earlier) - Counter(current)).elements()
        added += [(group, name) for name in gained if name != WHOLE_SUITE]
        removed += [(group, name) for name in lost if name != WHOLE_SUITE]
    return sorted(added), sorted(removed)
