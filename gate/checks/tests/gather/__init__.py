"""Facts for the tests check: each label's results beside its base, and where the notable tests live."""

from collections.abc import Collection, Mapping

from gate.checks.inputs import Inputs
from gate.checks.tests.compare import Comparison, compare
from gate.checks.tests.facts import BaselineSource, LabelFacts, Place, TestFacts
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE, Results
from gate.checks.tests.gather.baseline import baseline_files, find_baseline, gather_baseline, prefetch_baseline
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.regroup import follow_renames
from gate.checks.tests.gather.runs import TestRuns, gather_test_runs, prefetch_tests, report_files, settle
from gate.config import Config
from gate.core.model import GateError
from gate.repo.checkout import Checkout


def prefetch(inputs: Inputs) -> None:
    prefetch_tests(inputs)
    prefetch_baseline(inputs)


def gather(inputs: Inputs) -> TestFacts:
    runs = gather_test_runs(inputs)
    if inputs.config.staging_branch:
        _require_staging(inputs.checkout, inputs.config.staging_branch)
    if runs.skip_reason:
        source = find_baseline(inputs)[1] if _counts_regressions(inputs.checkout) else BaselineSource()
        return TestFacts(skip_reason=runs.skip_reason, regressions=_regressions(inputs), baseline=source)
    if runs.errors and not runs.results:
        return TestFacts(errors=runs.errors)
    for _, path in baseline_files(inputs.checkout, inputs.options):
        if any(map(path.samefile, report_files(inputs))):
            cause = "named both as this commit's report and as the baseline, which would excuse every failure"
            raise GateError(
                "untrusted-evidence", cause, "Make the two globs name different files.", inputs.checkout.name_of(path)
            )
    bases = base_results(inputs, runs.results)
    is_whole = not (runs.errors or inputs.documentation_only)
    return TestFacts(
        labels=[_label_facts(inputs.checkout, inputs.config, runs, label, bases.get(label)) for label in runs.results],
        policy=inputs.config.section("tests"),
        edited=frozenset(inputs.checkout.change.status),
        edits_tests=any(map(inputs.checkout.layout.is_test, inputs.checkout.change.status)),
        base_known=inputs.checkout.commits.base is not None,
        regressions=_regressions(inputs),
        baseline=find_baseline(inputs)[1],
        missing_labels=sorted(bases.keys() - runs.results.keys()) if is_whole else (),
        errors=runs.errors,
    )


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
    if (
        git
        and commits.head
        and commits.head == commits.merge_base
        and not (checkout.change.status or checkout.event.base)
    ):
        staging = git.commit(branch) or git.commit(f"origin/{branch}")
        if staging and not git.is_ancestor(staging, commits.head):
            cause = f"the default branch is checked out, and `{branch}` has work that it lacks"
            raise GateError("head-not-checked-out", cause, f"Check out `{branch}`.")


def base_results(inputs: Inputs, labels: Collection[str]) -> dict[str, Results]:
    """The baseline's results under the head's labels. Dropped suites are the policy's finding, not a missing label."""
    baseline = gather_baseline(inputs)
    saved = dict(baseline.tests) if baseline else {}
    if list(saved) == [""] and len(labels) == 1:
        saved = dict.fromkeys(labels, saved[""])
    renamed = ((inputs.policy.name_at_head(label), results) for label, results in saved.items())
    return {
        label: settle(results, inputs.checkout, inputs.config, label) for label, results in renamed if label is not None
    }


def _label_facts(checkout: Checkout, config: Config, runs: TestRuns, label: str, base: Results | None) -> LabelFacts:
    run = runs.recorded.get(label)
    if base is None and run and run.base:
        base = settle(run.base, checkout, config, label)
    comparison = compare(label, runs.results[label], base and follow_renames(base, checkout))
    if runs.errors:  # with a report unread, its tests would seem to be gone
        comparison = comparison._replace(removed=())
    no_base = (run and run.no_base) or "there is no baseline to compare with"
    facts = LabelFacts(comparison, _places(checkout, config, comparison), no_base)
    if run is None:
        return facts
    return facts._replace(
        culprits=run.culprits,
        stops_at_failure=run.may_have_stopped,
        unchecked_services=run.unchecked_services,
        untestable_commits=run.untestable_commits,
    )


def _places(checkout: Checkout, config: Config, comparison: Comparison) -> Mapping[TestId, Place]:
    failures = [*comparison.new, *comparison.old, *comparison.flaky]
    others = [*comparison.fixed, *comparison.silenced, *comparison.removed]
    if not (failures or others):
        return {}
    places, head = locator(checkout, config), comparison.head
    folders = places.folders(comparison.label)
    found = {test: places.place(test, comparison.base or head, folders) for test in others}
    found |= {one.id: places.place(one.id, head, folders, one) for one in failures}
    if (whole := ("", WHOLE_SUITE)) in found and comparison.label:
        found[whole] = found[whole]._replace(subject=comparison.label)
    return found
