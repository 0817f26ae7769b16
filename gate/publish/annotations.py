"""Annotations on the lines that findings name, most important first, within the runner's caps."""

from collections.abc import Mapping
from typing import TextIO

from actions_toolkit.command import Command

from gate.core import console
from gate.core.model import Finding, Report, Verdict
from gate.core.words import one_line, shorten
from gate.publish.groups import group_findings, tally, title_of

PER_LEVEL = 10  # the runner drops the rest without a word
_MESSAGE_CHARS = 4000
_DETAIL_CHARS = 1200


def publish(report: Report, stream: TextIO) -> None:
    levels: dict[str, list[Finding]] = {"error": [], "warning": [], "notice": []}
    for finding in _one_of_each_cause_first(report):
        levels["warning" if finding.waived else finding.severity].append(finding)
    if report.verdict in (Verdict.PASS, Verdict.SKIP):
        annotate("notice", {"title": f"Gate: {report.verdict}"}, report.reason, stream)
    for level, findings in levels.items():
        room = PER_LEVEL - (level == "notice")
        shown = findings if len(findings) <= room else findings[: room - 1]
        for finding in shown:
            annotate(level, _properties(finding), _message(finding), stream)
        if rest := findings[len(shown) :]:
            message = f"{len(rest):,} more not annotated ({tally(rest)}). See the job summary or report.json."
            annotate(level, {"title": "Gate"}, message, stream)


def _one_of_each_cause_first(report: Report) -> list[Finding]:
    """Ten annotations should show ten problems, not one problem ten times."""
    ranked = [entry for group in group_findings(report.findings) for entry in enumerate(group)]
    return [finding for _, finding in sorted(ranked, key=lambda entry: (not entry[1].fault, entry[0]))]


def _properties(finding: Finding) -> dict[str, str]:
    in_repository = finding.file and not finding.file.startswith("/")
    place = {"file": finding.file, "line": finding.line, "endLine": finding.end_line} if in_repository else {}
    title = shorten(one_line(f"{finding.code}: {title_of(finding)}".rstrip(": ")), 200)
    return {name: str(value) for name, value in {**place, "title": title}.items() if value}


def _message(finding: Finding) -> str:
    detail = finding.detail[-_DETAIL_CHARS:] if finding.detail != finding.message else ""
    return "\n\n".join(filter(None, (finding.message, finding.fix and f"Fix: {finding.fix}", finding.paste, detail)))


def annotate(level: str, properties: Mapping[str, str], message: str, stream: TextIO) -> None:
    safe = {name: console.inert(value) for name, value in properties.items()}
    console.write(str(Command(level, safe, shorten(console.inert(message), _MESSAGE_CHARS))), stream)
