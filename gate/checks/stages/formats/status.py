"""What handoffs, reports and reviews all have: statuses, boxes, findings and decisions."""

import re
from collections.abc import Iterator, Sequence

from gate.markdown.blocks import Line
from gate.markdown.sections import Page, Row, Section, bare

STATUS = {
    "FAIL": "[❌✗✘]|fail(?:ed)?|no|not[ _](?:met|satisfied|done)|unmet|blocked|不通过|未通过|未完成|未满足|否",
    "WARN": "⚠|partial(?:ly)?|warn(?:ing)?|conditional|部分",
    "PASS": "[✅✔✓]|ok|pass(?:ed)?|n/a|yes|done|met|satisfied|通过|完成|是|不适用",
}
_OPEN = re.compile(r"(?:open|unresolved|not (?:fixed|resolved))\b|未解决|未修复", re.IGNORECASE)
_MINOR = re.compile(r"\b(?:p[23]|low|minor|nit)\b", re.IGNORECASE)


def unchecked(sections: Sequence[Section]) -> list[Line]:
    lines = (line for section in sections for line in section.lines())
    return [line._replace(text=box[1]) for line in lines if (box := re.match(r"\[ ?\] (\S.*)", line.text))]


def statuses(sections: Sequence[Section]) -> Iterator[tuple[Row, Line]]:
    """Each row of a table that has statuses, with its own."""
    for grid in (grid for section in sections for grid in section.grids()):
        status = grid.column("status|状态", "verdict|result|结果")
        yield from ((row, row.cell(status)) for row in grid.rows if status is not None)


def open_feedback(sections: Sequence[Section]) -> list[Line]:
    """Rows of a table of findings whose status is Open, unless they are marked as minor."""
    found: list[Line] = []
    for grid in (grid for section in sections for grid in section.grids()):
        status, severity = grid.column("status|状态"), grid.column("severity|priority|级别", "id|#")
        is_open = (row for row in grid.rows if _OPEN.match(bare(row.text(status))))
        found += [row.joined for row in is_open if not _MINOR.search(row.text(severity))]
    return found


def decisions(page: Page) -> dict[str, Line]:
    """What was chosen, by decision."""
    chosen = {}
    for grid in page.whole.grids():
        name, choice = grid.column("decision|决策"), grid.column("chosen|选择|选定")
        for row in grid.rows if None not in (name, choice) else ():
            chosen[row.text(name)] = row.cell(choice)
    return chosen
