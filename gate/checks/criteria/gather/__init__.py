"""Facts for the criteria check: what was asked for, which tests ran, and every link between the two."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from gate.checks import mutation
from gate.checks.criteria.facts import CriteriaFacts, Group, Origin, Outcome
from gate.checks.criteria.formats.covers import parse_covers, unread_covers
from gate.checks.criteria.gather.documents import deleted_origins, document_origins, other_features
from gate.checks.criteria.gather.issues import issue_origins, pull_bodies
from gate.checks.criteria.gather.sweep import gather_sweeps
from gate.checks.criteria.judge import trace
from gate.checks.criteria.judge.identity import entries
from gate.checks.criteria.judge.linking import recorded_references
from gate.checks.criteria.judge.mutants import linked_keys
from gate.checks.criteria.judge.references import readings
from gate.checks.inputs import Inputs
from gate.checks.integrity.gather import empty_test_ids
from gate.checks.tests.formats.results import WHOLE_SUITE, Results
from gate.checks.tests.gather.places import Locator, locator
from gate.checks.tests.gather.runs import gather_test_runs, prefetch_tests
from gate.checks.tests.gather.suites import commanded_suites
from gate.config import Config
from gate.config.policy import Policy
from gate.core.grouping import grouped
from gate.core.model import GateError
from gate.core.options import Options
lazy from gate.checks.criteria.gather.proofs import gather_proofs

_DEFAULT_SOURCES = ("issues",)

prefetch = prefetch_tests


def wants_proof(options: Options, config: Config) -> bool:
    return options.prove or config.section("criteria").get("require") == "proven"


def gather(inputs: Inputs, for_fill: bool = False) -> CriteriaFacts:
    facts = gather_links(inputs, for_fill)
    if facts.skip_reason:
        return facts
    for error in gather_test_runs(inputs).errors:
        if error.code != "no-reports":
            raise GateError(error.code, f"no criterion can be judged without the tests: {error}", error.fix)
    required = wants_proof(inputs.options, inputs.config)
    if (required or commanded_suites(inputs.options, inputs.config)) and not for_fill:
        facts = facts._replace(proofs=gather_proofs(inputs, required))
    if mutation.CHECK.is_requested(inputs) and not for_fill:
        with suppress(GateError):  # the mutation check reports it
            facts = facts._replace(mutants=mutation.CHECK.module("gather").gather(inputs).mutants)
    return facts._replace(sweeps=gather_sweeps(inputs, facts.origins))


def linked_tests(inputs: Inputs) -> list[set[str]]:
    """Each criterion's tests, for the mutation check to try by themselves."""
    try:
        return [keys for feature in trace(gather_links(inputs))[0] for keys in map(linked_keys, feature.items) if keys]
    except GateError:  # the criteria check reports it
        return []


def gather_links(inputs: Inputs, for_fill: bool = False) -> CriteriaFacts:
    """Gather just enough to link criteria to whichever tests have run so far."""
    settings = inputs.config.section("criteria")
    sources = inputs.options.criteria or settings.get("from") or _DEFAULT_SOURCES
    patterns = [source for source in sources if source.lower() != "issues"]
    documents, runs = document_origins(inputs.checkout, inputs.reader, patterns), gather_test_runs(inputs)
    facts = CriteriaFacts(documents, deleted=deleted_origins(inputs.checkout, patterns, documents))
    if runs.skip_reason and not for_fill:
        return facts._replace(skip_reason=runs.skip_reason)
    reads_issues = len(patterns) < len(sources)
    issues = issue_origins(inputs.remote) if reads_issues else []
    origins = [origin for origin in (*(issues or ()), *documents) if origin.stated]
    blank = [origin for origin in issues or () if not origin.stated]
    facts = facts._replace(origins=origins, blank_origins=blank, about_bundle=reads_issues)
    if not (origins or facts.deleted):
        return facts._replace(skip_reason="no-bundle-prs" if issues is None else "no-acceptance-criteria")
    places, bodies = locator(inputs.checkout, inputs.config), pull_bodies(inputs.remote)
    claimed = [claim for body in bodies for claim in parse_covers(body)]
    return facts._replace(
        require=settings.get("require", "test"),
        hedges_waive=inputs.config.forge and settings.get("require") == "suite",
        groups=list(groups_of(places, runs.results) if runs.results else _unrun_groups(places)),
        results=runs.results,
        empty_tests=empty_test_ids(inputs.checkout, inputs.policy, runs.results),
        suite_types=_suite_types(inputs.policy),
        claims=claimed,
        defined=_defined(places, [*origins, *facts.deleted], [claim.test for claim in claimed]),
        other_features=other_features(inputs.checkout, origins),
        unread_claims=[line for body in bodies for line in unread_covers(body)],
    )


def groups_of(places: Locator, results: Mapping[str, Results]) -> Iterator[Group]:
    for label, run in results.items():
        folders = places.folders(label)
        failed = grouped(failure.id for failure in run.failures)
        for group in sorted(run.groups):
            names: dict[Outcome, Sequence[str]] = {
                "passed": run.passed.of(group),
                "skipped": run.skipped.of(group),
                "failed": failed.get(group, ()),
            }
            if not group:
                names = {outcome: [name for name in each if name != WHOLE_SUITE] for outcome, each in names.items()}
            yield Group(label, group, *places.home(group, run.files.get(group, ""), folders), names)


def _unrun_groups(places: Locator) -> Iterator[Group]:
    """With no results at all, the tests in the source can still show which links are sound."""
    return (Group("", file, file, file, {"unrun": list(places.definitions(file))}) for file in places.test_files)


def _suite_types(policy: Policy) -> dict[str, Sequence[str]]:
    """The base's types win, so that a change cannot declare that a suite covers its criteria."""
    types: dict[str, Sequence[str]] = {suite.name: suite.type for suite in policy.config.suites}
    return types | {policy.name_at_head(suite.name) or "": suite.type for suite in policy.base_suites}


def _defined(places: Locator, origins: Sequence[Origin], claimed: Sequence[str]) -> dict[str, object]:
    stated = (entry for origin in origins for entry in (*origin.stated, *(origin.at_base or ())))
    written = [test for entry in stated for test in entry.criterion.tests]
    recorded = [test for origin in origins for entry in entries(origin.history) for test in recorded_references(entry)]
    references = [*written, *recorded, *claimed]
    files = {readings(test)[0].file for test in references}
    resolved = {file: places.checkout.files.resolve(file) for file in files if file and not file.endswith(".py")}
    # A bare title may be in any test file.
    if any(" " in test and not readings(test)[0].file for test in references):
        resolved |= {file: file for file in places.test_files if not file.endswith(".py")}
    return {file: places.definitions(path) for file, path in resolved.items() if path}
