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
    base, head, checkout, edits = comparison.base or Results(), comparison.head, sources.checkout, sources.edits
    # A case whose parameters changed comes back under another name, even from a file that nobody edited.
    reborn = Counter(map(stem_of, comparison.added))
    groups = {group for group, _ in comparison.removed}
    running = {stem_of((group, name)) for group in groups for name in (*head.passed.of(group), *head.skipped.of(group))}
    running.update(stem_of(failure.id) for failure in head.failed)

    def is_meant(test: TestId, file: str | None) -> bool:
        if file is None and is_exact and checkout.commits.base:
            # Where no file looks like a test, the tests may live in the source.
            is_suspect = head.failures or (checkout.change.status and sources.head.test_files)
            return bool(edits.files or edits.commands or not is_suspect)
        has_other_cases = stem_of(test) in running
        if pair := sources.pair_before(test, base):
            return pair.new is None or (has_other_cases and (pair.is_edited or edits.may_explain(file, sources.label)))
        if places[test].line is not None and not has_other_cases:  # still in the source
            return False
        if not (file and is_exact and checkout.change.status):  # what else changed is unknown
            return True
        return checkout.change.touches(file) or edits.may_explain(file, sources.label)

    for test in comparison.removed:
        reborn[stem_of(test)] -= 1
        if reborn[stem_of(test)] < 0:
            file = sources.file_before(test, base)
            yield Loss(test, checkout.change.touches(file or ""), is_meant(test, file))


def silenced_tests(comparison: Comparison, sources: Sources, ran: Results | None) -> Iterator[Loss]:
    for test in comparison.silenced:
        pair = sources.pair_now(test, comparison.head)
        file = pair.old.file if pair and pair.old else sources.file_before(test, comparison.base or Results())
        is_explained = sources.edits.may_explain(file, sources.label)
        yield Loss(test, sources.checkout.change.touches(file or ""), is_explained, ran is not None)
