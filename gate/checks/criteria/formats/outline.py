"""A document as the sequence that a person sees: titles, items, lines of prose, tables and fences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Literal, NamedTuple

from gate.checks.criteria.formats import leads, titles
from gate.markdown.blocks import Block, Line, parse_lines
from gate.markdown.html import LIST_MARKER
from gate.markdown.sections import BOLD, PLAIN, heading_level
from gate.markdown.tables import Table, read_table

_COLON = re.compile("[:：]")


class Unit(NamedTuple):
    # A quote, a `details` element or an item that holds a section lies between an `enter` and a `leave`.
    kind: Literal["title", "item", "line", "table", "fence", "enter", "leave"]
    block: Block
    lines: Sequence[Line] = ()
    level: int = 0  # of a title
    table: Table | None = None

    @property
    def text(self) -> str:
        """The text of its first line, without a checkbox."""
        return leads.strip_checkbox(self.lines[0].text) if self.lines else ""

    @property
    def number(self) -> int:
        return self.lines[0].number if self.lines else self.block.line

    @property
    def is_checkbox(self) -> bool:
        return self.kind == "item" and leads.CHECKBOX.match(self.lines[0].text) is not None


class Outliner:
    def __init__(self, source: Sequence[str]) -> None:
        self.source = source

    def units(self, blocks: Iterable[Block], reread: bool = False) -> Iterator[Unit]:
        table = None
        for unit in self._units(blocks, reread):
            if not (table and unit.table and table.absorb(unit.table)):
                table = unit.table
                yield unit

    def _units(self, blocks: Iterable[Block], reread: bool) -> Iterator[Unit]:
        for block in blocks:
            if block.kind == "item":
                yield from self._item(block)
            elif block.kind == "paragraph":
                yield from self._prose(block, block.lines)
            elif block.kind == "heading":
                yield from self._heading(block)
            elif block.kind == "quote":
                yield from _contained(block, self.units(block.children, reread))
            elif block.kind == "fence" and not reread and _is_list(block):
                yield from _contained(block, self.units(parse_lines(_dedented(block.lines)), reread=True))
            elif block.kind in ("table", "fence"):
                yield Unit(block.kind, block, block.lines, table=read_table(block.rows))
            elif block.info:
                yield Unit("enter" if block.info == "<details>" else "leave", block)

    def inside(self, item: Unit) -> Iterator[Unit]:
        """Yield an item's contents if they may include a criteria section, as in a list of stories."""
        if any(titles.mentions_criteria(line.text) for line in item.lines[1:]):
            yield from _contained(item.block, self.units(item.block.children))

    def _heading(self, block: Block) -> Iterator[Unit]:
        *above, last = block.lines
        # A rule straight under a paragraph makes all of it a heading, but at most its last line is meant.
        if block.info == "-" and not titles.topic(last.text) and _is_statement(block.lines[0]):
            yield from self._prose(block, block.lines)
        else:
            yield from self._prose(block, above)
            yield Unit("title", block, [last], block.level)

    def _item(self, item: Block) -> Iterator[Unit]:
        lines = list(item.all_lines())
        if not lines:
            return
        lazy: Sequence[Line] = ()
        if len(lines) > 1:
            item, lazy = self._split_lazy(item, item.info[-1] in ".)")
            lines = lines[: len(lines) - len(lazy)]
        if _is_label_item(lines):
            first, *rest = item.children
            label = [*self._prose(first, first.lines), *self.units(rest)]
            yield from _contained(item, label) if len(label) > 1 else label
        else:
            yield Unit("item", item, lines)
        if lazy:
            yield from self._prose(Block("paragraph", lazy[0].number), lazy)

    def _split_lazy(self, item: Block, numbered: bool) -> tuple[Block, Sequence[Line]]:
        """Split off a label or criterion that Markdown joined to the item because no blank line came before it."""
        last = item.children[-1] if item.children else item
        rest: Sequence[Line] = ()
        if last.kind == "item" and last is not item:
            last, rest = self._split_lazy(last, numbered)
        elif last.kind == "paragraph":
            for index, line in enumerate(last.lines[1:], 1):
                if not self._indent(line) and _leaves_item(line, last.lines[index + 1 : index + 2], numbered):
                    last, rest = last._replace(lines=last.lines[:index]), last.lines[index:]
                    break
        return (item._replace(children=[*item.children[:-1], last]), rest) if rest else (item, ())

    def _indent(self, line: Line) -> int:
        raw = self.source[line.number - 1][:40]
        return len(raw) - len(raw.lstrip())

    def _prose(self, block: Block, lines: Sequence[Line]) -> Iterator[Unit]:
        for is_table, run in groupby(lines, lambda line: bool(line.cells)):
            if is_table:
                rows = list(run)
                yield Unit("table", Block("table", rows[0].number), table=read_table(prose=rows))
            else:
                parts = (part for line in run for part in line.parts or (line,))
                yield from self._prose_units(block, (part for part in parts if part.text or part.struck))

    def _prose_units(self, block: Block, lines: Iterable[Line]) -> list[Unit]:
        units: list[Unit] = []
        item: list[Line] = []  # the lines so far of an item whose marker Markdown does not know
        for line in chain.from_iterable(map(_split_label, lines)):
            level = _label_level(line)
            if item and (self._indent(line) > self._indent(item[0]) or not _stands_alone(line)):
                item.append(line)
            elif not level and (stripped := leads.as_list_item(line)):
                item = [stripped]
                units.append(Unit("item", Block("item", line.number), item))
            else:
                item = []
                units.append(Unit("title" if level else "line", block, [line], level))
        return units


def _contained(block: Block, units: Iterable[Unit]) -> list[Unit]:
    return [Unit("enter", block), *units, Unit("leave", block)]


def _is_list(fence: Block) -> bool:
    """Return whether this is GitHub's task list, or a list that is code only because it is indented too far."""
    first = fence.lines[0]
    is_indented = first.number == fence.line
    return fence.info == "[tasklist]" or (is_indented and LIST_MARKER.match(first.text) is not None)


def _dedented(lines: Sequence[Line]) -> list[Line]:
    margin = lines[0].text[: -len(lines[0].text.lstrip())]
    return [line._replace(text=line.text.removeprefix(margin)) for line in lines]


def _label_level(line: Line) -> int:
    """Return BOLD or PLAIN if the line acts as a heading, else 0. Unlike elsewhere, it need not be bold."""
    text = line.text
    if leads.step_of(text) in ("given", "when", "then") or text.startswith(("And ", "But ")):
        return 0
    if level := heading_level(line, titles.normalize):
        return level
    if titles.is_bare_title(text) or (text.startswith("【") and text.endswith("】")):
        return BOLD if text.startswith("*") else PLAIN
    if not text.endswith((":", "：")) or leads.starts_criterion(text):
        return 0
    return PLAIN if titles.topic(text) or (len(text.split()) <= 4 and not leads.as_list_item(line)) else 0


def _split_label(line: Line) -> list[Line]:
    """Split a line such as `Acceptance criteria: Given ...` into its label and the rest."""
    colon = _COLON.search(line.text, 0, 80)
    if not (colon or line.bold):
        return [line]
    label = line.text[: colon.end()] if colon else ""
    if not titles.names_criteria(label) or leads.starts_criterion(line.text):
        label = line.bold
    rest = line.text[len(label) :].lstrip(" :：–—-")
    if not (label and rest and titles.names_criteria(label)) or titles.names_criteria(line.text):
        return [line]
    if not (label.endswith((":", "：")) or line.text[len(label) :].lstrip()[0] in ":：–—-(") or label[-2:-1].isdigit():
        return [line]
    return [Line(line.number, label, line.bold and label), line._replace(text=rest, bold="")]


def _is_label_item(lines: Sequence[Line]) -> bool:
    first = lines[0]
    if len(lines) == 1 and not (first.bold or first.text.endswith((":", "："))):
        return False
    label = _split_label(first)[0].text
    return titles.names_criteria(label) and not leads.CHECKBOX.match(label)


def _is_statement(line: Line) -> bool:
    return bool(leads.step_of(line.text) or leads.starts_criterion(line.text) or leads.CHECKBOX.match(line.text))


def _stands_alone(line: Line) -> bool:
    is_led = leads.starts_criterion(line.text) or line.text.startswith(("Given", "GIVEN", "|"))
    return bool(is_led or _label_level(line) or leads.as_list_item(line)) or len(_split_label(line)) > 1


def _leaves_item(line: Line, after: Sequence[Line], numbered: bool) -> bool:
    """Return whether the line starts something new. `3.11 and later` or `Given names` only continues the item."""
    if leads.step_of(line.text) == "given" and " " in line.text:
        return leads.has_then(line.text) or any(leads.step_of(following.text) for following in after)
    stripped = leads.as_list_item(line)
    if stripped and stripped is not line and not _label_level(line):
        # Under a numbered item, `a)` or `1.1` is a part of that item.
        return not numbered and not (stripped.text[:1].islower() and re.match(r"-\w|\d+\.\d", line.text))
    return _stands_alone(line)
