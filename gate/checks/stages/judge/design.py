"""Gates 1 and 2: the requirements and the design record."""

import re
from collections.abc import Iterator

from gate.checks.evidence.citations import some_paths
from gate.checks.stages.facts import StageFacts, finding, question, warning
from gate.checks.stages.formats.handoff import DESIGN_ITEMS, Handoff
from gate.core.model import Finding
from gate.core.words import some
from gate.markdown.verdicts import ABSENT, NEGATIVE, QUALIFIED, UNFILLED, Statement, speaks_against

_FIX = "Finish the design, then record ✅, or N/A where the item does not apply."


def gate_1(facts: StageFacts) -> Iterator[Finding]:
    if not (handoff := facts.handoff):
        message = "a person must confirm that the user agrees, and that requirements and success criteria are written"
        yield question("requirements", message, "", None, None)
        return
    listed = {"Requirements": handoff.has_requirements, "Acceptance Criteria": facts.criteria or handoff.rows}
    for what in (what for what, is_listed in listed.items() if not is_listed):
        message = f"the handoff lists no {what.lower()}"
        yield finding("requirements-missing", what, message, f"List them under `## {what}`.", handoff.name)
    yield question("requirements", "a person must confirm that the user agrees to the requirements", "", handoff.name)


def gate_2(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    """The record is written before the reviews and may never be updated. TAD then goes by two reviews on disk."""
    found = list(_record_findings(handoff))
    reviews = [review for review in facts.design_reviews if review.verdict.word != ABSENT]
    passed = [review.name for review in reviews if review.verdict.word in ("PASS", "CONDITIONAL PASS", QUALIFIED)]
    is_refused = any(review.verdict.word == "FAIL" or review.may_fail or review.open_feedback for review in reviews)
    statuses = [*(status for _, status in handoff.design.items), *handoff.design.results]
    has_failed = any(
        NEGATIVE.search(status.text) or (status.word == "FAIL" and status.text != "[ ]") for status in statuses
    )
    if len(passed) < 2 or is_refused or has_failed or not any(result.blocks for result in found):
        yield from found
    else:
        yield from (result for result in found if not result.blocks)
        message = f"the handoff does not record that Gate 2 passed, but {some_paths(passed)} do"
        fix = "Check that the design is complete, and that it took up their findings."
        yield warning("design-incomplete", "Gate 2", message, fix, handoff.name, handoff.design.line or 1)


def _record_findings(handoff: Handoff) -> Iterator[Finding]:
    design = handoff.design
    # One row may record several items, as in `Architecture / Components`.
    recorded = [part.strip() for name, _ in design.items for part in re.split(r"[/,&+、]", name)]
    missing = [
        item for item, start in DESIGN_ITEMS.items() if not any(re.match(start, name, re.I) for name in recorded)
    ]
    rows = "\n".join(f"| {item} | ✅ |" for item in missing)
    is_own_list = (design.items or design.has_prose) and len(missing) == len(DESIGN_ITEMS)
    if not design.line:
        message, fix = "the handoff has no record of Gate 2", "Finish the design, then add this to the handoff."
        table = f"## Gate 2\n| Check | Status |\n|---|---|\n{rows}"
        yield finding("design-incomplete", "Gate 2", message, fix, handoff.name, item="design", paste=table)
    elif missing and (is_own_list or any(status.word == "PASS" for status in design.results)):
        message, fix = f"Gate 2 is recorded with no row for {some(missing, 4)}", "Check that the design has them."
        yield warning("design-incomplete", "Gate 2", message, fix, handoff.name, design.line, rows)
    else:
        for item in missing:
            message = f"Gate 2 does not record `{item}`"
            yield finding(
                "design-incomplete", item, message, _FIX, handoff.name, design.line, item="design", paste=rows
            )
    for name, status in [*design.items, *(("Gate 2 result", status) for status in design.results)]:
        if status.word != "PASS":
            yield _recorded(handoff, name, status)


def _recorded(handoff: Handoff, name: str, status: Statement) -> Finding:
    if status.problem:
        return unreadable_status(name, status, "✅, ⚠️, ❌, PASS, PARTIAL, FAIL or N/A", handoff.name, "design")
    message = f"`{name}` is recorded as `{status.text}`"
    result = finding("design-incomplete", name, message, _FIX, handoff.name, status.line)
    return result._replace(severity="warning") if status.word == "WARN" else result


def unreadable_status(name: str, status: Statement, choices: str, file: str, item: str) -> Finding:
    fix = f"Write one of {choices}."
    if status.word == UNFILLED:
        return finding("unfilled", name, f"the status of `{name}` is not filled in", fix, file, status.line)
    result = finding("unknown-status", name, f"`{status.text}` is not a status", fix, file, status.line, item=item)
    return result if speaks_against(status.text) else result._replace(severity="warning")
