"""Compares the reports with the source: which files they leave out, and which changed lines they cover."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping

from gate.checks.coverage.facts import CoverageFacts, Denominator, Patch, PathProblems
from gate.checks.coverage.formats.lines import FileLines
from gate.checks.coverage.gather.edits import changed_file
from gate.checks.coverage.gather.reports import Reports
from gate.checks.coverage.gather.scope import SourceTree
from gate.checks.coverage.judge.denominator import is_cherry_picked, score_with_omitted
from gate.checks.coverage.scope import language_of, manifest_kind, package_of, unit_of
from gate.core import paths
from gate.core.cache import cached
from gate.core.grouping import grouped
from gate.core.model import GateError
from gate.repo.checkout import Checkout
from gate.repo.diff import FileDiff

Expectation = Callable[[str], bool]


def gather_expectation(tree: SourceTree, files: Mapping[str, FileLines]) -> Expectation:
    """Whether the reports should hold a file: it is source, in a language and package that they measure."""
    units = {unit for unit in map(tree.unit, files) if unit[0]}
    # A change cannot take its code out of a measured package by putting a manifest beside it.
    added = [path for path, status in tree.checkout.change.status.items() if status in "AR" and manifest_kind(path)]
    added += filter(manifest_kind, tree.checkout.listing.untracked)
    settled = tree.packages - (set(map(package_of, added)) - units)
    return lambda path: (unit := unit_of(path, settled)) in units and tree.is_expected(path, unit[1])


def gather_denominators(
    tree: SourceTree, facts: CoverageFacts, files: Mapping[str, FileLines], is_expected: Expectation, reports: Reports
) -> list[Denominator]:
    # An ambiguous path is credited to no file, but its lines are in the total.
    ambiguous = {name for report in reports.mapped for path in report.ambiguous for name in path.candidates}
    absent = filter(is_expected, sorted(tree.checkout.files.paths.difference(files)))
    omitted = [path for path in absent if not paths.is_by_product(path)]
    totals = grouped((kind, file.total) for path, file in files.items() if file.total and (kind := language_of(path)))

    def weighed(language: str, size_of: Callable[[str], int]) -> Denominator:
        sizes = {path: size for path in omitted if language_of(path) == language and (size := size_of(path))}
        measured, largest = totals[language], sorted(sizes, key=lambda path: -sizes[path])
        lost = sum(size for path, size in sizes.items() if path not in ambiguous)
        return Denominator(language, len(measured), len(measured) + len(sizes), largest, sum(measured), lost)

    # The omitted files are parsed only if they would matter with every line counted as code.
    at_most = [weighed(language, lambda path: tree.length(path) or 1) for language in sorted(totals)]
    may_decide = score_with_omitted(facts._replace(denominators=at_most)) is not None
    return [
        weighed(count.language, tree.statements) if may_decide or is_cherry_picked(count) else count
        for count in at_most
    ]


def gather_patch(tree: SourceTree, files: Mapping[str, FileLines], is_expected: Expectation) -> Patch:
    present = sorted(tree.checkout.change.present)
    counted = [path for path in present if path in files or is_expected(path)]
    diff = source_diff(tree) | _diff(tree.checkout, [path for path in counted if not paths.language(path)])
    is_summary = not any(lines.total and lines.has_lines for lines in files.values())
    if is_summary or not all(files[path].has_lines for path in counted if path in files):
        cause = "`patch` is set, but the coverage report is a summary with no line data"
        raise GateError("no-line-data", cause, "Give a report with lines, such as lcov.info or coverage-final.json.")
    judged = {path: changed_file(tree, path, files.get(path), diff.get(path)) for path in counted}
    rest = [path for path in present if not judged.get(path) and paths.language(path) and not tree.is_test(path)]
    unmeasured = {path for path in rest if path not in judged and tree.is_expected(path)}
    left_out = [path for path in rest if path not in unmeasured]
    marked = [path for path, file in judged.items() if not file and tree.checkout.change.status[path] == "A"]
    old_names = tree.checkout.change.renamed_from
    moved_out = [path for path in left_out if path in old_names and path not in judged and is_expected(old_names[path])]
    return Patch(list(filter(None, judged.values())), sorted(unmeasured), left_out, marked, moved_out)


@cached
def source_diff(tree: SourceTree) -> dict[str, FileDiff]:
    """The changed lines of source files. It needs no report, so git can work while those are parsed."""
    sources = [path for path in tree.checkout.change.present if paths.language(path) and tree.counts(path)]
    return _diff(tree.checkout, sources)


def _diff(checkout: Checkout, wanted: Collection[str]) -> dict[str, FileDiff]:
    start, end = checkout.commits.merge_base, checkout.commits.absent_head
    if start is None or (end and not checkout.history.git.commit(end)):
        cause = "`patch` is set, but there is no base to compare with"
        raise GateError("no-base", cause, "Name one with `--base REF`, such as `--base origin/main`.")
    return checkout.diffs(wanted)


def path_problems(tree: SourceTree, reports: Reports) -> Iterator[PathProblems]:
    for report in reports.mapped:
        ambiguous = {name: candidates for name, candidates, _ in report.ambiguous if any(map(tree.counts, candidates))}
        # A file that exists and is not the repository's is a build's output.
        names = map(paths.normalise, report.unmatched)
        lost = [name for name in names if tree.counts(name) and not os.path.lexists(tree.checkout.path(name))]
        yield PathProblems(report.name, ambiguous, lost)
