"""Facts for the coverage check, from reports or else from Vibe Test's state."""

from collections.abc import Mapping
from contextlib import suppress

from gate.checks.coverage import STATE_FOLDER, is_requested
from gate.checks.coverage.facts import CoverageFacts, Measure, measure
from gate.checks.coverage.formats import FORMATS
from gate.checks.coverage.formats.lines import FileLines, added, merge
from gate.checks.coverage.gather import sources
from gate.checks.coverage.gather.exclusions import new_exclusions
from gate.checks.coverage.gather.fit import require_fit
from gate.checks.coverage.gather.policy import drops_every_report, gather_policy, suite_changes
from gate.checks.coverage.gather.reports import Reports, gather_reports, is_named, prefetch
from gate.checks.coverage.gather.scope import SourceTree, source_tree
from gate.checks.inputs import Inputs
from gate.checks.tests.gather.baseline import gather_baseline
from gate.checks.tests.gather.suites import is_needed
from gate.core.grouping import grouped
from gate.core.model import GateError
from gate.core.words import some_quoted
lazy from gate.checks.coverage.gather.vibe_test import with_state

__all__ = ["gather", "gather_line_coverage", "prefetch", "read_ahead"]


def read_ahead(inputs: Inputs) -> None:
    sources.source_diff(tree := source_tree(inputs.checkout, inputs.config))
    if _is_enforced(inputs):
        tree.read_ahead()


def _is_enforced(inputs: Inputs) -> bool:
    return bool(inputs.options.only or is_requested(inputs))


def gather(inputs: Inputs) -> CoverageFacts:
    facts = suite_changes(inputs.policy)._replace(enforced=_is_enforced(inputs))
    try:
        if facts.enforced:
            facts = facts._replace(policy=gather_policy(inputs))
        return _with_coverage(inputs, facts)
    except GateError as error:
        return facts._replace(errors=[error])


def gather_line_coverage(inputs: Inputs) -> Mapping[str, FileLines] | None:
    """Line detail by repository path, for other checks. None unless every report could be read."""
    try:
        reports = gather_reports(inputs)
    except GateError:
        return None
    merged = _merged(source_tree(inputs.checkout, inputs.config), reports)
    files = {path: lines for path, lines in merged.items() if lines.has_lines}
    return files if not reports.errors and any(lines.total for lines in files.values()) else None


def _with_coverage(inputs: Inputs, facts: CoverageFacts) -> CoverageFacts:
    if is_named(inputs.options, inputs.config) or not inputs.checkout.path(f"{STATE_FOLDER}/coverage.json").exists():
        return _from_reports(inputs, facts)
    try:
        reported = _from_reports(inputs, facts)
    except GateError as error:
        reported = facts._replace(errors=[error])
    try:
        return with_state(inputs, reported if reported.levels else facts)
    except GateError:
        if gather_reports(inputs).is_absent and not reported.skip_reason:
            raise
        return reported


def _from_reports(inputs: Inputs, facts: CoverageFacts) -> CoverageFacts:
    reports = gather_reports(inputs)
    if reports.is_absent and inputs.documentation_only:
        return facts._replace(skip_reason="no-executable-changes")
    if reports.errors:
        return facts._replace(errors=reports.errors)
    if reports.mapped:
        return _with_reports(inputs, facts, reports)
    if not facts.enforced:
        return facts._replace(skip_reason="not-enforced")
    if any(suite.coverage and not is_needed(suite, inputs) for suite in inputs.config.suites):
        return facts._replace(skip_reason="no-suite-needed")
    if drops_every_report(inputs.policy):
        return facts._replace(skip_reason="coverage-dropped")
    fix = (
        "Have your tests write one before Gate runs, for example `pytest --cov --cov-report=xml`, "
        f"or name it with `--coverage GLOB` (the action's `coverage` input). Gate reads {FORMATS}."
    )
    raise GateError("no-coverage", "no coverage report was named, and none was found", fix)


def _with_reports(inputs: Inputs, facts: CoverageFacts, reports: Reports) -> CoverageFacts:
    tree = source_tree(inputs.checkout, inputs.config)
    files = _merged(tree, reports)
    for report in reports.mapped:
        require_fit(tree, report, files)
    total = measure(files | _ambiguous(reports, tree))
    levels = {report.level for report in reports.mapped}
    measures = {"": total} if levels == {""} else {level: _level(tree, reports, level, files) for level in levels}
    for level, found in sorted(measures.items()):
        if not found.lines:
            name = next(report.name for report in reports.mapped if report.level == level)
            cause = "measures no line of source: its files are empty, tests, generated, vendored or excluded"
            raise GateError("empty-coverage", cause, "Point the coverage tool at the source folders.", name)
    is_expected, facts = sources.gather_expectation(tree, files), facts._replace(levels=measures, total=total)
    try:
        facts = facts._replace(patch=sources.gather_patch(tree, files, is_expected))
    except GateError as error:
        if facts.policy.patch is not None or error.code not in ("no-base", "no-line-data"):
            raise
    return facts._replace(
        source=some_quoted(dict.fromkeys(report.name for report in reports.mapped), 3),
        denominators=sources.gather_denominators(tree, facts, files, is_expected, reports),
        exclusions=new_exclusions(inputs.checkout),
        base_percent=_base_percent(inputs),
        path_problems=list(sources.path_problems(tree, reports)),
    )


def _merged(tree: SourceTree, reports: Reports) -> dict[str, FileLines]:
    records = grouped(pair for report in reports.mapped for pair in report.files)
    files = {path: merge(group) for path, group in records.items()}
    # Go's profiles include generated code, and its tools have no setting to leave it out.
    in_blocks = (path for path, lines in files.items() if lines.blocks)
    marked = {path for path in in_blocks if tree.is_generated(path, tree.text(path))}
    counted = (path for path in files if tree.counts(path) and path not in marked)
    return {path: files[path].without(tree.inline_tests(path)) for path in counted}


def _ambiguous(reports: Reports, tree: SourceTree) -> dict[str, FileLines]:
    """Whichever file such a path means, its lines are the repository's, so they count in the totals."""
    counted = (path for report in reports.mapped for path in report.ambiguous if any(map(tree.counts, path.candidates)))
    files = grouped((" or ".join(path.candidates), path.lines) for path in counted)
    return {name: added(records) for name, records in files.items()}


def _level(tree: SourceTree, reports: Reports, level: str, everything: Mapping[str, FileLines]) -> Measure:
    """A level cannot look better by leaving out files that another level shows to exist."""
    own = reports._replace(mapped=[report for report in reports.mapped if report.level == level])
    files = _merged(tree, own)
    units = {tree.unit(path) for path, lines in files.items() if lines.total}
    unseen = {path: FileLines(lines.total, 0) for path, lines in everything.items() if tree.unit(path) in units}
    return measure(unseen | files | _ambiguous(own, tree))


def _base_percent(inputs: Inputs) -> float | None:
    with suppress(GateError):  # the trend only informs; the tests check reports a bad baseline
        baseline = gather_baseline(inputs)
        percent = baseline.coverage.get("line_percent") if baseline else None
        if isinstance(percent, int | float) and 0 <= percent <= 100:
            return percent
    return None
