"""The reports beside the source: files that they leave out, and the lines that the change edits."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping

from gate.checks.coverage.facts import ChangedFile, Denominator, Patch
from gate.checks.coverage.formats.lines import FileLines
from gate.checks.coverage.formats.source_code import code_lines, generator_of, split_lines, suppressing_lines
from gate.checks.coverage.gather.reports import PATH_CURE, Reports, ambiguity
from gate.checks.coverage.gather.scope import gather_scope, holds_code, is_generated, source_text
from gate.checks.coverage.judge.denominator import is_cherry_picked
from gate.checks.coverage.judge.part import finding
from gate.checks.coverage.scope import is_test, language_of, manifest_kind, package_of, unit_of
from gate.core import paths
from gate.core.model import Finding, GateError
from gate.core.words import some
from gate.repo.changed_lines import changed_lines
from gate.session import Session, once

Expectation = Callable[[str], bool]


def gather_expectation(session: Session, files: Mapping[str, FileLines]) -> Expectation:
    """Whether the reports should hold a file: it is source, in a language and package that they measure."""
    scope = gather_scope(session)
    units = {unit for unit in map(scope.unit, files) if unit[0]}
    # A change cannot take its code out of a measured package by putting a manifest beside it.
    added = [path for path, status in session.change.status.items() if status in "AR" and manifest_kind(path)]
    added += filter(manifest_kind, session.listing.untracked)
    settled = scope.packages - (set(map(package_of, added)) - units)
    return lambda path: (unit := unit_of(path, settled)) in units and scope.is_expected(path, unit[1])


def gather_denominators(
    session: Session, files: Mapping[str, FileLines], is_expected: Expectation
) -> list[Denominator]:
    absent = filter(is_expected, sorted(session.files.paths.difference(files)))
    omitted = [path for path in absent if not paths.is_by_product(path)]
    languages = [language_of(path) for path, lines in files.items() if lines.total]
    denominators = []
    for language in sorted(filter(None, set(languages))):
        measured, missing = languages.count(language), [path for path in omitted if language_of(path) == language]
        # Only when it could change the verdict is each missing file read, to see whether it holds code.
        if is_cherry_picked(measured, measured + len(missing)):
            missing = [path for path in missing if holds_code(session, path)]
        denominators.append(Denominator(language, measured, measured + len(missing), missing))
    return denominators


def gather_patch(
    session: Session, files: Mapping[str, FileLines], is_expected: Expectation, required: bool
) -> Patch | None:
    """None when the changed lines cannot be judged, which is an error if `patch` is set."""
    try:
        return _patch(session, files, is_expected)
    except GateError as error:
        if required or error.code not in ("no-base", "no-line-data"):
            raise
        return None


def _patch(session: Session, files: Mapping[str, FileLines], is_expected: Expectation) -> Patch:
    scope, present = gather_scope(session), sorted(session.change.present)
    counted = [path for path in present if path in files or is_expected(path)]
    diff = source_diff(session) | _diff(session, [path for path in counted if not paths.language(path)])
    _require_lines(files, counted)
    judged = {path: _changed_file(session, path, files.get(path), diff) for path in counted}
    rest = [path for path in present if not judged.get(path) and paths.language(path) and not is_test(path)]
    unmeasured = {path for path in rest if path not in judged and scope.is_expected(path)}
    return Patch(
        list(filter(None, judged.values())), sorted(unmeasured), [path for path in rest if path not in unmeasured]
    )


@once
def source_diff(session: Session) -> dict[str, list[int]]:
    """The changed lines of source files. It needs no report, so git can work while those are parsed."""
    scope = gather_scope(session)
    return _diff(session, [path for path in session.change.present if paths.language(path) and scope.counts(path)])


def _diff(session: Session, wanted: Collection[str]) -> dict[str, list[int]]:
    start, end, change = session.commits.merge_base, session.commits.absent_head, session.change
    if start is None or (end and not session.history.git.commit(end)):
        cause = "`patch` is set, but there is no base to compare with"
        raise GateError("no-base", cause, "Name one with `--base REF`, such as `--base origin/main`.")
    edited = [path for path in wanted if change.status[path] in "MR"]
    return changed_lines(session.history.git, start, end, edited, change.renamed_from, change.is_staged)


def _require_lines(files: Mapping[str, FileLines], changed: Collection[str]) -> None:
    is_summary = not any(lines.total and lines.has_lines for lines in files.values())
    if is_summary or not all(files[path].has_lines for path in changed if path in files):
        cause = "`patch` is set, but the coverage report is a summary with no line data"
        fix = "Give a report with lines, such as lcov.info or coverage-final.json."
        raise GateError("no-line-data", cause, fix)


def _changed_file(
    session: Session, path: str, lines: FileLines | None, diff: Mapping[str, list[int]]
) -> ChangedFile | None:
    """None for a generated file."""
    text, language = source_text(session, path), paths.language(path)
    generator = generator_of(text)
    if generator is not None and is_generated(session, path, text):
        return None
    is_new = session.change.status[path] not in "MR"
    edited = frozenset(range(1, len(split_lines(text)) + 1) if is_new else diff.get(path, ()))
    # V8 reports every line, and calls a comment between two functions covered.
    is_exact = lines and not lines.is_padded and not (language == "javascript" and lines.total >= text.count("\n"))
    runnable = edited if is_exact else edited.intersection(code_lines(text, language))
    covered = runnable.intersection(lines.covered_lines() if lines else ())
    missed = (runnable.intersection(lines.executable_lines()) if lines else runnable) - covered
    is_doubted = generator is not None and not gather_scope(session).is_included(path)
    suppressions = [line for line in suppressing_lines(text) if line in edited]
    return ChangedFile(path, sorted(covered), sorted(missed), edited, lines is None, is_doubted, suppressions)


def mapping_findings(session: Session, reports: Reports, enforced: Patch | None) -> Iterator[Finding]:
    """Paths that mean no file, or several. One that may mean a file of an enforced patch is an error."""
    scope = gather_scope(session)
    patch = enforced or Patch()
    at_stake = {file.path for file in patch.files if file.omitted and file.missed}.union(patch.unmeasured)
    for report in reports.mapped:
        for path in report.ambiguous:
            fault = not at_stake.isdisjoint(path.candidates)
            if any(map(scope.counts, path.candidates)):
                unsure = GateError("ambiguous-coverage-path", ambiguity(path), PATH_CURE, report.name)
                found = unsure.finding("coverage")
                yield found if fault else found._replace(severity="warning", fault=False, cause=report.name)
        # A file that exists and is not the repository's is a build's output.
        names = [paths.normalise(path) for path in report.unmatched]
        if lost := [f"`{name}`" for name in names if scope.counts(name) and not os.path.lexists(session.path(name))]:
            message = f"left out, because the repository has no such file: {some(lost)}"
            yield finding("unmatched-coverage", "warning", report.name, message, PATH_CURE)
