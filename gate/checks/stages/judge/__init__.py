"""Stage gates 1 to 4. Each from Gate 2 on recomputes those before it, so no recorded verdict is taken on trust."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from gate.checks.stages.facts import NOT_RUN, UNDECIDED, StageFacts, WriteBack, as_severity, finding
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.judge.acceptance import gate_4
from gate.checks.stages.judge.attestations import settle
from gate.checks.stages.judge.design import gate_1, gate_2
from gate.checks.stages.judge.friction import friction_findings
from gate.checks.stages.judge.rows import JudgedRow, judge_rows, row_findings
from gate.checks.stages.judge.rubric import rubric_findings
from gate.checks.stages.judge.work import (
    commit_findings,
    is_intended,
    knowledge_findings,
    owed_findings,
    risk_findings,
    risk_item,
)
from gate.core.model import Badge, Cell, CheckResult, Code, Finding, Table
from gate.core.words import count

_ROW_ORDER = ("FAIL", "NOT RUN", "UNDECIDED", "ATTESTED", "PASS")


def judge(facts: StageFacts) -> CheckResult:
    handoff, rows, third = facts.handoff, [], None
    if facts.stage == 1 or handoff is None:
        found = list(gate_1(facts))
    elif facts.stage == 2:
        found = list(gate_2(handoff))
    else:
        rubric = list(rubric_findings(facts, handoff))
        rows = judge_rows(facts, handoff, rubric_passes=not rubric)
        found = [*_gate_3(facts, handoff, rows), *rubric]
        # Gate 3's own verdict is the same whichever gate is asked for.
        third = _third_verdict(list(settle([*_gate_3(facts._replace(stage=3), handoff, rows), *rubric], facts)))
        found += gate_4(facts, handoff, facts.report) if facts.stage == 4 and facts.report else ()
    findings = list(settle(found, facts))
    findings += _reminders(facts, third, findings)
    signed = {one.subject for one in findings if one.code == "attested"}
    items = [_item(one, signed) for one in rows]
    statuses, blocking = Counter(item["status"] for item in items), Counter(one.code for one in findings if one.blocks)
    metrics = {
        "stage": facts.stage,
        "rows": len(items),
        **{name.lower().replace(" ", "_"): statuses[name] for name in _ROW_ORDER},
    }
    title = f"Gate {facts.stage}" + (f" for {facts.slug}" if handoff else "")
    tally = ", ".join(f"{statuses[name]} {name.lower()}" for name in reversed(_ROW_ORDER) if statuses[name])
    return CheckResult(
        "stages",
        f"{title}: {count(len(items), 'row')}, {tally}" if items else title,
        findings,
        reason=f"{title}: " + ", ".join(f"{code.replace('-', ' ')} ({number})" for code, number in blocking.items()),
        metrics=metrics,
        tables=[table for table in _tables(facts, items, signed) if table.rows],
        extra={"task": facts.slug if handoff else None, "gate3_verdict": third, "items": items},
        payload=WriteBack(facts.report.name, third) if facts.report and third else None,
    )


def _gate_3(facts: StageFacts, handoff: Handoff, rows: Sequence[JudgedRow]) -> Iterator[Finding]:
    yield from gate_2(handoff)
    if report := facts.report:
        yield from friction_findings(facts, report)
        yield from commit_findings(facts, handoff, report)
        yield from knowledge_findings(facts, report.knowledge, 3)
    else:
        fix = f"Write `{facts.report_name}`."
        yield finding("completion-report-missing", facts.slug, "this task has no completion report", fix, handoff.name)
    yield from row_findings(facts, handoff, rows)
    yield from risk_findings(facts, handoff)
    yield from owed_findings(facts, handoff)


def _third_verdict(findings: Sequence[Finding]) -> str | None:
    blocking = [one for one in findings if one.blocks]
    if any(one.fault or one.code == NOT_RUN for one in blocking):
        return None
    is_partial = all(one.code == UNDECIDED or one.extra.get("rubric_verdict") == "PARTIAL" for one in blocking)
    return "pass" if not blocking else "partial" if is_partial else "fail"


def _reminders(facts: StageFacts, third: str | None, findings: Sequence[Finding]) -> list[Finding]:
    if not (report := facts.report) or not third:
        return []
    found = []
    if (claimed := report.front.text("gate3_verdict").lower()) not in ("", third):
        message, line = (
            f"the report says `gate3_verdict: {claimed}`, and Gate 3 gives `{third}`",
            report.front.line("gate3_verdict"),
        )
        found.append(
            finding("verdict-outdated", facts.slug, message, "Add `--write-back` to set it.", report.name, line)
        )
    if facts.work.has_next and not any(one.blocks for one in findings):
        found.append(
            finding("next-step", facts.slug, f"Gate {facts.stage} is passed", "Tick the task in NEXT.md.", None, None)
        )
    return [as_severity(one, "notice") for one in found]


def _item(one: JudgedRow, signed: set[str]) -> dict[str, Any]:
    row, status = one.row, "ATTESTED" if one.row.id in signed else one.result.status
    described = {
        "id": row.id,
        "text": row.criterion,
        "line": row.line,
        "method": row.method,
        "command": row.command or None,
    }
    return {**described, "expected": row.expected_text, "actual": one.actual, "status": status}


def _badge(status: str) -> Badge:
    return Badge(
        status, "good" if status in ("PASS", "ATTESTED", "intended") else "bad" if status == "FAIL" else "warn"
    )


def _tables(facts: StageFacts, items: Sequence[dict[str, Any]], signed: set[str]) -> Iterator[Table]:
    if not (handoff := facts.handoff) or facts.stage < 3:
        return
    rows: list[list[Cell]] = [
        [
            item["id"],
            Code(item["method"]) if item["command"] else item["method"],
            item["expected"],
            item["actual"],
            _badge(item["status"]),
        ]
        for item in sorted(items, key=lambda item: _ROW_ORDER.index(item["status"]))
    ]
    note = f"New knowledge: {facts.report.knowledge.answer.word}." if facts.report else ""
    yield Table("Spec compliance", ("AC", "Method", "Expected", "Actual", "Status"), rows, note, folded=False)
    cards: list[list[Cell]] = []
    for risk in facts.work.risks:
        state = "intended" if is_intended(risk, handoff) else "ATTESTED" if risk_item(risk) in signed else "open"
        place = f"{risk.path}:{risk.line}" if risk.line else risk.path
        cards.append([Code(place), Code(risk.match), risk.rule, "critical" if risk.critical else "high", _badge(state)])
    yield Table("Risk cards", ("Where", "What", "Rule", "Severity", "Status"), cards)
    if facts.stage == 4:
        reviews: list[list[Cell]] = [
            [one.kind, Code(one.name), _badge(one.verdict.word)] for one in facts.acceptance.reviews
        ]
        yield Table("Reviews", ("Kind", "File", "Verdict"), reviews)
        note = "Gate sees a departure only where the report admits one."
        yield Table(
            "Decisions", ("Decision", "Chosen"), [[name, line.text] for name, line in handoff.decisions.items()], note
        )
