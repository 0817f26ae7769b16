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


def is_cherry_picked(measured: int, sources: int) -> bool:
    return measured < _LEAST_SHARE * sources


def judge_denominators(denominators: Sequence[Denominator]) -> Part:
    findings = [_finding(files) for files in denominators if is_cherry_picked(files.measured, files.sources)]
    counts = {files.language: {"measured": files.measured, "sources": files.sources} for files in denominators}
    reason = "the coverage report leaves out too many source files" if findings else ""
    return Part("too few files measured" if findings else "", reason, findings, extra={"denominator": counts})


def _finding(files: Denominator) -> Finding:
    message = f"the reports measure {files.measured:,} of {count(files.sources, 'source file')}, fewer than 75%"
    if files.missing:
        message += f"; missing: {some([f'`{path}`' for path in files.missing], _LISTED)}"
    remedy = _FIXES.get(files.language, "Have the coverage tool report files that no test loads")
    fix = f"{remedy}. List files that are not meant to be tested in `coverage.exclude`."
    return finding("cherry-picked-denominator", "error", files.language, message, fix)
