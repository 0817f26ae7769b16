"""Coverage of the lines that the change adds or edits."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

from gate.checks.coverage.facts import ChangedFile, Part, Patch, finding
from gate.checks.coverage.judge.score import lines_needed, rounded, shown
from gate.core.model import Bar, Cell, Code, Finding, Severity, Table
from gate.core.words import count, some, some_quoted

MAX_RANGE_FINDINGS = 500


def judge_patch(patch: Patch | None, least: Fraction | None) -> Part:
    changed = patch.files if patch else ()
    covered = sum(len(file.covered) for file in changed)
    lines = covered + sum(len(file.missed) for file in changed)
    percent = Fraction(100 * covered, lines or 1)
    metrics = {
        "patch_percent": rounded(percent, least) if lines else None,
        "patch_threshold": None if least is None else float(least),
        "patch_lines": lines if patch else None,
        "patch_covered": covered if patch else None,
    }
    if patch is None or not lines:
        return Part("", "", list(_doubts(patch or Patch(), ())), metrics)
    worst = sorted((file for file in changed if file.missed), key=lambda file: (-len(file.missed), file.path))
    ranges = {file.path: _ranges(file) for file in worst}
    severity: Severity = "notice" if least is None else "warning"
    uncovered = (_range_finding(path, *span, severity) for path, spans in ranges.items() for span in spans)
    findings = [*_doubts(patch, worst), *islice(uncovered, MAX_RANGE_FINDINGS)]
    figure, reason = f"{shown(percent, least)}%", ""
    headline = f"patch {figure} of {count(lines, 'line')}"
    if least is not None and percent < least:
        headline += f" is below {float(least):g}%"
        reason = f"patch coverage {figure} is below {float(least):g}%"
        message = f"{reason}: tests run {covered:,} of {count(lines, 'changed line')}"
        fix = f"Cover {count(lines_needed(least, lines, covered), 'more changed line')}; start with `{worst[0].path}`."
        findings.insert(0, finding("patch-coverage", "error", "", message, fix))
    rows = [_row(file, ranges[file.path]) for file in worst]
    table = Table("Changed lines that no test runs", ("File", "", "Uncovered", "Lines"), rows, folded=not reason)
    return Part(headline, reason, findings, metrics, {"uncovered_changes": ranges}, [table] if rows else [])


def _ranges(file: ChangedFile) -> list[tuple[int, int]]:
    """Runs of uncovered lines. A run goes on across changed lines that cannot run, such as comments."""
    bridges = file.edited.difference(file.covered)
    ranges: list[tuple[int, int]] = []
    for line in file.missed:
        joins = ranges and bridges.issuperset(range(ranges[-1][1] + 1, line))
        ranges.append((ranges.pop()[0] if joins else line, line))
    return ranges


def _range_finding(path: str, first: int, last: int, severity: Severity) -> Finding:
    message = f"no test runs {'this changed line' if first == last else 'these changed lines'}"
    place = {"file": path, "line": first, "end_line": last if last > first else None}
    return finding("uncovered-lines", severity, path, message, "Add a test that runs them.", cause="uncovered", **place)


def _doubts(patch: Patch, uncovered: Sequence[ChangedFile]) -> Iterator[Finding]:
    """The changed code that the reports do not speak for."""

    def about(file: ChangedFile, code: str, message: str, fix: str, cause: str, line: int | None = None) -> Finding:
        return finding(code, "warning", file.path, message, fix, file=file.path, line=line, cause=cause)

    for file in (file for file in uncovered if file.omitted):
        message = "no coverage report measures this changed file, so its changed lines count as uncovered"
        fix = "Test it and have the coverage tool include it, or list it in `coverage.exclude`."
        yield about(file, "file-not-in-report", message, fix, "omitted")
    for file in (file for file in patch.files if file.suppressions):
        message = f"this change hides code from the coverage tool with {count(len(file.suppressions), 'mark')}"
        fix = "The hidden lines count as uncovered. Test them instead, unless no test can run them."
        yield about(file, "coverage-suppressed", message, fix, "suppressed", file.suppressions[0])
    for file in (file for file in patch.files if file.unlisted_functions):
        message = f"the report lists no line of the new {some_quoted(file.unlisted_functions)}"
        fix = "Check that the report is of this commit, and that the coverage tool is meant to pass over that code."
        yield about(file, "change-not-measured", message, fix, "unlisted")
    if patch.newly_marked:
        message = f"this change adds {some_quoted(patch.newly_marked)}, marked as generated"
        yield finding("coverage-suppressed", "warning", "", message, "Check that a tool wrote them: they do not count.")
    if patch.moved_out:
        message = f"this change moves source to where it does not count: {some_quoted(patch.moved_out)}"
        yield finding("coverage-suppressed", "warning", "", message, "Check that it belongs there.")
    if patch.unmeasured:
        message = f"no report measures the language or package of {some_quoted(patch.unmeasured)}"
        fix = "Add a coverage report for it; until then its changes do not count."
        yield finding("change-not-measured", "warning", "", message, fix)
    if patch.left_out:
        message = f"left out as generated, vendored, tooling or excluded: {some_quoted(patch.left_out)}"
        yield finding("change-excluded", "notice", "", message, "To count a file, list it in `coverage.include`.")
    for file in (file for file in uncovered if file.claims_generated):
        message = "the file is marked as generated, but only on this change's word, so its lines count"
        fix = "If a tool writes it, have a maintainer override once, or merge an entry in `coverage.exclude` first."
        yield about(file, "generated-mark-ignored", message, fix, "marked")


def _row(file: ChangedFile, ranges: Sequence[tuple[int, int]]) -> list[Cell]:
    spans = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
    lines = len(file.covered) + len(file.missed)
    where = "not in any report" if file.omitted else some(spans, 6)
    share = Bar(100 * len(file.covered) / lines)
    return [Code(file.path, file.path), share, f"{len(file.missed):,} of {lines:,}", where]
