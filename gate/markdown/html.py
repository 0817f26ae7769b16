"""Reads HTML: converts the raw HTML in a Markdown document to Markdown, and finds a page's script elements."""

import re
from functools import lru_cache
from html import unescape
from html.parser import HTMLParser
from itertools import pairwise
from typing import NamedTuple

EMPHASIS = {"b": "strong", "strong": "strong", "s": "s", "del": "s", "strike": "s"}
LIST_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)]) ")
_MARKS = {"strong": "**", "s": "~~"}
_BLOCK_TAGS = {"p", "div", "details", "summary", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_LIST_TAGS = {"ul", "ol", "li"}
_TABLE_TAGS = {"table", "tr", "th", "td"}
_OTHER_TAGS = "br|i|u|a|em|ins|span|code|kbd|sub|sup|img|input|thead|tbody|colgroup|col"
_TAGS = "|".join([*EMPHASIS, *_BLOCK_TAGS, *_LIST_TAGS, *_TABLE_TAGS, _OTHER_TAGS])
# A bracket that opens no comment or known tag, as in `<name>` or `a <b`, is the author's text.
_LITERAL_BRACKET = re.compile(rf"""<(?!!--|/?(?:{_TAGS})(?=[\s/>])[^<>]*(?:>|=["']))""", re.IGNORECASE)


class Piece(NamedTuple):
    """A tag, or the text between two tags."""

    offset: int  # of its first line
    text: str = ""
    tag: str = ""
    closes: bool = False
    id: str | None = None


class Run(NamedTuple):
    """The Markdown up to the next `<details>` or `</details>` tag."""

    lines: list[tuple[int, str]]  # each with the offset of the line that it came from
    details: str = ""  # the tag that ends it
    end: int = 0


class _Parser(HTMLParser):
    """Splits HTML into pieces, in linear time."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.pieces: list[Piece] = []
        self.feed(html)
        # This replaces close(), which rescans the rest of the text for every unfinished tag.
        if self.rawdata and not self.rawdata.startswith("<!--"):
            self.handle_data(unescape(self.rawdata))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.pieces.append(Piece(self.getpos()[0] - 1, tag=tag, id=dict(attrs).get("id")))

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append(Piece(self.getpos()[0] - 1, tag=tag, closes=True))

    def handle_data(self, data: str) -> None:
        self.pieces.append(Piece(self.getpos()[0] - 1, data))

    def parse_html_declaration(self, i: int) -> int:
        """Skip it as a browser does. Older versions of html.parser raise AssertionError on `<![x`."""
        return self.parse_bogus_comment(i)


def script_contents(page: str, element_id: str) -> list[str]:
    """Return the content of each script element that has this id."""
    pairs = pairwise([*_Parser(page).pieces, Piece(0)])
    return [content.text for start, content in pairs if (start.tag, start.id) == ("script", element_id)]


def _split(html: str) -> list[Piece]:
    """Split the HTML in a Markdown document. Entities are left for Markdown to decode."""
    return _Parser(_LITERAL_BRACKET.sub("&lt;", html.replace("&", "&amp;"))).pieces


@lru_cache(256)
def read_tag(source: str) -> Piece:
    """Read one inline tag. A comment gives an empty piece, and an unknown tag gives its own text."""
    return next(iter(_split(source)), Piece(0))


def as_markdown(html: str) -> list[Run]:
    writer = _Writer()
    for piece in _split(html):
        writer.offset = piece.offset
        if piece.tag:
            writer.add_tag(piece.tag, piece.closes)
        for text in filter(None, re.split("(\n)", piece.text)):
            writer.add_text(text)
            writer.offset += text == "\n"
    writer.end_row()
    writer.end_line()
    return [*writer.runs, Run(writer.lines)]


class _Writer:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.lines: list[tuple[int, str]] = []
        self.offset = 0  # of the HTML line being read
        self.start = 0  # the offset at which the Markdown line being written began
        self.prefix = ""  # the heading or list marker for the next text
        self.words: list[str] = []
        self.list_depth = 0
        self.in_item = self.in_summary = self.needs_delimiter_row = False
        self.cells: list[str] | None = None  # inside a table's row

    def add_text(self, text: str) -> None:
        if text == "\n" and self.cells is None and not self.in_summary:
            self.end_line()
        elif self.words:
            self.words.append(text.replace("<", "&lt;").replace("\n", " "))
        elif text.strip():
            self.start = self.offset
            self.words.append((text if LIST_MARKER.match(text) else text.lstrip()).replace("<", "&lt;"))

    def add_tag(self, name: str, closes: bool) -> None:
        if name in EMPHASIS:
            self._mark("" if self.in_summary else _MARKS[EMPHASIS[name]], closes)
        elif name in _TABLE_TAGS:
            self._add_table_tag(name, closes)
        elif self.cells is not None or (self.in_summary and name != "summary"):
            self.add_text(" ")
        elif name in _LIST_TAGS:
            self._add_list_tag(name, closes)
        elif name == "br" or (self.in_item and name in ("p", "div")):
            self.end_line()
        elif name in _BLOCK_TAGS:
            self._add_block_tag(name, closes)

    def _mark(self, mark: str, closes: bool) -> None:
        if closes and self.words:
            self.words[-1] = self.words[-1].rstrip() + mark + " " * self.words[-1].endswith(" ")
        elif not closes:
            self.add_text(mark)

    def _add_block_tag(self, name: str, closes: bool) -> None:
        if name == "summary":
            self.in_summary = not closes
            if closes and self.words:
                self.words = ["**", "".join(self.words).strip("* "), "**"]
        self._end_block()
        self.prefix = "#" * int(name[1]) + " " if name[1:].isdigit() and not closes else ""
        if name == "details":
            self.runs.append(Run(self.lines, "</details>" if closes else "<details>", self.offset))
            self.lines = []

    def _add_list_tag(self, name: str, closes: bool) -> None:
        self.end_line()
        if name == "li":
            self.in_item = not closes or self.list_depth > 1
            self.prefix = "" if closes else "  " * min(max(self.list_depth - 1, 0), 10) + "- "
            return
        self.list_depth = max(0, self.list_depth + (-1 if closes else 1))
        if not self.list_depth:
            self.in_item = False
            self._end_block()

    def _add_table_tag(self, name: str, closes: bool) -> None:
        if name in ("table", "tr"):
            self.end_row()
            if name == "table":
                self._end_block()
                self.needs_delimiter_row = not closes
            self.cells = [] if name == "tr" and not closes else None
        elif self.cells is not None and closes:
            self.cells.append("".join(self.words).replace("|", "\\|"))
            self.words = []

    def end_row(self) -> None:
        cells, self.cells = self.cells, None
        if cells:
            self.lines.append((self.start, f"| {' | '.join(cells)} |"))
            self.lines += [(self.start, "|-" * len(cells) + "|")] * self.needs_delimiter_row
            self.needs_delimiter_row = False

    def end_line(self) -> None:
        if self.words:
            self.lines.append((self.start, self.prefix + "".join(self.words)))
            self.prefix, self.words = "", []

    def _end_block(self) -> None:
        self.end_line()
        if self.lines and self.lines[-1][1]:
            self.lines.append((self.offset, ""))
