"""Reads what `gate run` recorded of each suite."""

import posixpath
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gate.checks.inputs import Inputs
from gate.checks.tests.attempts import Attempt, drop_checkout_artefacts, fold
from gate.checks.tests.facts import SuiteRun
from gate.checks.tests.formats import read_tests
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.regroup import make_portable
from gate.checks.tests.gather.suites import commanded_suites, selected_suites
from gate.config import Suite
from gate.config.commands import may_stop_early
from gate.core.model import GateError
from gate.repo.state import State


class SuiteCoverage(NamedTuple):
    suite: Suite
    path: Path
    folder: str  # where in the repository the report was written
    recorded: bool


def definition(suite: Suite) -> dict[str, Any]:
    """The keys that decide what a run does. `level` and `type` only say how to read it."""
    return {key: value for key, value in suite._asdict().items() if key not in ("level", "type")}


def _states(inputs: Inputs, suite: Suite) -> list[State]:
    states = inputs.states.fresh("suite", suite.name, definition(suite), f"gate run --suite {shlex.quote(suite.name)}")
    for state in states:
        if fault := state.body.get("fault"):
            raise GateError(fault["code"], fault["message"], fault["fix"])
    return states


def is_complete(inputs: Inputs, suite: Suite) -> bool:
    """Whether fresh state holds everything that this invocation would record."""
    try:
        state = _states(inputs, suite)[0]
        failed = bool(_read(inputs, suite, state).head.failures)
    except GateError:
        return False
    same_base = state.body.get("base", {}).get("commit") in (None, inputs.checkout.commits.merge_base)
    return not failed or (same_base and ("blame" in state.body or not inputs.options.blame))


def recorded_faults(inputs: Inputs) -> Iterator[GateError]:
    """What kept a suite from starting. A timeout is a result, which `gate check` reports."""
    for suite in [] if inputs.documentation_only else selected_suites(inputs.options, inputs.config):
        try:
            _states(inputs, suite)
        except GateError as error:
            if error.code in ("command-not-found", "service-down"):
                yield error


def gather_suite_runs(inputs: Inputs, suites: Sequence[Suite], errors: list[GateError]) -> dict[str, SuiteRun]:
    runs = {}
    for suite in suites:
        try:
            each = [_read(inputs, suite, state) for state in _states(inputs, suite)]
        except GateError as error:
            if not (inputs.documentation_only and error.code in ("missing-state", "stale-state")):
                errors.append(error)
        else:
            # Of several machines' records, a green one must not stand in for a red one.
            runs[suite.name] = _worst_of(each)
    return runs


def _worst_of(runs: Sequence[SuiteRun]) -> SuiteRun:
    worst = max(runs, key=lambda run: len(run.head.failures))
    known = {one.id for one in worst.head.failures}
    worst.head.uncounted += [one for run in runs for one in run.head.failures if one.id not in known]
    return worst


def read_attempts(inputs: Inputs, suite: Suite, state: State, records: Sequence[Mapping[str, Any]]) -> Results:
    attempts = []
    for record in records:
        results = Results()
        for report in record["reports"]:
            results.extend(inputs.reader.parse(read_tests, inputs.states.cited_file(state, report)))
        portable = (
            make_portable(results, locator(inputs.checkout, inputs.config), suite.name) if record["reports"] else None
        )
        attempts.append(Attempt(**{key: record[key] for key in Attempt._fields[:-1]}, results=portable))
    return fold(attempts)


def _read(inputs: Inputs, suite: Suite, state: State) -> SuiteRun:
    body, base, no_base = state.body, None, ""
    head = read_attempts(inputs, suite, state, body["attempts"])
    if recorded := body.get("base"):
        if recorded["commit"] != inputs.checkout.commits.merge_base and not inputs.checkout.commits.absent_head:
            no_base = f"the recorded run of the base is of another commit, {recorded['commit'][:7]}"
        elif recorded["doubt"]:
            no_base = f"the base's run cannot excuse it: {recorded['doubt']}"
        else:
            base = read_attempts(inputs, suite, state, recorded["attempts"])
            drop_checkout_artefacts(base, head)
    blame = body.get("blame") or {"culprits": [], "untestable": []}
    culprits = {
        (one["group"], one["name"]): {key: value for key, value in one.items() if key not in ("group", "name")}
        for one in blame["culprits"]
    }
    first = body["attempts"][0]
    may_have_stopped = may_stop_early(first["command"], first["output"])
    return SuiteRun(head, base, no_base, culprits, may_have_stopped, body["unchecked_services"], blame["untestable"])


def suite_coverage(inputs: Inputs) -> list[SuiteCoverage]:
    found = []
    commanded = commanded_suites(inputs.options, inputs.config)
    for suite in (suite for suite in inputs.config.suites if suite.coverage):
        if suite not in commanded:
            folder = inputs.checkout.path(suite.working_dir)
            files = [
                path for glob in suite.coverage for path in inputs.checkout.require(glob, "coverage report", folder)
            ]
            found += [SuiteCoverage(suite, path, inputs.checkout.repo_path(path.parent) or "", False) for path in files]
            continue
        for state in _states(inputs, suite):
            if not (reports := state.body["coverage"]):
                cause = f"suite `{suite.name}` did not write `{suite.coverage[0]}`"
                raise GateError("report-not-written", cause, "Make `coverage` name the report that the command writes.")
            found += [
                SuiteCoverage(suite, inputs.states.cited_file(state, one), posixpath.dirname(one["origin"]), True)
                for one in reports
            ]
    return found
