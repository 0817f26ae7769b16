"""How findings are grouped and named, alike in every view."""

from collections import Counter
from collections.abc import Iterable

from gate.core.model import Finding, Report, Verdict

BAR_CELLS = 10


def group_findings(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Findings that share a code, a cause and a fix, in order of first appearance."""
    return [list(group.values()) for group in numbered_groups(enumerate(findings))]


def numbered_groups(findings: Iterable[tuple[int, Finding]]) -> list[dict[int, Finding]]:
    groups: dict[object, dict[int, Finding]] = {}
    for index, finding in findings:
        key = finding.code, finding.severity, finding.waived, finding.review, finding.cause, finding.fix
        groups.setdefault(key if finding.cause else index, {})[index] = finding
    return list(groups.values())


def tally(findings: Iterable[Finding]) -> str:
    return ", ".join(f"{number:,} {code}" for code, number in Counter(finding.code for finding in findings).items())


def level_of(finding: Finding) -> str:
    return "waived" if finding.waived else "review" if finding.review else finding.severity


def title_of(finding: Finding) -> str:
    return finding.subject if finding.context in ("", finding.subject) else f"[{finding.context}] {finding.subject}"


def place_of(finding: Finding) -> str:
    lines = "".join(f"{mark}{line}" for mark, line in ((":", finding.line), ("-", finding.end_line)) if line)
    return f"{finding.file}{lines}" if finding.file and (lines or finding.file != finding.subject) else ""


def bar(percent: float) -> str:
    filled = min(BAR_CELLS, int(percent * BAR_CELLS / 100))
    return "█" * filled + "░" * (BAR_CELLS - filled)


def leniency(report: Report) -> str:
    """Why a red verdict does not fail the step."""
    if report.exit_code == report.would_exit:
        return ""
    cause = "Advisory posture" if report.allowed and report.verdict is Verdict.BLOCK else "Dry run"
    return f"{cause}: exits 0 instead of {report.would_exit}."
