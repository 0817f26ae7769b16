"""Cobertura XML. Only a class's own lines count: its methods repeat them, and Istanbul adds others there."""

import re
from xml.etree.ElementTree import Element, ParseError

from gate.formats.coverage.elements import attribute, line_elements
from gate.formats.coverage.lines import Coverage, FileLines, by_path, from_flags
from gate.formats.text import ForeignFormatError, FormatError
from gate.formats.xml import records

MAX_ROOTS = 1000
_CONTAINERS = frozenset({"packages", "package", "classes"})
_PLAIN_LINE = re.compile(
    r'<line number="([1-9]\d{0,8}+)" hits="(?:0|([1-9])\d*+)"'
    r'(?:/>|(?: (?:branch|[a-z]++-[a-z]++)="[\w %(),/]*+")*+ ?/>)\s*+',
    re.ASCII,
)
_LIFTED = "gate-lifted"


def read(data: bytes) -> Coverage:
    try:
        return _read(*_lift_plain_lines(data))
    except ParseError:
        return _read(data, [])  # fails too, with the right line number


def _read(outline: bytes, lifted: list[FileLines]) -> Coverage:
    files, roots, recognised = [], [], False
    for _, elements in records(outline, _CONTAINERS):
        for element in elements:
            if element.tag == "class":
                files += [(attribute(element, "filename"), lines) for lines in _lines(element, lifted)]
            elif element.tag == "sources":
                roots += [root for source in element if (root := (source.text or "").strip())]
            recognised = recognised or element.tag in _CONTAINERS
    if not recognised:
        raise ForeignFormatError("XML with the root `coverage`, but neither Cobertura nor Clover")
    if len(set(roots)) > MAX_ROOTS:
        raise FormatError(f"names more source folders than the limit of {MAX_ROOTS:,}")
    return Coverage("cobertura", by_path(files), list(dict.fromkeys(roots)))


def _lines(owner: Element, lifted: list[FileLines]) -> list[FileLines]:
    # With no lines of its own, a class would seem to hold nothing that could be missed.
    groups = [group for group in owner.findall("lines") if len(group) or _LIFTED in group.attrib]
    return [
        lifted[int(group.attrib[_LIFTED])] if _LIFTED in group.attrib else line_elements(group, "number", "hits")
        for group in groups or owner.findall("methods/method/lines")
    ] or [FileLines(0, 0)]


def _lift_plain_lines(data: bytes) -> tuple[bytes, list[FileLines]]:
    """Take out each `<lines>` that holds nothing but lines in the usual spelling, and leave its index.

    They are nearly all of a report, and a pattern reads them several times faster than an XML parser. The
    parser still sees everything else, so a document that is malformed or cut short is refused as ever.
    """
    outline: list[bytes] = []
    lifted: list[FileLines] = []
    kept_from = end = 0
    while (start := data.find(b"<lines>", end)) >= 0 and (end := data.find(b"</lines>", start)) >= 0:
        body = data[start + len(b"<lines>") : end].decode("latin-1")
        parts = _PLAIN_LINE.split(body)
        if parts[1:] and not parts[0].strip(" \t\r\n") and not any(parts[3::3]):
            outline += data[kept_from:start], f'<lines {_LIFTED}="{len(lifted)}">'.encode()
            lifted.append(from_flags(parts[1::3], parts[2::3]))
            kept_from = end
    return b"".join([*outline, data[kept_from:]]), lifted
