"""report.html: the whole verdict as one page."""

from collections.abc import Sequence
from typing import Literal

from gate.core.files import replace_or_remove
from gate.core.model import Badge, Cell, Code, Finding, Report, Table, Verdict
from gate.publish.groups import leniency, level_of, place_of, title_of
from gate.publish.page import render_page
from gate.repo.workspace import Workspace

FILE_NAME = "report.html"
_FINDINGS = 100
_TONES: dict[str, Literal["good", "warn", "bad", "muted"]] = {
    Verdict.PASS: "good",
    Verdict.SKIP: "muted",
    "warning": "warn",
    "notice": "muted",
    "waived": "warn",
    "review": "warn",
}


def publish(report: Report, workspace: Workspace) -> None:
    verdict = report.verdict
    facts = [(name, value[:12]) for name, value in (("Commit", report.commit), ("Base", report.base)) if value]
    checks: list[list[Cell]] = [[row.name, _badge(row.verdict), row.headline] for row in report.rows]
    tables = [Table("Checks", ("Check", "Verdict", "Result"), checks), *_findings(report.findings), *report.all_tables]
    lead = f"{report.reason} {leniency(report)}".strip()
    page = render_page("Gate", _badge(verdict), lead, [*facts, ("Files judged", len(report.evidence))], tables)
    replace_or_remove(workspace.output(FILE_NAME), page)


def _badge(text: str) -> Badge:
    return Badge(text, _TONES.get(text, "bad"))


def _findings(findings: Sequence[Finding]) -> list[Table]:
    rows: list[list[Cell]] = [
        [
            _badge(level_of(finding)),
            Code("\n".join(filter(None, (title_of(finding), place_of(finding))))),
            f"{finding.code}: {finding.message}",
            finding.fix,
            Code(finding.paste or finding.detail),
        ]
        for finding in findings[:_FINDINGS]
    ]
    note = f"The first {_FINDINGS} of {len(findings):,}; report.json has them all." if findings[_FINDINGS:] else ""
    return [Table("Findings", ("Level", "Where", "What", "Fix", "Detail"), rows, note)] if rows else []
