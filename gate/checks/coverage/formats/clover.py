"""Clover XML, as PHPUnit, Istanbul and OpenClover write it."""

from xml.etree.ElementTree import Element

from gate.checks.coverage.formats.elements import attribute, line_elements
from gate.checks.coverage.formats.lines import Coverage, FileLines, from_records
from gate.core.xml import records

_CONTAINERS = frozenset({"project", "package"})


def read(data: bytes) -> Coverage:
    files = (element for _, elements in records(data, _CONTAINERS) for element in elements if element.tag == "file")
    return from_records("clover", ((file.get("path") or attribute(file, "name"), _lines(file)) for file in files))


def _lines(file: Element) -> FileLines:
    lines = [line for line in file.iterfind("line") if line.get("type") != "method"]
    for line in lines:
        if "count" not in line.attrib and "truecount" in line.attrib:  # OpenClover's conditions
            line.set("count", str(int(line.attrib["truecount"]) + int(line.get("falsecount", 0))))
    return line_elements(lines, "num", "count")
