"""What goes to stdout: a banner for people, in colour on a terminal, or the report as JSON or Markdown."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence

lazy import click

from gate.core import console
from gate.core.model import Badge, Bar, Cell, Code, Finding, Report, Table, Verdict
from gate.core.text import printable
from gate.core.words import count, one_line, shorten
from gate.publish import report_html, report_json
from gate.publish.groups import bar, group_findings, leniency, level_of, place_of, tally, title_of
from gate.repo.workspace import Workspace
lazy from gate.publish import summary

_BLOCKING_GROUPS = 15
_OTHER_GROUPS = 8
_MEMBERS = 5
_TABLE_ROWS = 20
_SCREEN_ROWS, _SCREEN_COLUMNS = 22, 80  # the smallest usual terminal, less its prompt
_RECAP_CHARS = 230
_VERDICT_COLOURS = {Verdict.PASS: "green", Verdict.BLOCK: "red", Verdict.SKIP: "cyan", Verdict.ERROR: "magenta"}
_TONE_COLOURS = {"good": "green", "warn": "yellow", "bad": "red", "muted": "bright_black"}
_SEVERITY_COLOURS = {"error": "red", "warning": "yellow", "notice": "cyan"}


def publish(report: Report, style: str, workspace: Workspace) -> None:
    if style == "json":
        console.write(console.inert_json("".join(report_json.render(report)).rstrip()))
    elif style == "markdown":
        console.write(console.inert(summary.render(report, workspace.environment).rstrip()))
    else:
        lines, page = list(_lines(report)), workspace.out / report_html.FILE_NAME
        has_page = report.needs_review and os.path.isfile(page)  # noqa: PTH113
        last = [f"\nThe annotated change: {_paint(workspace.name_of(page))}"] if has_page else []
        if _rows([*lines, *last]) > _SCREEN_ROWS:
            lines += _recap(report, _SCREEN_ROWS - _rows(last))
        console.write("\n".join([*lines, *last]))


def _rows(lines: Iterable[str]) -> int:
    """How much of a small screen they fill."""
    return sum(max(len(row) - 1, 0) // _SCREEN_COLUMNS + 1 for line in lines for row in printable(line).split("\n"))


def _paint(text: str, colour: str | None = None, bold: bool = False, width: int = 0) -> str:
    """Every piece of text passes here, so none can forge a line or a colour."""
    plain = console.inert(shorten(one_line(text), 700)).ljust(width)
    if not ((colour or bold) and console.wants_colour(sys.stdout)):
        return plain
    return click.style(plain, fg=colour, bold=bold)


def _verdict(report: Report) -> Iterator[str]:
    verdict = report.verdict
    yield f"{_paint(verdict, _VERDICT_COLOURS[verdict], bold=True)}  {_paint(report.reason, bold=True)}"
    if note := leniency(report):
        yield note


def _recap(report: Report, room: int) -> list[str]:
    """The verdict again, and as much of what to do as fits on the last screen."""
    lines = ["", "─" * _SCREEN_COLUMNS, *_verdict(report)]
    blocking = [finding for finding in report.findings if finding.blocks]
    to_read = [finding for finding in report.findings if finding.review]
    groups, shown = group_findings(blocking or to_read), 0
    for group in groups:
        first = group[0]
        entry = [_heading(group), f"  {_paint(shorten(first.message, _RECAP_CHARS))}"]
        entry += [f"  {_paint('Fix:', 'green')} {_paint(shorten(first.fix, _RECAP_CHARS))}"] if first.fix else []
        whole = [*entry, *_reproduce(group)]
        if _rows([*lines, *whole]) >= room and shown:
            break
        lines += whole if _rows([*lines, *whole]) < room else entry
        shown += 1
    more = sum(map(len, groups[shown:]))
    rest = [f"{more:,} more {'to fix' if blocking else 'to read'}"] if more else []
    rest += [f"{count(len(to_read), 'finding')} to read before merging"] if blocking and to_read else []
    return [*lines, f"Also: {', and '.join(rest)}."] if rest else lines


def _lines(report: Report) -> Iterator[str]:
    yield from _verdict(report)
    if report.rows:
        yield ""
    for check in report.rows:
        word = _paint(check.verdict, _VERDICT_COLOURS[check.verdict], width=7)
        yield f"  {check.name:12}{word}{_paint(check.headline)}"
    findings = report.findings
    yield from _findings([finding for finding in findings if finding.blocks], _BLOCKING_GROUPS)
    if to_read := [finding for finding in findings if finding.review]:
        yield f"\n{_paint('Read before merging', bold=True)}"
        yield from _findings(to_read, _BLOCKING_GROUPS)
    for table in report.all_tables:
        if not table.folded:
            yield from _table(table)
    others = [finding for finding in findings if not (finding.blocks or finding.review)]
    yield from _findings(others, _OTHER_GROUPS)
    for check in report.checks:
        yield from ["", *map(console.inert, check.listing)] if check.listing else ()


def _findings(findings: Sequence[Finding], limit: int) -> Iterator[str]:
    groups = group_findings(findings)
    for group in groups[:limit]:
        yield ""
        yield from _group(group)
    if rest := tally(finding for group in groups[limit:] for finding in group):
        yield f"\nMore in report.json: {rest}"


def _heading(group: Sequence[Finding]) -> str:
    first = group[0]
    level = _paint(level_of(first), _SEVERITY_COLOURS[first.severity], bold=True)
    what = f"× {len(group):,}" if group[1:] else _subject(first)
    return f"{level} {_paint(first.code, bold=True)}  {what}".rstrip()


def _reproduce(group: Sequence[Finding]) -> Iterator[str]:
    if command := group[0].reproduce:  # not painted, which would shorten it and join its spaces
        label = "Reproduce the first:" if group[1:] else "Reproduce:"
        yield f"  {_paint(label, 'green')} {console.inert(command)}"


def _group(group: Sequence[Finding]) -> Iterator[str]:
    first = group[0]
    yield _heading(group)
    yield f"  {_paint(first.message)}"
    if group[1:]:
        yield from (f"  - {_subject(finding)}" for finding in group[:_MEMBERS])
        yield from [f"  - and {len(group) - _MEMBERS:,} more"] if group[_MEMBERS:] else ()
    for mark, source, colour in (("-", first.before, "red"), ("+", first.after, "green")):
        yield from (f"    {_paint(f'{mark} {line}', colour)}" for line in source.splitlines())
    if first.fix:
        yield f"  {_paint('Fix:', 'green')} {_paint(first.fix)}"
    yield from (f"      {_paint(line, 'cyan')}" for line in first.paste.splitlines())
    yield from _reproduce(group)


def _subject(finding: Finding) -> str:
    place = place_of(finding)
    return f"{_paint(title_of(finding))}  {_paint(place, 'bright_black') if place else ''}".strip()


def _table(table: Table) -> Iterator[str]:
    yield f"\n{_paint(table.title, bold=True)}"
    if table.note:
        yield f"  {_paint(table.note)}"
    rows = [[_cell(cell) for cell in row] for row in table.rows[:_TABLE_ROWS]]
    grid = [[(name, "bright_black") for name in table.columns], *rows] if rows else []
    widths = [max(len(text) for text, _ in column) for column in zip(*grid, strict=False)]
    for row in grid:
        cells = (_paint(text, colour, width=width) for (text, colour), width in zip(row, widths, strict=False))
        yield f"  {'  '.join(cells)}".rstrip()
    if table.rows[_TABLE_ROWS:]:
        yield f"  and {len(table.rows) - _TABLE_ROWS:,} more"


def _cell(cell: Cell) -> tuple[str, str]:
    if isinstance(cell, Bar):
        return bar(cell.percent), ""
    text = shorten(one_line(cell.text if isinstance(cell, Code | Badge) else cell), 70)
    return text, _TONE_COLOURS[cell.tone] if isinstance(cell, Badge) else ""
