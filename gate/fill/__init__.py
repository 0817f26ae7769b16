"""`gate fill`: an agent proposes tests for the open gaps, and Gate believes only what the suite then shows."""

import time
from collections.abc import Sequence

from gate.checks.criteria import gather as criteria
from gate.checks.criteria.facts import CriteriaFacts
from gate.checks.criteria.judge import Feature, trace
from gate.checks.criteria.judge.findings import project_language
from gate.checks.criteria.publish import write_back
from gate.checks.registry import CHECKS
from gate.checks.tests.gather.runs import commanded_suites
from gate.core import console
from gate.core.files import hand_back, write_atomic
from gate.core.model import GateError
from gate.core.words import suggest
from gate.fill.agent import Agent
from gate.fill.briefs import ROLES, Briefs
from gate.fill.tasks import criteria_tasks
from gate.fill.workbench import Workbench
from gate.fill.workflow import Outcome, Workflow
from gate.runner import record
from gate.runner.worktree import temporary_worktree
from gate.session import Session

_ADDED = ("test-added", "testability-change")


def fill(session: Session, command: str | None, slug: str | None, timeout: float) -> None:
    """With no command, only write the briefs."""
    if command is None:
        _print_briefs(session, slug)
        return
    if not commanded_suites(session):
        fix = "Add a suite with a `command` to gate.yml, or run `gate init`."
        raise GateError("bad-config", "`gate fill` runs the tests itself, and no suite is configured", fix)
    started, facts = time.time(), _judge_afresh(session)
    features = _chosen(facts, slug)
    outcomes: dict[str, dict[str, Outcome]] = {feature.origin.name: {} for feature in features}
    with temporary_worktree(session) as worktree:
        bench = Workbench(worktree, facts)
        for feature in features:
            agent = Agent(command, timeout, bench, Briefs(session, feature))
            Workflow(agent, bench, feature, outcomes[feature.origin.name]).run()
    session.look_again()
    after = {feature.origin.name: feature for feature in _chosen(_judge_afresh(session), slug)}
    for feature in features:
        _conclude(session, feature, after[feature.origin.name], outcomes[feature.origin.name])
    hand_back(session.root, started)


def _judge_afresh(session: Session) -> CriteriaFacts:
    session.documentation_only = False  # a change that only adds criteria is just when tests are wanted
    record(session, CHECKS[:1])
    return criteria.gather(session, for_fill=True)


def _chosen(facts: CriteriaFacts, slug: str | None) -> Sequence[Feature]:
    if not facts.origins:
        raise GateError("no-criteria", "there are no criteria to work on", "Name their documents with `--criteria`.")
    features = trace(facts)[0]
    if chosen := [feature for feature in features if slug in (None, feature.origin.name)]:
        return chosen
    raise GateError(
        "bad-option", f"no feature is named `{slug}`", suggest(slug or "", (one.origin.name for one in features))
    )


def _print_briefs(session: Session, slug: str | None) -> None:
    facts = criteria.gather_links(session, for_fill=True)
    for feature in _chosen(facts, slug):
        every = criteria_tasks(feature, project_language(facts))
        for role in ROLES:
            path = session.output("briefs") / feature.origin.name.lstrip("#") / f"{role}.md"
            tasks = [task for task in every if role == "validator" or not task.linked]
            write_atomic(path, Briefs(session, feature).write(role, tasks))
            console.write(console.inert(session.name_of(path)))


def _conclude(session: Session, before: Feature, after: Feature, outcomes: dict[str, Outcome]) -> None:
    """The last word is the run in the user's own tree."""
    statuses = {item.id: item.status for item in after.items}
    for key, outcome in outcomes.items():
        if outcome.fields.get("status") in _ADDED and statuses.get(key, "covered") != "covered":
            outcomes[key] = Outcome(outcome.id, "its new test passed in the worktree, but not in your checkout", {})
    console.write(console.inert(f"\n{before.origin.name}:" + ("" if outcomes else " nothing to do")))
    for key, outcome in outcomes.items():
        status = outcome.fields.get("status") or statuses.get(key, "gap")
        console.write(console.inert(f"  {outcome.id:8}{status:20}{' '.join(outcome.remark.split())}".rstrip()))
    if after.origin.history_path:
        fields = {key: outcome.fields or {"finding": outcome.remark} for key, outcome in outcomes.items()}
        write_back(after, session, fields, before.sweep)
        console.write(console.inert(f"  Recorded in {after.origin.history_path}"))
