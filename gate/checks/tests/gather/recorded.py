"""Reads what `gate run` recorded of each suite."""

import posixpath
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gate.checks.tests.attempts import Attempt, drop_checkout_artefacts, fold
from gate.checks.tests.formats import read_tests
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.regroup import make_portable
from gate.checks.tests.gather.runs import commanded_suites
from gate.config import Suite
from gate.config.commands import may_stop_early
from gate.core.model import Finding, GateError
from gate.core.words import count, some, suggest
from gate.repo.state import State, cited_file, fresh_states
from gate.session import Session


class SuiteRun(NamedTuple):
    head: Results
    base: Results | None
    no_base: str  # why the base's run, if there was one, excuses nothing
    culprits: Mapping[TestId, Mapping[str, Any]]
    findings: Sequence[Finding]
    may_have_stopped: bool


class SuiteCoverage(NamedTuple):
    suite: Suite
    path: Path
    folder: str  # where in the repository the report was written
    recorded: bool


def definition(suite: Suite) -> dict[str, Any]:
    """The keys that decide what a run does. `level` and `type` only say how to read it."""
    return {key: value for key, value in suite._asdict().items() if key not in ("level", "type")}


def selected_suites(session: Session) -> list[Suite]:
    suites = commanded_suites(session)
    names = [suite.name for suite in suites]
    for name in session.options.suite:
        if name not in names:
            fix = suggest(name, names) if names else "Add it under `suites` in gate.yml."
            raise GateError("bad-option", f"no suite with a command is named `{name}`", fix)
    return [suite for suite in suites if suite.name in (session.options.suite or names)]


def _states(session: Session, suite: Suite) -> list[State]:
    states = fresh_states(
        session, "suite", suite.name, definition(suite), f"gate run --suite {shlex.quote(suite.name)}"
    )
    for state in states:
        if fault := state.body.get("fault"):
            raise GateError(fault["code"], fault["message"], fault["fix"])
    return states


def is_complete(session: Session, suite: Suite) -> bool:
    """Whether fresh state holds everything that this invocation would record."""
    try:
        state = _states(session, suite)[0]
        failed = bool(_read(session, suite, state).head.failures)
    except GateError:
        return False
    same_base = state.body.get("base", {}).get("commit") in (None, session.commits.merge_base)
    return not failed or (same_base and ("blame" in state.body or not session.options.blame))


def recorded_faults(session: Session) -> Iterator[GateError]:
    """What kept a suite from starting. A timeout is a result, which `gate check` reports."""
    for suite in [] if session.documentation_only else selected_suites(session):
        try:
            _states(session, suite)
        except GateError as error:
            if error.code in ("command-not-found", "service-down"):
                yield error


def gather_suite_runs(session: Session, suites: Sequence[Suite], errors: list[GateError]) -> dict[str, SuiteRun]:
    runs = {}
    for suite in suites:
        try:
            each = [_read(session, suite, state) for state in _states(session, suite)]
        except GateError as error:
            if not (session.documentation_only and error.code in ("missing-state", "stale-state")):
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


def read_attempts(session: Session, suite: Suite, state: State, records: Sequence[Mapping[str, Any]]) -> Results:
    attempts = []
    for record in records:
        results = Results()
        for report in record["reports"]:
            results.extend(session.reader.parse(read_tests, cited_file(session, state, report)))
        portable = make_portable(results, session, suite.name) if record["reports"] else None
        attempts.append(Attempt(**{key: record[key] for key in Attempt._fields[:-1]}, results=portable))
    return fold(attempts)


def _read(session: Session, suite: Suite, state: State) -> SuiteRun:
    body, base, no_base = state.body, None, ""
    head = read_attempts(session, suite, state, body["attempts"])
    if recorded := body.get("base"):
        if recorded["commit"] != session.commits.merge_base and not session.commits.absent_head:
            no_base = f"the recorded run of the base is of another commit, {recorded['commit'][:7]}"
        elif recorded["doubt"]:
            no_base = f"the base's run cannot excuse it: {recorded['doubt']}"
        else:
            base = read_attempts(session, suite, state, recorded["attempts"])
            drop_checkout_artefacts(base, head)
    blame = body.get("blame") or {"culprits": [], "untestable": []}
    culprits = {
        (one["group"], one["name"]): {key: value for key, value in one.items() if key not in ("group", "name")}
        for one in blame["culprits"]
    }
    remarks = list(_remarks(suite, body["unchecked_services"], blame["untestable"]))
    first = body["attempts"][0]
    return SuiteRun(head, base, no_base, culprits, remarks, may_stop_early(first["command"], first["output"]))


def _remarks(suite: Suite, unchecked: Sequence[str], untestable: Sequence[str]) -> Iterator[Finding]:
    if unchecked:
        message = f"Docker could not say whether {some(unchecked)} is running"
        yield Finding("tests", "service-unchecked", "warning", suite.name, message, "Make `docker inspect` work here.")
    if untestable:
        message = f"{count(len(untestable), 'commit')} could not be tested: {some([one[:7] for one in untestable])}"
        fix = "The log of `gate run` says why."
        yield Finding("tests", "blame-incomplete", "notice", suite.name, message, fix, extra={"commits": untestable})


def suite_coverage(session: Session) -> list[SuiteCoverage]:
    found = []
    commanded = commanded_suites(session)
    for suite in (suite for suite in session.config.suites if suite.coverage):
        if suite not in commanded:
            folder = session.path(suite.working_dir)
            files = [path for glob in suite.coverage for path in session.require(glob, "coverage report", folder)]
            found += [SuiteCoverage(suite, path, session.repo_path(path.parent) or "", False) for path in files]
            continue
        for state in _states(session, suite):
            if not (reports := state.body["coverage"]):
                cause = f"suite `{suite.name}` did not write `{suite.coverage[0]}`"
                raise GateError("report-not-written", cause, "Make `coverage` name the report that the command writes.")
            found += [
                SuiteCoverage(suite, cited_file(session, state, one), posixpath.dirname(one["origin"]), True)
                for one in reports
            ]
    return found
