"""A percentage means little when the report leaves out much of the source."""

from collections.abc import Sequence
from fractions import Fraction

from gate.checks.coverage.facts import Denominator, Part, finding
from gate.core.model import Finding
from gate.core.words import count, some

_LEAST_SHARE = Fraction(3, 4)
_LISTED = 10
_FIXES = {
    "python": "Measure the whole package, as in `pytest --cov=src`, with an `__init__.py` in each folder",
    "javascript": "Measure every file: `c8 --all`, Jest's `collectCoverageFrom` or Vitest's `coverage.include`",
    "go": "Measure every package: `go test -coverpkg=./... ./...`",
}


def is_cherry_picked(files: Denominator) -> bool:
    return _has_few_files(files) or files.lines < _LEAST_SHARE * (files.lines + files.missing_lines)


def _has_few_files(files: Denominator) -> bool:
    return files.measured < _LEAST_SHARE * files.sources


def judge_denominators(denominators: Sequence[Denominator]) -> Part:
    findings = [_finding(files) for files in denominators if is_cherry_picked(files)]
    counts = {files.language: {"measured": files.measured, "sources": files.sources} for files in denominators}
    reason = "the coverage report leaves out too many source files" if findings else ""
    return Part("too few files measured" if findings else "", reason, findings, extra={"denominator": counts})


def _finding(files: Denominator) -> Finding:
    share = f"{files.measured:,} of {count(files.sources, 'source file')}"
    if not _has_few_files(files):
        share = f"{files.lines:,} of about {count(files.lines + files.missing_lines, 'line')} of code"
    message = f"the reports measure {share}, fewer than 75%"
    if files.missing:
        message += f"; missing: {some([f'`{path}`' for path in files.missing], _LISTED)}"
    remedy = _FIXES.get(files.language, "Have the coverage tool report files that no test loads")
    fix = f"{remedy}. List files that are not meant to be tested in `coverage.exclude`."
    return finding("cherry-picked-denominator", "error", files.language, message, fix)
