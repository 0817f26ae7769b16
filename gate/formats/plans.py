"""Mandatory success criteria, as a plan or a PRD defines them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.formats.citations import Citation, citations_in, is_path
from gate.formats.markdown import Line
from gate.formats.sections import Page, bare, labelled

_DEFINITION = re.compile(
    r"(?:\[[ xX]\] |[\W\d_]*)(?:criterion )?(MSC(?:-[A-Z0-9]+)*-\d+[a-z]?)\b ?(:|[—–.]|- )? ?(.*)", re.IGNORECASE
)
_EVIDENCE = r"evidence(?: paths?)?|cites?|citations?|cited paths?"


class Criterion(NamedTuple):
    id: str
    text: str = ""
    citations: Sequence[Citation] = ()
    line: int = 1


def read_plan(page: Page) -> list[Criterion]:
    return sorted([*_in_prose(page), *_in_tables(page)], key=lambda criterion: criterion.line)


def _in_prose(page: Page) -> list[Criterion]:
    lines = page.whole.lines()
    levels = {block.line: block.level for block in page.whole.walk() if block.kind == "heading"}
    definitions = _definitions(lines, set(levels))
    criteria: list[Criterion] = []
    cited: list[Citation] = []
    level, is_listing = 0, False
    for line in lines:
        if found := definitions.get(line.number):
            cited, level, is_listing = [], levels.get(line.number, 6), False
            criteria.append(Criterion(found[1].upper(), found[3], cited, line.number))
            if inline := re.search(rf"\b(?:{_EVIDENCE}): (.*)", found[3], re.IGNORECASE):
                cited += citations_in(line._replace(text=inline[1]))
        elif line.number in levels and levels[line.number] <= level:
            cited, is_listing = [], False
        elif values := labelled([line], _EVIDENCE):
            cited += citations_in(values[0])
            is_listing = True
        elif is_listing := is_listing and _starts_with_path(line):
            cited += citations_in(line)
    return criteria


def _starts_with_path(line: Line) -> bool:
    text = line.text.removeprefix("+ ")
    return is_path(text.partition(" ")[0].rstrip(",;")) or (bool(line.code) and text.startswith(line.code[0]))


def _definitions(lines: Sequence[Line], headings: set[int]) -> dict[int, re.Match[str]]:
    """A line that only starts with an id defines it when no heading or `ID:` line does."""
    matches = {line.number: found for line in lines if (found := _DEFINITION.match(line.text))}
    definitions = {number: found for number, found in matches.items() if found[2] or number in headings}
    known = {found[1].upper() for found in definitions.values()}
    for number, found in matches.items():
        if found[1].upper() not in known:
            known.add(found[1].upper())
            definitions[number] = found
    return definitions


def _in_tables(page: Page) -> Iterator[Criterion]:
    for grid in page.whole.grids():
        evidence, statement = grid.column(_EVIDENCE), grid.column("criteri|statement|description")
        for row in grid.rows if evidence is not None else ():
            if found := _DEFINITION.match(bare(row.text(0))):
                text = row.text(statement) if statement else found[3]
                yield Criterion(found[1].upper(), text, citations_in(row.cell(evidence)), row.line)
