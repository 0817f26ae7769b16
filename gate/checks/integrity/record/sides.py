"""Runs either side's tests on either side's code, in two temporary checkouts."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple

from gate.checks.integrity.record.repair import repaired
from gate.checks.tests.formats.results import WHOLE_SUITE, Results
from gate.checks.tests.gather.places import base_locator
from gate.checks.tests.gather.sources import Sources
from gate.checks.tests.record.base import as_at_base
from gate.checks.tests.record.elsewhere import Elsewhere
from gate.checks.tests.record.execute import Run
from gate.config import Suite
from gate.config.commands import fails_outside_tests
from gate.config.policy import Policy
from gate.core.model import GateError
from gate.runner.adapters.adapter import Target
from gate.runner.worktree import Worktree, temporary_worktree

Side = Literal["base", "head"]
Files = Iterable[str] | None  # None is the whole suite

_REPAIRS = 6


class Outcome(NamedTuple):
    results: Results
    unbuilt: Mapping[tuple[str, str], str]  # a file and a test that had to be taken out of it, with the error


class Sides:
    """Raises GateError when a run cannot be made or trusted."""

    def __init__(
        self, sources: Sources, policy: Policy, suite: Suite, cleanup: ExitStack, store: Path | None = None
    ) -> None:
        self.sources, self._cleanup, self._store = sources, cleanup, store
        self._suites: dict[Side, Suite] = {"base": as_at_base(policy, suite), "head": suite}
        self._trees: dict[Side, Worktree] = {}
        self._places: dict[tuple[Side, Side], Elsewhere] = {}
        self._repaired: dict[tuple[Side, Side], tuple[dict[str, bytes | None], dict[tuple[str, str], str]]] = {}

    def run(self, tests: Side, code: Side, files: Files) -> Outcome:
        """A file that does not load on the other side's code is repaired, so that its other tests still get to run."""
        contents, unbuilt = self._version(tests, code)
        other = self._test_side("head" if tests == "base" else "base", code)
        for _ in range(_REPAIRS):
            run = self.run_once(tests, code, files)
            log = "\n".join(failure.detail for failure in run.results.failures if failure.crash)
            if not (log and tests != code and repaired(contents, other, log, unbuilt)):
                break
        return Outcome(_of_tests(run, tests, code), dict(unbuilt))

    def run_once(self, tests: Side, code: Side, files: Files) -> Run:
        there = self._elsewhere(tests, code, self._version(tests, code)[0])
        targets = [Target(Path(file)) for file in files or ()]
        run = (targets and there.run_narrow(targets, may_be_empty=True)) or there.run()
        if doubt := there.isolation.doubt_about_code():
            raise GateError("integrity-unverified", f"on the {code}'s code {doubt}")
        return run

    def _version(self, tests: Side, code: Side) -> tuple[dict[str, bytes | None], dict[tuple[str, str], str]]:
        return self._repaired.setdefault((tests, code), (self._test_side(tests, code), {}))

    def doubt_about_failures(self, tests: Side, code: Side) -> str:
        return self._places[tests, code].doubt

    def _test_side(self, tests: Side, code: Side) -> dict[str, bytes | None]:
        contents: dict[str, bytes | None] = {}
        for edit in self.sources.edits.files:
            if edit.ported is not None and tests != code:
                contents[edit.path] = edit.before if tests == "base" else edit.ported
            elif edit.ported is not None:
                contents[edit.path] = edit.after if code == "head" else self.sources.checkout.at_base(edit.path)
            elif tests == "base":
                contents = {edit.path: None} | contents | {edit.old_path: edit.before}
            else:
                contents = {edit.old_path: None} | contents | {edit.path: edit.after}
        return contents

    def _elsewhere(self, tests: Side, code: Side, contents: Mapping[str, bytes | None]) -> Elsewhere:
        checkout, is_new = self.sources.checkout, code not in self._trees
        if is_new:
            tree = self._trees[code] = self._cleanup.enter_context(temporary_worktree(checkout))
            tree.copy_head() if code == "head" else tree.switch(checkout.start)
            tree.lend_ignored(code=code == "head")
        if (tests, code) not in self._places:
            # The command belongs to the tests, and the dependencies to the code.
            suite = self._suites[tests]._replace(setup=self._suites[code].setup, coverage=())
            places = self.sources.head if tests == "head" else base_locator(checkout, self.sources.config)
            side = f"{code} with the {tests}'s tests" if tests != code else code
            self._places[tests, code] = Elsewhere(
                places, self._trees[code], suite, side, self._store, is_set_up=not is_new
            )
        self._trees[code].write(contents)
        return self._places[tests, code]


def _of_tests(run: Run, tests: Side, code: Side) -> Results:
    """Without what else the command checks, such as a coverage threshold that other tests than these would meet."""
    results = run.results.with_failures(lambda failure: failure)
    if crash := next((failure for failure in results.uncounted if failure.id == ("", WHOLE_SUITE)), None):
        if run.attempt.results is None:
            said = crash.detail.strip().rpartition("\n")[2][-200:]
            raise GateError("integrity-unverified", f"the {tests}'s tests did not start on the {code}'s code ({said})")
        if not fails_outside_tests(crash.detail):
            results.uncounted.remove(crash)
    return results
