"""A handoff's Required Evidence Manifest: YAML of any shape, a table or a list."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gate.checks.evidence.citations import Citation, is_path
from gate.core.text import FormatError
from gate.core.yaml import KeyPath, parse_yaml
from gate.markdown.blocks import Line
from gate.markdown.phrases import means_none
from gate.markdown.sections import Page, Section

_TITLE = r"(?:required )?evidence manifest|(?:必需)?证据清单"
# `(when the schema changes)` is a condition, and `(the cart when it is empty)` a description.
_CONDITION = re.compile(
    r"(?:^|[(（|,;:#—–-]|\b(?:only|required|needed|skip|n/a) )\s?(?:if|when|optional|conditional)\b"
    r"|如果|如有|若|可选|仅.{1,20}时",
    re.IGNORECASE,
)
_LEAF = re.compile(r"`?((?:[^\s`(（{]|\{[^{}]*\})+)`?\s*((?:[(（#—–]|- |if\b).*)?", re.DOTALL)
# Gate gives this verdict itself, and `--write-back` records it.
_OWN_VERDICT = re.compile(
    r"(?:completion front ?matter )?gate[ _]?3[ _]verdict(?: marker| in completion(?: report)? front ?matter)?"
    r"(?::? \(?[a-z]+(?:[|/][a-z]+)+\)?)?",
    re.IGNORECASE,
)
_KNOWLEDGE_IF_ANY = re.compile(r"(?:project-knowledge|journal)\b.{0,40}? (?:if|or)\b", re.IGNORECASE)
_REMARKS = frozenset({"description", "desc", "note", "notes", "purpose", "comment", "owner", "handoff_id"})


class Entry(NamedTuple):
    citation: Citation
    prose: bool = False  # it names no path
    conditional: bool = False


def read_manifest(page: Page) -> list[Entry]:
    return [entry for section in page.sections(_TITLE) for entry in _section_entries(section)]


def _section_entries(section: Section) -> list[Entry]:
    fences = [block for block in section.of_kind("fence") if block.lines]
    roots = (re.match(r"evidence_root: *([\w./-]+)", line.text) for fence in fences for line in fence.lines)
    root = next((found[1].rstrip("/") for found in roots if found), "")  # where bare names are looked for first
    entries = [entry for fence in fences for entry in _fence_entries(fence.lines)]
    entries = [entry._replace(citation=entry.citation._replace(beside=root)) for entry in entries]
    tables = section.tables()
    for table in tables:
        column = table.column(".*path|file|location|路径|文件|位置", "evidence|artifact")
        for row in table.rows:
            cell, whole = row.text(column if column is not None else 0), " | ".join(row.texts)
            for entry in _leaf(cell, row.line):
                is_conditional = _CONDITION.search(whole.replace(entry.citation.text, "")) is not None
                entries.append(entry._replace(conditional=is_conditional))
    in_tables = {row.line for table in tables for row in table.rows}
    lines = (line for line in section.entries() if not line.text.endswith(":") and line.number not in in_tables)
    prefix = r"^\[.\] |^[\w -]{1,40}: "  # a checkbox or a label
    listed = (entry for line in lines for entry in _leaf(re.sub(prefix, "", line.text), line.number))
    # Beside a fence or a table, prose is a remark.
    return [*entries, *(entry for entry in listed if not (entry.prose and (fences or tables)))]


def _fence_entries(lines: Sequence[Line]) -> list[Entry]:
    try:
        document = parse_yaml("\n" * (lines[0].number - 1) + "\n".join(line.text for line in lines))
    except FormatError as error:
        # No program of TAD's parses it, so prose often breaks the YAML. Its paths still count, and a person reads it.
        items = ((re.match(r"\s*- (?:path: )?(.*)", line.text), line.number) for line in lines)
        paths = [entry for item, number in items if item for entry in _leaf(item[1], number) if not entry.prose]
        return [*paths, Entry(Citation(error.cause, error.line or lines[0].number), prose=True)]
    return list(_leaves(document.value, (), document.lines))


def _leaves(value: Any, path: KeyPath, lines: Mapping[KeyPath, int]) -> Iterator[Entry]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _leaves(item, (*path, index), lines)
    elif isinstance(value, dict) and "path" in value:
        yield from _detailed(value, path, lines)
    elif isinstance(value, dict):
        for key, item in value.items():
            if is_path(key) and " " not in key and not isinstance(item, dict | list):  # `a.md: what it is`
                yield from _leaf(f"{key} ({item})", lines[(*path, key)])
            elif _OWN_VERDICT.fullmatch(f"{key}: {item}"):
                continue
            elif key.lower() not in _REMARKS or is_path(str(item).partition(" ")[0]):
                yield from _leaves(item, (*path, key), lines)
    elif value is not None and value is not False:
        yield from _leaf(value if isinstance(value, str) else f"{path[-1:] and path[-1]}: {value}", lines[path])


def _detailed(value: Mapping[str, Any], path: KeyPath, lines: Mapping[KeyPath, int]) -> Iterator[Entry]:
    markers, min_bytes = value.get("must_contain") or [], value.get("min_bytes") or 0
    if not str(min_bytes).isdecimal():
        raise FormatError("`min_bytes` is not a whole number", lines[(*path, "min_bytes")])
    contains = [str(marker) for marker in (markers if isinstance(markers, list) else [markers])]
    optional = value.get("required") is False or any(value.get(key) for key in ("optional", "condition", "if", "when"))
    for entry in _leaves(value["path"], (*path, "path"), lines):
        citation = entry.citation._replace(contains=contains, min_bytes=int(min_bytes))
        yield Entry(citation, entry.prose, entry.conditional or optional)


def _leaf(text: str, line: int) -> list[Entry]:
    text = text.strip()
    found = _LEAF.fullmatch(text)
    if found and is_path(found[1]):
        return [Entry(Citation(found[1], line), conditional=bool(_CONDITION.search(found[2] or "")))]
    if means_none(text) or _OWN_VERDICT.fullmatch(text):
        return []
    return [Entry(Citation(text, line), True, bool(_CONDITION.search(text) or _KNOWLEDGE_IF_ANY.match(text)))]
