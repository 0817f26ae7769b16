"""A document as the sequence that a person sees: titles, items, lines of prose, tables and fences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from gate.formats.criteria import vocabulary as words
from gate.formats.markdown import Block, Line

BOLD, PLAIN = 7, 8  # a label ranks below every heading
_JIRA_HEADING = re.compile(r"^h([1-6])\. ", re.MULTILINE)
_JIRA_BULLET = re.compile(r"^([*#]+) ", re.MULTILINE)
_LOOSE_BULLET = re.compile(r"^([ \t]*)(?:[•·▪◦●–][ \t]*|[-*+](?=\[[ xX]?\])|(?=\[[ xX]\] |[☐☑☒]))", re.MULTILINE)
_FEATURE_FILE = re.compile(r"(?:[ \t]*(?:[#@][^\n]*)?\r?\n){0,50}[ \t]*Feature:")


class Unit(NamedTuple):
    kind: Literal["title", "item", "line", "table", "fence"]
    block: Block
    line: Line = Line(0, "")  # of a title or a line of prose
    rank: int = 0  # of a title


def as_markdown(text: str) -> str:
    """Respell what people type for Markdown, line for line: Jira's markup, `-[x]` and `•`."""
    if _JIRA_HEADING.search(text):
        text = _JIRA_BULLET.sub(lambda found: "  " * (len(found[1]) - 1) + "- ", text)
        text = _JIRA_HEADING.sub(lambda found: "#" * int(found[1]) + " ", text)
    return _LOOSE_BULLET.sub(r"\1- ", text.replace("\u00a0", " "))


def is_feature_file(text: str) -> bool:
    return _FEATURE_FILE.match(text) is not None and "```" not in text and not re.search(r"(?m)^##+ ", text)


def outline(blocks: Iterable[Block], source: Sequence[str]) -> Iterator[Unit]:
    for block in blocks:
        if block.kind == "heading":
            # Underlining a paragraph makes all of it a heading, but only its last line is meant.
            yield from (_prose(block, line) for line in block.lines[:-1])
            yield Unit("title", block, block.lines[-1], block.level)
        elif block.kind == "paragraph":
            yield from (_prose(block, line) for line in block.lines)
        elif block.kind == "item":
            yield from _item(block, source)
        elif block.kind == "quote" and any(
            unit.kind == "title" and _opens(unit) for unit in outline(block.children, source)
        ):
            yield from outline(block.children, source)
            yield _closing(block)
        elif block.kind in ("table", "fence"):
            yield Unit(block.kind, block)


def _opens(unit: Unit) -> bool:
    return words.topic(unit.line.text) in ("criteria", "fallback")


def _closing(block: Block) -> Unit:
    return Unit("title", block, Line(block.line, "Notes"), BOLD)


def _prose(block: Block, line: Line) -> Unit:
    text = line.text
    if line.bold and words.fold(line.bold) == words.fold(text) and not words.STEP.match(text):
        return Unit("title", block, line, BOLD)
    if text.startswith("*") and words.is_bare_title(text):
        return Unit("title", block, line, BOLD)
    is_label = text.endswith((":", "：")) and (len(text.split()) <= 4 or words.topic(text))
    return Unit("title", block, line, PLAIN) if is_label or words.is_bare_title(text) else Unit("line", block, line)


def _item(item: Block, source: Sequence[str]) -> Iterator[Unit]:
    first = item.children[0] if item.children else None
    if first and first.kind in ("paragraph", "heading") and item.children[1:] and words.topic(first.text) == "criteria":
        yield Unit("title", first, first.lines[0], BOLD)
        yield from outline(item.children[1:], source)
        yield _closing(item)
        return
    item, rest = _split_lazy_label(item, source)
    yield Unit("item", item)
    yield from (_prose(Block("paragraph", rest[0].number), line) for line in rest)


def _split_lazy_label(item: Block, source: Sequence[str]) -> tuple[Block, Sequence[Line]]:
    """With no blank line before it, Markdown takes the next section's label as part of the last item."""
    if not item.children:
        return item, ()
    last = item.children[-1]
    rest: Sequence[Line] = ()
    if last.kind == "item":
        last, rest = _split_lazy_label(last, source)
    elif last.kind == "paragraph":
        for index, line in enumerate(last.lines[1:], 1):
            is_flush = line.number <= len(source) and not source[line.number - 1][:1].isspace()
            if is_flush and (_prose(last, line).kind == "title" or words.WRITTEN_ID.match(line.text)):
                last, rest = last._replace(lines=last.lines[:index]), last.lines[index:]
                break
    return (item._replace(children=[*item.children[:-1], last]), rest) if rest else (item, ())
