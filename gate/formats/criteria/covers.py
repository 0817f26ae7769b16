"""The `Covers #12 AC-2: tests/test_cart.py::test_total` lines of a pull request's body."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gate.formats.criteria.items import split_references
from gate.formats.markdown import Block, Line, parse_markdown

_ID = r"[A-Za-z][A-Za-z-]{0,15}[_ ]?\d[\d.]{0,10}[a-z]?"
_COVERS = re.compile(rf"(?i)covers:? +(#\d+|[\w./-]+) +({_ID}(?:(?:, ?| and ){_ID}){{0,20}}) ?[:：] ?(\S.*)")


class Claim(NamedTuple):
    source: str  # `#12`, a feature or a document's path
    id: str
    test: str


def parse_covers(body: str) -> list[Claim]:
    if "covers" not in body.lower():
        return []
    document = parse_markdown(body)
    claims = []
    for line in _prose(document.blocks):
        if shown := _COVERS.fullmatch(re.sub(r"^\[[ xX]\] ", "", line.text)):
            # The source keeps what Markdown would take for emphasis.
            typed = _COVERS.search(document.source[line.number - 1].partition("<!--")[0].strip()) or shown
            ids = re.findall(_ID, shown[2].replace(" and ", ","))
            claims += [Claim(shown[1], one, test) for one in ids for test in split_references(typed[3])]
    return claims


def _prose(blocks: Iterable[Block]) -> Iterator[Line]:
    """A fence or a quote shows somebody else's words, such as a template's example."""
    for block in blocks:
        if block.kind == "paragraph":
            yield from block.lines
        elif block.kind == "item":
            yield from _prose(block.children)
