"""Facts for the tests check: each label's results beside its base, and where the notable tests live."""

from collections.abc import Collection, Mapping

from gate.checks.tests.compare import Comparison, compare
from gate.checks.tests.facts import LabelFacts, Place, TestFacts
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE, Results
from gate.checks.tests.gather.baseline import baseline_files, gather_baseline, prefetch_baseline
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.regroup import follow_renames
from gate.checks.tests.gather.runs import TestRuns, gather_test_runs, prefetch_tests, report_files, settle
from gate.core.model import Finding, GateError
from gate.session import Session


def prefetch(session: Session) -> None:
    prefetch_tests(session)
    prefetch_baseline(session)


def record(session: Session) -> None:
    from gate.checks.tests.record import record_suites

    record_suites(session)


def gather(session: Session) -> TestFacts:
    runs = gather_test_runs(session)
    if session.config.staging_branch:
        _require_staging(session, session.config.staging_branch)
    if runs.skip_reason:
        return TestFacts(skip_reason=runs.skip_reason, regressions=_regressions(session))
    if runs.errors and not runs.results:
        return TestFacts(findings=[error.finding("tests") for error in runs.errors])
    for _, path in baseline_files(session):
        if any(map(path.samefile, report_files(session))):
            cause = "named both as this commit's report and as the baseline, which would excuse every failure"
            raise GateError(
                "untrusted-evidence", cause, "Make the two globs name different files.", session.name_of(path)
            )
    baseline = gather_baseline(session)
    bases = base_results(session, runs.results)
    findings = [error.finding("tests") for error in runs.errors]
    if not (runs.errors or session.documentation_only):
        findings += [_missing_label(label) for label in sorted(bases) if label not in runs.results]
    findings += [finding for run in runs.recorded.values() for finding in run.findings]
    return TestFacts(
        labels=[_label_facts(session, runs, label, bases.get(label)) for label in runs.results],
        policy=session.config.section("tests"),
        edited=frozenset(session.change.status),
        base_known=session.commits.base is not None,
        regressions=_regressions(session),
        baseline_origin=baseline.origin if baseline else "",
        findings=findings,
    )


def _regressions(session: Session) -> frozenset[str]:
    """They count against a push, and against a run such as a manual deploy whose base is the commit that it judges."""
    is_own_base = session.environment.ci and session.commits.merge_base == session.commits.head
    baseline = gather_baseline(session) if session.event.name == "push" or is_own_base else None
    return baseline.regressions if baseline else frozenset()


def _require_staging(session: Session, branch: str) -> None:
    """ForgeDock's question is about the staging branch, which a run on the default branch cannot answer."""
    commits, git = session.commits, session.git
    if (
        git
        and commits.head
        and commits.head == commits.merge_base
        and not (session.change.status or session.event.base)
    ):
        staging = git.commit(branch) or git.commit(f"origin/{branch}")
        if staging and not git.is_ancestor(staging, commits.head):
            cause = f"the default branch is checked out, and `{branch}` has work that it lacks"
            raise GateError("head-not-checked-out", cause, f"Check out `{branch}`.")


def base_results(session: Session, labels: Collection[str]) -> dict[str, Results]:
    """The baseline's results under the head's labels. Dropped suites are the policy's finding, not a missing label."""
    baseline = gather_baseline(session)
    saved = dict(baseline.tests) if baseline else {}
    if list(saved) == [""] and len(labels) == 1:
        saved = dict.fromkeys(labels, saved[""])
    renamed = ((session.policy.successors.get(label, label), results) for label, results in saved.items())
    return {label: settle(results, session, label) for label, results in renamed if label is not None}


def _missing_label(label: str) -> Finding:
    message = f"the baseline has tests {f'labelled `{label}`' if label else 'with no label'}, and this run has none"
    fix = "Add that report under the same label. If the label is meant to go, run once with `baseline: none`."
    return Finding("tests", "missing-label", "error", label, message, fix, fault=True)


def _label_facts(session: Session, runs: TestRuns, label: str, base: Results | None) -> LabelFacts:
    run = runs.recorded.get(label)
    if base is None and run and run.base:
        base = settle(run.base, session, label)
    comparison = compare(label, runs.results[label], base and follow_renames(base, session))
    if runs.errors:  # with a report unread, its tests would seem to be gone
        comparison = comparison._replace(removed=())
    no_base = (run and run.no_base) or "there is no baseline to compare with"
    facts = LabelFacts(comparison, _places(session, comparison), no_base)
    return facts._replace(culprits=run.culprits, stops_at_failure=run.may_have_stopped) if run else facts


def _places(session: Session, comparison: Comparison) -> Mapping[TestId, Place]:
    failures = [*comparison.new, *comparison.old, *comparison.flaky]
    others = [*comparison.fixed, *comparison.silenced, *comparison.removed]
    if not (failures or others):
        return {}
    finder, head = locator(session), comparison.head
    folders = finder.folders(comparison.label)
    places = {test: finder.place(test, comparison.base or head, folders) for test in others}
    places |= {one.id: finder.place(one.id, head, folders, one) for one in failures}
    if (whole := ("", WHOLE_SUITE)) in places and comparison.label:
        places[whole] = places[whole]._replace(subject=comparison.label)
    return places
