"""A percentage means little when the report leaves out much of the source."""

from fractions import Fraction

from gate.checks.coverage.facts import CoverageFacts, Denominator, Part, finding
from gate.checks.coverage.judge.score import score_of, scored_levels, shown
from gate.core.model import Finding, Severity
from gate.core.words import count, some_quoted

_LEAST_SHARE = Fraction(3, 4)
_LISTED = 10
_FIXES = {
    "python": "Measure the whole package, as in `pytest --cov=src`, with an `__init__.py` in each folder",
    "javascript": "Measure every file: `c8 --all`, Jest's `collectCoverageFrom` or Vitest's `coverage.include`",
    "go": "Measure every package: `go test -coverpkg=./... ./...`",
}


def is_cherry_picked(files: Denominator) -> bool:
    all_lines = files.lines + files.missing_lines
    return files.measured < _LEAST_SHARE * files.sources or files.lines < _LEAST_SHARE * all_lines


def score_with_omitted(facts: CoverageFacts) -> Fraction | None:
    """The score with the omitted files counted as uncovered, if the tier is met only because they are not."""
    lost, threshold = sum(files.missing_lines for files in facts.denominators), facts.policy.threshold
    if not (lost and threshold and facts.total) or facts.state:
        return None
    score = score_of(scored_levels(facts.levels, facts.policy.levels))
    lowered = score * facts.total.lines / (facts.total.lines + lost)
    return lowered if lowered < threshold <= score else None


def judge_denominators(facts: CoverageFacts) -> Part:
    counts = {files.language: {"measured": files.measured, "sources": files.sources} for files in facts.denominators}
    part = Part(extra={"denominator": counts})
    if findings := [_finding(files) for files in facts.denominators if is_cherry_picked(files)]:
        reason = "the coverage report leaves out too many source files"
        return part._replace(headline="too few files measured", reason=reason, findings=findings)
    if (score := score_with_omitted(facts)) is None:
        return part
    worst, threshold = max(facts.denominators, key=lambda files: files.missing_lines), facts.policy.threshold
    lowered = shown(score, threshold)
    message = f"with the files that no report lists, the score would be about {lowered}, below {threshold}"
    return part._replace(findings=[_omission("omitted-files-decide", "warning", worst, message)])


def _finding(files: Denominator) -> Finding:
    share = f"{files.measured:,} of {count(files.sources, 'source file')}"
    if files.measured >= _LEAST_SHARE * files.sources:
        share = f"{files.lines:,} of about {count(files.lines + files.missing_lines, 'line')} of code"
    return _omission("cherry-picked-denominator", "error", files, f"the reports measure {share}, fewer than 75%")


def _omission(code: str, severity: Severity, files: Denominator, message: str) -> Finding:
    if files.missing:
        message += f"; missing: {some_quoted(files.missing, _LISTED)}"
    remedy = _FIXES.get(files.language, "Have the coverage tool report files that no test loads")
    fix = f"{remedy}. List files that are not meant to be tested in `coverage.exclude`."
    return finding(code, severity, files.language, message, fix)
