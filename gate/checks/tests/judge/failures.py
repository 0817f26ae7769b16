"""Findings for tests that fail, or that pass only on a retry."""

from collections.abc import Iterator, Mapping
from typing import Any

from gate.checks.tests.facts import FlakeVerdict, LabelFacts
from gate.checks.tests.failures import masked
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE, Failure
from gate.checks.tests.history import is_known_flake
from gate.core.model import Finding, Severity

_FIX_THE_PUSH = "An earlier push broke this test. Fix it, revert that push or override."
_FIND_THE_RACE = "Find what it races with or depends on."
_RULE_IT_OUT = "Check that this change cannot cause that."
# The severity, whether it is for review, what is known, and the fix.
_FLAKES: dict[FlakeVerdict, tuple[Severity, bool, str, str]] = {
    "known": ("warning", False, "is a known flake, and passed on a retry", _FIND_THE_RACE),
    "old": ("warning", False, "is flaky at the base too", _FIND_THE_RACE),
    "once": ("warning", True, "failed once, and not again when it was repeated", _RULE_IT_OUT),
    "unchecked": ("warning", True, "passed only on a retry", _RULE_IT_OUT),
    "unstable": (
        "error",
        False,
        "passed on a retry, but fails again in a fresh checkout and never at the base",
        "Fix the code: it fails some of the time, after other tests, or without what an earlier run left behind.",
    ),
    "new": ("error", False, "passed only on a retry", "This test is new: make it pass every time."),
}


def failure_findings(label: LabelFacts, regressions: frozenset[str]) -> Iterator[Finding]:
    comparison = label.comparison
    failed_before = {failure.id for failure in comparison.base.failed} if comparison.base else set()
    for failure in comparison.new:
        message = failure.message or "failed"
        if label.run is None and is_known_flake(label.history, failure):
            fix = "Run the tests again to be sure, or let Gate run them, which retries it."
            message = f"fails in the way that it has flaked before: {message}"
            yield _finding(label, failure, "flaky-test", "warning", message, fix)._replace(review=True)
            continue
        finding = _finding(label, failure, "new-failure", "error", message, _fix(label, failure, failed_before))
        # Without a base nothing shows that the change broke it, so it must not block later pushes.
        yield finding if _no_base(label) else finding._replace(regression=regression_key(label, failure.id))
    for failure in comparison.old:
        message = failure.message or "failed"
        if (key := regression_key(label, failure.id)) in regressions:
            yield _finding(label, failure, "new-failure", "error", message, _FIX_THE_PUSH)._replace(regression=key)
        elif failure.id == ("", WHOLE_SUITE):
            fix = "It fails alike at the base. With no result for each test the comparison is inconclusive."
            yield _finding(label, failure, "preexisting-failure", "warning", message, fix)._replace(review=True)
        elif failure.id in label.may_run_the_head:
            fix = "It fails at the base too, but may have run the head's build there. Give the suite a `setup`."
            yield _finding(label, failure, "preexisting-failure", "warning", message, fix)._replace(review=True)
        else:
            fix = "It fails at the base too, so it does not block. Fix it in a change of its own."
            yield _finding(label, failure, "preexisting-failure", "warning", message, fix)


def _no_base(label: LabelFacts) -> str:
    if label.run and label.run.no_base and (label.comparison.base is None or label.run.base_attempts):
        return label.run.no_base
    is_new_test = label.run and not label.run.no_base and label.has_base  # the base did not have to be run for it
    return "" if label.comparison.base or is_new_test else "there is no baseline to compare with"


def _fix(label: LabelFacts, failure: Failure, failed_before: set[TestId]) -> str:
    if cause := _no_base(label):
        return f"Make it pass. Every failure counts as new, because {cause}."
    if failure.crash:
        return "Stop the crash: the tests behind it did not run."
    if failure.id in failed_before:
        return "Fix the code. It failed at the base too, but now it fails sooner or in another way."
    return "Fix the code so that this test passes."


def flaky_findings(label: LabelFacts) -> Iterator[Finding]:
    added = set(label.comparison.added) if label.comparison.flaky else set()
    for failure in label.comparison.flaky:
        by_history: FlakeVerdict = "known" if is_known_flake(label.history, failure) else "unchecked"
        by_run = label.run and label.run.flakes.get(failure.id)
        severity, review, known, fix = _FLAKES[by_run or ("new" if failure.id in added else by_history)]
        message = known + (f": {failure.message}" if failure.message else "")
        yield _finding(label, failure, "flaky-test", severity, message, fix)._replace(review=review)


def regression_key(label: LabelFacts, test: TestId) -> str:
    return "::".join((label.name, *test))


def still_broken(key: str) -> Finding:
    message = "an earlier push broke this test, and it has not passed since"
    return Finding("tests", "new-failure", "error", key.lstrip(":"), message, _FIX_THE_PUSH, regression=key)


def _finding(label: LabelFacts, failure: Failure, code: str, severity: Severity, message: str, fix: str) -> Finding:
    place, name = label.places[failure.id], label.name
    extra: dict[str, Any] = {"label": name} if name else {}
    if culprit := label.run and label.run.culprits.get(failure.id):
        extra["culprit"] = culprit
        message += _blamed(culprit)
    finding = Finding("tests", code, severity, place.subject, message, fix, place.file, place.line)
    command = label.commands.get(failure.id, "")
    return finding._replace(detail=failure.detail, reproduce=command, cause=masked(failure.message), extra=extra)


def _blamed(culprit: Mapping[str, Any]) -> str:
    if others := culprit.get("candidates"):
        return f" (introduced by one of {', '.join(commit[:7] for commit in others)}; not all could be tested)"
    if not culprit["commit"]:
        return " (introduced by uncommitted work)"
    return f" (introduced by {culprit['commit'][:7]}" + (f", #{culprit['pr']})" if culprit["pr"] else ")")
