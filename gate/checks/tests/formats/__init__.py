"""Test reports, told apart by content. A new format is a module with `read`, and one entry here."""

from functools import partial
from importlib import import_module
from typing import Any

from gate.checks.tests.formats.results import Results
from gate.core.sniff import COVERAGE_ROOTS, opening
from gate.core.text import ForeignFormatError, FormatError, parse_json, reading
from gate.core.xml import read_xml

_XML_ROOTS = {
    "testsuites": "junit",
    "testsuite": "junit",
    "TestRun": "trx",
    "test-run": "nunit",
    "test-suite": "nunit",
    "assemblies": "xunit",
    "assembly": "xunit",
}
_JSON_KEYS = {"testResults": "jest", "results": "ctrf"}
_STREAMS = ("go", "tap")

FORMATS = "JUnit XML, TRX, NUnit 3, xUnit.net, `go test -json`, Jest or Vitest JSON, CTRF or TAP"


def read_tests(data: bytes, name: str, timed: bool = False) -> Results:
    fix = f"Check that the test run finished and wrote this file as {FORMATS}."
    with reading(name, "unreadable-report", fix):
        return parse_tests(data, timed)


read_timed_tests = partial(read_tests, timed=True)  # with each test's duration, which takes a fifth longer


def parse_tests(data: bytes, timed: bool = False) -> Results:
    start = opening(data)
    if start.startswith("<"):
        return read_xml(data, partial(_from_xml, timed))
    for name in _STREAMS:
        if _module(name).recognises(data):
            return _read(name, data, timed)
    if start.startswith("{") or '\n{"' in start:
        return _from_json(parse_json(data, skip_banner=True), timed)
    raise ForeignFormatError("not a test report in any format that Gate reads")


def _from_xml(timed: bool, root: str, data: bytes) -> Results:
    if root in _XML_ROOTS:
        return _read(_XML_ROOTS[root], data, timed)
    if root == "test-results":
        raise FormatError("an NUnit 2 report; have NUnit write its version 3 format")
    if root in COVERAGE_ROOTS:
        raise ForeignFormatError("a coverage report, not a test report")
    raise ForeignFormatError(f"XML with the root `{root}` is not a test report")


def _from_json(document: Any, timed: bool) -> Results:
    for key, name in _JSON_KEYS.items():
        if key in document:
            return _read(name, document, timed)
    raise ForeignFormatError("JSON, but not a Jest, Vitest or CTRF test report")


def _module(name: str) -> Any:
    return import_module(f"{__name__}.{name}")


def _read(name: str, content: Any, timed: bool) -> Results:
    results: Results = _module(name).read(content, timed)
    texts = (*results.groups, *results.files.values(), *(text for record in results.failures for text in record[:5]))
    if not all(isinstance(text, str) for text in texts):
        raise FormatError("a test's name or file is not text")
    return results
