"""Facts for the tests check: each label's results beside its base, and where the notable tests live."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from gate.checks.inputs import Inputs
from gate.checks.tests.compare import Comparison
from gate.checks.tests.facts import BaselineSource, LabelFacts, Place, TestFacts
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE
from gate.checks.tests.gather.baseline import (
    LabelBaseline,
    baseline_files,
    find_baseline,
    gather_baseline,
    label_baselines,
    prefetch_baseline,
)
from gate.checks.tests.gather.follow import compare_followed
from gate.checks.tests.gather.losses import gone_tests, silenced_tests
from gate.checks.tests.gather.memory import is_default_branch_run
from gate.checks.tests.gather.regroup import settle
from gate.checks.tests.gather.runs import TestRuns, gather_test_runs, prefetch_tests, report_files
from gate.checks.tests.gather.sources import Sources
from gate.core.cache import cached
from gate.core.model import GateError
from gate.core.options import choose
from gate.repo.checkout import Checkout
lazy from gate.checks.tests.attempts import fold_base, overlaid
lazy from gate.checks.tests.gather.builds import may_run_the_head
lazy from gate.checks.tests.gather.packages import unreported_packages
lazy from gate.checks.tests.gather.reproduce import Reproducer

_OUTCOMES = ("success", "failure", "cancelled", "skipped")


def prefetch(inputs: Inputs) -> None:
    prefetch_tests(inputs)
    prefetch_baseline(inputs)


@cached
def gather(inputs: Inputs) -> TestFacts:
    checkout, runs = inputs.checkout, gather_test_runs(inputs)
    if inputs.config.staging_branch:
        _require_staging(checkout, inputs.config.staging_branch)
    if runs.errors and not runs.results:
        return TestFacts(errors=runs.errors)
    # Even a run that tests nothing passes on what the baseline holds, if it is one that saves a baseline.
    has_baseline = not runs.skip_reason or runs.carried or _counts_regressions(checkout)
    labels = [label for label in runs.results if label not in runs.carried]
    saved = label_baselines(inputs, [*labels, *runs.carried]) if has_baseline else {}
    unrun = saved if runs.skip_reason else runs.carried
    facts = TestFacts(
        policy=inputs.config.section("tests"),
        carried={
            label: (known.results, known.history) for label, known in saved.items() if label in unrun and known.results
        },
        regressions=_regressions(inputs),
        baseline=find_baseline(inputs)[1] if has_baseline else BaselineSource(),
        skip_reason=runs.skip_reason,
    )
    if runs.skip_reason:
        return facts
    _refuse_own_reports(inputs)
    is_whole = not (runs.errors or inputs.documentation_only)
    judged = [
        _label_facts(Sources(checkout, inputs.policy, label), runs, saved.get(label, LabelBaseline()))
        for label in labels
    ]
    return facts._replace(
        labels=judged,
        outcome=_outcome(inputs.options.outcome),
        unreported=_unreported(checkout, judged) if is_whole and not inputs.options.outcome else (),
        remembers=is_default_branch_run(checkout),
        missing_labels=sorted(saved.keys() - {*labels, *runs.carried}) if is_whole else (),
        errors=runs.errors,
    )


def _outcome(given: str) -> str:
    if not re.fullmatch(r"-?\d+", given):
        return given and choose("outcome", given.replace("canceled", "cancelled"), _OUTCOMES)
    # A shell reports a signal as 128 plus its number: an interrupt, a kill or a termination.
    if int(given) in (130, 137, 143) or int(given) < 0:
        return "cancelled"
    return "failure" if int(given) else "success"


def _refuse_own_reports(inputs: Inputs) -> None:
    reports = {(status.st_dev, status.st_ino) for status in map(Path.stat, report_files(inputs))}
    for _, path in baseline_files(inputs.checkout, inputs.options):
        if (path.stat().st_dev, path.stat().st_ino) in reports:
            cause = "named both as this commit's report and as the baseline, which would excuse every failure"
            fix = "Make the two globs name different files."
            raise GateError("untrusted-evidence", cause, fix, inputs.checkout.name_of(path))


def _regressions(inputs: Inputs) -> frozenset[str]:
    baseline = gather_baseline(inputs) if _counts_regressions(inputs.checkout) else None
    return baseline.regressions if baseline else frozenset()


def _counts_regressions(checkout: Checkout) -> bool:
    """They count against a push, and against a run such as a manual deploy whose base is the commit that it judges."""
    is_own_base = checkout.environment.ci and checkout.commits.merge_base == checkout.commits.head
    return checkout.event.name == "push" or is_own_base


def _require_staging(checkout: Checkout, branch: str) -> None:
    """ForgeDock's question is about the staging branch, which a run on the default branch cannot answer."""
    commits, git = checkout.commits, checkout.git
    is_on_base = commits.head == commits.merge_base
    if git and commits.head and is_on_base and not (checkout.change.status or checkout.event.base):
        staging = git.commit(branch) or git.commit(f"origin/{branch}")
        if staging and not git.is_ancestor(staging, commits.head):
            cause = f"the default branch is checked out, and `{branch}` has work that it lacks"
            raise GateError("head-not-checked-out", cause, f"Check out `{branch}`.")


def _label_facts(sources: Sources, runs: TestRuns, saved: LabelBaseline) -> LabelFacts:
    run, base, ran = runs.recorded.get(sources.label), saved.results, None
    if run and run.base_attempts:
        # A run of the base outranks any baseline, which may be of an ancestor or from another kind of machine.
        ran = settle(fold_base(run.base_attempts, not run.no_base), sources.checkout, sources.config, sources.label)
        base = ran if base is None or not (ran.is_partial or run.no_base) else overlaid(base, ran)
    is_exact = saved.is_exact or base is ran
    comparison = compare_followed(runs.results[sources.label], base, sources, is_exact)
    if runs.errors:  # with a report unread, its tests would seem to be gone
        comparison = comparison._replace(removed=())
    places = _places(sources, comparison)
    gone, silenced = gone_tests(comparison, places, sources, is_exact), silenced_tests(comparison, sources, ran)
    has_base, commands = bool(sources.checkout.commits.base), _commands(sources, comparison, places)
    facts = LabelFacts(comparison, places, run, list(gone), list(silenced), saved.history, has_base, commands)
    if not (ran and comparison.old):
        return facts
    return facts._replace(may_run_the_head=may_run_the_head(sources, comparison, places))


def _unreported(checkout: Checkout, labels: Sequence[LabelFacts]) -> list[str]:
    """Where Gate did not see the tests end. A baseline already accounts for every package that it has."""
    heads = [label.comparison.head for label in labels]
    if not (unwatched := [label for label in labels if label.comparison.head.packages and not label.run]):
        return []
    reported = {package for head in heads for package in (*head.packages, *head.groups)}
    if not all(label.comparison.base for label in unwatched):
        return unreported_packages(checkout, reported, checkout.files.paths)
    added = (path for path, how in checkout.change.status.items() if how in "A?")
    return unreported_packages(checkout, reported, added)


def _commands(sources: Sources, comparison: Comparison, places: Mapping[TestId, Place]) -> Mapping[TestId, str]:
    if not (failures := (*comparison.new, *comparison.old, *comparison.flaky)):
        return {}
    reproducer = Reproducer(sources.head, sources.label, sources.suite)
    return {failure.id: reproducer.command(failure, places[failure.id]) for failure in failures}


def _places(sources: Sources, comparison: Comparison) -> Mapping[TestId, Place]:
    head, locate = comparison.head, partial(sources.head.place, folders=sources.folders)
    others = (*comparison.fixed, *comparison.silenced, *comparison.removed)
    places = {test: locate(test, comparison.base or head) for test in others}
    for failure in (*comparison.new, *comparison.old, *comparison.flaky):
        places[failure.id] = locate(failure.id, head, failure=failure)
    if (whole := ("", WHOLE_SUITE)) in places and comparison.label:
        places[whole] = places[whole]._replace(subject=comparison.label)
    return places
