"""The tests check: a change may not add a failure, silence a test or lose tests wholesale."""

from collections import Counter
from collections.abc import Mapping, Sequence

from gate.checks.tests.facts import LabelFacts, TestFacts
from gate.checks.tests.formats.results import WHOLE_SUITE
from gate.checks.tests.judge.environment import environment_fault
from gate.checks.tests.judge.evidence import evidence_findings
from gate.checks.tests.judge.failures import failure_findings, flaky_findings, regression_key, still_broken
from gate.checks.tests.judge.losses import loss_findings
from gate.checks.tests.judge.memory import histories, memory_tables, persistent_flakes, saved_section
from gate.core.model import Badge, Cell, CheckResult, Code, Finding, Table
from gate.core.words import count

_SKIPS = {
    "no-executable-changes": "only documentation changed",
    "no-tests-configured": (
        "no test suite is configured; add a `cluster` and its `command` to `verification.integration_tests` in "
        "forge.yaml, or `suites` to gate.yml"
    ),
    "no-suite-needed": "the change touches no suite's paths",
}
_REASONS = {
    "new-failure": ("new test failure", "new test failures"),
    "flaky-test": ("newly flaky test", "newly flaky tests"),
    "test-silenced": ("test silenced", "tests silenced"),
}


def judge(facts: TestFacts) -> CheckResult:
    findings, history = list(evidence_findings(facts)), histories(facts)
    section = saved_section(facts, history) or None
    judged = {label.comparison.label for label in facts.labels}
    findings += (
        still_broken(key)
        for key in sorted(facts.regressions)
        if facts.skip_reason or key.partition("::")[0] in facts.carried.keys() - judged
    )
    if facts.skip_reason and facts.regressions:
        return CheckResult("tests", "no test ran, and an earlier push broke some", findings, baseline=section)
    if facts.skip_reason:
        return CheckResult(
            "tests", _SKIPS[facts.skip_reason], findings, skip_reason=facts.skip_reason, baseline=section
        )
    for label in facts.labels:
        findings += _label_findings(label, facts)
    metrics = _metrics(facts.labels, findings)
    if not metrics["passed"] + metrics["failed"] and not any(finding.blocks for finding in findings):
        message = f"no test passed or failed in any report ({metrics['skipped']:,} skipped)"
        fix = "Check the test command's paths and filters: it ran nothing."
        findings.append(Finding("tests", "no-tests-ran", "error", "", message, fix, fault=True))
    return CheckResult(
        "tests",
        "could not be judged" if facts.errors or facts.missing_labels else _headline(metrics, facts.labels),
        findings,
        reason=_reason(findings),
        metrics=metrics,
        tables=[*_tables(facts.labels), *(memory_tables(facts, history) if facts.remembers else ())],
        extra={
            "baseline": facts.baseline.origin or None,
            "persistent_flakes": persistent_flakes(history) if facts.remembers else [],
        },
        baseline=section,
    )


def _label_findings(label: LabelFacts, facts: TestFacts) -> list[Finding]:
    if fault := environment_fault(label):
        name = label.comparison.label
        return [fault, *(still_broken(key) for key in sorted(facts.regressions) if key.partition("::")[0] == name)]
    own = [*failure_findings(label, facts.regressions), *flaky_findings(label), *loss_findings(label, facts)]
    skipped = {regression_key(label, test) for test in label.comparison.head.skipped} if facts.regressions else ()
    own = [finding._replace(context=label.comparison.label) for finding in own] if facts.labels[1:] else own
    return [*own, *map(still_broken, sorted(facts.regressions.intersection(skipped)))]


def _metrics(labels: Sequence[LabelFacts], findings: Sequence[Finding]) -> dict[str, int]:
    comparisons = [label.comparison for label in labels]
    codes = Counter(finding.code for finding in findings)
    counts = {
        "passed": sum(len(comparison.head.passed) for comparison in comparisons),
        "failed": sum(len(comparison.head.failed) for comparison in comparisons),
        "skipped": sum(len(comparison.head.skipped) for comparison in comparisons),
    }
    return {
        "total": sum(counts.values()),
        **counts,
        "new_failures": codes["new-failure"],
        "preexisting_failures": codes["preexisting-failure"],
        **{
            key: sum(len(getattr(comparison, key)) for comparison in comparisons)
            for key in ("fixed", "flaky", "added", "removed")
        },
    }


def _headline(metrics: Mapping[str, int], labels: Sequence[LabelFacts]) -> str:
    # A suite with no report counts as one test, but should not be called one.
    suites = sum(label.comparison.head.passed.text("") == WHOLE_SUITE for label in labels)
    passed = {"test": metrics["passed"] - suites, "suite": suites}
    parts = [f"{' and '.join(count(number, noun) for noun, number in passed.items() if number) or 'no test'} passed"]
    parts += [
        count(metrics[key], noun)
        for key, noun in (("new_failures", "new failure"), ("preexisting_failures", "old failure"))
        if metrics[key]
    ]
    crashed = (label.comparison for label in labels if any(failure.crash for failure in label.comparison.new))
    unrun = sum(len(comparison.removed) for comparison in crashed)
    others = {key: metrics[key] for key in ("flaky", "skipped", "fixed", "added")}
    others |= {"removed": metrics["removed"] - unrun, "not run": unrun}
    return ", ".join([*parts, *(f"{number:,} {word}" for word, number in others.items() if number)])


def _reason(findings: Sequence[Finding]) -> str:
    blocking = Counter(finding.code for finding in findings if finding.blocks)
    return ", ".join(
        count(n, *_REASONS[code]) if code in _REASONS else code.replace("-", " ") for code, n in blocking.items()
    )


def _tables(labels: Sequence[LabelFacts]) -> list[Table]:
    tables = []
    if len(labels) > 1:
        tables.append(
            Table("Suites", ("Suite", "Result", "Passed", "Failed", "Skipped"), list(map(_suite_row, labels)))
        )
    if fixed := [[Code(label.places[test].subject)] for label in labels for test in label.comparison.fixed]:
        tables.append(Table("Fixed by this change", ("Test",), fixed))
    return tables


def _suite_row(label: LabelFacts) -> list[Cell]:
    comparison, head = label.comparison, label.comparison.head
    calm = Badge("old failures", "warn") if comparison.old else Badge("passed", "good")
    counts = (len(head.passed), len(head.failed), len(head.skipped))
    result = Badge("new failures", "bad") if comparison.new else calm
    return [Code(comparison.label or "(no label)"), result, *(f"{number:,}" for number in counts)]
