"""Tests that the base ran and the head does not: skipped, removed, or never reached."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gate.checks.tests.facts import LabelFacts, TestFacts
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import CUT_SHORT
from gate.core.model import Finding, Severity
from gate.core.words import count, some

MAX_LOST_PERCENT = 20
MAX_LOST_TESTS = 10


def loss_findings(label: LabelFacts, facts: TestFacts) -> Iterator[Finding]:
    for test in label.comparison.silenced:
        if label.places[test].file in facts.edited:
            message = "passed at the base, and is skipped now that this change edits its file"
            yield _about(label, test, "test-silenced", "error", message, "Remove the skip and make the test pass.")
        else:
            message = "passed at the base, and is skipped now"
            yield _about(label, test, "test-silenced", "warning", message, "Check what its skip condition needs.")
    gone = _gone(label, facts)
    if vanished := _mass_loss(label, gone, facts) or _early_stop(label, gone, facts):
        yield vanished
    for test in dict.fromkeys(gone):
        yield _about(
            label, test, "test-removed", "warning", "ran at the base, and is gone", "Check that this is meant."
        )


def _about(label: LabelFacts, test: TestId, code: str, severity: Severity, message: str, fix: str) -> Finding:
    place, name = label.places[test], label.comparison.label
    extra = {"label": name} if name else {}
    return Finding(
        "tests", code, severity, place.subject, message, fix, place.file, place.line, cause=message, extra=extra
    )


def _gone(label: LabelFacts, facts: TestFacts) -> list[TestId]:
    """Removed tests, less those that only moved to another suite."""
    others = (other.comparison for other in facts.labels if other is not label and other.comparison.base)
    moved = Counter(test for other in others for test in other.added)
    return list((Counter(label.comparison.removed) - moved).elements())


def _mass_loss(label: LabelFacts, gone: Sequence[TestId], facts: TestFacts) -> Finding | None:
    base = label.comparison.base if gone else None
    before = len(base.passed) + len(base.skipped) + len(base.failed) if base else 0
    lost = len(gone) - len(label.comparison.added)
    percent = facts.policy.get("max_lost_percent", MAX_LOST_PERCENT)
    if lost <= facts.policy.get("max_lost_tests", MAX_LOST_TESTS) or lost * 100 <= percent * before:
        return None
    message = f"{lost:,} of the base's {before:,} tests are gone, which is more than {percent:g}%"
    fix = "Check that every shard's report is here. If the tests are meant to go, have a maintainer override."
    return Finding("tests", "tests-vanished", "error", label.comparison.label, message, fix)


def _early_stop(label: LabelFacts, gone: Sequence[TestId], facts: TestFacts) -> Finding | None:
    comparison = label.comparison
    if not (comparison.new or comparison.old) or facts.policy.get("allow_early_stop"):
        return None
    # Both commits stop at an old failure, so no test is missed at the head, and yet the rest never ran.
    if not comparison.new and (label.stops_at_failure or any(one.variant == CUT_SHORT for one in comparison.old)):
        message = "the run stops at an old failure, so whatever comes after it never ran"
        fix = "Fix that failure, run without fail-fast (-x, --bail), or make each step a suite of its own."
        return Finding("tests", "tests-vanished", "error", comparison.label, message, fix)
    # A case whose parameters changed comes back under another name, from a file that nobody edited.
    reborn = {_stem(test) for test in comparison.added}
    shrank = len(gone) > len(comparison.added)
    # With no file to go by, a loss is unexplained only when the change edits no test at all.
    unplaced_count = shrank and facts.base_known and not facts.edits_tests
    unreached = [
        place.subject
        for test in gone
        if _stem(test) not in reborn
        and (place := label.places[test])
        and (place.file not in facts.edited and (facts.base_known or place.line) if place.file else unplaced_count)
    ]
    if not unreached:
        return None
    message = f"the run had failures and never reached {count(len(unreached), 'test')} in unchanged files"
    fix = f"Run without fail-fast (-x, --bail), or fix what stops the run. Not reached: {some(unreached, 3)}."
    return Finding("tests", "tests-vanished", "error", comparison.label, message, fix)


def _stem(test: TestId) -> TestId:
    return test[0], test[1].partition("[")[0].partition("(")[0].partition("/")[0]
