"""Runs the base's tests on the change's code for each suite that an edit of the test side may affect."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.integrity.gather import KIND, files_to_run, state_definition, wants_proof
from gate.checks.integrity.record.sides import Sides
from gate.checks.integrity.record.trial import Trial
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.recorded import gather_suite_runs
from gate.checks.tests.gather.side import gather_edits
from gate.checks.tests.gather.sources import Sources
from gate.checks.tests.gather.suites import selected_jobs
from gate.config import Suite
from gate.core.model import GateError
from gate.repo.freshness import snapshot


def record(inputs: Inputs) -> None:
    checkout, edits = inputs.checkout, gather_edits(inputs.checkout, inputs.policy)
    # Of a suite's shards, the first takes this on.
    for suite in (job.suite for job in selected_jobs(inputs) if job.shard <= 1):
        files, proves = files_to_run(edits, suite), wants_proof(inputs) and bool(edits.files)
        if files != [] or proves:
            shutil.rmtree(inputs.states.folder(KIND, suite.name), ignore_errors=True)
            before = snapshot(checkout)
            body = _body(inputs, suite, files, proves)
            inputs.states.save(KIND, suite.name, state_definition(inputs.policy, suite), before, body)


def _body(inputs: Inputs, suite: Suite, files: list[str] | None, proves: bool) -> dict[str, Any]:
    errors: list[GateError] = []
    run = gather_suite_runs(inputs, [suite], errors).get(suite.name)
    if errors and errors[0].code != "missing-state":  # that is only other shards, which run elsewhere
        return {"doubt": "the suite itself gave no result"}
    if opaque := [edit.path for edit in gather_edits(inputs.checkout, inputs.policy).files if edit.is_opaque]:
        return {"doubt": f"`{opaque[0]}` is a submodule or a link, whose base version Gate cannot check out"}
    body: dict[str, Any] = {"doubt": ""}
    with ExitStack() as cleanup:
        sides = Sides(Sources(inputs.checkout, inputs.policy, suite.name), inputs.policy, suite, cleanup)
        try:
            if files != []:
                body |= Trial(sides, files, {failure.id for failure in run.head.failures} if run else ()).body()
            if proves:
                body["proven"] = list(_proven(sides, run.head if run else Results()))
        except GateError as error:
            body["doubt"] = error.message
    return body


def _proven(sides: Sides, head: Results) -> Iterator[tuple[str, bool]]:
    """Each new or edited test that passes now, and whether it fails on the base's code."""
    sources = sides.sources
    has_test_name = sources.checkout.layout.has_test_name
    files = [edit.path for edit in sources.edits.files if edit.after and has_test_name(edit.path)]
    tests = [test for test in head.passed if (pair := sources.pair_now(test, head)) and pair.is_written]
    on_base = sides.run("head", "base", files or None).results if tests else head
    for test in tests:
        if test[1] not in on_base.skipped.of(test[0]):
            yield sources.head.place(test, head, sources.folders).subject, test[1] not in on_base.passed.of(test[0])
