"""Acceptance criteria, from an issue's body, a blueprint or another spec document."""

from collections.abc import Sequence
from typing import NamedTuple

from gate.formats.criteria.items import Criterion, read_criteria
from gate.formats.criteria.outline import Unit, as_markdown, is_feature_file, outline
from gate.formats.criteria.sections import Section, find_sections
from gate.formats.markdown import Block, Document, Line, parse_markdown

__all__ = ["Criterion", "Extraction", "extract_criteria", "parse_criteria"]

_BLUEPRINT_KINDS = ("invariant", "constraint", "boundary")


class Extraction(NamedTuple):
    criteria: Sequence[Criterion]
    barren: Sequence[int] = ()  # lines of criteria headings that yield nothing
    cited: Sequence[str] = ()  # code spans, some of which name the implementation


def parse_criteria(text: str, name: str = "") -> Extraction:
    if name.endswith(".feature") or is_feature_file(text):
        source = text.splitlines()
        fence = Block("fence", 1, [Line(number, line) for number, line in enumerate(source, 1)])
        return Extraction(read_criteria([Unit("fence", fence)], source))
    return extract_criteria(parse_markdown(as_markdown(text)), blueprint=name.lower().endswith("blueprint.md"))


def extract_criteria(document: Document, blueprint: bool = False) -> Extraction:
    sections = find_sections(list(outline(document.blocks, document.source)), blueprint)
    # A definition of done is usually the team's process; it stands in only where there are no criteria.
    if any(section.role == "criteria" for section in sections):
        sections = [section for section in sections if section.role != "fallback"]
    read = [(section, _criteria_of(section, document)) for section in sections]
    return Extraction(
        [criterion for _, criteria in read for criterion in criteria],
        [section.title.line.number for section, criteria in read if not criteria and section.role != "requirements"],
        [span for block in document.blocks for line in block.all_lines() for span in line.code],
    )


def _criteria_of(section: Section, document: Document) -> list[Criterion]:
    kind = section.role if section.role in _BLUEPRINT_KINDS else "functional"
    criteria = read_criteria(section.units, document.source)
    return [
        one._replace(kind=kind, anchor=section.anchor) for one in criteria if one.id or section.role != "requirements"
    ]
