"""Coverage reports, told apart by content. A new format is a module with `read`, and one entry here."""

import re
from importlib import import_module
from typing import Any

from gate.checks.coverage.formats.lines import Coverage
from gate.core.sniff import opening
from gate.core.text import ForeignFormatError, FormatError, parse_json, reading
lazy from gate.core.xml import read_xml

FORMATS = "Cobertura, LCOV, JaCoCo, Clover, a Go coverprofile, or the JSON of Istanbul, coverage.py or SimpleCov"
_FIX = f"Check that the coverage tool finished and wrote this file as {FORMATS}."


def read_coverage(data: bytes, name: str) -> Coverage:
    with reading(name, "unreadable-report", _FIX):
        return parse_coverage(data)


def read_if_coverage(data: bytes, name: str) -> Coverage | None:
    """Read a discovered file, or return None if it turns out not to be a coverage report."""
    with reading(name, "unreadable-report", _FIX):
        try:
            return parse_coverage(data)
        except ForeignFormatError:
            return None


def parse_coverage(data: bytes) -> Coverage:
    start = opening(data)
    if start.startswith("<"):
        return read_xml(data, _from_xml)
    if start.startswith("{"):
        return _from_json(parse_json(data))
    if start.startswith("mode:"):
        return _read("go", data)
    if re.match(r"(?:#[^\r\n]*+\s++)*+(?:TN|SF):", start):
        return _read("lcov", data)
    raise ForeignFormatError("not a coverage report in any format that Gate reads")


def _from_xml(root: str, data: bytes) -> Coverage:
    if root == "report":
        return _read("jacoco", data)
    if root != "coverage":
        raise ForeignFormatError(f"XML with the root `{root}` is not a coverage report")
    return _read("clover" if re.search(r"<project[\s/>]", opening(data)) else "cobertura", data)


def _from_json(document: Any) -> Coverage:
    if isinstance(document.get("files"), dict) and ("meta" in document or "totals" in document):
        return _read("coveragepy", document)
    if _is_simplecov(document):
        return _read("simplecov", document)
    entries = document.get("coverageMap") or document  # Jest's own JSON embeds the map
    first = next(iter(entries.values()), None)
    if not entries:
        raise FormatError("the report lists no file")
    is_summary = all(isinstance(entry, dict) and isinstance(entry.get("lines"), dict) for entry in entries.values())
    if isinstance(first, dict) and ("statementMap" in first.get("data", first) or is_summary):
        return _read("istanbul", entries)
    raise ForeignFormatError("JSON, but not a report of Istanbul, coverage.py or SimpleCov")


def _is_simplecov(document: Any) -> bool:
    if "command_name" in document or "meta" in document:
        return isinstance(document.get("files"), list) or isinstance(document.get("coverage"), dict)
    return bool(document) and all(isinstance(run, dict) and "coverage" in run for run in document.values())


def _read(name: str, content: Any) -> Coverage:
    try:
        coverage: Coverage = import_module(f"{__name__}.{name}").read(content)
    except OverflowError as error:
        raise FormatError("holds a number that is not finite") from error
    return coverage
