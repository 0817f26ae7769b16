"""Runs the change's new or edited linked tests on the base's code, to see that they fail there."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from gate.checks.criteria.gather import gather_links, wants_proof
from gate.checks.criteria.gather.proofs import proof_definition
from gate.checks.criteria.judge import trace
from gate.checks.inputs import Inputs
from gate.checks.integrity.record.sides import Sides
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.sources import Sources
from gate.checks.tests.gather.suites import require_suite_and_base, selected_jobs
from gate.checks.tests.record.execute import Run
from gate.config import Suite
from gate.core.model import GateError
from gate.repo.freshness import snapshot


def record(inputs: Inputs) -> None:
    if not wants_proof(inputs.options, inputs.config) or inputs.documentation_only:
        return
    require_suite_and_base(inputs, "proving")
    try:
        facts = gather_links(inputs)
    except GateError:
        if inputs.options.run:
            return  # the check meets the same error and reports it
        raise
    linked = {test.subject: test for feature in trace(facts)[0] for item in feature.items for test in item.tests}
    for suite in (job.suite for job in selected_jobs(inputs) if not job.shard):
        sources = Sources(inputs.checkout, inputs.policy, suite.name)
        results = facts.results.get(suite.name) or Results()
        passed = (test.id for test in linked.values() if test.label == suite.name and test.outcome == "passed")
        files = {test: file for test in passed if (file := _edited_file(sources, test, results))}
        pairs = {test: sources.pair_now(test, results) for test in files}
        edited = [test for test, pair in pairs.items() if pair is None or pair.is_written]
        before = snapshot(inputs.checkout)
        body = {"targets": list(files), "edited": edited, **_prove(inputs, sources, suite, sorted(set(files.values())))}
        inputs.states.save("proof", suite.name, proof_definition(inputs.checkout, suite), before, body)


def _edited_file(sources: Sources, test: TestId, results: Results) -> str:
    """The test's file if the change edits it. A test inside a source file cannot run without its code."""
    file = sources.head.place(test, results, sources.folders).file or ""
    return file if sources.checkout.layout.is_test(file) and sources.checkout.change.touches(file) else ""


def _prove(inputs: Inputs, sources: Sources, suite: Suite, files: Sequence[str]) -> dict[str, Any]:
    folder = inputs.states.folder("proof", suite.name)
    shutil.rmtree(folder, ignore_errors=True)
    runs: list[Run] = []
    try:
        with ExitStack() as cleanup:
            sides = Sides(sources, inputs.policy, suite, cleanup, folder)
            # A second attempt keeps a flaky red from passing for proof.
            while files and len(runs) <= min(suite.retries, 1) and (not runs or runs[-1].results.failures):
                runs.append(sides.run_once("head", "base", files))
    except GateError as error:
        return {"attempts": [], "doubt": f"the tests could not run on the base's code: {error}"}
    return {"attempts": [run.record for run in runs], "doubt": ""}
