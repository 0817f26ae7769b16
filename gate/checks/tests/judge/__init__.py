"""The tests check: a change may not add a failure, silence a test or lose tests wholesale."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gate.checks.tests.facts import LabelFacts, TestFacts
from gate.checks.tests.formats.baseline import save_results
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE, Failure
from gate.checks.tests.judge.evidence import evidence_findings
from gate.checks.tests.judge.losses import loss_findings
from gate.core.model import Badge, Cell, CheckResult, Code, Finding, Severity, Table
from gate.core.words import count

_SKIPS = {"no-executable-changes": "only documentation changed", "no-tests-configured": "no test suite is configured"}
_REASONS = {
    "new-failure": ("new test failure", "new test failures"),
    "flaky-test": ("new flaky test", "new flaky tests"),
    "test-silenced": ("test silenced", "tests silenced"),
}
_FIX_THE_PUSH = "An earlier push broke this test. Fix it, revert that push or override."
_INCIDENTAL = re.compile(r"0x[0-9a-fA-F]+|\b[0-9a-f]{8}[0-9a-f-]*\b|\d+(?:\.\d+)? ?m?s\b")


def judge(facts: TestFacts) -> CheckResult:
    findings = list(evidence_findings(facts))
    if facts.skip_reason and facts.regressions:
        findings += map(_still_broken, sorted(facts.regressions))
        return CheckResult("tests", "no test ran, and an earlier push broke some", findings)
    if facts.skip_reason:
        return CheckResult("tests", _SKIPS[facts.skip_reason], findings, skip_reason=facts.skip_reason)
    for label in facts.labels:
        own = [*_failure_findings(label, facts), *_flaky_findings(label), *loss_findings(label, facts)]
        findings += [one._replace(context=label.comparison.label) for one in own] if facts.labels[1:] else own
        skipped = {_key(label, test) for test in label.comparison.head.skipped} if facts.regressions else ()
        findings += map(_still_broken, sorted(facts.regressions.intersection(skipped)))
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
        tables=_tables(facts.labels),
        extra={"baseline": facts.baseline.origin or None},
        baseline={label.comparison.label: save_results(label.comparison.head) for label in facts.labels},
    )


def _finding(label: LabelFacts, failure: Failure, code: str, severity: Severity, message: str, fix: str) -> Finding:
    place, name = label.places[failure.id], label.comparison.label
    extra: dict[str, Any] = {"label": name} if name else {}
    if culprit := label.culprits.get(failure.id):
        extra["culprit"] = culprit
        message += _blamed(culprit)
    cause = _INCIDENTAL.sub("…", failure.message)
    return Finding(
        "tests", code, severity, place.subject, message, fix, place.file, place.line,
        detail=failure.detail, cause=cause, extra=extra,
    )  # fmt: skip


def _blamed(culprit: Mapping[str, Any]) -> str:
    if others := culprit.get("candidates"):
        return f" (introduced by one of {', '.join(commit[:7] for commit in others)}; not all could be tested)"
    if not culprit["commit"]:
        return " (introduced by uncommitted work)"
    return f" (introduced by {culprit['commit'][:7]}" + (f", #{culprit['pr']})" if culprit["pr"] else ")")


def _failure_findings(label: LabelFacts, facts: TestFacts) -> Iterator[Finding]:
    comparison = label.comparison
    for failure in comparison.new:
        fix = "Repair the code, or update the test if the new behaviour is intended."
        if comparison.base is None:
            fix = f"Make it pass. Every failure counts as new, because {label.no_base}."
        elif failure.crash:
            fix = "Stop the crash: the tests behind it did not run."
        finding = _finding(label, failure, "new-failure", "error", failure.message or "failed", fix)
        # Without a base nothing shows that the change broke it, so it must not block later pushes.
        yield finding if comparison.base is None else finding._replace(regression=_key(label, failure.id))
    for failure in comparison.old:
        message = failure.message or "failed"
        if (key := _key(label, failure.id)) in facts.regressions:
            yield _finding(label, failure, "new-failure", "error", message, _FIX_THE_PUSH)._replace(regression=key)
            continue
        fix = "It fails at the base too, so it does not block. Fix it in a change of its own."
        if failure.id == ("", WHOLE_SUITE):
            fix = "It fails alike at the base. With no result for each test the comparison is inconclusive."
        yield _finding(label, failure, "preexisting-failure", "warning", message, fix)


def _key(label: LabelFacts, test: TestId) -> str:
    return "::".join((label.comparison.label, *test))


def _still_broken(key: str) -> Finding:
    message = "an earlier push broke this test, and it has not passed since"
    return Finding("tests", "new-failure", "error", key.lstrip(":"), message, _FIX_THE_PUSH, regression=key)


def _flaky_findings(label: LabelFacts) -> Iterator[Finding]:
    added = set(label.comparison.added) if label.comparison.flaky else set()
    for failure in label.comparison.flaky:
        message = "passed only on a retry" + (f": {failure.message}" if failure.message else "")
        if failure.id in added:
            yield _finding(label, failure, "flaky-test", "error", message, "This test is new: make it pass every time.")
        else:
            yield _finding(label, failure, "flaky-test", "warning", message, "Find what it races with or depends on.")


def _metrics(labels: Sequence[LabelFacts], findings: Sequence[Finding]) -> dict[str, int]:
    comparisons = [label.comparison for label in labels]
    codes = Counter(finding.code for finding in findings)
    counts = {
        "passed": sum(len(one.head.passed) for one in comparisons),
        "failed": sum(len(one.head.failed) for one in comparisons),
        "skipped": sum(len(one.head.skipped) for one in comparisons),
    }
    return {
        "total": sum(counts.values()),
        **counts,
        "new_failures": codes["new-failure"],
        "preexisting_failures": codes["preexisting-failure"],
        **{key: sum(len(getattr(one, key)) for one in comparisons) for key in ("fixed", "flaky", "added", "removed")},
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
    parts += [f"{metrics[key]:,} {key}" for key in ("flaky", "skipped", "fixed", "added", "removed") if metrics[key]]
    return ", ".join(parts)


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
    one = label.comparison
    result = (
        Badge("new failures", "bad")
        if one.new
        else Badge("old failures", "warn")
        if one.old
        else Badge("passed", "good")
    )
    counts = (len(one.head.passed), len(one.head.failed), len(one.head.skipped))
    return [Code(one.label or "(no label)"), result, *(f"{number:,}" for number in counts)]
