"""The job summary: the verdict, a row for each check, what blocks, what to read, then the rest, folded."""

from collections.abc import Iterable, Iterator, Sequence
lazy from urllib.parse import quote

from gate.core.environment import Environment
from gate.core.model import Badge, Bar, Cell, Code, Finding, Report, Table, Verdict
from gate.core.words import count, one_line
from gate.publish.groups import bar, group_findings, leniency, place_of, tally, title_of
from gate.publish.markup import block, code, side_by_side, text
from gate.publish.outputs import append

MAX_BYTES = 500_000  # GitHub drops a summary over 1 MiB whole
_OPEN_GROUPS = 10
_OPEN_MEMBERS = 5
_LISTED_GROUPS = 100
_LISTED_MEMBERS = 20
_TABLE_ROWS = 300
_OPEN_ROWS = 25
_LONGEST_COMMAND_IN_A_CELL = 400
_ICONS = {Verdict.PASS: "✅", Verdict.BLOCK: "⛔", Verdict.SKIP: "⏭️", Verdict.ERROR: "⚠️"}
_TONES = {"good": "✅", "warn": "🟡", "bad": "❌", "muted": "⚪"}
_CUT = "_Some details were left out to fit GitHub's size limit; report.json has every finding._"


def publish(report: Report, environment: Environment) -> None:
    append("STEP_SUMMARY", render(report, environment))


def render(report: Report, environment: Environment, max_bytes: int = MAX_BYTES) -> str:
    known = environment.repository and report.commit
    files_url = f"{environment.server_url}/{environment.repository}/blob/{report.commit}" if known else ""
    kept, room, cut = [], max_bytes - len(_CUT) - 4, False
    # Each part is whole markup, so leaving one out never leaves an element open.
    for part in _Page(report, files_url, environment.run_url).parts():
        if (needed := len(part.encode(errors="replace")) + 2) <= room:
            kept.append(part)
            room -= needed
        else:
            cut = True
    return "\n\n".join([*kept, _CUT] if cut else kept) + "\n"


class _Page:
    def __init__(self, report: Report, files_url: str, run_url: str) -> None:
        self.report, self.files_url, self.run_url = report, files_url, run_url

    def parts(self) -> Iterator[str]:
        report, findings = self.report, self.report.findings
        yield f"## {_ICONS[report.verdict]} {report.verdict}: {text(report.reason, 300)}"
        if note := leniency(report):
            yield f"> {note}"
        if report.rows:
            rows = [(row.name, f"{_ICONS[row.verdict]} {row.verdict}", text(row.headline)) for row in report.rows]
            yield _grid(("Check", "Verdict", "Result"), rows)
        yield from self._open("What could not be judged", [finding for finding in findings if finding.fault])
        yield from self._open("What blocks", [finding for finding in findings if finding.blocks and not finding.fault])
        to_paste = [finding for finding in report.notes if finding.paste and not finding.blocks]
        yield from (self._entry([finding]) for finding in to_paste)
        yield from self._open("Read before merging", [finding for finding in findings if finding.review])
        findings = [finding for finding in findings if not finding.review]
        tables = report.all_tables
        yield from (part for table in tables if not table.folded for part in _open_table(table))
        yield from self._folded("Waived by the override", [finding for finding in findings if finding.waived])
        yield from self._folded("Warnings", [finding for finding in findings if finding.severity == "warning"])
        notices = (finding for finding in findings if finding.severity == "notice")
        yield from self._folded("Notices", [finding for finding in notices if finding not in to_paste])
        for table in (table for table in tables if table.folded):
            yield _fold(f"{text(table.title)} ({len(table.rows):,})", _table(table, table.rows))
        commits = " against ".join(code(commit[:7]) for commit in (report.commit, report.base) if commit)
        judged = f"Gate judged {count(len(report.evidence), 'file')}" + (f" for {commits}" if commits else "")
        if self.run_url:  # the upload is a later step, so the artifact has no address yet
            link = f"[the run's artifacts]({self.run_url}#artifacts)"
            judged += f". If the workflow uploads report.html, it is among {link}"
        yield f"<sub>{judged}. To learn about a finding, run {code('gate explain CODE')}.</sub>"

    def _open(self, title: str, findings: Sequence[Finding]) -> Iterator[str]:
        if not findings:
            return
        yield f"### {title}"
        groups = group_findings(findings)
        if len(groups) > _OPEN_GROUPS:  # the widest cause is the one to fix first
            groups.sort(key=len, reverse=True)
        said = set()
        for group in groups[:_OPEN_GROUPS]:
            yield self._entry(group, repeat=group[0].fix in said)
            said.add(group[0].fix)
        rest = [finding for group in groups[_OPEN_GROUPS:] for finding in group]
        yield from self._folded("More to read" if findings[0].review else "More that block", rest)

    def _entry(self, group: Sequence[Finding], repeat: bool = False) -> str:
        first = group[0]
        what = f"× {len(group):,} with one cause" if group[1:] else self._subject(first)
        lines = [f"**{first.code}** {what}".rstrip(), text(first.message)]
        if first.fix and not repeat:
            lines.append(f"**Fix:** {text(first.fix, 700)}")
        parts = ["<br>\n".join(lines)]
        if group[1:]:
            parts.append(self._members(group))
        if first.before or first.after:
            parts.append(side_by_side(first.before, first.after))
        if first.paste:
            parts.append(block(first.paste))
        if first.reproduce:
            parts += ["Reproduce the first:" if group[1:] else "Reproduce:", block(first.reproduce)]
        if first.detail and first.detail != first.message:
            parts.append(_fold("Output" + (" of the first" if group[1:] else ""), block(first.detail)))
        return "\n\n".join(parts)

    def _members(self, group: Sequence[Finding]) -> str:
        lines = []
        for finding in group[:_OPEN_MEMBERS]:
            remark = f": {text(finding.message)}" if finding.message != group[0].message else ""
            lines.append(f"- {self._subject(finding)}{remark}")
        return "\n".join(lines + ([f"- and {len(group) - len(lines):,} more"] if group[len(lines) :] else []))

    def _subject(self, finding: Finding) -> str:
        subject = code(title_of(finding)) if finding.subject else ""
        if not (place := place_of(finding)):
            return subject
        if finding.line and finding.file and finding.subject.startswith(finding.file):
            place = f"line {place.removeprefix(finding.file + ':')}"
        if not self.files_url or place.startswith("/"):
            return f"{subject} · {text(place)}"
        anchor = f"#L{finding.line}" if finding.line else ""
        return f"{subject} · [{text(place)}]({self.files_url}/{quote(finding.file or '', errors='replace')}{anchor})"

    def _folded(self, title: str, findings: Sequence[Finding]) -> Iterator[str]:
        if not findings:
            return
        groups = group_findings(findings)
        rows = []
        for group in groups[:_LISTED_GROUPS]:
            subjects = [self._subject(finding) for finding in group[:_LISTED_MEMBERS]]
            subjects += [f"and {len(group) - _LISTED_MEMBERS:,} more"] if group[_LISTED_MEMBERS:] else []
            advice = f"<br>_{text(group[0].fix)}_" if group[0].fix else ""
            advice += f"<br>{code(group[0].reproduce)}" if _survives_a_table(group[0].reproduce) else ""
            rows.append((group[0].code, "<br>".join(subjects), text(group[0].message) + advice))
        body = _grid(("Finding", "Where", "What"), rows) + _rest(sum(map(len, groups[_LISTED_GROUPS:])))
        yield _fold(f"<b>{title}:</b> {tally(findings)}", body)


def _survives_a_table(command: str) -> bool:
    """A cell shortens its text and joins its spaces, after which a command would run something else."""
    return 0 < len(command) <= _LONGEST_COMMAND_IN_A_CELL and command == one_line(command)


def _fold(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _open_table(table: Table) -> Iterator[str]:
    yield f"### {text(table.title)}\n\n{_table(table, table.rows[:_OPEN_ROWS])}"
    if rest := table.rows[_OPEN_ROWS:]:
        yield _fold(f"{len(rest):,} more", _table(table._replace(note=""), rest))


def _table(table: Table, rows: Sequence[Sequence[Cell]]) -> str:
    note = [text(table.note, 700)] if table.note else []
    grid = [_grid(list(map(text, table.columns)), (map(_cell, row) for row in rows[:_TABLE_ROWS]))] if rows else []
    return "\n\n".join(note + grid) + _rest(len(rows) - _TABLE_ROWS)


def _rest(number: int) -> str:
    return f"\n\nAnd {number:,} more in report.json." if number > 0 else ""


def _grid(columns: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, [":--"] * len(columns), *rows))


def _cell(cell: Cell) -> str:
    if isinstance(cell, Code):
        return code(cell.text) if cell.text else ""
    if isinstance(cell, Bar):
        return f"<code>{bar(cell.percent)}</code>"
    if isinstance(cell, Badge):
        return f"{_TONES[cell.tone]}&nbsp;{text(cell.text)}"
    return text(cell)
