"""Mandatory success criteria, as a plan or a PRD defines them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.checks.evidence.citations import Citation, citations_in, is_path, paths_in
from gate.markdown.blocks import Line
from gate.markdown.sections import Page, labelled

_DEFINITION = re.compile(
    r"(?:\[[ xX]\] |[\W\d_]*)(?:criterion )?MSC[-‐–_ ]?((?:[A-Z0-9]+-)*\d+(?:\.\d+)*[a-z]?)\b ?(:|[—–.]|- )? ?(.*)",
    re.IGNORECASE,
)
_EVIDENCE = r"(?:required )?evidence(?: paths?| files?| required)?|cites?|citations?|cited paths?"


class Criterion(NamedTuple):
    id: str
    text: str = ""
    citations: Sequence[Citation] = ()
    line: int = 1


def read_plan(page: Page) -> list[Criterion]:
    defined = [*_in_prose(page), *_in_tables(page, with_evidence=True)]
    known = {criterion.id for criterion in defined}
    # A summary table repeats criteria. One that is nowhere else is still a criterion, and lacks its path.
    summarised = _in_tables(page, with_evidence=False)
    listed = {criterion.id: criterion for criterion in summarised if criterion.id not in known}
    return sorted([*defined, *listed.values()], key=lambda criterion: criterion.line)


def _id(found: re.Match[str]) -> str:
    return f"MSC-{found[1].upper()}"


def _in_prose(page: Page) -> list[Criterion]:
    lines = page.whole.lines()
    levels = {block.line: block.level for block in page.whole.of_kind("heading")}
    definitions = _definitions(lines, set(levels))
    criteria: list[Criterion] = []
    cited: list[Citation] = []
    level, label_depth = 0, None
    for line in lines:
        depth = _depth(page.document.source[line.number - 1])
        is_heading = line.number in levels
        if found := definitions.get(line.number):
            cited, level, label_depth = [], levels.get(line.number, 6), None
            criteria.append(Criterion(_id(found), found[3], cited, line.number))
            if inline := re.search(rf"\b(?:{_EVIDENCE}): (.*)", found[3], re.IGNORECASE):
                cited += citations_in(line._replace(text=inline[1]))
        elif is_heading and levels[line.number] <= level:
            cited, label_depth = [], None
        elif values := labelled([line], _EVIDENCE):
            cited += citations_in(values[0])
            label_depth = depth
        elif re.fullmatch(_EVIDENCE, line.text, re.IGNORECASE):
            label_depth = depth
        elif label_depth is not None and _starts_with_path(line):
            cited += citations_in(line)
        elif label_depth is not None and depth > label_depth and not is_heading:
            cited += [citation for citation in citations_in(line) if is_path(citation.text) and paths_in(line.text)]
        else:
            label_depth = None
    return criteria


def _depth(source: str) -> int:
    """Return the column where a line's text starts, after any list marker."""
    return len(source) - len(re.sub(r"^\s*(?:(?:[-*+]|\d+[.)])\s+)?", "", source))


def _starts_with_path(line: Line) -> bool:
    text = line.text.removeprefix("+ ")
    return is_path(text.partition(" ")[0].rstrip(",;")) or (bool(line.code) and text.startswith(line.code[0]))


def _definitions(lines: Sequence[Line], headings: set[int]) -> dict[int, re.Match[str]]:
    """A line that only starts with an id defines it when no heading or `ID:` line does."""
    matches = {line.number: found for line in lines if (found := _DEFINITION.match(line.text))}
    definitions = {number: found for number, found in matches.items() if found[2] or number in headings}
    known = {_id(found) for found in definitions.values()}
    for number, found in matches.items():
        if _id(found) not in known:
            known.add(_id(found))
            definitions[number] = found
    return definitions


def _in_tables(page: Page, with_evidence: bool) -> Iterator[Criterion]:
    for table in page.whole.tables():
        evidence, statement = table.column(_EVIDENCE), table.column("criteri|statement|description")
        name = table.column("id$|msc") or 0
        for row in table.rows if (evidence is not None) == with_evidence else ():
            if found := _DEFINITION.match(row.text(name)):
                text = row.text(statement) if statement else found[3]
                yield Criterion(_id(found), text, citations_in(row.cell(evidence)), row.line)
