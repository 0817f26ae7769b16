"""The reports beside the source: files that they leave out, and the lines that the change edits."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping

from gate.checks.coverage.facts import ChangedFile, Denominator, Patch, PathProblems
from gate.checks.coverage.formats.lines import FileLines
from gate.checks.coverage.formats.marks import generator_of, suppressing_lines
from gate.checks.coverage.gather.reports import Reports
from gate.checks.coverage.gather.scope import gather_scope, holds_code, is_generated
from gate.checks.coverage.judge.denominator import is_cherry_picked
from gate.checks.coverage.scope import language_of, manifest_kind, package_of, unit_of
from gate.config import Config
from gate.core import paths
from gate.core.cache import cached
from gate.core.model import GateError
from gate.repo.changed_lines import changed_lines
from gate.repo.checkout import Checkout
from gate.repo.syntax import source_text

Expectation = Callable[[str], bool]


def gather_expectation(checkout: Checkout, config: Config, files: Mapping[str, FileLines]) -> Expectation:
    """Whether the reports should hold a file: it is source, in a language and package that they measure."""
    scope = gather_scope(checkout, config)
    units = {unit for unit in map(scope.unit, files) if unit[0]}
    # A change cannot take its code out of a measured package by putting a manifest beside it.
    added = [path for path, status in checkout.change.status.items() if status in "AR" and manifest_kind(path)]
    added += filter(manifest_kind, checkout.listing.untracked)
    settled = scope.packages - (set(map(package_of, added)) - units)
    return lambda path: (unit := unit_of(path, settled)) in units and scope.is_expected(path, unit[1])


def gather_denominators(
    checkout: Checkout, config: Config, files: Mapping[str, FileLines], is_expected: Expectation
) -> list[Denominator]:
    absent = filter(is_expected, sorted(checkout.files.paths.difference(files)))
    omitted = [path for path in absent if not paths.is_by_product(path)]
    languages = [language_of(path) for path, lines in files.items() if lines.total]
    denominators = []
    for language in sorted(filter(None, set(languages))):
        measured, missing = languages.count(language), [path for path in omitted if language_of(path) == language]
        # Only when it could change the verdict is each missing file read, to see whether it holds code.
        if is_cherry_picked(measured, measured + len(missing)):
            missing = [path for path in missing if holds_code(checkout, config, path)]
        denominators.append(Denominator(language, measured, measured + len(missing), missing))
    return denominators


def gather_patch(
    checkout: Checkout, config: Config, files: Mapping[str, FileLines], is_expected: Expectation, required: bool
) -> Patch | None:
    """None when the changed lines cannot be judged, which is an error if `patch` is set."""
    try:
        return _patch(checkout, config, files, is_expected)
    except GateError as error:
        if required or error.code not in ("no-base", "no-line-data"):
            raise
        return None


def _patch(checkout: Checkout, config: Config, files: Mapping[str, FileLines], is_expected: Expectation) -> Patch:
    scope, present = gather_scope(checkout, config), sorted(checkout.change.present)
    counted = [path for path in present if path in files or is_expected(path)]
    diff = source_diff(checkout, config) | _diff(checkout, [path for path in counted if not paths.language(path)])
    _require_lines(files, counted)
    judged = {path: _changed_file(checkout, config, path, files.get(path), diff) for path in counted}
    rest = [path for path in present if not judged.get(path) and paths.language(path) and not scope.is_test(path)]
    unmeasured = {path for path in rest if path not in judged and scope.is_expected(path)}
    return Patch(
        list(filter(None, judged.values())), sorted(unmeasured), [path for path in rest if path not in unmeasured]
    )


@cached
def source_diff(checkout: Checkout, config: Config) -> dict[str, list[int]]:
    """The changed lines of source files. It needs no report, so git can work while those are parsed."""
    scope = gather_scope(checkout, config)
    return _diff(checkout, [path for path in checkout.change.present if paths.language(path) and scope.counts(path)])


def _diff(checkout: Checkout, wanted: Collection[str]) -> dict[str, list[int]]:
    start, end, change = checkout.commits.merge_base, checkout.commits.absent_head, checkout.change
    if start is None or (end and not checkout.history.git.commit(end)):
        cause = "`patch` is set, but there is no base to compare with"
        raise GateError("no-base", cause, "Name one with `--base REF`, such as `--base origin/main`.")
    edited = [path for path in wanted if change.status[path] in "MR"]
    return changed_lines(checkout.history.git, start, end, edited, change.renamed_from, change.is_staged)


def _require_lines(files: Mapping[str, FileLines], changed: Collection[str]) -> None:
    is_summary = not any(lines.total and lines.has_lines for lines in files.values())
    if is_summary or not all(files[path].has_lines for path in changed if path in files):
        cause = "`patch` is set, but the coverage report is a summary with no line data"
        fix = "Give a report with lines, such as lcov.info or coverage-final.json."
        raise GateError("no-line-data", cause, fix)


def _changed_file(
    checkout: Checkout, config: Config, path: str, lines: FileLines | None, diff: Mapping[str, list[int]]
) -> ChangedFile | None:
    """None for a generated file."""
    text, language = source_text(checkout.content(path)), paths.language(path)
    generator = generator_of(text)
    if generator is not None and is_generated(checkout, config, path, text):
        return None
    is_new = checkout.change.status[path] not in "MR"
    edited = frozenset(range(1, text.count("\n") + 2) if is_new else diff.get(path, ()))
    # V8 reports every line, and calls a comment between two functions covered.
    is_exact = lines and not lines.is_padded and not (language == "javascript" and lines.total >= text.count("\n"))
    runnable = edited if is_exact else edited.intersection(checkout.source(path).code_lines())
    covered = runnable.intersection(lines.covered_lines() if lines else ())
    missed = (runnable.intersection(lines.executable_lines()) if lines else runnable) - covered
    is_doubted = generator is not None and not gather_scope(checkout, config).is_included(path)
    suppressions = [line for line in suppressing_lines(text) if line in edited]
    return ChangedFile(path, sorted(covered), sorted(missed), edited, lines is None, is_doubted, suppressions)


def path_problems(checkout: Checkout, config: Config, reports: Reports) -> Iterator[PathProblems]:
    scope = gather_scope(checkout, config)
    for report in reports.mapped:
        ambiguous = {
            path.reported: path.candidates for path in report.ambiguous if any(map(scope.counts, path.candidates))
        }
        # A file that exists and is not the repository's is a build's output.
        names = map(paths.normalise, report.unmatched)
        lost = [name for name in names if scope.counts(name) and not os.path.lexists(checkout.path(name))]
        yield PathProblems(report.name, ambiguous, lost)
