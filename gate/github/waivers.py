"""What an accepted override waives, and what the report says about it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gate.core.fingerprint import fingerprint
from gate.core.model import Finding, Report, Table
from gate.core.words import count, one_line, shorten, some
from gate.github.statements import Rejection, Signoff, Signoffs

DEFAULT_PHRASE = "GATE OVERRIDE:"
PLACEHOLDER = "<reason>"
MAX_LISTED = 50  # beyond this, one id stands for the whole set
_LIST = re.compile(r"\[waives:([0-9a-f, ]*)\]")


class Waiver(NamedTuple):
    signoff: Signoff
    reason: str
    findings: frozenset[str]  # ids
    carries: bool  # it names them all, so it holds in a merge queue and after the merge


def identity(finding: Finding) -> str:
    """The same for the same problem in another run, whose messages, figures and lines may differ."""
    return fingerprint(finding.check, finding.code, finding.extra.get("label", ""), finding.subject or finding.message)


def blockers(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.blocks]


def template(findings: Sequence[Finding]) -> str:
    """What follows the phrase and the commit in the line to paste."""
    ids = sorted(set(map(identity, findings)))
    return f"[waives:{','.join(ids) if len(ids) <= MAX_LISTED else fingerprint(*ids)}] {PLACEHOLDER}"


def weigh(signoffs: Signoffs, findings: Sequence[Finding], landed: str | None) -> tuple[list[Waiver], list[Rejection]]:
    """On a pull request an override waives all that blocks. At `landed`, a pushed or queued commit, what it names."""
    waivers, rejected = [], list(signoffs.rejected)
    ids = frozenset(map(identity, findings))
    for signoff in signoffs.accepted:
        reason = one_line(_LIST.sub("", signoff.text).replace(PLACEHOLDER, ""))
        named = _named(signoff.text, ids)
        whole = landed is None or (signoff.commit == landed and not _LIST.search(signoff.text))
        if not any(map(str.isalnum, reason)):
            rejected.append(Rejection(signoff.login, "it gives no reason", signoff.url))
        elif whole or named:
            waivers.append(Waiver(signoff, reason, ids if whole else named, named == ids))
        else:
            why = "it was written for the pull request, and its `[waives:…]` list names nothing that blocks here"
            rejected.append(Rejection(signoff.login, why, signoff.url))
    # When several cover a finding, the newest is used.
    return waivers[::-1], rejected


def _named(text: str, ids: frozenset[str]) -> frozenset[str]:
    listed = {name for found in _LIST.findall(text) for name in found.replace(",", " ").split()}
    return ids if fingerprint(*sorted(ids)) in listed else ids & listed


def apply(report: Report, waivers: Sequence[Waiver], rejected: Sequence[Rejection]) -> Report:
    """The report with the covered findings waived, and a record of who, why and what."""
    by_id = {name: waiver for waiver in reversed(waivers) for name in waiver.findings}
    waived: dict[Waiver, list[Finding]] = {}

    def lift(findings: Sequence[Finding]) -> list[Finding]:
        lifted = []
        for finding in findings:
            if finding.blocks and (waiver := by_id.get(identity(finding))):
                waived.setdefault(waiver, []).append(finding)
                finding = finding._replace(waived=True)
            lifted.append(finding)
        return lifted

    checks = [check._replace(findings=lift(check.findings)) for check in report.checks]
    notes = [*lift(report.notes), *(_granted(*entry) for entry in waived.items()), *map(_refused, rejected)]
    record = {
        "accepted": [_entry(*entry) for entry in waived.items()],
        "rejected": [rejection._asdict() for rejection in rejected],
    }
    extra = {**report.extra, "overrides": record} if waived or rejected else report.extra
    tables = [*([_table(waived)] if waived else []), *report.tables]
    return report._replace(checks=checks, notes=notes, tables=tables, extra=extra)


def _table(waived: Mapping[Waiver, Sequence[Finding]]) -> Table:
    rows = []
    for waiver, findings in waived.items():
        names = [f"{finding.code} `{finding.subject}`".replace(" ``", "") for finding in findings]
        rows.append((waiver.signoff.login, waiver.reason, some(names)))
    return Table("Override", ("By", "Reason", "Waived"), rows, folded=False)


def _granted(waiver: Waiver, findings: Sequence[Finding]) -> Finding:
    who = waiver.signoff
    place = f"{who.commit[:7]} in #{who.pull}" if who.pull else who.commit[:7]
    message = f"{who.login} waived {count(len(findings), 'finding')} for {place}: {shorten(waiver.reason, 300)}"
    return Finding("override", "overridden", "warning", who.login, message, extra={"url": who.url})


def _refused(rejection: Rejection) -> Finding:
    message = f"the override by {rejection.login} does not count: {rejection.why}"
    fix = "See docs/overrides.md for what an override needs."
    note = Finding("override", "override-rejected", "warning", rejection.login, message, fix)
    return note._replace(cause=message, extra={"url": rejection.url})


def _entry(waiver: Waiver, findings: Sequence[Finding]) -> dict[str, Any]:
    who = waiver.signoff
    waived = [
        {"id": identity(finding), "check": finding.check, "code": finding.code, "subject": finding.subject}
        for finding in findings
    ]
    source = {"commit": who.commit, "pull": who.pull, "url": who.url}
    return {"login": who.login, "reason": waiver.reason, **source, "waived": waived}
