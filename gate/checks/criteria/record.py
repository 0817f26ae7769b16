"""Runs the change's new or edited linked tests on the base's code, to see that they fail there."""

import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from gate.checks.criteria.facts import LinkedTest
from gate.checks.criteria.gather import gather_links
from gate.checks.criteria.gather.proofs import proof_definition, read_proof, require_provable
from gate.checks.criteria.judge import trace
from gate.checks.tests.formats.results import Failure, Results
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.recorded import selected_suites
from gate.checks.tests.record.elsewhere import run_elsewhere
from gate.checks.tests.record.rerun import rerun_command
from gate.config import Suite
from gate.core import paths
from gate.core.files import read_bytes
from gate.core.model import GateError
from gate.core.text import decode
from gate.repo.definitions import test_bodies, titles
from gate.repo.state import save_state, snapshot, state_folder
from gate.runner.worktree import temporary_worktree
from gate.session import Session

_LONGEST_FILTER = 20_000


def record_proofs(session: Session) -> None:
    require_provable(session)
    try:
        facts = gather_links(session)
    except GateError:
        if session.options.run:
            return  # the check meets the same error and reports it
        raise
    linked = {test.subject: test for feature in trace(facts)[0] for item in feature.items for test in item.tests}
    edits = _Edits(session, facts.results)
    for suite in selected_suites(session):
        targets = [
            test
            for test in linked.values()
            if test.label == suite.name and test.outcome == "passed" and edits.file_of(test)
        ]
        if not (session.options.run and _is_recorded(session, suite, targets)):
            before = snapshot(session)
            body = _prove(session, suite, targets, facts.results.get(suite.name) or Results())
            body["edited"] = [test.id for test in targets if edits.rewrite(test)]
            save_state(session, "proof", suite.name, proof_definition(session, suite), before, body)


def _is_recorded(session: Session, suite: Suite, targets: Sequence[LinkedTest]) -> bool:
    with suppress(GateError):
        return read_proof(session, suite).targets == {test.id for test in targets}
    return False


def _prove(session: Session, suite: Suite, targets: Sequence[LinkedTest], results: Results) -> dict[str, Any]:
    store = state_folder(session, "proof", suite.name)
    shutil.rmtree(store, ignore_errors=True)
    body: dict[str, Any] = {"targets": [test.id for test in targets], "attempts": [], "doubt": ""}
    if not targets:
        return body
    wanted = Results()
    wanted.failed, wanted.files = [Failure(*test.id) for test in targets], results.files
    command = rerun_command(session, suite, wanted) or suite.command
    # A second attempt keeps a flaky red from passing for proof.
    narrowed = suite._replace(
        command=_for_pytest(targets) + command, rerun="", retries=min(suite.retries, 1), coverage=()
    )
    try:
        with temporary_worktree(session) as worktree:
            worktree.switch(session.commits.merge_base or "")
            worktree.overlay(filter(paths.is_test, {*session.change.status, *session.listing.untracked}))
            execution, doubt, _ = run_elsewhere(worktree, narrowed, "proof", store)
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
    def __init__(self, session: Session, results: Mapping[str, Results]) -> None:
        self.session, self.results = session, results
        self.bodies: dict[str, tuple[dict[str, list[str]], dict[str, list[str]]]] = {}

    def file_of(self, test: LinkedTest) -> str:
        """Its file, if the change edits it. A test in a source file cannot be parted from its code."""
        finder = locator(self.session)
        file = test.file or finder.place(test.id, self.results[test.label], finder.folders(test.label)).file
        return file if file and paths.is_test(file) and self.session.change.touches(file) else ""

    def rewrite(self, test: LinkedTest) -> bool:
        now, before = self._bodies(self.file_of(test))
        title = next((title for title in titles(test.id[1]) if title in now), None)
        return title is None or now[title] != before.get(title)

    def _bodies(self, file: str) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        if file not in self.bodies:
            session = self.session
            old = session.history.git.file_at(
                session.commits.merge_base or "", session.change.renamed_from.get(file, file)
            )
            new = read_bytes(session.root / file, file)
            self.bodies[file] = test_bodies(decode(new, "replace")), test_bodies(decode(old or b"", "replace"))
        return self.bodies[file]
