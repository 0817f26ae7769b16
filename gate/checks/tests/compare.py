"""One label's tests now, set against the same label at the base."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from gate.checks.tests.failures import fails_alike
from gate.checks.tests.formats.names import Names, TestId
from gate.checks.tests.formats.results import NEVER_EXCUSED, WHOLE_SUITE, Failure, Results
from gate.core.grouping import grouped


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
    green = {failure.id for failure in results.failures}.intersection(results.passed)
    results.flaky += [failure for failure in results.failures if failure.id in green]
    results.failed = [failure for failure in results.failed if failure.id not in green]
    results.uncounted = [failure for failure in results.uncounted if failure.id not in green]


def compare(label: str, head: Results, base: Results | None) -> Comparison:
    failing = _by_id(head.failures)
    flaky = [records[0] for test, records in _by_id(head.flaky).items() if test not in failing]
    if base is None:
        return Comparison(label, head, None, [records[0] for records in failing.values()], [], flaky)
    failed_before = _by_id(base.failures)
    now, before = _Tally(head), _Tally(base)
    new, old = list[Failure](), list[Failure]()
    for test, records in failing.items():
        repeated = test in failed_before and (now.records(test) > 1 or before.records(test) > 1)
        unmatched = _unmatched(records, failed_before.get(test, []), repeated)
        (new if unmatched else old).append(unmatched or records[0])
    new, old = _without_echoes(new), _without_echoes(old, new)
    fixed = [test for test in failed_before if test not in failing and now.passes(test)]
    added, removed = _difference(now, before)
    # pytest reports a module that skips itself as one record, and none for its tests.
    skipped_modules = set(head.skipped.of(""))
    muted = {test for test in removed if _in_any(test, skipped_modules) and before.passes(test)}
    newly_skipped = Counter(head.skipped) - Counter(base.skipped)
    silenced = sorted(muted.union(test for test in newly_skipped if before.passes(test) > now.passes(test)))
    if base.is_partial:
        return Comparison(label, head, base, new, old, flaky, fixed, silenced)
    # A failed parent stands for its subtests, and subtests that are listed stand for their parent.
    parents = {(group, parent) for group, name in added for parent in _parents(name)}
    gone = [test for test in removed if test not in muted and test not in parents]
    gone = [(group, name) for group, name in gone if not any((group, parent) in failing for parent in _parents(name))]
    return Comparison(label, head, base, new, old, flaky, fixed, silenced, added, gone)


def stem_of(test: TestId) -> TestId:
    """Without its parameters, or a Go subtest's parent."""
    return test[0], test[1].partition("[")[0].partition("(")[0].partition("/")[0]


def _without_echoes(failures: Sequence[Failure], others: Sequence[Failure] = ()) -> list[Failure]:
    """Go fails a parent along with its subtest. A parent that says nothing itself is not a second failure."""
    parents = {(test.group, parent) for test in (*failures, *others) for parent in _parents(test.name)}
    return [failure for failure in failures if failure.detail or failure.id not in parents]


def _parents(name: str) -> list[str]:
    return [name[: found.start()] for found in re.finditer("/| > ", name)] if "/" in name or " > " in name else []


def _by_id(failures: Iterable[Failure]) -> dict[TestId, list[Failure]]:
    ordered = sorted(failures, key=lambda failure: (failure.id, failure.variant, failure.message, failure.detail))
    return grouped((failure.id, failure) for failure in ordered)


def _unmatched(records: Sequence[Failure], earlier: Sequence[Failure], repeated: bool) -> Failure | None:
    """A record that no failure at the base accounts for. Each of those accounts for only one."""
    known_parts = {part for failure in earlier for part in failure.parts} - {NEVER_EXCUSED}
    spare = list(earlier)
    for record in records:
        twins = (failure for failure in spare if not (repeated and _are_namesakes(record, failure)))
        twin = next((failure for failure in twins if fails_alike(record, failure)), None)
        if twin is None or not known_parts.issuperset(record.parts):
            return record
        spare.remove(twin)
    return None


def _are_namesakes(now: Failure, before: Failure) -> bool:
    """Two tests with one id, in different files, browsers or frameworks."""
    files = {posixpath.basename(failure.trace_file) for failure in (now, before) if failure.trace_file}
    return len(files) > 1 or before.variant not in ("", now.variant)


class _Tally:
    """Counts of one side's records, built a group at a time so that untouched groups cost nothing."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self._kinds = kinds = results.passed, results.skipped, Names.of_tests(failure.id for failure in results.failed)
        # Not through `self`: Gate collects no cycles, so one would keep these counts to the end.
        self._records = cache(lambda group: Counter(_names_in(group, kinds)))
        self._passes = cache(lambda group: Counter(results.passed.of(group)))

    def texts(self, group: str) -> list[str | None]:
        return [names.text(group) for names in self._kinds]

    def names(self, group: str) -> list[str]:
        return _names_in(group, self._kinds)

    def records(self, test: TestId) -> int:
        return self._records(test[0])[test[1]]

    def passes(self, test: TestId) -> int:
        return self._passes(test[0])[test[1]]


def _names_in(group: str, kinds: Iterable[Names]) -> list[str]:
    return list(chain.from_iterable(names.of(group) for names in kinds))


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
