"""Tells what kind of file some bytes are, and sums up how Gate reads them."""

from typing import Any

from gate.formats.tests import parse_tests
from gate.formats.tests.results import size
from gate.formats.text import ForeignFormatError, reading


def describe(data: bytes, name: str) -> dict[str, Any]:
    fix = "Give a whole test report, coverage report or Markdown document; docs/formats.md lists the formats."
    with reading(name, "unreadable-report", fix):
        try:
            return _tests(data)
        except ForeignFormatError:
            from gate.formats.coverage import describe_coverage

            return describe_coverage(data)


def _tests(data: bytes) -> dict[str, Any]:
    results = parse_tests(data)
    counts = {"passed": size(results.passed), "failed": len(results.failed), "skipped": size(results.skipped)}
    crashes = [f"{one.group}: {one.message}".removeprefix(": ") for one in results.uncounted if one.crash]
    return {"kind": "tests", "format": results.format, "tests": sum(counts.values()), **counts, "crashes": crashes}
