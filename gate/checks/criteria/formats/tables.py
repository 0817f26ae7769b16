"""A table's rows as criteria."""

import re
from collections.abc import Iterator

from gate.checks.criteria.formats import leads, titles
from gate.markdown.blocks import Line
from gate.markdown.tables import Table

_ID_COLUMNS = ("", "id", "no", "nr", "ref", "key", "ac", "ac id", "criterion id")
_ASIDE_COLUMNS = r"priority|status|owner|done|met|notes?|comments?|pass fail|moscow|size"
_PROGRESS = r"(?i)\W*(?:pass(?:ed)?|fail(?:ed)?|ok|todo|tbd|pending|x)?\W*"


def criteria_column(table: Table) -> int | None:
    return next((index for index, cell in enumerate(table.first_row.cells) if titles.names_criteria(cell.text)), None)


def lists_criteria(table: Table) -> bool:
    """Return whether the rows are criteria, and not a scenario's data."""
    named = any(titles.normalize(cell.text) in ("criterion", "criteria") for cell in table.first_row.cells)
    return named or criteria_column(table) is not None or any(_is_id(row.cells[0]) for row in table.all_rows)


def _is_id(cell: Line) -> bool:
    written, rest = leads.split_id(f"{cell.text}:")
    return bool(written) and not rest


def row_criteria(table: Table) -> Iterator[list[Line]]:
    """Yield each row's cells, without the columns that track progress, so that ticking it off does not reword it."""
    headers, rows = [titles.normalize(cell.text) for cell in table.first_row.cells], table.rows
    column = criteria_column(table)
    if _is_id(table.first_row.cells[0]):  # the table has no header
        headers, rows, column = ["criterion"] * len(headers), table.all_rows, None
    for row in (row.cells for row in rows):
        if column is not None and not any(cell.text or cell.struck for cell in row[column : column + 1]):
            continue
        written = next((cell for cell in row if _is_id(cell)), None)
        filled = [
            (header, cell)
            for header, cell in zip(headers, row, strict=False)
            if cell is not written and (cell.text or cell.struck)
            if not (header in _ID_COLUMNS and len(cell.text) < 8 and not cell.struck)
        ]
        cells = [cell for header, cell in filled if not _is_aside(header, cell)]
        if cells := cells or [cell for header, cell in filled if header.startswith(("note", "comment"))]:
            yield [cells[0]._replace(text=f"{written.text}: {cells[0].text}") if written else cells[0], *cells[1:]]


def _is_aside(header: str, cell: Line) -> bool:
    if header == "status" and cell.text.isdigit():
        return False  # an HTTP status
    is_progress = header == "result" and re.fullmatch(_PROGRESS, cell.text[:20])
    return bool(is_progress or re.fullmatch(_ASIDE_COLUMNS, header))
