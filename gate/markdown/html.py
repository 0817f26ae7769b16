"""What a reader sees of the raw HTML in a Markdown document, respelled as Markdown."""

import re
from typing import NamedTuple

EMPHASIS = {"b": "strong", "strong": "strong", "s": "s", "del": "s", "strike": "s"}
_MARKS = {"strong": "**", "s": "~~"}
# Anything else in angle brackets, such as `<name>`, is somebody's text.
_TAG = (
    r"</?(b|i|u|s|p|a|br|hr|em|strong|del|strike|ins|span|div|code|kbd|sub|sup|img|input|details|summary|h[1-6]"
    r"|ul|ol|li|table|thead|tbody|colgroup|col|tr|th|td|blockquote)(?=[\s/>])[^<>]*>"
)
_PIECE = rf"(?is)<!--.*?(?:-->|\Z)|{_TAG}|\n|[^<\n]+|<"
_LISTED = r"\s*(?:[-*+]|\d+[.)]) "


class Run(NamedTuple):
    lines: list[tuple[int, str]]  # each with the offset of the line that it came from
    details: str = ""  # the `<details>` or `</details>` that ends it
    end: int = 0


def tag_name(tag: str) -> str:
    found = re.fullmatch(_PIECE, tag)
    return (found[1] or "").lower() if found else ""


def as_markdown(html: str) -> list[Run]:
    writer = _Writer()
    for piece in re.finditer(_PIECE, html):
        if piece[1]:
            writer.take_tag(piece[1].lower(), piece[0][1] == "/")
        elif not piece[0].startswith("<!--"):
            writer.take_text(piece[0])
        writer.offset += piece[0].count("\n")
    writer.end_row()
    writer.end_line()
    return [*writer.runs, Run(writer.lines)]


class _Writer:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.lines: list[tuple[int, str]] = []
        self.offset = self.start = 0  # of the line being read, and of the first text of the line being written
        self.prefix = ""  # the marker that waits for its text
        self.words: list[str] = []
        self.lists = 0
        self.in_item = self.in_summary = self.wants_header = False
        self.cells: list[str] | None = None  # inside a table's row

    def take_text(self, text: str) -> None:
        if text == "\n" and self.cells is None and not self.in_summary:
            self.end_line()
        elif self.words:
            self.words.append(text.replace("<", "&lt;").replace("\n", " "))
        elif text.strip():
            self.start = self.offset
            self.words.append(text if re.match(_LISTED, text) else text.lstrip().replace("<", "&lt;"))

    def take_tag(self, name: str, closes: bool) -> None:
        if name in EMPHASIS:
            self._mark("" if self.in_summary else _MARKS[EMPHASIS[name]], closes)
        elif name in ("table", "tr", "th", "td"):
            self._take_table_tag(name, closes)
        elif self.cells is not None or (self.in_summary and name != "summary"):
            self.take_text(" ")
        elif name in ("ul", "ol", "li"):
            self._take_list_tag(name, closes)
        elif name == "br" or (self.in_item and name in ("p", "div")):
            self.end_line()
        elif name in ("p", "div", "details", "summary", "blockquote") or name[0] == "h":
            self._take_block_tag(name, closes)

    def _mark(self, mark: str, closes: bool) -> None:
        if closes and self.words:
            self.words[-1] = self.words[-1].rstrip() + mark + " " * self.words[-1].endswith(" ")
        elif not closes:
            self.take_text(mark)

    def _take_block_tag(self, name: str, closes: bool) -> None:
        if name == "summary":
            self.in_summary = not closes
            if closes and self.words:
                self.words = ["**", "".join(self.words).strip("* "), "**"]
        self._end_block()
        self.prefix = "#" * int(name[1]) + " " if name[1:].isdigit() and not closes else ""
        if name == "details":
            self.runs.append(Run(self.lines, "</details>" if closes else "<details>", self.offset))
            self.lines = []

    def _take_list_tag(self, name: str, closes: bool) -> None:
        self.end_line()
        if name == "li":
            self.in_item = not closes or self.lists > 1
            self.prefix = "" if closes else "  " * min(max(self.lists - 1, 0), 10) + "- "
            return
        self.lists = max(0, self.lists + (-1 if closes else 1))
        if not self.lists:
            self.in_item = False
            self._end_block()

    def _take_table_tag(self, name: str, closes: bool) -> None:
        if name in ("table", "tr"):
            self.end_row()
            if name == "table":
                self._end_block()
                self.wants_header = not closes
            self.cells = [] if name == "tr" and not closes else None
        elif self.cells is not None and closes:
            self.cells.append("".join(self.words).replace("|", "\\|"))
            self.words = []

    def end_row(self) -> None:
        cells, self.cells = self.cells, None
        if cells:
            self.lines.append((self.start, f"| {' | '.join(cells)} |"))
            self.lines += [(self.start, "|-" * len(cells) + "|")] * self.wants_header
            self.wants_header = False

    def end_line(self) -> None:
        if self.words:
            self.lines.append((self.start, self.prefix + "".join(self.words)))
            self.prefix, self.words = "", []

    def _end_block(self) -> None:
        self.end_line()
        if self.lines and self.lines[-1][1]:
            self.lines.append((self.offset, ""))
