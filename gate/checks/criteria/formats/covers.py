"""The `Covers #12 AC-2: tests/test_cart.py::test_total` lines of a pull request's body."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from gate.checks.criteria.formats.criterion import split_references
from gate.checks.criteria.formats.leads import strip_checkbox
from gate.checks.criteria.formats.markup import literal
from gate.core.text import FormatError
from gate.markdown.blocks import Block, parse_markdown

_ID = r"[A-Za-z][A-Za-z-]{0,15}[_ ]?\d[\d.]{0,10}[a-z]?"
_SEPARATOR = r"(?: ?[:：]| (?:[–—→-]|->)(?= ))"
_COVERS = rf"(?i)covers:? +(#\d+|[\w./-]+),? +({_ID}(?:(?:,? and |, ?){_ID}){{0,50}}){_SEPARATOR} ?(.*)"
_ATTEMPT = r"(?i)covers\b.{0,100}\b(?:AC|N?FR|INV|CON|BND)[-_ ]?\d"
_RAW_COVERS = (
    rf"(?i)(?P<mark>[*_`]{{0,3}})(?P<head>covers.{{1,400}}?\d[a-z]?[*_`]{{0,3}}{_SEPARATOR}(?:[*_]{{1,3}} )?)"
    r"(?P<tests>(?:(?!<!--|<br).)*)"
)
# A name in backticks, or one that is plainly a function's. Any other words may be a test's title.
_NAME = r"(?:`[^`]+`|(?:[^\s,]*(?:::|[.#/]))?[Tt]est\w++(?:\[[^\[\]]*\])?)"
_NAMES_AND_REMARK = rf"({_NAME}(?:(?:,? and |, ?){_NAME})*+)(?:\.|\.? +[(–—-].*)?"


class Claim(NamedTuple):
    source: str  # `#12`, a feature or a document's path
    id: str
    test: str


def parse_covers(body: str) -> list[Claim]:
    return [claim for _, claims in _read(body) for claim in claims]


def unread_covers(body: str) -> list[str]:
    """Return the lines that start with `Covers` and name a criterion, but link no test."""
    return [text for text, claims in _read(body) if not claims and re.match(_ATTEMPT, text)]


def _read(body: str) -> Iterator[tuple[str, list[Claim]]]:
    if "covers" not in body.lower():
        return
    try:
        blocks = parse_markdown(re.sub(_RAW_COVERS, _with_literal_tests, body)).blocks
    except FormatError:
        return  # a link that is not read can only leave a gap
    for text, listed in _prose(blocks):
        if found := re.fullmatch(_COVERS, text):
            ids = re.findall(_ID, found[2].replace(" and ", ","))
            tests = [test for raw in ([found[3]] if found[3] else listed) for test in _references(raw)]
            yield text, [Claim(found[1], criterion_id, test) for criterion_id in ids for test in tests]
        else:
            yield text, []


def _with_literal_tests(found: re.Match[str]) -> str:
    mark, head, tests = found["mark"], found["head"], found["tests"].rstrip()
    closing = mark if mark not in head and tests.endswith(mark) else ""  # of emphasis around the whole line
    if not tests.strip("*_"):
        return found[0]
    return mark + head + literal(tests.removesuffix(closing)) + closing + found["tests"][len(tests) :]


def _references(text: str) -> list[str]:
    names = re.fullmatch(_NAMES_AND_REMARK, text) if len(text) < 2000 else None
    return [name.strip("`") for name in re.findall(_NAME, names[1])] if names else split_references(text)


def _prose(blocks: Sequence[Block]) -> Iterator[tuple[str, list[str]]]:
    """Yield each line with the list under it. Fences and quotes are skipped, because they may be examples."""
    for index, block in enumerate(blocks):
        if block.kind == "item":
            yield from _prose(block.children)
        elif block.kind == "paragraph":
            *texts, last = (strip_checkbox(part.text) for line in block.lines for part in line.parts or (line,))
            yield from ((text, []) for text in texts)
            following = (blocks[later] for later in range(index + 1, len(blocks)))
            items = takewhile(lambda sibling: sibling.kind == "item", following)
            yield last, [text for item in items if not (text := strip_checkbox(item.text)).lower().startswith("covers")]
