"""Every test that ran at the base is accounted for. What an edit of the test side explains is the integrity check's."""

from collections.abc import Iterator, Sequence

from gate.checks.tests.facts import LabelFacts, Loss, TestFacts
from gate.checks.tests.formats.results import CUT_SHORT, Failure
from gate.core.model import Finding, Severity
from gate.core.words import count, some

MAX_LOST_PERCENT = 20
MAX_LOST_TESTS = 10


def loss_findings(label: LabelFacts, facts: TestFacts) -> Iterator[Finding]:
    yield from _skip_findings(label, facts)
    gone, name = really_gone(label, facts), label.name
    unrun = [loss for loss in gone if not loss.is_explained]
    if _stops_at_old_failure(label) and not facts.policy.get("allow_early_stop"):
        message = "the run stops at an old failure, so whatever comes after it never ran"
        fix = "Fix that failure, run without fail-fast (-x, --bail), or make each step a suite of its own."
        yield Finding("tests", "tests-vanished", "error", name, message, fix)
    elif _is_past_limits(len(gone) - len(label.comparison.added), label, facts):
        message = f"{len(gone):,} of the base's {_size(label):,} tests are gone"
        fix = "Check that every shard's report is here. If the tests are meant to go, have a maintainer override."
        yield Finding("tests", "tests-vanished", "error", name, message, fix)
    elif unrun and not _is_allowed(label, facts):
        subjects = some([label.places[loss.test].subject for loss in unrun], 3)
        message = f"{count(len(unrun), 'test')} that the change did not remove did not run: {subjects}"
        fix = "Look for a missing shard, a filter such as `.only`, fail-fast (-x, --bail) or an exit midway."
        yield Finding("tests", "tests-vanished", "error", name, message, fix)
    else:
        message, fix = "ran at the base, and did not run now", "Check that this is meant."
        yield from (_about(label, loss, "test-removed", "warning", message, fix) for loss in unrun)


def really_gone(label: LabelFacts, facts: TestFacts) -> list[Loss]:
    """Without those that moved to another suite, and without those that a new crash, itself a finding, took along."""
    if any(failure.crash for failure in label.comparison.new) or not label.gone:
        return []
    others = [other.comparison for other in facts.labels if other is not label]
    arrivals = (other.added if other.base else (*other.head.passed, *other.head.skipped) for other in others)
    moved = {name for tests in arrivals for _, name in tests}
    return [loss for loss in label.gone if loss.test[1] not in moved]


def _skip_findings(label: LabelFacts, facts: TestFacts) -> Iterator[Finding]:
    own = [loss for loss in label.silenced if not (label.run and loss.is_explained)]
    is_too_many = _is_past_limits(len(own), label, facts)
    for loss in own:
        if loss.is_confirmed:
            message = "passes on the base's code, and is skipped on this change's"
            fix = "Find what makes it skip, such as a failed import."
        elif loss.in_edited_file:
            message = "passed at the base, and is skipped now that this change edits its file"
            fix = "Remove the skip and make the test pass."
        else:
            message, fix = "passed at the base, and is skipped now", "Check what its skip condition needs."
        blocks = loss.is_confirmed or loss.in_edited_file or is_too_many
        yield _about(label, loss, "test-silenced", "error" if blocks else "warning", message, fix)


def _about(label: LabelFacts, loss: Loss, code: str, severity: Severity, message: str, fix: str) -> Finding:
    place, extra = label.places[loss.test], {"label": label.name} if label.name else {}
    finding = Finding("tests", code, severity, place.subject, message, fix, place.file, place.line)
    return finding._replace(cause=message, extra=extra)


def _size(label: LabelFacts) -> int:
    return label.comparison.base.size if label.comparison.base else 0


def _is_past_limits(lost: int, label: LabelFacts, facts: TestFacts) -> bool:
    percent = facts.policy.get("max_lost_percent", MAX_LOST_PERCENT)
    return bool(lost > facts.policy.get("max_lost_tests", MAX_LOST_TESTS) and lost * 100 > percent * _size(label))


def _is_allowed(label: LabelFacts, facts: TestFacts) -> bool:
    may_stop = (label.comparison.new or label.comparison.old) and facts.policy.get("allow_early_stop")
    return bool(may_stop) or "max_lost_percent" in facts.policy or "max_lost_tests" in facts.policy


def _stops_at_old_failure(label: LabelFacts) -> bool:
    """Both commits stop there, so no test is missed at the head, and yet the rest never ran."""
    old: Sequence[Failure] = () if label.comparison.new else label.comparison.old
    return any((label.run and label.run.stops_early) or failure.variant == CUT_SHORT for failure in old)
