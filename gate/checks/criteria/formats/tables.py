"""A table's rows as criteria."""

import re
from collections.abc import Iterator, Sequence

from gate.checks.criteria.formats import leads, titles
from gate.markdown.blocks import Line

Rows = Sequence[Sequence[Line]]
_ID_COLUMNS = ("", "id", "no", "nr", "ref", "key", "ac", "ac id", "criterion id")
_ASIDE_COLUMNS = r"priority|status|owner|done|met|notes?|comments?|pass fail|moscow|size"
_PROGRESS = r"(?i)\W*(?:pass(?:ed)?|fail(?:ed)?|ok|todo|tbd|pending|x)?\W*"


def criteria_column(rows: Rows) -> int | None:
    return next((at for at, cell in enumerate(rows[0]) if titles.names_criteria(cell.text)), None)


def lists_criteria(rows: Rows) -> bool:
    """As opposed to holding a scenario's data."""
    named = any(titles.fold(cell.text) in ("criterion", "criteria") for cell in rows[0])
    return named or criteria_column(rows) is not None or any(_is_id(row[0]) for row in rows)


def _is_id(cell: Line) -> bool:
    written, rest = leads.split_id(f"{cell.text}:")
    return bool(written) and not rest


def row_drafts(rows: Rows) -> Iterator[list[Line]]:
    """Without the columns that track progress, so that ticking a row off does not reword it."""
    if _is_id(rows[0][0]):
        rows = [[Line(0, "criterion")] * len(rows[0]), *rows]  # it has no header
    headers, column = [titles.fold(cell.text) for cell in rows[0]], criteria_column(rows)
    for row in rows[1:]:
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
    return bool(
        re.fullmatch(_ASIDE_COLUMNS, header) or (header == "result" and re.fullmatch(_PROGRESS, cell.text[:20]))
    )
