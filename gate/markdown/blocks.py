"""Parses Markdown into a flat list of blocks with their lines, for the criteria, stage and completion checks."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from gate.core.text import FormatError
from gate.markdown.budget import BUDGET, MAX_LINES, Budget, count_steps
from gate.markdown.html import EMPHASIS, LIST_MARKER, Piece, as_markdown, read_tag
from gate.markdown.phrases import normalize

MAX_NESTING = 40
_MAX_CELLS = 200  # the last cell takes the rest of the row
_CELL_PIECE = re.compile(r"\\.|`+|\|")
_CONTAINER_MARKERS = re.compile(r"^(?:[\s>]|(?:[-*+]|\d+[.)])\s)*+")
_BANNER = re.compile(r">{12}|(?:[-*+] ++){12}(?![-* ]*+$)")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w#])(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_MARKUP = re.compile(r"[*`<&\\~]|\]\(|_(?:(?<![^\W_]_)|(?![^\W_]))")  # `_` inside a word is not markup
_ONE_LINE_ITEM = re.compile(r"([-*+]|\d{1,9}[.)]) ((?:[^\W\d_]|\*\*\w|\[[ xX]\] ).*)\n(?=(?:[-*+]|\d{1,9}[.)]) \S)")


class Line(NamedTuple):
    """One source line of a paragraph, a heading or a table cell."""

    number: int
    text: str  # without markup, comments or struck-through words
    bold: str = ""  # the bold text that it starts with
    struck: str = ""
    code: tuple[str, ...] = ()  # its code spans
    parts: tuple[Line, ...] = ()  # the pieces between its `<br>` tags, if it has any
    cells: tuple[Line, ...] = ()  # of a line of prose that starts with a pipe
    raw: str = ""  # a table cell's source text
    before_struck: str = ""  # the text up to its first struck words

    def normalized(self) -> Line:
        return self if self.text.isascii() else self._replace(text=normalize(self.text), bold=normalize(self.bold))


class Block(NamedTuple):
    kind: Literal["heading", "paragraph", "item", "table", "fence", "quote", "rule"]
    line: int
    lines: Sequence[Line] = ()
    level: int = 0  # of a heading
    info: str = ""  # a fence's language, an item's or a heading's marker, or the `details` tag that a rule stands for
    children: Sequence[Block] = ()  # of an item or a quote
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
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 4}).enable(["table", "strikethrough"])
    parser.block.ruler.before("code", "one_line_item", _one_line_item)
    parser.block.ruler.before("blockquote", "banner", _banner)
    count_steps(parser)
    return parser.disable("inline")  # run on demand, for the text that has markup


def _one_line_item(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """Speed up long lists by parsing a top-level item in one step when the next item is on the next line."""
    found = None if state.level else _ONE_LINE_ITEM.match(state.src, state.bMarks[line])
    if found:
        state.tokens.append(Token("one_line_item", "li", 0, map=[line, line + 1], info=found[1], content=found[2]))
        state.line = line + 1
    return found is not None


def _banner(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """A log's `>>>>>>>> title` or `* * * * title` is one line of text, although each mark would open a block."""
    start, end = state.bMarks[line] + state.tShift[line], state.eMarks[line]
    if not _BANNER.match(state.src, start, end):
        return False
    state.push("paragraph_open", "p", 1).map = [line, line + 1]
    state.push("inline", "", 0).content = state.src[start:end]
    state.push("paragraph_close", "p", -1)
    state.line = line + 1
    return True


def parse_markdown(text: str) -> Document:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    body, front = text, _FRONT_MATTER.match(text)
    if front:
        body = "\n" * front[0].count("\n") + text[front.end() :]
    source = text.split("\n")
    if len(source) > MAX_LINES + 1:
        raise FormatError(f"longer than the limit of {MAX_LINES:,} lines")
    return Document(_Reader(range(1, len(source) + 1), Budget()).read(body), source, front[1] if front else "")


def parse_lines(lines: Sequence[Line], budget: Budget | None = None) -> list[Block]:
    """Parse Markdown that is embedded in another block, keeping the numbers of these lines."""
    return _Reader([line.number for line in lines], budget or Budget()).read("\n".join(line.text for line in lines))


def split_row(source: str) -> list[str]:
    """Return the source text of a row's cells. Unlike on GitHub, a pipe inside a code span stays in its cell."""
    row = source.strip()
    span_ends: dict[int, int] = {}  # where the code span ends that each run of backticks would open
    next_run_ends: dict[str, int] = {}
    for run in reversed(list(re.finditer("`+", row))):
        span_ends[run.start()] = next_run_ends.get(run[0], 0)
        next_run_ends[run[0]] = run.end()
    cells: list[str] = []
    start = code_end = 0
    for piece in _CELL_PIECE.finditer(row):
        if piece.start() < code_end:
            continue
        if piece[0] == "|" and len(cells) < _MAX_CELLS:
            cells.append(row[start : piece.start()].strip())
            start = piece.end()
        else:
            code_end = span_ends.get(piece.start(), 0)
    cells += [row[start:].strip()] if row[start:] else []
    return cells[1:] if row.startswith("|") else cells


def is_jira_header(row: str) -> bool:
    return row.startswith("||") and "|" not in row.replace("||", "")


class _Reader:
    def __init__(self, numbers: Sequence[int], budget: Budget) -> None:
        self.numbers = numbers  # the line number in the file of each line of the text
        self.source: list[str] = []
        self.budget = budget
        self.env: dict[str, Any] = {BUDGET: budget}  # markdown-it adds link definitions, as `references`

    def read(self, text: str) -> list[Block]:
        self.source = text.split("\n")
        tokens = _parser().parse(text, self.env)
        # Past its nesting limit markdown-it drops content silently.
        if deep := next((token for token in tokens if token.level > MAX_NESTING and token.map), None):
            raise FormatError(f"nested deeper than the limit of {MAX_NESTING} levels", self.numbers[_index(deep)])
        return list(self._blocks(iter(tokens)))

    def _blocks(self, tokens: Iterator[Token]) -> Iterator[Block]:
        for token in tokens:
            if token.type in ("list_item_close", "blockquote_close"):
                return
            if token.type == "html_block":
                yield from self._html(token.content, _index(token))
            elif token.map and (block := self._block(token, tokens)):
                yield block

    def _block(self, token: Token, tokens: Iterator[Token]) -> Block | None:
        kind, start = token.type, _index(token)
        line = self.numbers[start]
        if kind == "one_line_item":
            return Block("item", line, (), 0, token.info, [Block("paragraph", line, self.inline(token.content, start))])
        if kind == "paragraph_open":
            return Block("paragraph", line, self._paragraph(next(tokens).content, start))
        if kind == "list_item_open":
            return Block("item", line, info=token.info + token.markup, children=list(self._blocks(tokens)))
        if kind == "heading_open":
            return Block("heading", line, self.inline(next(tokens).content, start), int(token.tag[1]), token.markup)
        if kind == "blockquote_open":
            return Block("quote", line, children=list(self._blocks(tokens)))
        if kind == "table_open":
            return Block("table", line, rows=self._rows(tokens))
        if kind in ("fence", "code_block"):
            info = token.info.strip().lower()
            if info == "[tasklist]" or (kind == "code_block" and LIST_MARKER.match(token.content)):
                self.budget.spend(3 * len(re.findall(r"[^\w ]|_", token.content)))  # it will be parsed as a list
            content = enumerate(token.content.rstrip("\n").split("\n"), line + (kind == "fence"))
            return Block("fence", line, [Line(*entry) for entry in content], info=info)
        return Block("rule", line) if kind == "hr" else None

    def _paragraph(self, content: str, start: int) -> list[Line]:
        """Lines that start with a pipe also get cells: they may be a table with a missing or miscounted delimiter."""
        lines = self.inline(content, start)
        if "|" not in content:
            return lines
        rows = {
            self.numbers[index]: self._cells(text.replace("||", "|") if is_jira_header(text) else text, index)
            for index, text in enumerate(map(str.strip, content.split("\n")), start)
            if text.startswith("|")
        }
        return [line._replace(cells=rows.get(line.number, ())) for line in lines]

    def _rows(self, tokens: Iterator[Token]) -> list[tuple[Line, ...]]:
        inside = takewhile(lambda token: token.type != "table_close", tokens)
        indexes = [_index(token) for token in inside if token.type == "tr_open"]
        return [self._cells(_CONTAINER_MARKERS.sub("", self.source[index]), index) for index in indexes]

    def _cells(self, row: str, index: int) -> tuple[Line, ...]:
        self.budget.spend(row.count("|") + row.count("`") + row.count("\\"))
        return tuple(self.inline(raw.replace("\\|", "|"), index)[0]._replace(raw=raw) for raw in split_row(row) or [""])

    def _html(self, content: str, index: int) -> Iterator[Block]:
        self.budget.spend(2 * content.count("<") + content.count("&"))
        for run in as_markdown(content):
            lines = [Line(self.numbers[index + offset], text) for offset, text in run.lines]
            yield from parse_lines(lines, self.budget) if lines else ()
            if run.details:
                yield Block("rule", self.numbers[index + run.end], info=run.details)

    def inline(self, text: str, index: int) -> list[Line]:
        if not _MARKUP.search(text) and not ("references" in self.env and "[" in text):
            return [Line(self.numbers[n], " ".join(line.split())) for n, line in enumerate(text.split("\n"), index)]
        self.budget.spend_on_searches(text)
        parser, lines = _parser(), []
        tokens = parser.inline.parse(text, parser, self.env, [])
        tags = (read_tag(token.content) for token in tokens if token.type == "html_inline")
        builder = _LineBuilder(self.numbers[index], {tag.tag for tag in tags if tag.closes})
        for token in tokens:
            if token.type in ("softbreak", "hardbreak"):
                lines.append(builder.finish())
                index += 1
                builder.number = self.numbers[index]
            elif token.type == "html_inline":
                builder.add_tag(read_tag(token.content))
                index += token.content.count("\n")
            else:
                builder.add(token)
        return [*lines, builder.finish()]


def _index(token: Token) -> int:
    return token.map[0] if token.map else 0


class _LineBuilder:
    """Builds lines from inline tokens. Emphasis may continue from one line to the next."""

    def __init__(self, number: int, closed: set[str]) -> None:
        self.number = number
        self.closed = closed  # a tag that is never closed is only a mention, and styles nothing
        self.depth = {"strong": 0, "s": 0}
        self.parts: list[Line] = []
        self._clear()

    def _clear(self) -> None:
        self.text: list[str] = []
        self.bold: list[str] = []
        self.struck: list[str] = []
        self.code: list[str] = []
        self.before_struck = ""
        self.only_bold = True

    def add(self, token: Token) -> None:
        if token.tag in self.depth:
            self.depth[token.tag] += token.nesting
        elif token.content:
            self._write(token.content)
            if token.type == "code_inline" and not self.depth["s"]:
                self.code.append(token.content)

    def add_tag(self, piece: Piece) -> None:
        if piece.tag == "br":
            self._end_part()
        elif piece.tag in self.closed and (style := EMPHASIS.get(piece.tag)):
            self.depth[style] = max(0, self.depth[style] + (-1 if piece.closes else 1))
        elif piece.tag or piece.text:
            self._write(piece.text or " ")

    def _write(self, content: str) -> None:
        if self.depth["s"]:
            self.before_struck = self.before_struck if self.struck else "".join(self.text).strip()
            self.struck.append(content)
            return
        self.text.append(content)
        if self.only_bold and (self.depth["strong"] or content.isspace()):
            self.bold.append(content)
        else:
            self.only_bold = False

    def _end_part(self) -> None:
        text, bold, struck = (" ".join("".join(pieces).split()) for pieces in (self.text, self.bold, self.struck))
        self.parts.append(Line(self.number, text, bold, struck, tuple(self.code), before_struck=self.before_struck))
        self._clear()

    def finish(self) -> Line:
        self._end_part()
        parts, self.parts = self.parts, []
        if len(parts) == 1:
            return parts[0]
        text = " ".join(part.text for part in parts if part.text)
        struck = " ".join(part.struck for part in parts if part.struck)
        code = tuple(span for part in parts for span in part.code)
        before_struck = parts[0].before_struck if parts[0].struck else parts[0].text
        return Line(self.number, text, parts[0].bold, struck, code, tuple(parts), before_struck=before_struck)
