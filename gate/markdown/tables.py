"""Reads a table's rows, and finds its columns by name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.markdown.blocks import Line, is_jira_header
from gate.markdown.phrases import strip_symbols

_BLANK_OR_DASHES = re.compile(r"[\s|:-]*")


class Row(NamedTuple):
    """A table row. A column that is None, or past the end of the row, reads as empty."""

    cells: Sequence[Line]

    @property
    def line(self) -> int:
        return self.cells[0].number

    def cell(self, column: int | None) -> Line:
        return (
            self.cells[column].normalized() if column is not None and column < len(self.cells) else Line(self.line, "")
        )

    def raw(self, column: int | None) -> str:
        return self.cell(column).raw

    def text(self, column: int | None) -> str:
        return self.cell(column).text

    @property
    def texts(self) -> list[str]:
        return [cell.normalized().text for cell in self.cells]

    @property
    def joined(self) -> Line:
        return Line(self.line, " ".join(self.texts))

    @property
    def is_blank(self) -> bool:
        return all(_BLANK_OR_DASHES.fullmatch(cell.raw) for cell in self.cells)


class Table(NamedTuple):
    first_row: Row
    rows: list[Row]  # below the first
    has_header: bool  # the first row is marked as a header, and not just assumed to be one

    @property
    def header(self) -> list[str]:
        return [strip_symbols(name) or name for name in self.first_row.texts]

    @property
    def all_rows(self) -> list[Row]:
        return [self.first_row, *self.rows]

    def column(self, *patterns: str) -> int | None:
        """Return the first column whose name starts with a match, trying the patterns in order."""
        names = list(enumerate(self.header))
        return next((index for pattern in patterns for index, name in names if re.match(pattern, name, re.I)), None)

    def absorb(self, following: Table) -> bool:
        """Append the following table's rows if it has no header, and return whether they were appended.

        A blank line or a comment ends a table for Markdown, but the author means the rows after it to count.
        """
        if not following.has_header:
            self.rows.extend(row for row in following.all_rows if not row.is_blank)
        return not following.has_header


def read_table(cells: Sequence[Sequence[Line]] = (), prose: Sequence[Line] = ()) -> Table | None:
    """Read the cells of a Markdown table, or else the lines of prose that start with a pipe."""
    lines = [line for line in prose if line.cells]
    rows = [Row(row) for row in cells or [line.cells for line in lines]]
    if not rows:
        return None
    has_dashes = any(row.is_blank and "-" in row.joined.text for row in rows[1:2])
    has_header = bool(cells) or has_dashes or is_jira_header(lines[0].text)
    return Table(rows[0], [row for row in rows[1:] if not row.is_blank], has_header)
