"""report.html: the verdict, what blocks, what to read, the annotated change, and the checks' tables."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from gate.core.files import replace_or_remove
from gate.core.grouping import grouped
from gate.core.model import Cell, Code, Finding, GateError, Report, Table
from gate.core.words import count
from gate.publish.groups import leniency, numbered_groups
from gate.publish.page import anchor, cell_html, name_code, prose, render_page
from gate.publish.page.cards import badge, entry
from gate.publish.page.diff import Drawn, draw_file, file_facts
from gate.publish.page.files import File, needs_attention, ranked_files, read_texts
from gate.repo.checkout import Checkout

FILE_NAME = "report.html"
_FINDINGS = 100  # of each kind: what blocks, what to read, and the rest
_OPEN_FINDINGS = 10
_DRAWN_FILES = 60
_LISTED_FILES = 100
_ROWS = 2000
_ROWS_OF_A_FILE = 400
_TABLE_ROWS = 100
_SHOWN_BY_THE_LINES = "uncovered-lines"


def publish(report: Report, checkout: Checkout) -> None:
    facts = [(name, value[:12]) for name, value in (("Commit", report.commit), ("Base", report.base)) if value]
    lead, page = f"{report.reason} {leniency(report)}".strip(), _Page(report, checkout)
    facts.append(("Evidence files", f"{len(report.evidence):,}"))
    html = render_page("Gate", badge(report.verdict), lead, facts, page.tables(), body="\n".join(page.body()))
    replace_or_remove(checkout.output(FILE_NAME), html)


class _Page:
    def __init__(self, report: Report, checkout: Checkout) -> None:
        self._report, self._kinds = report, _by_kind(report.findings)
        self._tables = [_shortened(table) for table in report.all_tables]
        self._files: Sequence[File] = ()
        self._drawn: dict[str, Drawn] = {}
        self._problem = ""
        shown = {number: found for kind in self._kinds.values() for number, found in islice(kind.items(), _FINDINGS)}
        try:
            self._files = ranked_files(report, checkout, shown)
            self._draw(checkout)
        except GateError as error:  # the verdict is worth a page even when git cannot show the change
            self._problem = f"The change could not be read: {error}."
        self._placed = {number for file in self._files if file.path in self._drawn for number in file.findings}

    def _draw(self, checkout: Checkout) -> None:
        cells = (cell for table in self._tables for row in table.rows for cell in row)
        linked = grouped((cell.file, cell.line) for cell in cells if isinstance(cell, Code) and cell.line)
        files, room = self._files[:_DRAWN_FILES], _ROWS
        for file, text in zip(files, read_texts(checkout, files), strict=True):
            self._drawn[file.path] = draw_file(file, text, min(room, _ROWS_OF_A_FILE), linked.get(file.path, ()))
            if (room := room - self._drawn[file.path].rows) <= 0:
                break

    def body(self) -> Iterator[str]:
        rows = (
            f"<tr><th scope='row'>{row.name}<td>{cell_html(badge(row.verdict))}<td>{prose(row.headline)}"
            for row in self._report.rows
        )
        yield f'<table class="checks" aria-label="Checks">{"".join(rows)}</table>'
        *urgent, (title, others) = self._kinds.items()
        for heading, findings in urgent:
            yield from self._findings(heading, findings, _OPEN_FINDINGS, _FINDINGS)
        yield from self._change()
        unplaced = {number: finding for number, finding in others.items() if number not in self._placed}
        yield from self._findings(title, unplaced, 0, _FINDINGS - (len(others) - len(unplaced)))

    def _findings(self, title: str, findings: Mapping[int, Finding], opened: int, most: int) -> Iterator[str]:
        if not findings:
            return
        parts = [entry(group, self._placed) for group in numbered_groups(islice(findings.items(), most))]
        yield f"<h2>{title} <small>{len(findings):,}</small></h2>"
        yield from parts[:opened]
        if folded := "".join(parts[opened:]):
            yield f"<details><summary>Show {'the rest' if opened else 'them'}</summary>{folded}</details>"
        if len(findings) > most:
            yield f"<p>{count(len(findings) - most, 'more finding is', 'more findings are')} only in report.json.</p>"

    def _change(self) -> Iterator[str]:
        if not (self._files or self._problem):
            return
        changed = sum(file.is_changed for file in self._files)
        yield f"<h2>The change <small>{count(changed, 'file')}, the riskiest first</small></h2>"
        if self._problem:
            yield f"<p>{prose(self._problem)}</p>"
        elif not any(file.runs for file in self._files):
            yield "<p>No coverage report measures these lines, so none is marked as run.</p>"
        if rest := self._files[len(self._drawn) :]:
            yield f"<p>{count(len(rest), 'file is', 'files are')} not drawn, to keep this page quick.</p>"
        if self._files[1:]:
            yield self._index()
        yield from (drawn.html for drawn in self._drawn.values())

    def _index(self) -> str:
        items = []
        for file in self._files[:_LISTED_FILES]:
            name = name_code(file.path)
            link = f'<a href="#{anchor(file.path)}">{name}</a>' if file.path in self._drawn else name
            items.append(f"<li>{link} <small>{file_facts(file)}</small>")
        rest = len(self._files) - len(items)
        more = f"<p>And {count(rest, 'more file')}.</p>" if rest else ""
        return f'<details class="index"><summary>List of files</summary><ol>{"".join(items)}</ol>{more}</details>'

    def tables(self) -> list[Table]:
        return [table._replace(rows=[list(map(self._linked, row)) for row in table.rows]) for table in self._tables]

    def _linked(self, cell: Cell) -> Cell:
        """A cell links only to what is drawn."""
        if not (isinstance(cell, Code) and cell.file):
            return cell
        if (drawn := self._drawn.get(cell.file)) is None:
            return Code(cell.text)
        return cell if cell.line in drawn.lines else cell._replace(line=None)


def _by_kind(findings: Collection[Finding]) -> dict[str, dict[int, Finding]]:
    titles = ("What could not be judged", "What blocks", "Read before merging", "Other findings")
    kinds: dict[str, dict[int, Finding]] = {title: {} for title in titles}
    for number, finding in enumerate(findings, 1):
        if finding.code != _SHOWN_BY_THE_LINES or needs_attention(finding):
            kind = 0 if finding.fault else 1 if finding.blocks else 2 if finding.review else 3
            kinds[titles[kind]][number] = finding
    return kinds


def _shortened(table: Table) -> Table:
    if len(table.rows) <= _TABLE_ROWS:
        return table
    note = f"{table.note} The first {_TABLE_ROWS} of {len(table.rows):,} rows.".strip()
    return table._replace(rows=table.rows[:_TABLE_ROWS], note=note)
