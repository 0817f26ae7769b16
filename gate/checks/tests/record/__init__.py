"""Records each suite: its run at the head, then, only if that failed, the base's and the bisection."""

import re
import shutil
from pathlib import Path
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.tests.attempts import drop_checkout_artefacts
from gate.checks.tests.compare import compare
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather import base_results
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.recorded import definition, is_complete
from gate.checks.tests.gather.runs import settle
from gate.checks.tests.gather.suites import commanded_suites, selected_suites
from gate.checks.tests.record.blame import blame
from gate.checks.tests.record.elsewhere import run_elsewhere
from gate.checks.tests.record.execute import Site, execute
from gate.config import Suite
from gate.config.policy import Policy
from gate.core import console
from gate.core.model import GateError
from gate.core.paths import language
from gate.repo.checkout import Checkout
from gate.repo.freshness import snapshot
from gate.runner.services import unchecked_services
from gate.runner.worktree import temporary_worktree

_SKIP = re.compile(rb"(?i)skip|xfail|\.todo|\.only|\bx(?:it|test|describe)\b|@Disabled|Ignore")


def record(inputs: Inputs) -> None:
    suites = selected_suites(inputs.options, inputs.config)
    if suites and inputs.documentation_only:
        console.log("gate: only documentation changed, so no suite runs")
        return
    if suites and inputs.checkout.commits.absent_head:
        cause = (
            f"the checkout does not contain {inputs.checkout.commits.absent_head[:7]}, so its tests would prove nothing"
        )
        raise GateError("head-not-checked-out", cause, "Run the suites on `pull_request`.")
    stale = [suite for suite in suites if not (inputs.options.run and is_complete(inputs, suite))]
    # Every service is checked before any suite starts, so that a stopped one costs no waiting.
    bodies = {suite.name: _with_services(suite) for suite in stale}
    for suite in stale:
        store = inputs.states.folder("suite", suite.name)
        shutil.rmtree(store, ignore_errors=True)
        before, body = snapshot(inputs.checkout), bodies[suite.name]
        try:
            if "fault" not in body:
                _run(inputs, suite, store, body)
        except GateError as error:
            body["fault"] = _fault(error)
        inputs.states.save("suite", suite.name, definition(suite), before, body)


def _with_services(suite: Suite) -> dict[str, Any]:
    try:
        return {"unchecked_services": unchecked_services(suite)}
    except GateError as error:
        return {"fault": _fault(error)}


def _fault(error: GateError) -> dict[str, Any]:
    return {"code": error.code, "message": str(error), "fix": error.fix}


def _run(inputs: Inputs, suite: Suite, store: Path, body: dict[str, Any]) -> None:
    head = execute(
        locator(inputs.checkout, inputs.config), suite, Site("head", inputs.checkout.root, inputs.checkout.cwd, store)
    )
    body |= {"attempts": head.attempts, "coverage": head.coverage}
    commits = inputs.checkout.commits
    if not (
        commits.merge_base and commits.head and (head.results.failures or _adds_a_skip(inputs.checkout, head.results))
    ):
        return
    if (
        base := base_results(inputs, [one.name for one in commanded_suites(inputs.options, inputs.config)]).get(
            suite.name
        )
    ) is None:
        base = _run_base(inputs.checkout, inputs.policy, suite, store, body, commits.merge_base)
        if base:
            drop_checkout_artefacts(base, head.results)
    if inputs.options.blame:
        # Bisection assumes that the base is good, which only a result from the base can show.
        new = (
            compare(suite.name, settle(head.results, inputs.checkout, inputs.config, suite.name), base).new
            if base
            else []
        )
        body["blame"] = blame(inputs, suite, new, commits.merge_base, commits.head) if new else None


def _adds_a_skip(checkout: Checkout, results: Results) -> bool:
    """A green run may be green because the change skips what it breaks, which only the base can show."""
    change = checkout.change
    edited = [
        path
        for path, status in change.status.items()
        if status in "MR" and checkout.layout.is_test(path) and language(path)
    ]
    for path in edited if results.skipped else ():
        before = checkout.at_base(path) or b""
        if len(_SKIP.findall((checkout.root / path).read_bytes())) > len(_SKIP.findall(before)):
            return True
    return False


def _run_base(
    checkout: Checkout, policy: Policy, suite: Suite, store: Path, body: dict[str, Any], commit: str
) -> Results | None:
    record = body["base"] = {"commit": commit, "attempts": [], "doubt": ""}
    if not checkout.change.status:
        record["doubt"] = "it is the very same code"
        return None
    if body["unchecked_services"]:
        record["doubt"] = f"the service `{body['unchecked_services'][0]}` may be down for both"
        return None
    try:
        with temporary_worktree(checkout) as worktree:
            worktree.switch(commit)
            execution, _, doubt = run_elsewhere(
                locator(checkout, policy.config), worktree, _as_at_base(policy, suite), "base", store
            )
    except GateError as error:
        record["doubt"] = str(error)
        return None
    record |= {"attempts": execution.attempts, "doubt": doubt}
    return None if doubt else execution.results


def _as_at_base(policy: Policy, suite: Suite) -> Suite:
    """The base's own command: one that the change wrote could fail there on purpose."""
    earlier = policy.at_base(suite)
    if not (earlier and earlier.command and (earlier.tests or not suite.tests)):
        return suite
    return earlier._replace(
        name=suite.name, setup=earlier.setup or suite.setup, retries=max(earlier.retries, suite.retries)
    )
