"""Turns a section's items, rows, lines and scenarios into criteria."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gate.formats.criteria import vocabulary as words
from gate.formats.criteria.outline import Unit
from gate.formats.criteria.sections import starts_criterion
from gate.formats.markdown import Block, Line

_ID_COLUMN = re.compile(r"|id|no|nr|ref|key|ac|ac id|criterion id")
_ASIDE_COLUMN = re.compile(r"priority|status|owner|done|met|notes?|comments?|result|pass fail|moscow|size")
_ONLY_A_LINK = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[[^\[\]]{2,}\]\([^()]*\)\s*")
_REMARK = re.compile(r"|\(.*\)\W*|[–—:;,-].*")
_COMMENT = re.compile(r"<!--.*?-->|~~.*?~~")


class Criterion(NamedTuple):
    id: str | None  # as written
    text: str
    type: str | None  # as tagged
    line: int
    tests: tuple[str, ...] = ()  # from `[test: ...]`
    kind: str = "functional"
    anchor: str = ""


def read_criteria(units: Iterable[Unit], source: Sequence[str]) -> list[Criterion]:
    drafts = _Drafts()
    for unit in units:
        drafts.take(unit)
    return [found for lines in drafts.all if (found := _criterion(lines, source))]


class _Drafts:
    """Each draft is the lines of one criterion."""

    def __init__(self) -> None:
        self.all: list[list[Line]] = []
        self.titled = False  # the last draft began with a title or an id, so what follows is its body
        self.stepping = False  # the last draft is a scenario that may get more steps
        self.concluded = False  # and it has had its Then
        self.paragraph: Block | None = None  # where the last draft's prose may go on

    def take(self, unit: Unit) -> None:
        if unit.kind == "item":
            self._take_item(list(unit.block.all_lines()))
        elif unit.kind == "table" and not (self.titled or self.stepping):
            self.all += _rows(unit.block.rows)
        elif unit.kind == "fence" and not self.titled:
            self.all += scenarios(unit.block.lines)
        elif unit.kind in ("line", "title"):
            self._take_line(unit)

    def _start(self, lines: list[Line], titled: bool = False) -> None:
        self.all.append([])
        self.titled, self.concluded, self.paragraph = titled, False, None
        self.stepping = bool(words.GIVEN.match(_statement(lines[0]))) or (
            not titled and lines[0].text[:5].lower() == "when "
        )
        self._extend(lines)

    def _extend(self, lines: list[Line]) -> None:
        self.all[-1] += lines
        self.concluded = self.concluded or any(words.THEN.search(line.text) for line in lines)

    def _is_next_step(self, text: str) -> bool:
        if not (self.stepping and words.STEP.match(text)) or words.GIVEN.match(text):
            return False
        if self.concluded:
            return bool(words.AND.match(text))
        # Two plain statements may each start with When.
        return bool(words.GIVEN.match(_statement(self.all[-1][0])) or not text.lower().startswith("when"))

    def _take_item(self, lines: list[Line]) -> None:
        if not lines:
            return
        text = _statement(lines[0])
        if not starts_criterion(text) and (self.titled or self._is_next_step(text)):
            self._extend([lines[0]._replace(text=text), *lines[1:]])
        else:
            self._start(lines)

    def _take_line(self, unit: Unit) -> None:
        line = unit.line
        if starts_criterion(line.text) or (line.struck and starts_criterion(line.struck)):
            self._start([line], titled=True)
        elif unit.kind == "title" and not (self.titled and words.STEP.match(line.text)):
            self.titled = self.stepping = False
            return
        elif self._is_next_step(line.text) or (self.titled and not (self.concluded and words.GIVEN.match(line.text))):
            self._extend([line])
        elif words.GIVEN.match(line.text):
            self._start([line])
        elif unit.block is self.paragraph:
            self._extend([line])
        else:
            return
        self.paragraph = unit.block


def scenarios(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """The scenarios in Gherkin text."""
    current: list[Line] = []
    titled = in_background = False
    for line in (line._replace(text=line.text.strip()) for line in lines):
        opens = words.SCENARIO.match(line.text) or words.GHERKIN_EXAMPLE.match(line.text)
        if (
            opens
            or words.GHERKIN_OTHER.match(line.text)
            or (words.GIVEN.match(line.text) and not (titled or in_background))
        ):
            yield from _if_scenario(current)
            titled, in_background = bool(opens), line.text.lower().startswith("background")
            current = [] if words.GHERKIN_OTHER.match(line.text) else [line]
        elif current and not line.text.startswith("#"):
            current.append(line)
    yield from _if_scenario(current)


def _if_scenario(lines: list[Line]) -> Iterator[list[Line]]:
    if any(words.STEP.match(line.text) for line in lines):
        yield lines


def _rows(rows: Sequence[Sequence[Line]]) -> Iterator[list[Line]]:
    headers = [words.fold(cell.text) for cell in rows[0]]
    for row in rows[1:]:
        ids = [cell for cell in row if words.WRITTEN_ID.fullmatch(f"{cell.text}:")][:1]
        cells = [
            cell
            for header, cell in zip(headers, row, strict=False)
            if cell not in ids and not _ASIDE_COLUMN.fullmatch(header)
            if not (_ID_COLUMN.fullmatch(header) and len(cell.text) < 8) and (cell.text or cell.struck)
        ]
        if cells:
            yield [cells[0]._replace(text=f"{ids[0].text}: {cells[0].text}") if ids else cells[0], *cells[1:]]


def _statement(line: Line) -> str:
    return words.CHECKBOX.sub("", line.text)


def _criterion(lines: Sequence[Line], source: Sequence[str]) -> Criterion | None:
    first = lines[0]
    text = " ".join([_statement(first), *(line.text for line in lines[1:])])
    raw = " ".join(
        source[number - 1] for number in dict.fromkeys(line.number for line in lines) if number <= len(source)
    )
    tag, tests = None, tuple[str, ...]()
    if "[" in text:
        tag = words.TYPE_TAG.search(text)
        # Read from the source: Markdown would take `__init__` or a glob's stars for emphasis.
        tests = tuple(
            name for found in words.TEST_TAG.findall(_COMMENT.sub("", raw)) for name in split_references(found)
        )
        text = words.TEST_TAG.sub("", words.TYPE_TAG.sub("", text)).strip()
    written = words.WRITTEN_ID.match(text)
    text = " ".join(text[written.end() if written else 0 :].split())
    if words.PLACEHOLDER.fullmatch(text[:300]) or _ONLY_A_LINK.fullmatch(raw) or _is_struck_out(first):
        return None
    return Criterion(written and (written[1] or written[2]), text, tag and tag[1].lower(), first.number, tests)


def _is_struck_out(first: Line) -> bool:
    if not first.struck:
        return False
    left = _statement(first)
    written = words.WRITTEN_ID.match(left)
    return _REMARK.fullmatch(words.TYPE_TAG.sub("", left[written.end() if written else 0 :]).strip()) is not None


def split_references(text: str) -> list[str]:
    """Tests in a comma-separated list. A title with spaces may hold commas of its own."""
    if quoted := re.findall(r"`([^`]+)`", text):
        return [name.strip() for name in quoted]
    parts = [part.strip() for part in re.split(r",(?![^\[\]]*\])(?![^()]*\))", text.replace("\\_", "_"))]
    is_list = all(" " not in part or "::" in part for part in parts)
    return [name.strip("\"'") for name in (parts if is_list else [text.strip()]) if name]
