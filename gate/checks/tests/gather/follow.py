"""Gives the base's results the head's names and lines, so that a test and its old failure follow an edit."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import partial
lazy from difflib import SequenceMatcher

from gate.checks.tests.compare import Comparison, compare, stem_of
from gate.checks.tests.failures import masked
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Failure, Results
from gate.checks.tests.gather.places import base_locator
from gate.checks.tests.gather.sources import Sources
from gate.core import paths
from gate.core.grouping import grouped
from gate.repo.checkout import Checkout

_IN_NAMES = (
    r"0x[0-9a-fA-F]{6,}|@[0-9a-f]{5,8}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
    r"|[(\[]\d+(?:\.\d+)? ?[mµn]?s[)\]]$|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+|/(?:tmp|var/folders)/[\w/.-]+"
)


def compare_followed(head: Results, base: Results | None, sources: Sources, has_lines: bool = True) -> Comparison:
    """Without `has_lines`, the base's traces are of other text than the base's files."""
    head = head.with_failures(partial(sources.head.located, results=head, folders=sources.folders))
    if base is None:
        return compare(sources.label, head, None)
    base = _with_lines_now(base, head, sources, has_lines)
    comparison = compare(sources.label, head, base := base.regrouped(_moved_groups(base, sources.checkout)))
    if respelled := dict(_respelled_tests(comparison)):
        comparison = compare(sources.label, head, base := base.renamed(respelled))
    if renamed := dict(_renamed_tests(comparison, base, sources)):
        comparison = compare(sources.label, head, base := base.renamed(renamed))
    if shifted := dict(_shifted_failures(comparison, base, sources)):
        comparison = compare(sources.label, head, base.renamed(shifted))
    return comparison


def _with_lines_now(base: Results, head: Results, sources: Sources, has_lines: bool) -> Results:
    checkout, now = sources.checkout, {failure.id: failure for failure in head.failures}

    def located(failure: Failure) -> Failure:
        twin = now.get(failure.id)
        if not (has_lines and checkout.commits.base):
            return failure._replace(trace_line=None)
        if twin and twin.detail == failure.detail and not checkout.change.touches(twin.trace_file):
            return failure._replace(trace_file=twin.trace_file, trace_line=twin.trace_line)
        failure = base_locator(checkout, sources.config).located(failure, base, sources.folders)
        if failure.trace_line and checkout.change.touches(failure.trace_file):
            return failure._replace(trace_line=_line_now(checkout, failure.trace_file, failure.trace_line))
        return failure

    return base.with_failures(located)


def _line_now(checkout: Checkout, file: str, line: int) -> int | None:
    before, after = (source.text.split("\n") for source in (checkout.base_source(file), checkout.source(file)))
    blocks = SequenceMatcher(None, before, after).get_matching_blocks()
    return next((line - old + new for old, new, size in blocks if old < line <= old + size), None)


def _moved_groups(base: Results, checkout: Checkout) -> Mapping[str, str]:
    """The head's name for each group whose file git shows as moved."""
    spellings = {}
    for new, old in checkout.change.renamed_from.items():
        if checkout.layout.is_test(new) and paths.language(new):
            before, after = old.split("/"), new.split("/")
            # A report may start its paths, or its dotted names, at any folder that the two share.
            for start in range(len(posixpath.commonprefix([before[:-1], after[:-1]])) + 1):
                tails = "/".join(before[start:]), "/".join(after[start:])
                spellings[tails[0]] = tails[1]
                spellings[_dotted(tails[0])] = _dotted(tails[1])
    renamed = {}
    for group in base.groups if spellings else ():
        parts = group.split(".")
        for end in range(1, len(parts) + 1):
            if moved := spellings.get(".".join(parts[:end])):
                renamed[group] = ".".join([moved, *parts[end:]])
    return renamed


def _dotted(path: str) -> str:
    return posixpath.splitext(path)[0].replace("/", ".")


def _respelled_tests(comparison: Comparison) -> Iterator[tuple[TestId, TestId]]:
    """Generated names may hold an address, a duration or a time, which differ on every run."""
    arrived = grouped((_steady(test), test) for test in comparison.added) if comparison.removed else {}
    for test in comparison.removed if arrived else ():
        if same := arrived.get(_steady(test)):
            yield test, same.pop(0)


def _steady(test: TestId) -> TestId:
    return test[0], re.sub(_IN_NAMES, "", test[1])


def _renamed_tests(comparison: Comparison, base: Results, sources: Sources) -> Iterator[tuple[TestId, TestId]]:
    """The cases of one pair of definitions match by their parameters, and what is left of them in order."""
    if not sources.edits.pairs:
        return
    head, removed, added = comparison.head, comparison.removed, comparison.added
    if base.is_partial:
        now, before = ({*side.passed, *side.skipped, *(failure.id for failure in side.failed)} for side in (head, base))
        removed, added = sorted(before - now), sorted(now - before)
    arrived = grouped((sources.pair_now(test, head), test) for test in added) if removed else {}
    unmatched = []
    for test in removed:
        if (pair := sources.pair_before(test, base)) and pair.old and pair.new:
            name = test[1].replace(pair.old.block.name, pair.new.block.name, 1)
            cases = arrived.get(pair, [])
            same = [case for case in cases if case[1] == name]
            if same := [case for case in same if _class(case) == _class(test)] or same:
                cases.remove(same[0])
                yield test, same[0]
            else:
                unmatched.append((test, cases))
    failed = {failure.id for failure in base.failures}
    # A case that failed keeps its excuse only by its own parameters or its own message.
    for test, cases in unmatched:
        if cases and (test not in failed or stem_of(test) == test):
            yield test, cases.pop(0)


def _class(test: TestId) -> str:
    return test[0].rpartition(".")[2]


def _shifted_failures(comparison: Comparison, base: Results, sources: Sources) -> Iterator[tuple[TestId, TestId]]:
    """A row put into a table renumbers the cases after it. One that fails with the very same words is the same."""
    settled = {failure.id for failure in comparison.old}
    unsettled = (failure for failure in base.failed if failure.id not in settled and failure.message)
    spare = grouped((_numberless(failure), failure.id) for failure in unsettled) if comparison.new else {}
    for failure in comparison.new if spare else ():
        if sources.checkout.change.touches(failure.trace_file) and (cases := spare.get(_numberless(failure))):
            yield from ((old := cases.pop(0), failure.id), (failure.id, old))


def _numberless(failure: Failure) -> tuple[str, str, str]:
    stem = stem_of(failure.id)[1]
    name = stem if stem != failure.name and stem else re.sub(r"[\[#(] ?\d+|^\d+", "", failure.name)
    return failure.group, name, masked(failure.message)
