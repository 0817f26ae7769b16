"""The temporary checkout in which an agent works, and the only way from there into the user's files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gate.checks.criteria.facts import CriteriaFacts
from gate.checks.criteria.gather import groups_of
from gate.checks.criteria.gather.sweep import gather_sweeps
from gate.checks.inputs import Inputs, read_inputs
from gate.checks.integrity.gather import empty_test_ids
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.regroup import settle
from gate.checks.tests.gather.suites import commanded_suites
from gate.checks.tests.record.elsewhere import run_elsewhere
from gate.core import paths
from gate.core.files import write_atomic
from gate.core.model import GateError
from gate.core.options import Options
from gate.repo.change import read_change
from gate.repo.workspace import open_workspace
from gate.runner.isolation import Isolation
from gate.runner.worktree import Worktree


class RejectedError(Exception):
    """An agent's answer or work does not hold. It costs that item and nothing else."""


class Edit(NamedTuple):
    path: str
    before: bytes | None
    after: bytes | None


class Trial(NamedTuple):
    """The project with some edits, and what its tests then show."""

    commit: str
    facts: CriteriaFacts
    doubt: str


class Workbench:
    def __init__(self, inputs: Inputs, worktree: Worktree, facts: CriteriaFacts) -> None:
        self.worktree, self.checkout, self._facts = worktree, worktree.checkout, facts
        self.suites = commanded_suites(inputs.options, inputs.config)
        self._places, self._config = locator(inputs.checkout, inputs.config), inputs.options.config
        self.layout = self.checkout.layout
        git, head = self.checkout.history.git, self.checkout.commits.head
        if head is None:
            raise GateError("no-repository", "the repository has no commit yet", "Commit your work first.")
        self.agent_calls = 0
        worktree.switch(head)
        untracked = (path for path in self.checkout.listing.untracked if not paths.is_by_product(path))
        worktree.overlay([*read_change(git, head, None, frozenset()).status, *untracked])
        self.accepted = self._run(self.worktree.commit(head))

    def fresh_start(self) -> tuple[Path, dict[str, str]]:
        """Where an agent starts, and its environment. Nothing is left of the last one's unaccepted work."""
        try:
            self.worktree.switch(self.accepted.commit, keep_ignored=True)
        except GateError:  # the last agent wrecked the checkout, or was ended while it held git's lock
            self.worktree.create()
            self.worktree.switch(self.accepted.commit)
        return self.worktree.cwd, Isolation(self.worktree, self.suites[0]).environment

    def edits(self) -> list[Edit]:
        """What the agent has changed, less what running the tests leaves behind."""
        git, start = self.worktree.git, self.accepted.commit
        try:
            status = read_change(git, start, self.worktree.commit(start), frozenset()).status
        except GateError as error:
            raise RejectedError(f"it left the checkout unusable: {error}") from error
        found = []
        for path, letter in sorted(status.items()):
            file = self.worktree.root / path
            if file.is_symlink():
                raise RejectedError(f"it made `{path}` a link")
            if letter == "D" or not (paths.is_by_product(path) or self._is_report(path, letter)):
                found.append(Edit(path, git.file_at(start, path), file.read_bytes() if file.is_file() else None))
        return found

    def _is_report(self, path: str, letter: str) -> bool:
        is_loose = letter == "A" or path not in self.checkout.listing.tracked
        return is_loose and not (paths.language(path) or self.layout.is_test(path))

    def try_out(self, edits: Sequence[Edit]) -> Trial:
        """Run the suites on the accepted work plus these edits, and on nothing else that the agent left."""
        self.worktree.switch(self.accepted.commit)
        for edit in edits:
            write_atomic(self.worktree.root / edit.path, edit.after or b"")
        try:
            return self._run(self.worktree.commit(self.accepted.commit))
        except GateError as error:
            raise RejectedError(f"with its edits, {error}") from error

    def with_file(self, trial: Trial, path: str, content: bytes) -> Trial:
        """Run the suites on a trial with one file replaced."""
        self.worktree.switch(trial.commit)
        self.worktree.write({path: content})
        return self._run(self.worktree.commit(trial.commit))

    def _run(self, commit: str) -> Trial:
        worktree, places = self.worktree, self._places
        runs = {suite.name: run_elsewhere(places, worktree, suite, "trial", worktree.store) for suite in self.suites}
        reports = [str(worktree.root / copy["origin"]) for run in runs.values() for copy in run.coverage]
        out, base = str(worktree.scratch / "out"), self.checkout.commits.head or ""
        options = Options(coverage=tuple(reports), config=self._config, out=out, base=base)
        environment = self.checkout.environment._replace(ci=True, event_name="", event_path="")
        there = read_inputs(options, open_workspace(environment, options.out, worktree.cwd))
        results = {name: settle(run.results, there.checkout, there.config, name) for name, run in runs.items()}
        sweeps = gather_sweeps(there, self._facts.origins) if reports else {}
        groups = list(groups_of(locator(there.checkout, there.config), results))
        empty = empty_test_ids(there.checkout, there.policy, results)
        facts = self._facts._replace(groups=groups, results=results, sweeps=sweeps, proofs={}, empty_tests=empty)
        return Trial(commit, facts, next(filter(None, (run.doubt_about_code for run in runs.values())), ""))

    def accept(self, edits: Sequence[Edit], trial: Trial) -> None:
        for edit in edits:
            file = self.checkout.root / edit.path
            now = file.read_bytes() if file.is_file() else None
            if _lines(now) != _lines(edit.before) or not file.resolve().is_relative_to(self.checkout.root):
                raise RejectedError(f"`{edit.path}` has changed in your checkout meanwhile")
        for edit in edits:
            # Through git's filters, which give the file the project's line endings.
            content = self.worktree.git.run("cat-file", "--filters", f"{trial.commit}:{edit.path}")
            write_atomic(self.checkout.root / edit.path, content)
        self.accepted = trial


def _lines(content: bytes | None) -> list[bytes] | None:
    # git may have converted line endings on the way.
    return None if content is None else content.splitlines()
