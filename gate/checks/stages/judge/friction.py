"""The friction table. What only warns at Gate 3 blocks at Gate 4."""

import re
from collections.abc import Iterator

from gate.checks.stages.facts import StageFacts, finding, warning
from gate.checks.stages.formats.report import DATE, Friction, Report
from gate.checks.stages.judge.design import unreadable_status
from gate.core.model import Finding
from gate.markdown.phrases import strip_symbols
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
_UNAPPROVED = r"\b(?:not(?: yet)?|never|to be) approved|approv(?:er|al|ed by)\W+(?:pending|none|tbd|n/a)\b|[未待]批准"
_IGNORED = re.compile(rf"\[[^\[\]]*\]|\w+: <[^<>]*>|{_UNAPPROVED}", re.IGNORECASE)
# A row may say where its approval or its evidence is. A person can follow that, and Gate cannot.
_REFERS = {
    "DEGRADED_WITH_APPROVAL": r"\bhandoff\b.{0,30}\b(?:allow|permit|approve)|approval\.md|as above|同上|同一.{0,6}批准",
    "EQUIVALENT_SUBSTITUTE": r"§|\b(?:see|as|paths?) above|evidence: \S+\.\w|同上",
}
_LOOSE_END = re.compile(r"(?:partial|deferred|部分|待)(?!.*\bblock)", re.IGNORECASE)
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
            result = unreadable_status(row.name, row.status, ", ".join(FRICTION), report.name, "friction")
            # Only what stops the work blocks here, and a person can tell whether a loose end does.
            is_loose_end = result.code == "unknown-status" and _LOOSE_END.match(strip_symbols(row.status.text))
            yield result._replace(severity="warning") if is_loose_end else result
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
    word, notes = row.status.word, _IGNORED.sub("", row.notes)
    if word not in _REQUIRED_PARTS:
        return []
    has_path = row.status.line in facts.work.substitutes
    is_void = re.search(f"(?i){_UNAPPROVED}", row.notes) or (not has_path and re.search(r"evidence/|/\S+\.\w", notes))
    refers = not is_void and re.search(_REFERS[word], notes, re.IGNORECASE)
    missing = [part for part, pattern in _REQUIRED_PARTS[word].items() if not re.search(pattern, notes, re.IGNORECASE)]
    if len(notes) >= _ROOM_FOR_REASONS // (2 if refers else 1):
        missing = [part for part in missing if part in ("approver", "date")]
    if word == "DEGRADED_WITH_APPROVAL":
        return [] if refers else missing
    return missing if has_path or refers else [*missing, "evidence path"]
