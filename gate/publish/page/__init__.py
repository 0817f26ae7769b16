"""The parts of every HTML page. Each function takes plain text and returns HTML."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from pathlib import Path
lazy from urllib.parse import quote

from gate.core.model import Badge, Bar, Cell, Code, Table
from gate.core.secrets import redact
from gate.core.text import printable

_FOLDER = Path(__file__).parent
_SHORT_OUTPUT = 120
_SHORT_CELL = 20
_SHORT_NAME = 24

Facts = Sequence[tuple[str, Hashable]]


def escaped(text: str) -> str:
    """Not `html.escape`, whose module takes longer to load than a small page takes to draw."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def shown(text: Hashable) -> str:
    # Masked here, since markup that is added inside the text would hide a token from the file's writer.
    return escaped(redact(printable(str(text))))


def name_code(text: str) -> str:
    """A path or a test's name, which wraps between its parts and not inside a word."""
    name = shown(text)
    for joint in ("::", "/", "_") if len(text) > _SHORT_NAME else ():
        name = name.replace(joint, f"{joint}<wbr>")
    return f"<code>{name}</code>"


def anchor(file: str, line: int | None = None) -> str:
    """The id of a file, or of a line in it."""
    needs_quoting = re.search(r"[^\w./-]", file, re.ASCII)  # few do, and urllib is slow to import
    return f"/{quote(file, errors='replace') if needs_quoting else file}" + (f":{line}" if line else "")


def render_page(
    title: str, status: Badge, lead: str, facts: Facts, tables: Sequence[Table], data: str = "", body: str = ""
) -> str:
    """One file that needs no network. `body`, which precedes the tables, and `data` are HTML that is already safe."""
    statuses = Counter(badge for table in tables for row in table.rows if (badge := _status(row)))
    styles = ("page.css", "change.css") if body else ("page.css",)
    return _asset("page.html").format(
        style="".join(map(_asset, styles)),
        script=_asset("filter.js"),
        title=shown(title),
        status=cell_html(status),
        lead=prose(lead),
        facts="\n".join(f"<div><dt>{shown(name)}</dt><dd>{shown(value)}</dd></div>" for name, value in facts),
        filters="\n".join(_filter(badge, number) for badge, number in statuses.items()),
        sections="\n".join(map(_section, tables)),
        data=data,
        body=body,
    )


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


def _filter(badge: Badge, number: int) -> str:
    text = shown(badge.text)
    attributes = f'type="button" class="badge {badge.tone}" data-filter="{text}" aria-pressed="false"'
    return f"<button {attributes}>{text} {number}</button>"


def prose(text: str) -> str:
    """What stands between backticks is shown as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", shown(text)) if "`" in text else shown(text)


def _status(row: Sequence[Cell]) -> Badge | None:
    return next((cell for cell in row if isinstance(cell, Badge)), None)


def _section(table: Table) -> str:
    note = f"<p>{prose(table.note)}</p>" if table.note else ""
    labels = [shown(column) for column in table.columns]
    head = "".join(f'<th scope="col">{label}</th>' for label in labels)
    rows = "\n".join(_row(row, labels) for row in table.rows)
    grid = f"<table><thead><tr>{head}</tr></thead><tbody>\n{rows}\n</tbody></table>" if rows else ""
    return f"<section><h2>{shown(table.title)}</h2>{note}{grid}</section>"


def _row(row: Sequence[Cell], labels: Sequence[str]) -> str:
    status = _status(row)
    cells = "".join(map(_data_cell, labels, row, strict=False))
    return f'<tr data-status="{shown(status.text)}">{cells}</tr>' if status else f"<tr>{cells}</tr>"


@lru_cache(maxsize=256, typed=True)  # statuses, fixes and grades repeat on every row
def _data_cell(label: str, cell: Cell) -> str:
    content = cell_html(cell)
    long = " data-long" if len(content) > _SHORT_CELL and not content.startswith(("<span", "<meter")) else ""
    return f'<td data-label="{label}"{long}>{content}</td>'


def cell_html(cell: Cell) -> str:
    if isinstance(cell, Badge):
        return f'<span class="badge {cell.tone}">{shown(cell.text)}</span>'
    if isinstance(cell, Bar):
        return f'<meter min="0" max="100" value="{cell.percent:.1f}"></meter>'
    if not isinstance(cell, Code):
        return prose(cell)
    if cell.text.count("\n") > 2 and len(cell.text) > _SHORT_OUTPUT:
        return f"<details><summary>Show</summary><pre>{shown(cell.text)}</pre></details>"
    if cell.file:
        return f'<a href="#{anchor(cell.file, cell.line)}">{name_code(cell.text)}</a>'
    return name_code(cell.text) if cell.text else ""
