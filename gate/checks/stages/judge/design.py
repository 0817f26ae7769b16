"""Gates 1 and 2: the requirements and the design record."""

import re
from collections.abc import Iterator

from gate.checks.stages.facts import StageFacts, as_severity, finding, question
from gate.checks.stages.formats.handoff import DESIGN_ITEMS, Handoff
from gate.core.model import Finding
from gate.markdown.verdicts import UNFILLED, Statement

_FIX = "Finish the design, then record ✅, or N/A where the item does not apply."


def gate_1(facts: StageFacts) -> Iterator[Finding]:
    if not (handoff := facts.handoff):
        message = "a person must confirm that the user agrees, and that requirements and success criteria are written"
        yield question("requirements", message, "", None, None)
        return
    for lacks, what in (
        (not handoff.has_requirements, "Requirements"),
        (not facts.criteria and not handoff.rows, "Acceptance Criteria"),
    ):
        if lacks:
            message = f"the handoff lists no {what.lower()}"
            yield finding("requirements-missing", what, message, f"List them under `## {what}`.", handoff.name)
    yield question("requirements", "a person must confirm that the user agrees to the requirements", "", handoff.name)


def gate_2(handoff: Handoff) -> Iterator[Finding]:
    design = handoff.design
    if not design.line:
        fix = f"Under `## Gate 2`, add a table of `Check` and `Status` for {', '.join(DESIGN_ITEMS)}."
        yield finding("design-incomplete", "Gate 2", "the handoff has no record of Gate 2", fix, handoff.name)
        return
    for item, pattern in DESIGN_ITEMS.items():
        if not any(re.match(pattern, name, re.IGNORECASE) for name, _ in design.items):
            yield finding(
                "design-incomplete", item, f"Gate 2 does not record `{item}`", _FIX, handoff.name, design.line
            )
    for name, said in [*design.items, *(("Gate 2 result", said) for said in design.results)]:
        if said.word != "PASS":
            yield _recorded(handoff, name, said)


def _recorded(handoff: Handoff, name: str, said: Statement) -> Finding:
    if said.flaw:
        return unreadable_status(name, said, "✅, ⚠️, ❌, PASS, PARTIAL, FAIL or N/A", handoff.name)
    one = finding("design-incomplete", name, f"`{name}` is recorded as `{said.text}`", _FIX, handoff.name, said.line)
    return as_severity(one, "warning") if said.word == "WARN" else one


def unreadable_status(name: str, said: Statement, choices: str, file: str) -> Finding:
    if said.word == UNFILLED:
        return finding(
            "unfilled", name, f"the status of `{name}` is not filled in", f"Write one of {choices}.", file, said.line
        )
    return finding(
        "unknown-status", name, f"`{said.text}` is not a status", f"Write one of {choices}.", file, said.line
    )
