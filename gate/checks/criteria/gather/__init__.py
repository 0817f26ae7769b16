"""Facts for the criteria check: what was asked for, which tests ran, and every link between the two."""

from collections.abc import Iterator, Mapping, Sequence

from gate.checks.criteria.facts import CriteriaFacts, Group, Origin, Outcome
from gate.checks.criteria.gather.documents import document_origins, other_features
from gate.checks.criteria.gather.issues import claims, issue_origins
from gate.checks.criteria.gather.sweep import gather_sweeps
from gate.checks.criteria.judge.identity import entries
from gate.checks.criteria.judge.linking import recorded_references
from gate.checks.criteria.judge.references import readings
from gate.checks.tests.formats.results import WHOLE_SUITE, Results
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.runs import commanded_suites, gather_test_runs, prefetch_tests
from gate.core.model import Finding, GateError
from gate.session import Session

_DEFAULT_SOURCES = ("issues",)


def prefetch(session: Session) -> None:
    prefetch_tests(session)


def _wants_proof(session: Session) -> bool:
    return session.options.prove or session.config.section("criteria").get("require") == "proven"


def record(session: Session) -> None:
    if _wants_proof(session) and not session.documentation_only:
        from gate.checks.criteria.record import record_proofs

        record_proofs(session)


def gather(session: Session, for_fill: bool = False) -> CriteriaFacts:
    facts = gather_links(session, for_fill)
    if facts.skip_reason:
        return facts
    for error in gather_test_runs(session).errors:
        if error.code != "no-reports":
            raise GateError(error.code, f"no criterion can be judged without the tests: {error}", error.fix)
    if (commanded_suites(session) or _wants_proof(session)) and not for_fill:
        from gate.checks.criteria.gather.proofs import gather_proofs

        facts = facts._replace(proofs=gather_proofs(session, required=_wants_proof(session)))
    return facts._replace(sweeps=gather_sweeps(session, facts.origins))


def gather_links(session: Session, for_fill: bool = False) -> CriteriaFacts:
    """Enough to link criteria to whichever tests have run so far."""
    settings = session.config.section("criteria")
    sources = session.options.criteria or settings.get("from") or _DEFAULT_SOURCES
    findings: list[Finding] = []
    patterns = [source for source in sources if source.lower() != "issues"]
    origins = document_origins(session, patterns, findings)
    runs = gather_test_runs(session)
    if runs.skip_reason and not for_fill:
        return CriteriaFacts(findings=findings, skip_reason=runs.skip_reason)
    issues = issue_origins(session, findings) if len(patterns) < len(sources) else []
    if not (origins := [origin for origin in (*(issues or ()), *origins) if origin.stated]):
        return CriteriaFacts(
            findings=findings, skip_reason="no-bundle-prs" if issues is None else "no-acceptance-criteria"
        )
    claimed = claims(session, findings)
    return CriteriaFacts(
        origins,
        require=settings.get("require", "test"),
        groups=list(groups_of(session, runs.results) if runs.results else _unrun_groups(session)),
        results=runs.results,
        suite_types=_suite_types(session),
        claims=claimed,
        defined=_defined(session, origins, [claim.test for claim in claimed]),
        other_features=other_features(session, origins),
        findings=findings,
    )


def groups_of(session: Session, results: Mapping[str, Results]) -> Iterator[Group]:
    finder = locator(session)
    for label, run in results.items():
        folders = finder.folders(label)
        failed: dict[str, list[str]] = {}
        for failure in run.failures:
            failed.setdefault(failure.group, []).append(failure.name)
        for group in sorted(run.groups):
            names: dict[Outcome, Sequence[str]] = {
                "passed": run.passed.of(group),
                "skipped": run.skipped.of(group),
                "failed": failed.get(group, ()),
            }
            if not group:
                names = {outcome: [name for name in each if name != WHOLE_SUITE] for outcome, each in names.items()}
            yield Group(label, group, *finder.home(group, run.files.get(group, ""), folders), names)


def _unrun_groups(session: Session) -> Iterator[Group]:
    """With no results at all, the tests in the source can still show which links are sound."""
    finder = locator(session)
    return (Group("", file, file, file, {"unrun": list(finder.definitions(file))}) for file in finder.test_files)


def _suite_types(session: Session) -> dict[str, Sequence[str]]:
    """The base's word wins: a change cannot declare that a suite covers its criteria."""
    policy = session.policy
    types: dict[str, Sequence[str]] = {suite.name: suite.type for suite in session.config.suites}
    return types | {policy.successors.get(suite.name, suite.name) or "": suite.type for suite in policy.base_suites}


def _defined(session: Session, origins: Sequence[Origin], claimed: Sequence[str]) -> dict[str, object]:
    written = [one for origin in origins for stated in origin.stated for one in stated.criterion.tests]
    recorded = [one for origin in origins for entry in entries(origin.history) for one in recorded_references(entry)]
    files = {readings(one)[0].file for one in (*written, *recorded, *claimed)}
    resolved = {file: session.files.resolve(file) for file in files if file and not file.endswith(".py")}
    # A bare title may be in any test file.
    if any(" " in one and not readings(one)[0].file for one in (*written, *recorded, *claimed)):
        resolved |= {file: file for file in locator(session).test_files if not file.endswith(".py")}
    return {file: locator(session).definitions(path) for file, path in resolved.items() if path}
