"""The parts of every HTML page. `Markup.format` escapes whatever it is given that is not markup itself."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup, escape

from gate.core.model import Badge, Bar, Cell, Code, Table
from gate.core.secrets import redact
from gate.core.text import printable

_FOLDER = Path(__file__).parent
_SHORT_OUTPUT = 120
_SHORT_CELL = 20
_SHORT_NAME = 24


def shown(text: Hashable) -> Markup:
    # Masked here, since markup that is added inside the text would hide a token from the file's writer.
    return escape(redact(printable(str(text))))


def name_code(text: str) -> str:
    """A path or a test's name, which wraps between its parts and not inside a word."""
    name = str(shown(text))
    for joint in ("::", "/", "_") if len(text) > _SHORT_NAME else ():
        name = name.replace(joint, f"{joint}<wbr>")
    return f"<code>{name}</code>"


def anchor(file: str, line: int | None = None) -> str:
    """The id of a file, or of a line in it."""
    return f"/{quote(file, errors='replace')}" + (f":{line}" if line else "")


def render_page(
    title: str,
    status: Badge,
    lead: str,
    facts: Sequence[tuple[str, Hashable]],
    tables: Sequence[Table],
    data: str = "",
    body: str = "",
) -> str:
    """One file that needs no network. `body`, which precedes the tables, and `data` are HTML that is already safe."""
    statuses = Counter(badge for table in tables for row in table.rows if (badge := _status(row)))
    button = Markup('<button type="button" class="badge {}" data-filter="{}" aria-pressed="false">{} {}</button>')
    return Markup((_FOLDER / "page.html").read_text("utf-8")).format(
        style=_joined((_FOLDER / name).read_text("utf-8") for name in ("page.css", "change.css")[: 2 if body else 1]),
        script=Markup((_FOLDER / "filter.js").read_text("utf-8")),
        title=shown(title),
        status=Markup(cell_html(status)),
        lead=prose(lead),
        facts=_joined(Markup("<div><dt>{}</dt><dd>{}</dd></div>").format(name, shown(value)) for name, value in facts),
        filters=_joined(
            button.format(badge.tone, badge.text, badge.text, number) for badge, number in statuses.items()
        ),
        sections=_joined(map(_section, tables)),
        data=Markup(data),
        body=Markup(body),
    )


def prose(text: str) -> Markup:
    """What stands between backticks is shown as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(shown(text)))) if "`" in text else shown(text)


def _joined(parts: Iterable[str]) -> Markup:
    return Markup("\n".join(parts))


def _status(row: Sequence[Cell]) -> Badge | None:
    return next((cell for cell in row if isinstance(cell, Badge)), None)


def _section(table: Table) -> Markup:
    note = Markup("<p>{}</p>").format(prose(table.note)) if table.note else ""
    labels = [str(shown(column)) for column in table.columns]
    head = "".join(f'<th scope="col">{label}</th>' for label in labels)
    rows = "\n".join(_row(row, labels) for row in table.rows)
    grid = Markup(f"<table><thead><tr>{head}</tr></thead><tbody>\n{rows}\n</tbody></table>") if rows else ""
    return Markup("<section><h2>{}</h2>{}{}</section>").format(shown(table.title), note, grid)


def _row(row: Sequence[Cell], labels: Sequence[str]) -> str:
    status = _status(row)
    cells = "".join(map(_data_cell, labels, row))
    return f'<tr data-status="{escape(status.text)}">{cells}</tr>' if status else f"<tr>{cells}</tr>"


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
