"""For each test that is gone or newly skipped: whether an edit of the test side may be the cause."""

from collections import Counter
from collections.abc import Iterator, Mapping

from gate.checks.tests.compare import Comparison, stem_of
from gate.checks.tests.facts import Loss, Place
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.sources import Sources


def gone_tests(
    comparison: Comparison, places: Mapping[TestId, Place], sources: Sources, is_exact: bool
) -> Iterator[Loss]:
    base, head = comparison.base or Results(), comparison.head
    # A case whose parameters changed comes back under another name, even from a file that nobody edited.
    reborn = Counter(map(stem_of, comparison.added))
    groups = {group for group, _ in comparison.removed}
    running = {stem_of((group, name)) for group in groups for name in (*head.passed.of(group), *head.skipped.of(group))}
    running.update(stem_of(failure.id) for failure in head.failed)
    for test in comparison.removed:
        reborn[stem_of(test)] -= 1
        if reborn[stem_of(test)] < 0:
            file = sources.file_before(test, base)
            if file is None and is_exact and sources.checkout.commits.base:
                is_meant = _may_be_meant(head, sources)
            else:
                is_meant = _is_meant(test, file, places[test], stem_of(test) in running, base, sources, is_exact)
            yield Loss(test, sources.checkout.change.touches(file or ""), is_meant)


def _may_be_meant(head: Results, sources: Sources) -> bool:
    """For a test with no known file. Where no file looks like a test, the tests may live in the source."""
    is_suspect = head.failures or (sources.checkout.change.status and sources.head.test_files)
    return bool(sources.edits.files or sources.edits.commands or not is_suspect)


def _is_meant(
    test: TestId, file: str | None, place: Place, has_other_cases: bool, base: Results, sources: Sources, is_exact: bool
) -> bool:
    checkout, edits = sources.checkout, sources.edits
    if pair := sources.pair_before(test, base):
        return pair.new is None or (has_other_cases and (pair.is_edited or edits.may_explain(file, sources.label)))
    if not (file and is_exact and checkout.change.status):  # what else changed is unknown, so only the source can speak
        return place.line is None or has_other_cases
    is_in_source = place.line is not None and not has_other_cases
    return not is_in_source and (checkout.change.touches(file) or edits.may_explain(file, sources.label))


def silenced_tests(comparison: Comparison, sources: Sources, ran: Results | None) -> Iterator[Loss]:
    for test in comparison.silenced:
        pair = sources.pair_now(test, comparison.head)
        file = pair.old.file if pair and pair.old else sources.file_before(test, comparison.base or Results())
        is_explained = sources.edits.may_explain(file, sources.label)
        yield Loss(test, sources.checkout.change.touches(file or ""), is_explained, ran is not None)
