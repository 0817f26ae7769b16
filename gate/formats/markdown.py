"""Markdown as a flat list of blocks with their lines. The criteria, stage and completion checks all read this."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from gate.formats.text import FormatError

MAX_NESTING = 40
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w#])(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"</?(?:b|i|u|p|a|br|em|strong|span|div|code|kbd|sub|sup|img|details|summary|h\d|ul|ol|li)\b[^<>]*>")


class Line(NamedTuple):
    """One source line of a paragraph, a heading or a table cell."""

    number: int
    text: str  # without markup, comments or struck-through words
    bold: str = ""  # the bold text that it starts with
    struck: str = ""
    code: tuple[str, ...] = ()  # its code spans


class Block(NamedTuple):
    kind: Literal["heading", "paragraph", "item", "table", "fence", "quote", "rule"]
    line: int
    lines: Sequence[Line] = ()
    level: int = 0  # of a heading
    info: str = ""  # a fence's language, or an item's marker
    children: Sequence["Block"] = ()  # of an item or a quote
    rows: Sequence[Sequence[Line]] = ()  # of a table, its header first

    def all_lines(self) -> Iterator[Line]:
        yield from self.lines
        yield from (cell for row in self.rows for cell in row)
        for child in self.children:
            yield from child.all_lines()

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.all_lines() if line.text)


class Document(NamedTuple):
    blocks: Sequence[Block]  # top-level list items stand among the other blocks
    source: Sequence[str]  # raw lines; line N is at N - 1
    front_matter: str = ""


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 4}).enable(["table", "strikethrough"])


def parse_markdown(text: str) -> Document:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    body, front = text, _FRONT_MATTER.match(text)
    if front:
        body = "\n" * front[0].count("\n") + text[front.end() :]
    tokens = _parser().parse(body)
    # Past its nesting limit markdown-it drops content without a word.
    if deep := next((token for token in tokens if token.level > MAX_NESTING), None):
        raise FormatError(f"nested deeper than the limit of {MAX_NESTING} levels", _number(deep))
    return Document(list(_blocks(iter(tokens))), text.split("\n"), front[1] if front else "")


def parse_line(text: str, number: int) -> Line:
    """Inline text on its own, such as a table cell."""
    return _inline(_parser().parseInline(text)[0], number)[0]


def _number(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def _blocks(tokens: Iterator[Token]) -> Iterator[Block]:
    for token in tokens:
        kind, line = token.type, _number(token)
        if kind in ("list_item_close", "blockquote_close"):
            return
        if kind == "heading_open":
            yield Block("heading", line, _inline(next(tokens), line), level=int(token.tag[1]))
        elif kind == "paragraph_open":
            yield Block("paragraph", line, _inline(next(tokens), line))
        elif kind == "list_item_open":
            yield Block("item", line, info=token.info + token.markup, children=list(_blocks(tokens)))
        elif kind == "blockquote_open":
            yield Block("quote", line, children=list(_blocks(tokens)))
        elif kind == "table_open":
            yield Block("table", line, rows=_rows(tokens))
        elif kind in ("fence", "code_block"):
            content = enumerate(token.content.rstrip("\n").split("\n"), line + (kind == "fence"))
            yield Block("fence", line, [Line(*entry) for entry in content], info=token.info.strip().lower())
        elif kind == "hr":
            yield Block("rule", line)
        elif kind == "html_block":
            yield from _html(token.content, line)


def _rows(tokens: Iterator[Token]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    line = 0
    for token in tokens:
        if token.type == "table_close":
            break
        if token.type == "tr_open":
            rows.append([])
            line = _number(token)
        elif token.type == "inline":
            rows[-1].append(_inline(token, line)[0])
    return rows


def _html(content: str, line: int) -> Iterator[Block]:
    """What a reader sees of raw HTML, such as a `summary` or the text after a comment."""
    visible = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), content)
    visible = re.sub(r"<h(\d)\b[^<>]*>", lambda found: "#" * int(found[1]) + " ", visible)
    visible = _TAG.sub("", re.sub(r"<li\b[^<>]*>", "- ", re.sub(r"</?summary>", "**", visible)))
    if (visible := re.sub(r"(?m)^[ \t]+", "", visible)).strip():
        yield from _blocks(iter(_parser().parse("\n" * (line - 1) + visible.replace("<", "&lt;"))))


def _inline(token: Token, number: int) -> list[Line]:
    lines: list[Line] = []
    parts: dict[str, Any] = {"text": "", "bold": "", "struck": "", "code": ()}
    depth = {"strong": 0, "s": 0}
    for child in [*(token.children or ()), Token("softbreak", "", 0)]:
        if child.type in ("softbreak", "hardbreak"):
            text, bold, struck = (" ".join(parts[key].split()) for key in ("text", "bold", "struck"))
            lines.append(Line(number + len(lines), text, bold, struck, parts["code"]))
            parts = {"text": "", "bold": "", "struck": "", "code": ()}
        elif child.tag in depth:
            depth[child.tag] += child.nesting
        elif depth["s"]:
            parts["struck"] += child.content
        else:
            content = _TAG.sub(" ", _COMMENT.sub("", child.content)) if child.type == "html_inline" else child.content
            if depth["strong"] and parts["text"].strip() == parts["bold"].strip():
                parts["bold"] += content
            parts["text"] += content
            parts["code"] += (content,) if child.type == "code_inline" else ()
    return lines
