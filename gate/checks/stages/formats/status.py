"""What handoffs, reports and reviews all have: statuses, checkboxes, findings and decisions."""

import re
from collections.abc import Iterator, Sequence

from gate.markdown.blocks import Line
from gate.markdown.phrases import strip_symbols
from gate.markdown.sections import Page, Section
from gate.markdown.tables import Row

_OPEN = re.compile(r"(?:open|unresolved|not (?:fixed|resolved))\b|未解决|未修复", re.IGNORECASE)
# As a remark, and not as in `Show N/A for a blank price`.
_NOT_APPLICABLE = re.compile(
    r"(?:^|[:(—–]|\s-) ?(?:n/a|not[ _](?:applicable\w*|triggered)|不适用|未触发)(?:$| ?[()—–,:;.。]| -| for )",
    re.IGNORECASE,
)
_LET_STAND = re.compile(r"\bnon-?blocking|[不非]阻塞", re.IGNORECASE)
_MINOR = re.compile(r"\b(?:p[23]|low|minor|nit)\b", re.IGNORECASE)


def unchecked(sections: Sequence[Section]) -> list[Line]:
    lines = (line for section in sections for line in section.lines())
    empty = (line._replace(text=box[1]) for line in lines if (box := re.match(r"\[ ?\] (\S.*)", line.text)))
    return [line for line in empty if not _NOT_APPLICABLE.search(line.text)]


def statuses(sections: Sequence[Section]) -> Iterator[tuple[Row, Line]]:
    """Yield each row with its status cell, for the tables that have a status column."""
    for table in (table for section in sections for table in section.tables()):
        status = table.column("status|状态", "verdict|result|结果")
        yield from ((row, row.cell(status)) for row in table.rows if status is not None)


def open_feedback(sections: Sequence[Section]) -> list[Line]:
    """Return the rows of findings whose status is Open, unless they are marked as minor."""
    found: list[Line] = []
    for table in (table for section in sections for table in section.tables()):
        status, severity = table.column("status|状态"), table.column("severity|priority|级别", "id|#")
        is_open = (row for row in table.rows if _OPEN.match(strip_symbols(row.text(status))))
        labels = ((row, row.text(severity) or row.text(0).partition(" ")[0]) for row in is_open)
        found += [row.joined for row, label in labels if not _may_stay_open(label, row.text(status))]
    return found


def _may_stay_open(label: str, status: str) -> bool:
    """A P0 blocks, whatever its row says."""
    return bool(_MINOR.search(label) or (_LET_STAND.search(status) and not re.search(r"(?i)\bp0\b|critical", label)))


def decisions(page: Page) -> dict[str, Line]:
    """Return the chosen option for each decision."""
    chosen = {}
    for table in page.whole.tables():
        name, choice = table.column("decision|决策"), table.column("chosen|选择|选定")
        for row in table.rows if None not in (name, choice) else ():
            chosen[row.text(name)] = row.cell(choice)
    return chosen
