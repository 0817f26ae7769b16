"""Records each suite: its run at the head, then, only if that failed, the base's and the bisection."""

import re
import shutil
from pathlib import Path
from typing import Any

from gate.checks.tests.attempts import drop_checkout_artefacts
from gate.checks.tests.compare import compare
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather import base_results
from gate.checks.tests.gather.recorded import definition, is_complete, selected_suites
from gate.checks.tests.gather.runs import commanded_suites, settle
from gate.checks.tests.record.blame import blame
from gate.checks.tests.record.elsewhere import run_elsewhere
from gate.checks.tests.record.execute import Site, execute
from gate.config import Suite
from gate.core import console
from gate.core.model import GateError
from gate.core.paths import is_test, language
from gate.repo.state import save_state, snapshot, state_folder
from gate.runner.services import unchecked_services
from gate.runner.worktree import temporary_worktree
from gate.session import Session

_SKIP = re.compile(rb"(?i)skip|xfail|\.todo|\.only|\bx(?:it|test|describe)\b|@Disabled|Ignore")


def record_suites(session: Session) -> None:
    suites = selected_suites(session)
    if suites and session.documentation_only:
        console.log("gate: only documentation changed, so no suite runs")
        return
    if suites and session.commits.absent_head:
        cause = f"the checkout does not contain {session.commits.absent_head[:7]}, so its tests would prove nothing"
        raise GateError("head-not-checked-out", cause, "Run the suites on `pull_request`.")
    stale = [suite for suite in suites if not (session.options.run and is_complete(session, suite))]
    # Every service is checked before any suite starts, so that a stopped one costs no waiting.
    bodies = {suite.name: _with_services(suite) for suite in stale}
    for suite in stale:
        store = state_folder(session, "suite", suite.name)
        shutil.rmtree(store, ignore_errors=True)
        before, body = snapshot(session), bodies[suite.name]
        try:
            if "fault" not in body:
                _run(session, suite, store, body)
        except GateError as error:
            body["fault"] = _fault(error)
        save_state(session, "suite", suite.name, definition(suite), before, body)


def _with_services(suite: Suite) -> dict[str, Any]:
    try:
        return {"unchecked_services": unchecked_services(suite)}
    except GateError as error:
        return {"fault": _fault(error)}


def _fault(error: GateError) -> dict[str, Any]:
    return {"code": error.code, "message": str(error), "fix": error.fix}


def _run(session: Session, suite: Suite, store: Path, body: dict[str, Any]) -> None:
    head = execute(session, suite, Site("head", session.root, session.cwd, store))
    body |= {"attempts": head.attempts, "coverage": head.coverage}
    commits = session.commits
    if not (commits.merge_base and commits.head and (head.results.failures or _adds_a_skip(session, head.results))):
        return
    if (base := base_results(session, [one.name for one in commanded_suites(session)]).get(suite.name)) is None:
        base = _run_base(session, suite, store, body, commits.merge_base)
        if base:
            drop_checkout_artefacts(base, head.results)
    if session.options.blame:
        # Bisection assumes that the base is good, which only a result from the base can show.
        new = compare(suite.name, settle(head.results, session, suite.name), base).new if base else []
        body["blame"] = blame(session, suite, new, commits.merge_base, commits.head) if new else None


def _adds_a_skip(session: Session, results: Results) -> bool:
    """A green run may be green because the change skips what it breaks, which only the base can show."""
    change, start = session.change, session.commits.merge_base or ""
    edited = [path for path, status in change.status.items() if status in "MR" and is_test(path) and language(path)]
    for path in edited if results.skipped else ():
        before = session.history.git.file_at(start, change.renamed_from.get(path, path)) or b""
        if len(_SKIP.findall((session.root / path).read_bytes())) > len(_SKIP.findall(before)):
            return True
    return False


def _run_base(session: Session, suite: Suite, store: Path, body: dict[str, Any], commit: str) -> Results | None:
    record = body["base"] = {"commit": commit, "attempts": [], "doubt": ""}
    if not session.change.status:
        record["doubt"] = "it is the very same code"
        return None
    if body["unchecked_services"]:
        record["doubt"] = f"the service `{body['unchecked_services'][0]}` may be down for both"
        return None
    try:
        with temporary_worktree(session) as worktree:
            worktree.switch(commit)
            execution, _, doubt = run_elsewhere(worktree, _as_at_base(session, suite), "base", store)
    except GateError as error:
        record["doubt"] = str(error)
        return None
    record |= {"attempts": execution.attempts, "doubt": doubt}
    return None if doubt else execution.results


def _as_at_base(session: Session, suite: Suite) -> Suite:
    """The base's own command: one that the change wrote could fail there on purpose."""
    policy = session.policy
    earlier = next((old for old in policy.base_suites if policy.successors.get(old.name, old.name) == suite.name), None)
    if not (earlier and earlier.command and (earlier.tests or not suite.tests)):
        return suite
    return earlier._replace(
        name=suite.name, setup=earlier.setup or suite.setup, retries=max(earlier.retries, suite.retries)
    )
