"""Acceptance criteria, from an issue's body, a blueprint or another spec document.

`markup` converts the text to Markdown, `outline` lists what a person sees in it, `sections` picks the parts that hold
criteria, `items` decides where each one starts and ends, and `criterion` reads each.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gate.checks.criteria.formats import gherkin, leads, titles
from gate.checks.criteria.formats.criterion import Criterion, is_placeholder, is_struck_out, read_criterion
from gate.checks.criteria.formats.items import Splitter
from gate.checks.criteria.formats.markup import as_markdown
from gate.checks.criteria.formats.outline import Unit
from gate.checks.criteria.formats.sections import ID_ONLY, OWN_ID, Section, SectionFinder
from gate.checks.criteria.formats.vocabulary import CORRECTNESS_KINDS
from gate.markdown.blocks import Document, Line, parse_markdown

__all__ = ["Criterion", "Extraction", "extract_criteria", "parse_criteria"]

_ONLY_A_LINK = r"\s*(?:[-*+]|\d+[.)])\s+\[[^\[\]]{2,}\]\([^()]*\)\s*"


class Extraction(NamedTuple):
    criteria: Sequence[Criterion]
    empty_sections: Sequence[int] = ()  # lines that announce criteria where none could be read
    cited: Sequence[str] = ()  # code spans, some of which name the implementation
    unread: Sequence[int] = ()  # those of the `empty_sections` lines whose section is not blank or a placeholder
    uncertain_ends: Sequence[int] = ()  # lines at which a section ends although its list seems to go on


def parse_criteria(text: str, name: str = "") -> Extraction:
    if name.lower().endswith(".feature"):
        return _feature_file(text)
    text, blueprint = as_markdown(text), name.lower().endswith("blueprint.md")
    document = parse_markdown(text)
    found = extract_criteria(document, blueprint)
    if found.criteria:
        return found
    if any(map(titles.names_criteria, document.front_matter.split("\n"))):
        return extract_criteria(parse_markdown(text.replace("---", "***", 1)), blueprint)
    feature = _feature_file(text) if gherkin.is_feature_file(text) else found
    return feature if feature.criteria else found


def _feature_file(text: str) -> Extraction:
    lines = [Line(*entry) for entry in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1)]
    read = (read_criterion(scenario, "functional", "", 0) for scenario in gherkin.scenarios(lines))
    return Extraction([criterion for criterion in read if criterion])


def extract_criteria(document: Document, blueprint: bool = False) -> Extraction:
    finder = SectionFinder(document, blueprint)
    criteria: list[Criterion] = []
    empty_sections: list[Section] = []
    struck = Counter[str]()
    for section in _without_fallbacks(finder.sections):
        found = list(_read(section, document.source, struck))
        criteria += found
        if not found and section.role not in ID_ONLY:
            empty_sections.append(section)
    with_code = document.blocks if any("`" in line for line in document.source) else ()
    return Extraction(
        sorted(criteria, key=lambda criterion: criterion.line),
        [section.line for section in empty_sections] or ([] if criteria else _announcements(finder.units)),
        [span for block in with_code for line in block.all_lines() for span in line.code],
        [section.line for section in empty_sections if any(map(_has_content, section.units))],
        finder.uncertain_ends,
    )


def _without_fallbacks(sections: Sequence[Section]) -> list[Section]:
    """Drop the fallback sections. A definition of done is usually process, so it counts only if nothing else does."""
    roles = {section.role for section in sections}
    dropped = ("implied",) if "criteria" in roles else ()
    fallbacks = ("done", "goals") if roles & {"criteria", "implied"} else ()
    return [section for section in sections if section.role not in (*dropped, *fallbacks)]


def _read(section: Section, source: Sequence[str], struck: Counter[str]) -> Iterator[Criterion]:
    kind = section.role if section.role in CORRECTNESS_KINDS else "functional"
    for lines in Splitter(section.units).criteria:
        raw = source[lines[0].number - 1][:2000]
        if section.role in ID_ONLY and not _has_id(section.role, lines[0]):
            continue
        if is_struck_out(lines[0]):
            struck[kind] += 1
        elif len(lines) == 1 and "](" in raw and re.fullmatch(_ONLY_A_LINK, raw):
            continue
        elif criterion := read_criterion(lines, kind, section.anchor, struck.get(kind, 0)):
            struck[kind] = 0
            yield criterion


def _has_id(role: str, first: Line) -> bool:
    written, _ = leads.split_id(leads.strip_checkbox(first.text) or first.struck)
    return written is not None and (role == "requirements" or re.match(OWN_ID, written) is not None)


def _has_content(unit: Unit) -> bool:
    if unit.kind == "title" or (unit.lines and is_struck_out(unit.lines[0])):
        return False
    rows = unit.table.rows if unit.table else ()
    lines = [cell for row in rows for cell in row.cells if not cell.text.isdigit()] or unit.lines
    texts = (leads.split_id(leads.strip_checkbox(line.text.strip().removeprefix("- ")))[1] for line in lines)
    return any(not is_placeholder(text) and not text.endswith((":", "：")) for text in texts)


def _announcements(units: Iterable[Unit]) -> list[int]:
    """Return the lines that look as if they open a section, for a document in which none was found."""
    found: list[int] = []
    has_id = False
    for unit in units:
        if unit.kind == "fence":
            found += [line.number for line in unit.lines if titles.names_criteria(line.text)]
        elif not unit.is_checkbox and titles.mentions_criteria(unit.text):
            is_label = unit.level > 1 or unit.text.endswith((":", "：")) or titles.mentions_criteria(unit.lines[0].bold)
            found += [unit.number] * is_label
        elif not has_id and re.match(r"(?i)(?:AC|FR)[- ]?\d+ ?[:：]", unit.text):
            has_id = True
            found.append(unit.number)
    return found
