"""A Markdown page by its parts: sections by title, tables by column name, and `Label: value` lines."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gate.core.text import FormatError, printable
from gate.core.words import one_line
from gate.markdown.blocks import Block, Document, Line, parse_line, parse_markdown

_BOLD_LEVEL = 7  # a line in bold titles what follows, below every real heading
_MAX_CELLS = 200  # the last one takes the rest of the row
_INVISIBLE = dict.fromkeys(map(ord, "\ufe0f\u200b\u200c\u200d\u2060\ufeff"))
_CELL_PIECE = re.compile(r"\\.|`+|\|")
_MARKUP = re.compile(r"[\\`*_~\[<&]")
_STRUCTURE = re.compile(r"\s*(?:#{1,6} |\||[-*+] |\*\*|[\w -]{1,40}[:：])")
_RULER = re.compile(r"[\s|:-]*")
_PLACEHOLDER = re.compile(r"\[[^\]]*\]|<[^>]*>|\{[^}]*\}|todo|tbd|x{3,}|待填写?|待定", re.IGNORECASE)
_NOTHING = re.compile(
    r"(?:none|n/?a|nil|nothing|无|没有|暂无)(?: (?:found|identified|raised|open|known|remaining))?\s*(?:$|[.。,;:(—–-])"
    r"|(?:no|0|zero) (?:(?:known|open|critical|cited|remaining|outstanding|unresolved|blocking|major) ){0,2}"
    r"(?:blockers?|issues?|deviations?)\b|(?:无|没有)(?:已知)?(?:阻塞|问题|偏离)",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(r"\b(?:except|apart from|other than|besides|but one)\b|除了", re.IGNORECASE)


def fold(text: str) -> str:
    """With full-width punctuation as ASCII, and without marks that cannot be seen."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_INVISIBLE)


def bare(text: str) -> str:
    """From its first letter or digit: without a leading emoji or bullet."""
    return re.sub(r"^[\W_]+", "", text)


def is_unfilled(text: str) -> bool:
    """Blank, or still a template's placeholder."""
    return not bare(text) or _PLACEHOLDER.fullmatch(text.strip(" .。")) is not None


def says_nothing(text: str) -> bool:
    """Whether this is a way to write that a list is empty."""
    return not bare(text) or bool(_NOTHING.match(bare(text)) and not _EXCEPTION.search(text))


def split_row(source: str) -> list[str]:
    """A table row's cells as typed. Unlike on GitHub, a pipe inside a code span stays in its cell."""
    row = source.strip()
    pieces = list(_CELL_PIECE.finditer(row))
    ticks = list(re.finditer("`+", row))
    closes: dict[int, int] = {}
    following: dict[str, int] = {}
    for run in reversed(ticks):
        closes[run.start()] = following.get(run[0], 0)
        following[run[0]] = run.end()
    cells: list[str] = []
    start = code_ends = 0
    for piece in pieces:
        if piece.start() < code_ends:
            continue
        if piece[0] == "|" and len(cells) < _MAX_CELLS:
            cells.append(row[start : piece.start()].strip())
            start = piece.end()
        else:
            code_ends = closes.get(piece.start(), 0)
    cells += [row[start:].strip()] if row[start:] else []
    return cells[1:] if row.startswith("|") else cells


class Row(NamedTuple):
    line: int
    cells: Sequence[str]  # as typed

    def raw(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def cell(self, column: int | None) -> Line:
        typed = self.raw(column)
        return _folded(parse_line(typed, self.line) if _MARKUP.search(typed) else Line(self.line, one_line(typed)))

    def text(self, column: int | None) -> str:
        return self.cell(column).text

    @property
    def texts(self) -> list[str]:
        return [self.text(column) for column in range(len(self.cells))]

    @property
    def joined(self) -> Line:
        return Line(self.line, " ".join(self.texts))


class Grid(NamedTuple):
    header: Sequence[str]
    rows: list[Row]

    def column(self, *patterns: str) -> int | None:
        """The first column whose name starts with a match, trying the patterns in order."""
        found = (at for one in patterns for at, name in enumerate(self.header) if re.match(one, name, re.IGNORECASE))
        return next(found, None)


class Section(NamedTuple):
    heading: Line
    level: int
    blocks: Sequence[Block]
    source: Sequence[str]
    end: int  # the first line that is no longer part of it

    def holds(self, line: int) -> bool:
        return self.heading.number <= line < self.end

    def walk(self) -> Iterator[Block]:
        """Its blocks and those of its list items. What is quoted is somebody else's word."""
        return _walk(self.blocks)

    def lines(self) -> list[Line]:
        """Headings and prose."""
        return [_folded(line) for block in self.walk() if block.kind != "fence" for line in block.lines if line.text]

    def entries(self) -> list[Line]:
        """Each paragraph, list item and table row as one line."""
        paragraphs = [Line(block.line, fold(block.text)) for block in self.walk() if block.kind == "paragraph"]
        rows = [row.joined for grid in self.grids() for row in grid.rows]
        return sorted(entry for entry in [*paragraphs, *rows] if entry.text)

    def lines_and_rows(self) -> list[Line]:
        """Its prose, with each table row as `first cell: the others`."""
        rows = (row for grid in self.grids() for row in grid.rows)
        return sorted([*self.lines(), *(Line(row.line, f"{row.text(0)}: {' | '.join(row.texts[1:])}") for row in rows)])

    def grids(self) -> list[Grid]:
        grids: list[Grid] = []
        for block in self.walk():
            if block.kind == "table":
                numbers, is_new = [cells[0].number for cells in block.rows], True
            elif block.kind == "paragraph":
                # A blank line, a comment or a miscounted ruler ends a table for Markdown, though not for its author.
                numbers = [line.number for line in block.lines if self.source[line.number - 1].lstrip()[:1] == "|"]
                is_new = not grids or any(
                    "-" in self.source[at - 1] and _is_blank(self._row(at)) for at in numbers[1:2]
                )
            else:
                continue
            rows = [self._row(number) for number in numbers]
            if rows and is_new:
                grids.append(Grid([bare(name) or name for name in rows.pop(0).texts], []))
            if rows:
                grids[-1].rows.extend(row for row in rows if not _is_blank(row))
        return grids

    def _row(self, number: int) -> Row:
        return Row(number, split_row(self.source[number - 1]))


def _is_blank(row: Row) -> bool:
    return _RULER.fullmatch("".join(row.cells)) is not None


def _walk(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if block.kind == "item":
            yield from _walk(block.children)
        elif block.kind != "quote":
            yield block


def _folded(line: Line) -> Line:
    return line._replace(text=fold(line.text), bold=fold(line.bold))


def labelled(lines: Iterable[Line], label: str) -> list[Line]:
    """The value of each `Label: value`, which may share its line with others, as in `From: A | To: B`."""
    pattern = re.compile(rf"(?:^[\W_]*|\| ?)(?:{label}) ?[:=] ?(?P<value>.*)", re.IGNORECASE)
    found = ((line, pattern.search(line.text)) for line in lines)
    return [line._replace(text=re.split(r" \| (?=[\w ]{1,30}:)", match["value"])[0]) for line, match in found if match]


class Page:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        # A pasted colour code or no-break space before a `#` would silently make a heading prose.
        lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
        self.document: Document = parse_markdown(printable(lines))
        source = self.document.source
        self.whole = Section(Line(1, ""), 0, self.document.blocks, source, len(source) + 1)
        _refuse_unclosed(self.document)

    @cached_property
    def lines(self) -> list[Line]:
        """Headings and prose, after the top-level keys of the front matter."""
        front = self.document.front_matter.split("\n")
        keys = [Line(at, fold(re.sub(r"""["']| #.*""", "", key)).strip()) for at, key in enumerate(front, 2)]
        return [key for key, typed in zip(keys, front, strict=True) if typed[:1].isalpha()] + self.whole.lines()

    def sections(self, title: str) -> list[Section]:
        """Every section whose title starts with a match, whatever its level, number or emoji. None holds another."""
        blocks, source = self.document.blocks, self.document.source
        found, at = [], 0
        while at < len(blocks):
            first, level = blocks[at], _level(blocks[at])
            start = at = at + 1
            if level and re.match(title, re.sub(r"^[\W\d_]+", "", fold(first.text)), re.IGNORECASE):
                while at < len(blocks) and not 0 < _level(blocks[at]) <= level:
                    at += 1
                end = blocks[at].line if at < len(blocks) else self.whole.end
                found.append(Section(Line(first.line, fold(first.text)), level, blocks[start:at], source, end))
        return found

    def entries(self, title: str) -> list[Line]:
        """What the sections of this title list, unless they say that there is nothing."""
        return [
            entry for section in self.sections(title) for entry in section.entries() if not says_nothing(entry.text)
        ]


def _refuse_unclosed(document: Document) -> None:
    """A fence or a comment that is never closed swallows the rest of the page, with whatever that says."""
    source, last = document.source, document.blocks[-1] if document.blocks else Block("rule", 0)
    end = max((line.number for line in last.all_lines()), default=last.line)
    rest = [(number, text.strip()) for number, text in enumerate(source[end:], end + 1) if text.strip()]
    if last.kind == "fence" and last.lines[0].number > last.line and not rest:
        what, start = "code fence", last.line
    else:
        closed = max((number for number, text in rest if "-->" in text), default=0)
        what, start = "comment", next((at for at, text in rest if at > closed and text.startswith("<!--")), 0)
    if start and any(map(_STRUCTURE.match, source[start:])):
        raise FormatError(f"has a {what} that is never closed, which hides the rest of it", start)


def _level(block: Block) -> int:
    is_bold = block.kind == "paragraph" and len(block.lines) == 1 and block.lines[0].bold == block.text.rstrip(":：")
    return _BOLD_LEVEL if is_bold and block.text else block.level
