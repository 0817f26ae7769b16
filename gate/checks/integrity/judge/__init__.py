"""Blocks a test that was weakened to hide a failure, and lists the edits of tests that a person must read."""

from collections import Counter
from collections.abc import Mapping, Sequence

from gate.checks.integrity.facts import IntegrityFacts
from gate.core.model import Badge, Cell, CheckResult, Code, Finding, Table
from gate.core.words import count
lazy from gate.checks.integrity.judge.findings import edit_findings
lazy from gate.checks.integrity.judge.inventory import inventory_tables, kind_of

_RUN_THEM = "Read the edit, or have Gate run it: give gate.yml a suite, and use the host action or `--run`."
_REPAIR_THE_RUN = "Read the edit. To let Gate run it, give the suite a `setup` that works in a fresh checkout."


def judge(facts: IntegrityFacts) -> CheckResult:
    edits, findings = facts.edits, list[Finding]()
    if edits.files or edits.commands or facts.gone:
        findings += edit_findings(facts, _REPAIR_THE_RUN if facts.was_run else _RUN_THEM)
    if not facts.has_base:
        message, fix = "no base is known, so edits of the tests went unseen", "Name one with `--base REF`."
        findings.append(Finding("integrity", "integrity-unverified", "warning", "", message, fix))
    if not (edits.files or edits.commands):
        return CheckResult("integrity", "", findings, skip_reason="no-test-edits", is_idle=True)
    kinds, tables = Counter(map(kind_of, edits.pairs)), [*_proof_tables(facts), *inventory_tables(facts)]
    changed = {kind: kinds[kind] for kind in ("added", "edited", "moved", "removed")}
    metrics = {f"tests_{kind}": number for kind, number in changed.items()}
    metrics |= {"base_tests_run": facts.tests_run, "broken": len(facts.broken)}
    blocking = Counter(finding.code for finding in findings if finding.blocks)
    reason = ", ".join(f"{count(number, 'test')} {code.removeprefix('test-')}" for code, number in blocking.items())
    extra = {"proven": [proven._asdict() for proven in facts.proven]} if facts.proven else {}
    headline = _headline(changed, facts)
    return CheckResult("integrity", headline, findings, reason, metrics=metrics, tables=tables, extra=extra)


def _headline(changed: Mapping[str, int], facts: IntegrityFacts) -> str:
    kinds = [f"{number:,} {kind}" for kind, number in changed.items() if number]
    edited = f"tests: {', '.join(kinds)}" if kinds else "the tests' support is edited"
    if not facts.tests_run:
        return edited
    return f"{edited}; {facts.tests_run:,} of the base's ran on this code, {len(facts.broken) or 'none'} broken"


def _proof_tables(facts: IntegrityFacts) -> Sequence[Table]:
    badges = {True: Badge("fails without the change", "good"), False: Badge("passes without it too", "warn")}
    rows: list[list[Cell]] = [[Code(proven.subject), badges[proven.fails_on_base]] for proven in facts.proven]
    return [Table("New and edited tests on the base's code", ("Test", "Result"), rows, folded=False)] if rows else []
