"""The tests check: a change may not add a failure, silence a test or lose tests wholesale."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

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
    judged = {label.name for label in facts.labels}
    unrun = facts.carried.keys() - judged
    broken = (key for key in sorted(facts.regressions) if facts.skip_reason or key.partition("::")[0] in unrun)
    findings += map(still_broken, broken)
    if facts.skip_reason and facts.regressions:
        return CheckResult("tests", "no test ran, and an earlier push broke some", findings, baseline=section)
    if skip := facts.skip_reason:
        return CheckResult("tests", _SKIPS[skip], findings, skip_reason=skip, baseline=section)
    for label in facts.labels:
        findings += _label_findings(label, facts)
    metrics = _metrics(facts.labels, findings)
    if not metrics["passed"] + metrics["failed"] and not any(finding.blocks for finding in findings):
        message = f"no test passed or failed in any report ({metrics['skipped']:,} skipped)"
        fix = "Check the test command's paths and filters: it ran nothing."
        findings.append(Finding("tests", "no-tests-ran", "error", "", message, fix, fault=True))
    flakes = persistent_flakes(history) if facts.remembers else []
    return CheckResult(
        "tests",
        "could not be judged" if facts.errors or facts.missing_labels else _headline(metrics, facts.labels),
        findings,
        reason=_reason(findings),
        metrics=metrics,
        tables=[*_tables(facts.labels), *(memory_tables(facts, history) if facts.remembers else ())],
        extra={"baseline": facts.baseline.origin or None, "persistent_flakes": flakes},
        baseline=section,
    )


def _label_findings(label: LabelFacts, facts: TestFacts) -> list[Finding]:
    if fault := environment_fault(label):
        broken = (key for key in sorted(facts.regressions) if key.partition("::")[0] == label.name)
        return [fault, *map(still_broken, broken)]
    own = [*failure_findings(label, facts.regressions), *flaky_findings(label), *loss_findings(label, facts)]
    skipped = {regression_key(label, test) for test in label.comparison.head.skipped} if facts.regressions else ()
    own = [finding._replace(context=label.name) for finding in own] if facts.labels[1:] else own
    return [*own, *map(still_broken, sorted(facts.regressions.intersection(skipped)))]


def _metrics(labels: Sequence[LabelFacts], findings: Sequence[Finding]) -> dict[str, int]:
    def sizes(owners: Sequence[object], *keys: str) -> dict[str, int]:
        return {key: sum(len(getattr(owner, key)) for owner in owners) for key in keys}

    codes = Counter(finding.code for finding in findings)
    counts = sizes([label.comparison.head for label in labels], "passed", "failed", "skipped")
    failures = {"new_failures": codes["new-failure"], "preexisting_failures": codes["preexisting-failure"]}
    changes = sizes([label.comparison for label in labels], "fixed", "flaky", "added", "removed")
    return {"total": sum(counts.values()), **counts, **failures, **changes}


def _headline(metrics: Mapping[str, int], labels: Sequence[LabelFacts]) -> str:
    # A suite with no report counts as one test, but should not be called one.
    suites = sum(label.comparison.head.passed.text("") == WHOLE_SUITE for label in labels)
    passed = {"test": metrics["passed"] - suites, "suite": suites}
    parts = [f"{' and '.join(count(number, noun) for noun, number in passed.items() if number) or 'no test'} passed"]
    failures = {"new failure": metrics["new_failures"], "old failure": metrics["preexisting_failures"]}
    parts += [count(number, noun) for noun, number in failures.items() if number]
    crashed = (label.comparison for label in labels if any(failure.crash for failure in label.comparison.new))
    unrun = sum(len(comparison.removed) for comparison in crashed)
    others = {key: metrics[key] for key in ("flaky", "skipped", "fixed", "added")}
    others |= {"removed": metrics["removed"] - unrun, "not run": unrun}
    return ", ".join([*parts, *(f"{number:,} {word}" for word, number in others.items() if number)])


def _reason(findings: Sequence[Finding]) -> str:
    blocking = Counter(finding.code for finding in findings if finding.blocks)
    parts = (count(n, *_REASONS[code]) if code in _REASONS else code.replace("-", " ") for code, n in blocking.items())
    return ", ".join(parts)


def _tables(labels: Sequence[LabelFacts]) -> Iterator[Table]:
    if len(labels) > 1:
        yield Table("Suites", ("Suite", "Result", "Passed", "Failed", "Skipped"), list(map(_suite_row, labels)))
    if fixed := [[Code(label.places[test].subject)] for label in labels for test in label.comparison.fixed]:
        yield Table("Fixed by this change", ("Test",), fixed)


def _suite_row(label: LabelFacts) -> list[Cell]:
    comparison, head = label.comparison, label.comparison.head
    calm = Badge("old failures", "warn") if comparison.old else Badge("passed", "good")
    counts = (len(head.passed), len(head.failed), len(head.skipped))
    result = Badge("new failures", "bad") if comparison.new else calm
    return [Code(comparison.label or "(no label)"), result, *(f"{number:,}" for number in counts)]
