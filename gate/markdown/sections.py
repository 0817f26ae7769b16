"""The parts of a Markdown page: headings, sections by title, and `Label: value` lines."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from gate.core.text import FormatError, printable
from gate.markdown.blocks import Block, Document, Line, parse_markdown
from gate.markdown.phrases import means_none, normalize
from gate.markdown.tables import Table, read_table

BOLD, PLAIN = 7, 8  # the levels of labels that act as headings, below the six real levels
_STRUCTURE = re.compile(r"\s*(?:#{1,6} |\||[-*+] |\*\*|[\w -]{1,40}[:：])")


def heading_level(line: Line, key: Callable[[str], str] = lambda text: text.rstrip(":：")) -> int:
    """Return BOLD if the whole line is bold and so acts as a heading, else 0. `key` drops what need not be bold."""
    return BOLD if line.bold and key(line.bold) == key(line.text) else 0


def ends_section(level: int, section_level: int) -> bool:
    """Return whether a heading of this level ends the section. Level 0 is not a heading."""
    return 0 < level <= section_level


class Section(NamedTuple):
    heading: Line
    level: int
    blocks: Sequence[Block]
    end: int  # the first line that is no longer part of it

    def contains(self, line: int) -> bool:
        return self.heading.number <= line < self.end

    def walk(self) -> Iterator[Block]:
        """Yield its blocks and those of its list items. Quotes are skipped, because somebody else wrote them."""
        return _walk(self.blocks)

    def lines(self) -> list[Line]:
        """Return its headings and prose."""
        prose = (block for block in self.walk() if block.kind != "fence")
        return [line.normalized() for block in prose for line in block.lines if line.text]

    def of_kind(self, kind: str) -> list[Block]:
        return [block for block in self.walk() if block.kind == kind]

    def entries(self) -> list[Line]:
        """Return each paragraph, list item and table row as one line."""
        paragraphs = [Line(block.line, normalize(block.text)) for block in self.of_kind("paragraph")]
        rows = [row.joined for table in self.tables() for row in table.rows]
        return sorted(entry for entry in [*paragraphs, *rows] if entry.text)

    def lines_and_rows(self) -> list[Line]:
        """Return its prose, with each table row as `first cell: the others`."""
        rows = (row for table in self.tables() for row in table.rows)
        return sorted([*self.lines(), *(Line(row.line, f"{row.text(0)}: {' | '.join(row.texts[1:])}") for row in rows)])

    def tables(self) -> list[Table]:
        tables: list[Table] = []
        for block in self.walk():
            table = read_table(block.rows, block.lines)
            if table and not (tables and tables[-1].absorb(table)):
                tables.append(table)
        return tables


def _walk(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if block.kind == "item":
            yield from _walk(block.children)
        elif block.kind != "quote":
            yield block


def labelled(lines: Iterable[Line], label: str) -> list[Line]:
    """Return the value of each `Label: value`. A line may have several, as in `From: A | To: B`."""
    pattern = re.compile(rf"(?:^[\W_]*|\| ?)(?:{label}) ?[:=] ?(?P<value>.*)", re.IGNORECASE)
    found = ((line, pattern.search(line.text)) for line in lines)
    return [line._replace(text=re.split(r" \| (?=[\w ]{1,30}:)", match["value"])[0]) for line, match in found if match]


class Page:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        # A pasted colour code or no-break space before a `#` would silently make a heading prose.
        lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
        self.document: Document = parse_markdown(printable(lines))
        self.whole = Section(Line(1, ""), 0, self.document.blocks, len(self.document.source) + 1)
        _check_closed(self.document)

    @cached_property
    def lines(self) -> list[Line]:
        """The top-level keys of the front matter, then the headings and prose."""
        front = self.document.front_matter.split("\n")
        keys = ((number, re.sub(r"""["']| #.*""", "", key)) for number, key in enumerate(front, 2) if key[:1].isalpha())
        return [Line(number, normalize(key).strip()) for number, key in keys] + self.whole.lines()

    def sections(self, title: str) -> list[Section]:
        """Return the outermost sections whose title starts with a match, ignoring its level, number and emoji."""
        blocks = self.document.blocks
        found, index = [], 0
        while index < len(blocks):
            first, level = blocks[index], _level(blocks[index])
            start = index = index + 1
            if level and re.match(title, re.sub(r"^[\W\d_]+", "", normalize(first.text)), re.IGNORECASE):
                while index < len(blocks) and not ends_section(_level(blocks[index]), level):
                    index += 1
                end = blocks[index].line if index < len(blocks) else self.whole.end
                found.append(Section(Line(first.line, normalize(first.text)), level, blocks[start:index], end))
        return found

    def entries(self, title: str) -> list[Line]:
        """Return the entries of the sections with this title, except those that only say "none"."""
        return [entry for section in self.sections(title) for entry in section.entries() if not means_none(entry.text)]

    def listed_under(self, label: str) -> list[Line]:
        """Return the list items that follow a bare `Label:`, which may end a paragraph or be an item itself."""
        return [entry for entry in _listed_under(self.document.blocks, label) if not means_none(entry.text)]


def _listed_under(blocks: Sequence[Block], label: str) -> Iterator[Line]:
    pattern = re.compile(rf"[\W\d_]*(?:{label})(?: ?\([^()]*\))? ?:?", re.IGNORECASE)
    for index, block in enumerate(blocks):
        if block.kind == "item":
            yield from _listed_under(block.children, label)
        for position, line in enumerate(block.lines if block.kind == "paragraph" else ()):
            if pattern.fullmatch(normalize(line.text)):
                items = takewhile(lambda later: later.kind == "item", islice(blocks, index + 1, None))
                # Markdown leaves a line directly below the label in the label's paragraph.
                below = block.lines[position + 1 : position + 2]
                yield from [line.normalized() for line in below] or (_first_line(item) for item in items)


def _first_line(item: Block) -> Line:
    return next(item.all_lines(), Line(item.line, "")).normalized()


def _check_closed(document: Document) -> None:
    """Raise an error if a fence or a comment is never closed and so hides the rest of the page."""
    source, last = document.source, document.blocks[-1] if document.blocks else Block("rule", 0)
    end = max((line.number for line in last.all_lines()), default=last.line)
    rest = [(number, text.strip()) for number, text in enumerate(source[end:], end + 1) if text.strip()]
    if last.kind == "fence" and last.lines[0].number > last.line and not rest:
        what, start = "code fence", last.line
    else:
        closed = max((number for number, text in rest if "-->" in text), default=0)
        opened = (number for number, text in rest if number > closed and text.startswith("<!--"))
        what, start = "comment", next(opened, 0)
    if start and any(map(_STRUCTURE.match, source[start:])):
        raise FormatError(f"has a {what} that is never closed, which hides the rest of it", start)


def _level(block: Block) -> int:
    if block.kind != "paragraph" or len(block.lines) != 1:
        return block.level
    level = heading_level(block.lines[0])
    # `**Logs:**` may name a group inside a `**Manifest**` section, so it must not end that section.
    return PLAIN if level and block.lines[0].bold.endswith((":", "：")) else level
