"""Stage gates 1 to 4. Gates 3 and 4 recompute the gates from Gate 2 on, so no recorded verdict is trusted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from gate.checks.stages.facts import NOT_RUN, UNDECIDED, StageFacts, WriteBack, finding, item_of
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.judge import work
from gate.checks.stages.judge.acceptance import gate_4
from gate.checks.stages.judge.attestations import apply_signoffs
from gate.checks.stages.judge.causes import grouped
from gate.checks.stages.judge.design import gate_1, gate_2
from gate.checks.stages.judge.friction import friction_findings
from gate.checks.stages.judge.knowledge import knowledge_findings
from gate.checks.stages.judge.rows import JudgedRow, judge_rows, row_findings
from gate.checks.stages.judge.rubric import rubric_findings
from gate.core.model import Badge, Cell, CheckResult, Code, Finding, Table
from gate.core.words import count

_ROW_ORDER = ("FAIL", "NOT RUN", "UNDECIDED", "SKIPPED", "ATTESTED", "PASS")


def judge(facts: StageFacts) -> CheckResult:
    handoff, rows, gate_3_verdict = facts.handoff, [], None
    if facts.stage == 1 or handoff is None:
        found = list(gate_1(facts))
    elif facts.stage == 2:
        found = list(gate_2(facts, handoff))
    else:
        rubric = list(rubric_findings(facts, handoff))
        rows = judge_rows(facts, handoff, rubric_passes=not any(result.blocks for result in rubric))
        found = [*_gate_3(facts, handoff, rows), *rubric]
        # Gate 3's own verdict is the same whichever gate is asked for.
        at_gate_3 = [*_gate_3(facts._replace(stage=3), handoff, rows), *rubric]
        gate_3_verdict = _gate_3_verdict(list(apply_signoffs(at_gate_3, facts)))
        found += gate_4(facts, handoff, facts.report) if facts.stage == 4 and facts.report else ()
    findings = grouped(list(apply_signoffs(found, facts)))
    findings += _reminders(facts, gate_3_verdict, findings)
    signed = {item_of(result) for result in findings if result.code == "attested"}
    items = [_item(row, signed) for row in rows]
    statuses = Counter(item["status"] for item in items)
    blocking = Counter(result.code for result in findings if result.blocks)
    by_status = {name.lower().replace(" ", "_"): statuses[name] for name in _ROW_ORDER}
    title = f"Gate {facts.stage}" + (f" for {facts.slug}" if handoff else "")
    tally = ", ".join(f"{statuses[name]} {name.lower()}" for name in reversed(_ROW_ORDER) if statuses[name])
    return CheckResult(
        "stages",
        f"{title}: {count(len(items), 'row')}, {tally}" if items else title,
        findings,
        reason=f"{title}: " + ", ".join(f"{code.replace('-', ' ')} ({number})" for code, number in blocking.items()),
        metrics={"stage": facts.stage, "rows": len(items), **by_status},
        tables=[table for table in _tables(facts, items, signed) if table.rows],
        extra={"task": facts.slug if handoff else None, "gate3_verdict": gate_3_verdict, "items": items},
        payload=WriteBack(facts.report.name, gate_3_verdict) if facts.report and gate_3_verdict else None,
    )


def _gate_3(facts: StageFacts, handoff: Handoff, rows: Sequence[JudgedRow]) -> Iterator[Finding]:
    yield from gate_2(facts, handoff)
    if report := facts.report:
        yield from friction_findings(facts, report)
        yield from work.commit_findings(facts, handoff, report)
        yield from knowledge_findings(facts, report.knowledge, 3)
    else:
        fix = f"Write `{facts.report_name}`."
        yield finding("completion-report-missing", facts.slug, "this task has no completion report", fix, handoff.name)
    yield from row_findings(facts, handoff, rows)
    yield from work.risk_findings(facts, handoff)
    yield from work.required_work_findings(facts, handoff)


def _gate_3_verdict(findings: Sequence[Finding]) -> str | None:
    blocking = [result for result in findings if result.blocks]
    if any(result.fault or result.code == NOT_RUN for result in blocking):
        return None
    is_partial = all(result.code == UNDECIDED or result.extra.get("rubric_verdict") == "PARTIAL" for result in blocking)
    return "pass" if not blocking else "partial" if is_partial else "fail"


def _reminders(facts: StageFacts, gate_3_verdict: str | None, findings: Sequence[Finding]) -> list[Finding]:
    if not (report := facts.report) or not gate_3_verdict:
        return []
    found = []
    if (claimed := report.front.text("gate3_verdict").lower()) not in ("", gate_3_verdict):
        message = f"the report says `gate3_verdict: {claimed}`, but Gate 3 gives `{gate_3_verdict}`"
        fix, line = "Add `--write-back` to set it.", report.front.line("gate3_verdict")
        found.append(finding("verdict-outdated", facts.slug, message, fix, report.name, line))
    if facts.work.has_next and not any(result.blocks for result in findings):
        message = f"Gate {facts.stage} has passed"
        found.append(finding("next-step", facts.slug, message, "Tick the task in NEXT.md.", None, None))
    return [result._replace(severity="notice") for result in found]


def _item(judged: JudgedRow, signed: set[str]) -> dict[str, Any]:
    row, status = judged.row, "ATTESTED" if judged.row.id in signed else judged.result.status
    return {
        "id": row.id,
        "text": row.criterion,
        "line": row.line,
        "method": row.method,
        "command": row.command or None,
        "expected": row.expected_text,
        "actual": judged.actual,
        "status": status,
    }


def _badge(status: str) -> Badge:
    is_good = status in ("PASS", "ATTESTED", "intended")
    return Badge(status, "good" if is_good else "bad" if status == "FAIL" else "warn")


def _tables(facts: StageFacts, items: Sequence[dict[str, Any]], signed: set[str]) -> Iterator[Table]:
    if not (handoff := facts.handoff) or facts.stage < 3:
        return
    rows: list[list[Cell]] = []
    for item in sorted(items, key=lambda item: _ROW_ORDER.index(item["status"])):
        method = Code(item["method"]) if item["command"] else item["method"]
        rows.append([item["id"], method, item["expected"], item["actual"], _badge(item["status"])])
    note = f"New knowledge: {facts.report.knowledge.answer.word}." if facts.report else ""
    yield Table("Spec compliance", ("AC", "Method", "Expected", "Actual", "Status"), rows, note, folded=False)
    cards: list[list[Cell]] = []
    for risk in facts.work.risks:
        decided = "ATTESTED" if work.risk_item(risk) in signed else "open"
        state = "intended" if work.is_intended(risk, handoff) else decided
        place = f"{risk.path}:{risk.line}" if risk.line else risk.path
        cards.append([Code(place), Code(risk.match), risk.rule, "critical" if risk.critical else "high", _badge(state)])
    yield Table("Risk cards", ("Where", "What", "Rule", "Severity", "Status"), cards)
    if facts.stage == 4:
        reviews: list[list[Cell]] = [
            [review.kind, Code(review.name), _badge(review.verdict.word)] for review in facts.acceptance.reviews
        ]
        yield Table("Reviews", ("Kind", "File", "Verdict"), reviews)
        note = "Gate sees a deviation only if the report mentions it."
        decisions = [[name, line.text] for name, line in handoff.decisions.items()]
        yield Table("Decisions", ("Decision", "Chosen"), decisions, note)
