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
    findings = [_finding(one) for one in denominators if is_cherry_picked(one.measured, one.sources)]
    counts = {one.language: {"measured": one.measured, "sources": one.sources} for one in denominators}
    reason = "the coverage report leaves out too many source files" if findings else ""
    return Part("too few files measured" if findings else "", reason, findings, extra={"denominator": counts})


def _finding(one: Denominator) -> Finding:
    message = f"the reports measure {one.measured:,} of {count(one.sources, 'source file')}, fewer than 75%"
    if one.missing:
        message += f"; missing: {some([f'`{path}`' for path in one.missing], _LISTED)}"
    remedy = _FIXES.get(one.language, "Have the coverage tool report files that no test loads")
    fix = f"{remedy}. List files that are not meant to be tested in `coverage.exclude`."
    return finding("cherry-picked-denominator", "error", one.language, message, fix)
