"""`gate fill`: an agent proposes tests for the open gaps, and Gate believes only what the suite then shows."""

import time
from collections.abc import Sequence

from gate.checks import mutation, tests
from gate.checks.criteria import CHECK as CRITERIA
from gate.checks.criteria import gather as criteria
from gate.checks.criteria.facts import CriteriaFacts, Origin
from gate.checks.criteria.judge import Feature, trace
from gate.checks.criteria.judge.findings import project_language
from gate.checks.criteria.publish import with_folders, write_back
from gate.checks.inputs import Inputs
from gate.checks.mutation.gather import gather as gather_mutants
from gate.checks.registry import record
from gate.checks.tests.gather.suites import commanded_suites
from gate.core import console
from gate.core.files import chown_to_owner, write_atomic
from gate.core.model import GateError
from gate.core.words import one_line, suggest
from gate.fill.agent import Agent
from gate.fill.briefs import ROLES, write_brief
from gate.fill.survivors import ORIGIN, fill_survivors, survivor_tasks, survivors_of
from gate.fill.tasks import Task, criteria_tasks
from gate.fill.workbench import Workbench
from gate.fill.workflow import Outcome, Workflow
from gate.repo.checkout import Checkout
from gate.runner.worktree import temporary_worktree

_ADDED = ("test-added", "testability-change")


def fill(inputs: Inputs, command: str | None, slug: str | None, timeout: float) -> None:
    """With no command, only write the briefs."""
    if command is None:
        _print_briefs(inputs, slug)
        return
    if not commanded_suites(inputs.options, inputs.config):
        fix = "Add a suite with a `command` to gate.yml, or run `gate init`."
        raise GateError("bad-config", "`gate fill` runs the tests itself, and no suite is configured", fix)
    started, inputs = time.time(), _with_suites_run(inputs)
    has_mutants, has_criteria = _wants_mutants(inputs, slug), _wants_criteria(inputs, slug)
    facts = criteria.gather(inputs, for_fill=True) if has_criteria else CriteriaFacts()
    features = _chosen(facts, slug) if has_criteria else []
    survivors = survivors_of(gather_mutants(record(inputs, [mutation.CHECK])).mutants) if has_mutants else []
    with temporary_worktree(inputs.checkout) as worktree:
        bench = Workbench(inputs, worktree, facts)
        if has_mutants:  # first, since a testability change would move the code that they edit
            fill_survivors(Agent(command, timeout, bench, ORIGIN), survivors)
        outcomes = [Workflow(Agent(command, timeout, bench, feature.origin), feature).run() for feature in features]
    inputs = _with_suites_run(inputs.refreshed())
    judged = _chosen(criteria.gather(inputs, for_fill=True), slug) if has_criteria else []
    after = {feature.origin.key: feature for feature in judged}
    for feature, own in zip(features, outcomes, strict=True):
        _conclude(inputs.checkout, feature, after[feature.origin.key], own)
    chown_to_owner(inputs.checkout.root, started)


def _wants_mutants(inputs: Inputs, slug: str | None) -> bool:
    return slug is None and bool(mutation.CHECK.is_requested(inputs))


def _wants_criteria(inputs: Inputs, slug: str | None) -> bool:
    return bool(CRITERIA.is_requested(inputs)) or not _wants_mutants(inputs, slug)


def _with_suites_run(inputs: Inputs) -> Inputs:
    # A change that only adds criteria is just when tests are wanted, so nothing counts as documentation.
    config = inputs.config._replace(settings={**inputs.config.settings, "documentation": []})
    policy = inputs.policy._replace(config=config)
    return record(Inputs(inputs.options, policy, inputs.checkout, inputs.reader, inputs.remote), [tests.CHECK])


def _chosen(facts: CriteriaFacts, slug: str | None) -> Sequence[Feature]:
    if not facts.origins:
        raise GateError("no-criteria", "there are no criteria to work on", "Name their documents with `--criteria`.")
    features = trace(facts)[0]
    if chosen := [feature for feature in features if slug in (None, feature.origin.name)]:
        return chosen
    fix = suggest(slug or "", (feature.origin.name for feature in features))
    raise GateError("bad-option", f"no feature is named `{slug}`", fix)


def _print_briefs(inputs: Inputs, slug: str | None) -> None:
    def write(folder: str, origin: Origin, role: str, tasks: Sequence[Task]) -> None:
        path = inputs.checkout.output("briefs") / folder / f"{role}.md"
        write_atomic(path, write_brief(role, tasks, origin, suites, inputs.checkout.files))
        console.write(console.inert(inputs.checkout.name_of(path)))

    suites = commanded_suites(inputs.options, inputs.config)
    if _wants_mutants(inputs, slug):
        try:
            write(ORIGIN.name, ORIGIN, "implementer", survivor_tasks(survivors_of(gather_mutants(inputs).mutants)))
        except GateError as error:
            console.log(f"gate: no brief for mutants: {error}. {error.fix}")
    if _wants_criteria(inputs, slug):
        facts = criteria.gather_links(inputs, for_fill=True)
        for folder, feature in with_folders(_chosen(facts, slug)):
            every = criteria_tasks(feature, project_language(facts))
            for role in ROLES:
                write(folder, feature.origin, role, [task for task in every if role == "validator" or not task.linked])


def _conclude(checkout: Checkout, before: Feature, after: Feature, outcomes: dict[str, Outcome]) -> None:
    """Report and record the outcomes. The run in the user's own tree overrules the one in the worktree."""
    statuses = {item.id: item.status for item in after.items}
    for key, outcome in outcomes.items():
        if outcome.fields.get("status") in _ADDED and statuses.get(key, "covered") != "covered":
            outcomes[key] = Outcome(outcome.id, "its new test passed in the worktree, but not in your checkout", {})
    console.write(console.inert(f"\n{before.origin.name}:" + ("" if outcomes else " nothing to do")))
    for key, outcome in outcomes.items():
        status = outcome.fields.get("status") or statuses.get(key, "gap")
        console.write(console.inert(f"  {outcome.id:8}{status:20}{one_line(outcome.remark)}".rstrip()))
    if after.origin.history_path:
        fields = {key: outcome.fields or {"finding": outcome.remark} for key, outcome in outcomes.items()}
        write_back(after._replace(filled=fields, sweep_before=before.sweep), checkout)
        console.write(console.inert(f"  Recorded in {after.origin.history_path}"))
