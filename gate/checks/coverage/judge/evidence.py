"""Findings about the evidence itself: unreadable or dropped reports, paths that do not map, and Vibe Test's state."""

from collections.abc import Iterator

from gate.checks.coverage.facts import CoverageFacts, Patch, finding
from gate.checks.coverage.mapping import PATH_FIX, ambiguity_error
from gate.core.grouping import grouped
from gate.core.model import Finding
from gate.core.words import some, some_quoted


def evidence_findings(facts: CoverageFacts) -> Iterator[Finding]:
    for suite in facts.dropped_suites:
        message = f"this change drops the coverage report of the suite `{suite}`"
        fix = "Restore it, or have a maintainer override if it is meant to go."
        yield finding("coverage-dropped", "error", suite, message, fix, file=facts.config_path)
    for suite in facts.relevelled_suites:
        message = f"this change alters the level of the suite `{suite}`; the base's was applied"
        fix = "Nothing to do: the new level applies once it is merged."
        yield finding("policy-changed", "notice", suite, message, fix, file=facts.config_path)
    for name, reason in facts.policy.audit_objections:
        fix = "Run Vibe Test's audit again, or set `coverage.tier` and `coverage.app_type` in gate.yml."
        yield finding("audit-ignored", "warning", name, f"the audit was set aside: {reason}", fix)
    yield from (error.finding("coverage") for error in facts.errors)
    yield from _path_findings(facts)
    yield from _exclusion_findings(facts)
    fix = "Give Gate the report itself with `--coverage FILE`, made with `c8 --all`."
    if facts.state and facts.state.is_cherry_picked:
        message = "Vibe Test found that its report leaves out too many source files"
        yield finding("cherry-picked-denominator", "error", facts.state.file, message, fix)
    elif facts.state and facts.state.is_unknown:
        message = "nothing says how many files were measured, so Gate cannot check that they are most of them"
        yield finding("denominator-unchecked", "error", facts.state.file, message, fix, fault=True)


def _exclusion_findings(facts: CoverageFacts) -> Iterator[Finding]:
    for path, added in grouped(facts.exclusions).items():
        entries = some([f"`{new.value}` to `{new.setting}`" for new in added])
        message = f"this change hides code from the coverage tool: it adds {entries}"
        fix = "Check that no test could run that code. Changed lines that it hides count as uncovered."
        yield finding("coverage-suppressed", "warning", path, message, fix, file=path)


def _path_findings(facts: CoverageFacts) -> Iterator[Finding]:
    """A path that may mean a file of an enforced patch is an error."""
    patch = (facts.policy.patch and facts.patch) or Patch()
    at_stake = {file.path for file in patch.files if file.omitted and file.missed}.union(patch.unmeasured)
    for problems in facts.path_problems:
        for reported, candidates in problems.ambiguous.items():
            found = ambiguity_error(problems.report, reported, candidates).finding("coverage")
            is_harmless = at_stake.isdisjoint(candidates)
            yield found._replace(severity="warning", fault=False, cause=problems.report) if is_harmless else found
        if problems.unmatched:
            message = f"left out, because the repository has no such file: {some_quoted(problems.unmatched)}"
            yield finding("unmatched-coverage", "warning", problems.report, message, PATH_FIX)
