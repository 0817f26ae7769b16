"""What the XML formats share: a `line` element with a number and a count."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from gate.checks.coverage.formats.lines import FileLines, from_flags, line_numbers
from gate.core.text import FormatError


def attribute(element: Element, name: str) -> str:
    if value := element.get(name):
        return value
    raise FormatError(f"a `{element.tag}` element has no `{name}`")


def line_elements(elements: Iterable[Element], number: str, count: str) -> FileLines:
    lines = [element.attrib for element in elements if element.tag == "line"]
    try:
        return from_flags(line_numbers(line[number] for line in lines), [float(line[count]) > 0 for line in lines])
    except (KeyError, ValueError) as error:
        raise FormatError(f"a `line` element needs numbers in `{number}` and `{count}`") from error
