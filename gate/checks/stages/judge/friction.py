"""The friction table. What only warns at Gate 3 blocks at Gate 4."""

import re
from collections.abc import Iterator

from gate.checks.stages.facts import StageFacts, finding, warning
from gate.checks.stages.formats.report import DATE, Friction, Report
from gate.checks.stages.judge.design import unreadable_status
from gate.core.model import Finding
from gate.markdown.verdicts import FRICTION

_REQUIRED_PARTS = {
    "DEGRADED_WITH_APPROVAL": {
        "approver": r"approved (?:\S+ ){0,3}by\W+\w|approv(?:er|al(?: source)?)\W*[:=]\W*\w|\w approved|@\w"
        r"|批准|拍板|裁定",
        "date": DATE,
        "risk": "risk|风险",
        "rationale": "rationale|reason|because|why|理由|原因|因为",
    },
    "EQUIVALENT_SUBSTITUTE": {
        "replacement": r"replac|substitut|instead|\bused\b|\bran\b|\b(?:verified|checked)\b|替代|替换|改用",
        "reason": r"equivalen|reason|because|due to|why|\bsame\b|identical|等价|等效|理由|原因|因为",
    },
}
_ROOM_FOR_REASONS = 160  # so many characters may give a reason or a risk in words that no list foresees
_PARTS_TO_ADD = {
    "DEGRADED_WITH_APPROVAL": "Approved by: <name>, <YYYY-MM-DD>. Risk: <what is accepted>. Reason: <why>.",
    "EQUIVALENT_SUBSTITUTE": "Replacement: <what was used>. Reason: <why it is as good>. Evidence: <path of a file>",
}
# These do not count as a part: the template's hints, which name every part, and an approval that is still pending.
_IGNORED = re.compile(
    r"\[[^\[\]]*\]|\w+: <[^<>]*>|\b(?:not(?: yet)?|never|to be) approved"
    r"|approv(?:er|al|ed by)\W+(?:pending|none|tbd|n/a)\b|[未待]批准",
    re.IGNORECASE,
)
_SELF_REVIEW = re.compile(
    r"(?<!not )(?<!no )(?<!not a )(?<!non-)(?<![非无] )(?<![非无])(?:self[- ]?review|自审|自我审查|自查)", re.IGNORECASE
)


def friction_findings(facts: StageFacts, report: Report) -> Iterator[Finding]:
    if not report.friction:
        message, fix = "the report has no friction table", "Add one. With no friction, this will do."
        table = "## Friction Status\n| Friction Point | Status |\n|---|---|\n| None | READY |"
        yield warning("friction-missing", facts.slug, message, fix, report.name, paste=table)
    for row in report.friction:
        word, place = row.status.word, (report.name, row.status.line)
        if row.status.problem:
            yield unreadable_status(row.name, row.status, ", ".join(FRICTION), report.name, "friction")
        elif word == "BLOCKED":
            fix = "Resolve it, or have a degraded path approved and record that."
            yield finding("friction-blocked", row.name, f"`{row.name}` is BLOCKED", fix, *place)
        elif missing := _missing_parts(facts, row):
            message, fix, paste = (
                f"{word} lacks its {', '.join(missing)}",
                f"Add this to each {word} row.",
                _PARTS_TO_ADD[word],
            )
            result = finding("friction-unexplained", row.name, message, fix, *place, item="friction", paste=paste)
            yield result if facts.stage == 4 else result._replace(severity="warning")
        elif word in _REQUIRED_PARTS:
            message, fix = f"`{row.name}` is {word}, on the report's own word", "Check that the row is true."
            yield warning("friction-claimed", row.name, message, fix, *place)
        if facts.stage == 4 and word == "EQUIVALENT_SUBSTITUTE" and _SELF_REVIEW.search(row.notes):
            message = "a self-review is used in place of an independent review"
            yield finding("friction-unexplained", row.name, message, "Have somebody else review it.", *place)


def _missing_parts(facts: StageFacts, row: Friction) -> list[str]:
    notes = _IGNORED.sub("", row.notes)
    required = _REQUIRED_PARTS.get(row.status.word, {})
    missing = [part for part, pattern in required.items() if not re.search(pattern, notes, re.IGNORECASE)]
    if len(notes) >= _ROOM_FOR_REASONS:
        missing = [part for part in missing if part in ("approver", "date")]
    has_no_path = row.status.word == "EQUIVALENT_SUBSTITUTE" and row.status.line not in facts.work.substitutes
    return [*missing, "evidence path"] if has_no_path else missing
