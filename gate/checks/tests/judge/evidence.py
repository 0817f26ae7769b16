"""Findings about the evidence itself: unreadable reports, the baseline, services and the bisection."""

from collections.abc import Iterator, Sequence

from gate.checks.tests.facts import BaselineSource, LabelFacts, TestFacts
from gate.core.model import Finding
from gate.core.words import count, some


def evidence_findings(facts: TestFacts) -> Iterator[Finding]:
    yield from (error.finding("tests") for error in facts.errors)
    yield from _baseline_findings(facts.baseline, facts.labels)
    yield from _outcome_findings(facts)
    if facts.unreported:
        message = f"no report has {count(len(facts.unreported), 'Go package')} with tests: {some(facts.unreported, 3)}"
        fix = "The report may be cut short. If those are left out on purpose, pass the test step's `outcome`."
        yield Finding("tests", "package-not-reported", "warning", "", message, fix)
    for name in facts.missing_labels:
        message = f"the baseline has tests {f'labelled `{name}`' if name else 'with no label'}, and this run has none"
        fix = "Add that report under the same label. If the label is meant to go, run once with `baseline: none`."
        yield Finding("tests", "missing-label", "error", name, message, fix, fault=True)
    for name, run in ((label.name, label.run) for label in facts.labels if label.run):
        commits = run.untestable_commits
        if run.unchecked_services:
            message = f"Docker could not say whether {some(run.unchecked_services)} is running"
            yield Finding("tests", "service-unchecked", "warning", name, message, "Make `docker inspect` work here.")
        if commits:
            message = f"{count(len(commits), 'commit')} could not be tested: {some([sha[:7] for sha in commits])}"
            fix = "The log of `gate run` says why."
            yield Finding("tests", "blame-incomplete", "notice", name, message, fix, extra={"commits": commits})


def _baseline_findings(source: BaselineSource, labels: Sequence[LabelFacts]) -> Iterator[Finding]:
    excuses = any(map(_rests_on_baseline, labels))
    for name, commit, base in source.elsewhere:
        message = f"it was saved at {commit[:7]}, not at the base, {base[:7]}"
        fix = "A test that was fixed in between counts as an old failure. Use the base's own baseline."
        yield Finding("tests", "baseline-elsewhere", "warning", name, message, fix, review=excuses)
    if source.error:
        skipped = sum(len(label.comparison.head.skipped) for label in labels if not label.run)
        unknown = f" and {count(skipped, 'skipped test')} may be newly skipped" if skipped else ""
        message = f"no baseline, so every failure counts as new{unknown}: {source.error}"
        finding = Finding("github", "no-baseline", "notice", source.artifact, message, source.error.fix)
        yield finding._replace(review=bool(skipped), extra={"outage": True} if source.is_outage else {})
    elif source.artifact:
        fix = "A test that was broken or fixed since then is judged as it stood. Run again once the base has its own."
        message = f"compared with {source.origin}"
        used = Finding("github", "baseline-used", "notice", source.artifact, message)
        yield used._replace(fix=fix, review=excuses) if source.commits_behind else used


def _rests_on_baseline(label: LabelFacts) -> bool:
    return bool(label.comparison.old) and not (label.run and label.run.base_attempts and not label.run.no_base)


def _outcome_findings(facts: TestFacts) -> Iterator[Finding]:
    """Reports leave out some failures, such as Vitest's unhandled errors and Node's failed hooks."""
    if facts.outcome in ("cancelled", "skipped"):
        message = f"the test step was {facts.outcome}, so its reports cannot be whole"
        yield Finding("tests", "step-failed", "error", "", message, "Run the tests again, to their end.", fault=True)
    elif facts.outcome == "failure" and not any(label.comparison.head.failures for label in facts.labels):
        message = "the test step failed, although its reports show no failed test"
        fix = "Read the step's log: a hook, an unhandled error, a threshold or a later command failed."
        yield Finding("tests", "step-failed", "error", "", message, fix)
