"""The rows of a handoff's spec-compliance table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.checks.stages.formats import shell
from gate.checks.stages.formats.expected import Expected, parse_expected
from gate.core.text import FormatError
from gate.markdown.phrases import is_unfilled, strip_symbols
from gate.markdown.sections import Page, Section
from gate.markdown.tables import Row, Table

MAX_ROWS = 1_000
TITLE = r"(?:[^:]{0,40}[ (])?spec[ -]?compliance|规格符合|规范符合|规格合规"
_OTHER_TITLE = r"acceptance criteri|验收标准"  # short handoffs keep the table there
_METHOD = (
    r"(?:verification |verify |test )?(?:method|command)",
    r"验证(?:方法|方式|命令)|命令|how to verify",
    r"(?:verification|verify|验证)(?:$| ?\()",
)
_EXPECTED = r"expect|期望|预期"
_BEFORE_WORK = re.compile(r"pre[ -]?impl(?:ementation)?(?:[ -]verifiable)?", re.IGNORECASE)
_SPAN = re.compile(r"(?:(?:command|path-check|fixture)[:：] ?|\[[BE]RE\] )?(`+)(?!`)(.+)(?<!`)\1")
_CALLS_FOR_JUDGE = re.compile(
    r"independent (?:[\w-]+ )?judge|\bspawn\w* (?:\w+ ){0,2}judge|rubric[ -](?:scor|eval)|against (?:\S+ ){0,3}rubric"
    r"|独立\s?(?:评委|judge)|rubric\s?[评打]分",
    re.IGNORECASE,
)
_READS_FILES = re.compile(r"`|(?:grep|rg|test|ls|cat)\s")


class SpecRow(NamedTuple):
    id: str
    line: int
    criterion: str
    method: str  # as displayed
    command: str  # empty when the method is not exactly one command
    expected_text: str
    expected: Expected
    problem: str = ""  # why it cannot be run
    spans: tuple[str, ...] = ()
    unfilled: bool = False
    by_rubric: bool = False
    before_work: bool = False  # it checks how things stood at design time, so it is not run
    doubt_of_pass: str = ""  # why a pass would prove nothing
    doubt_of_failure: str = ""
    folder: str = ""  # where its paths start, if not in the folder that holds `.tad`


def read_rows(page: Page) -> tuple[list[SpecRow], int]:
    """Return the rows, and the line number of their section."""
    sections = page.sections(TITLE) or _with_columns(page, _OTHER_TITLE, _METHOD)
    sections = sections or _with_columns(page, "acceptance|verification steps|验收", _METHOD, [_EXPECTED])
    rows: dict[str, SpecRow] = {}
    tables = [table for section in sections for table in section.tables()]
    # The table may go on under another heading.
    headers, lines = {tuple(table.header) for table in tables}, {row.line for table in tables for row in table.rows}
    others = [table for table in page.whole.tables() if tuple(table.header) in headers]
    continued = [table._replace(rows=[row for row in table.rows if row.line not in lines]) for table in others]
    for table in [*tables, *continued]:
        for row in _table_rows(table):
            # A sign-off names a row by its id, so no two may share one, or share it with another kind of item.
            is_taken = row.id.lower() in rows or not re.fullmatch(r"(?=.*\d)[\w.-]{1,30}|[A-Za-z]{1,3}", row.id)
            unique = row._replace(id=f"row@{row.line}") if is_taken else row
            rows[unique.id.lower()] = unique
    if len(rows) > MAX_ROWS:
        raise FormatError(f"has more than the limit of {MAX_ROWS:,} spec-compliance rows", sections[0].heading.number)
    return list(rows.values()), sections[0].heading.number if sections else 0


def has_checklist(page: Page) -> bool:
    blocks = (block for section in page.sections(TITLE) for block in section.blocks)
    return any(block.kind in ("item", "fence") and not is_unfilled(block.text) for block in blocks)


def _with_columns(page: Page, title: str, *columns: Sequence[str]) -> list[Section]:
    def fits(table: Table) -> bool:
        return all(table.column(*names) is not None for names in columns)

    return [section for section in page.sections(title) if any(map(fits, section.tables()))]


def _table_rows(table: Table) -> list[SpecRow]:
    if table.column(*_METHOD, _EXPECTED) is None:
        return []
    return [_row(table, row) for row in table.rows if not _is_caption(row) and not _repeats_header(table, row)]


def _repeats_header(table: Table, row: Row) -> bool:
    return [strip_symbols(text) or text for text in row.texts] == table.header


def _is_caption(row: Row) -> bool:
    is_alone = not any(cell.raw for cell in row.cells[1:])
    return row.raw(0).startswith("**") and is_alone and not re.match(r"(?i)(?:AC)?-?\d", row.text(0))


def _row(table: Table, row: Row) -> SpecRow:
    method, expected = table.column(*_METHOD), table.column(_EXPECTED)
    name = row.text(table.column(r"(?:#|ac ?#?|id|no\.?|ac id|编号|序号)$"))
    criterion = row.text(table.column(r"acceptance|criteri|description|requirement|check|验收|要求|描述"))
    kind = row.text(table.column(r"(?:verification )?type|(?:验证)?类型"))
    cell, raw = row.cell(method), row.raw(method)
    span = _SPAN.fullmatch(raw)
    command = shell.unescape_pipes(span[2].strip()) if span and len(cell.code) == 1 else ""
    if any(extra.raw for extra in row.cells[len(table.header) :]):
        problem = "it has more cells than the table has columns; write a pipe outside a code span as `\\|`"
    elif method is None:
        problem = "its table has no `Verification Method` column"
    elif not command:
        problem = "its method is not exactly one command in a code span"
    elif re.fullmatch(r"[A-Z]{1,3}-?\d+[a-z]?", command):
        problem = "its method only names a check that is written elsewhere"
    elif shell.lacks_input(command):
        problem = "its command does not name the file to read"
    else:
        placeholder = shell.placeholder_in(command)
        problem = f"its command has the placeholder `{placeholder}`" if placeholder else ""
    unfilled = method is not None and is_unfilled(cell.text) and is_unfilled(criterion) and not (command or cell.struck)
    before_work = not unfilled and _BEFORE_WORK.fullmatch(kind) is not None
    return SpecRow(
        id=strip_symbols(name).replace(" ", "-").rstrip("."),
        line=row.line,
        criterion=criterion,
        method=command or cell.text,
        command="" if problem or before_work else command,
        expected_text=row.text(expected),
        expected=parse_expected(row.raw(expected)),
        problem=problem,
        spans=(command,) if command else cell.code or (cell.text,),
        unfilled=unfilled,
        before_work=before_work,
        by_rubric=not _READS_FILES.match(raw) and _CALLS_FOR_JUDGE.search(cell.text) is not None,
    )
