"""Reads what `gate run` recorded of each suite."""

import posixpath
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from gate.checks.inputs import Inputs
from gate.checks.tests.attempts import Attempt, fold
from gate.checks.tests.facts import SuiteRun
from gate.checks.tests.formats import read_timed_tests
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.regroup import make_portable
from gate.checks.tests.gather.suites import Job, commanded_suites, is_needed, selected_jobs, shards_of
from gate.config import Suite
from gate.config.commands import may_stop_early
from gate.core.model import GateError
from gate.repo.state import State, States


class SuiteCoverage(NamedTuple):
    suite: Suite
    path: Path
    folder: str  # where in the repository the report was written
    recorded: bool


def definition(suite: Suite) -> dict[str, Any]:
    """The keys that decide what a run does. The others say when to run it and how to read it."""
    return {key: value for key, value in suite._asdict().items() if key not in ("level", "type", "paths", "shards")}


def _job_states(store: States, job: Job) -> list[State]:
    states = store.fresh("suite", job.name, definition(job.suite), f"gate run --suite {shlex.quote(job.name)}")
    for state in states:
        if fault := state.body.get("fault"):
            raise GateError(fault["code"], fault["message"], fault["fix"])
    return states


def suite_states(store: States, suite: Suite) -> list[list[State]]:
    """For each shard, or for the whole suite if it ran in one piece, every machine's record."""
    if suite.shards == 1 or store.has("suite", suite.name):
        return [_job_states(store, Job(suite))]
    shards = [_job_states(store, job) for job in shards_of(suite)]
    plans = {(state.body["attempts"][0].get("listing"), state.body.get("plan")) for state in chain(*shards)}
    if len(plans) > 1:
        cause = f"the shards of `{suite.name}` were split from different tests or durations, so some may not have run"
        raise GateError("stale-state", cause, "Run all of its shards again, on machines that collect the same tests.")
    return shards


def recorded_faults(inputs: Inputs) -> Iterator[GateError]:
    """What kept a suite from starting. A timeout is a result, which `gate check` reports."""
    for job in [] if inputs.documentation_only else selected_jobs(inputs):
        try:
            _job_states(inputs.states, job)
        except GateError as error:
            if error.code in ("command-not-found", "service-down", "bad-config"):
                yield error


def gather_suite_runs(inputs: Inputs, suites: Sequence[Suite], errors: list[GateError]) -> dict[str, SuiteRun]:
    runs = {}
    for suite in suites:
        try:
            recorded = suite_states(inputs.states, suite)
            shards = [[_read(inputs, suite, state) for state in states] for states in recorded]
        except GateError as error:
            if not (inputs.documentation_only and error.code in ("missing-state", "stale-state")):
                errors.append(error)
        else:
            # Of several machines' records, a green one must not stand in for a red entry.
            runs[suite.name] = _joined(list(map(_worst_of, shards)))
    return runs


def _worst_of(runs: Sequence[SuiteRun]) -> SuiteRun:
    worst = max(runs, key=lambda run: len(run.head.failures))
    known = {entry.id for entry in worst.head.failures}
    worst.head.uncounted += [entry for run in runs for entry in run.head.failures if entry.id not in known]
    return worst


def _joined(shards: Sequence[SuiteRun]) -> SuiteRun:
    if len(shards) == 1:
        return shards[0]
    head = Results()
    for shard in shards:
        head.extend(shard.head)
    return SuiteRun(
        head,
        [attempt for shard in shards for attempt in shard.base_attempts],
        next((shard.no_base for shard in shards if shard.no_base), ""),
        {test: culprit for shard in shards for test, culprit in shard.culprits.items()},
        {test: verdict for shard in shards for test, verdict in shard.flakes.items()},
        any(shard.stops_early for shard in shards),
        shards[0].unchecked_services,
        [commit for shard in shards for commit in shard.untestable_commits],
    )


def read_attempts(inputs: Inputs, suite: Suite, state: State, records: Sequence[Mapping[str, Any]]) -> list[Attempt]:
    attempts, places = [], locator(inputs.checkout, inputs.config)
    for record in records:
        results = Results()
        for report in record["reports"]:
            results.extend(inputs.reader.parse(read_timed_tests, inputs.states.cited_file(state, report)))
        portable = make_portable(results, places, suite.name) if record["reports"] else None
        attempts.append(Attempt(**{key: record[key] for key in Attempt._fields[:-1]}, results=portable))
    return attempts


def _read(inputs: Inputs, suite: Suite, state: State) -> SuiteRun:
    body, commits, base, no_base = state.body, inputs.checkout.commits, [], ""
    if recorded := body.get("base"):
        if recorded["commit"] != commits.merge_base and not commits.absent_head:
            no_base = f"the recorded run of the base is of another commit, {recorded['commit'][:7]}"
        else:
            doubt = recorded["doubt"] or recorded.get("failure_doubt")
            no_base = f"the base's run cannot excuse it: {doubt}" if doubt else ""
            base = [] if recorded["doubt"] else read_attempts(inputs, suite, state, recorded["attempts"])
    blame, first = body.get("blame") or {"culprits": [], "untestable": []}, body["attempts"][0]
    culprits = {
        (entry["group"], entry["name"]): {key: value for key, value in entry.items() if key not in ("group", "name")}
        for entry in blame["culprits"]
    }
    return SuiteRun(
        fold(read_attempts(inputs, suite, state, body["attempts"])),
        base,
        no_base,
        culprits,
        {(group, name): verdict for group, name, verdict in body.get("flakes", ())},
        body.get("stops_early", may_stop_early(first["command"], first["output"])),
        body["unchecked_services"],
        blame["untestable"],
        "base" in state.document,
    )


def suite_coverage(inputs: Inputs) -> list[SuiteCoverage]:
    found, checkout = [], inputs.checkout
    commanded = commanded_suites(inputs.options, inputs.config)
    for suite in (suite for suite in inputs.config.suites if suite.coverage and is_needed(suite, inputs)):
        if suite not in commanded:
            folder = checkout.path(suite.working_dir)
            files = [path for glob in suite.coverage for path in checkout.require(glob, "coverage report", folder)]
            found += [SuiteCoverage(suite, path, checkout.repo_path(path.parent) or "", False) for path in files]
            continue
        for state in chain(*suite_states(inputs.states, suite)):
            if not (reports := state.body["coverage"]) and state.body["attempts"][0]["command"]:
                cause = f"suite `{suite.name}` did not write `{suite.coverage[0]}`"
                raise GateError("report-not-written", cause, "Make `coverage` name the report that the command writes.")
            for entry in reports:
                path = inputs.states.cited_file(state, entry)
                found.append(SuiteCoverage(suite, path, posixpath.dirname(entry["origin"]), True))
    return found
