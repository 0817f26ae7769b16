"""Runs the change's new or edited linked tests on the base's code, to see that they fail there."""

import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from gate.checks.criteria.facts import LinkedTest
from gate.checks.criteria.gather import gather_links, wants_proof
from gate.checks.criteria.gather.proofs import proof_definition, read_proof, require_provable
from gate.checks.criteria.judge import trace
from gate.checks.inputs import Inputs
from gate.checks.tests.formats.results import Failure, Results
from gate.checks.tests.gather.places import Locator, locator
from gate.checks.tests.gather.suites import selected_suites
from gate.checks.tests.record.elsewhere import run_elsewhere
from gate.checks.tests.record.rerun import rerun_command
from gate.config import Suite
from gate.core.model import GateError
from gate.repo.freshness import snapshot
from gate.repo.syntax import read_source
from gate.repo.syntax.source import titles
from gate.runner.worktree import temporary_worktree

_LONGEST_FILTER = 20_000


def record(inputs: Inputs) -> None:
    if not wants_proof(inputs.options, inputs.config) or inputs.documentation_only:
        return
    require_provable(inputs)
    try:
        facts = gather_links(inputs)
    except GateError:
        if inputs.options.run:
            return  # the check meets the same error and reports it
        raise
    linked = {test.subject: test for feature in trace(facts)[0] for item in feature.items for test in item.tests}
    edits = _Edits(locator(inputs.checkout, inputs.config), facts.results)
    for suite in selected_suites(inputs.options, inputs.config):
        passed = (test for test in linked.values() if test.label == suite.name and test.outcome == "passed")
        targets = [test for test in passed if edits.file_of(test)]
        if not (inputs.options.run and _is_recorded(inputs, suite, targets)):
            before = snapshot(inputs.checkout)
            body = _prove(inputs, suite, targets, facts.results.get(suite.name) or Results())
            body["edited"] = [test.id for test in targets if edits.is_rewritten(test)]
            inputs.states.save("proof", suite.name, proof_definition(inputs.checkout, suite), before, body)


def _is_recorded(inputs: Inputs, suite: Suite, targets: Sequence[LinkedTest]) -> bool:
    with suppress(GateError):
        return read_proof(inputs, suite).targets == {test.id for test in targets}
    return False


def _prove(inputs: Inputs, suite: Suite, targets: Sequence[LinkedTest], results: Results) -> dict[str, Any]:
    folder = inputs.states.folder("proof", suite.name)
    shutil.rmtree(folder, ignore_errors=True)
    body: dict[str, Any] = {"targets": [test.id for test in targets], "attempts": [], "doubt": ""}
    if not targets:
        return body
    wanted = Results()
    wanted.failed, wanted.files = [Failure(*test.id) for test in targets], results.files
    checkout, places = inputs.checkout, locator(inputs.checkout, inputs.config)
    command = _for_pytest(targets) + (rerun_command(places, suite, wanted) or suite.command)
    # A second attempt keeps a flaky red from passing for proof.
    narrowed = suite._replace(command=command, rerun="", retries=min(suite.retries, 1), coverage=())
    try:
        with temporary_worktree(checkout) as worktree:
            worktree.switch(checkout.commits.merge_base or "")
            worktree.overlay(filter(checkout.layout.is_test, {*checkout.change.status, *checkout.listing.untracked}))
            execution, doubt, _ = run_elsewhere(places, worktree, narrowed, "proof", folder)
    except GateError as error:
        return body | {"doubt": f"the tests could not run on the base's code: {error}"}
    return body | {"attempts": execution.attempts, "doubt": doubt and f"on the base's code {doubt}"}


def _for_pytest(targets: Sequence[LinkedTest]) -> str:
    """Select the targets, and go on past a test file that the base cannot import. Other runners ignore this."""
    names = " or ".join(sorted({test.id[1].partition("[")[0] for test in targets}))
    selection = f" -k '{names}'" if re.fullmatch(r"[\w ]+", names) and len(names) < _LONGEST_FILTER else ""
    options = shlex.quote(f" --continue-on-collection-errors{selection}")
    return f'export PYTEST_ADDOPTS="${{PYTEST_ADDOPTS-}}"{options}; '


class _Edits:
    def __init__(self, places: Locator, results: Mapping[str, Results]) -> None:
        self.places, self.checkout, self.results = places, places.checkout, results
        self.bodies: dict[str, tuple[dict[str, list[str]], dict[str, list[str]]]] = {}

    def file_of(self, test: LinkedTest) -> str:
        """Return the test's file if the change edits it. A test inside a source file cannot run without its code."""
        file = test.file or self.places.place(test.id, self.results[test.label], self.places.folders(test.label)).file
        return file if file and self.checkout.layout.is_test(file) and self.checkout.change.touches(file) else ""

    def is_rewritten(self, test: LinkedTest) -> bool:
        now, before = self._bodies(self.file_of(test))
        title = next((title for title in titles(test.id[1]) if title in now), None)
        return title is None or now[title] != before.get(title)

    def _bodies(self, file: str) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        if file not in self.bodies:
            before = read_source(file, self.checkout.at_base(file) or b"")
            self.bodies[file] = self.checkout.source(file).test_texts(), before.test_texts()
        return self.bodies[file]
