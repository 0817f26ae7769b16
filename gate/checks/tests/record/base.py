"""Runs a suite's tests on the base's code, in a temporary checkout that is made when it is first needed."""

import json
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from gate.checks.tests.attempts import Attempt, fold_base, outcome_of
from gate.checks.tests.compare import Comparison
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.follow import compare_followed
from gate.checks.tests.gather.places import base_locator
from gate.checks.tests.gather.sources import Sources
from gate.checks.tests.record.elsewhere import Elsewhere
from gate.checks.tests.record.execute import Run, Targets, read_copies
from gate.checks.tests.record.targets import base_targets
from gate.config import Suite
from gate.config.policy import Policy
from gate.core import console
from gate.core.files import write_json
from gate.core.fingerprint import digest_of
from gate.core.model import GateError
from gate.runner.isolation import is_manifest
from gate.runner.process import child_environment
from gate.runner.worktree import temporary_worktree

_SHELL_NOISE = ("_", "OLDPWD", "SHLVL")


def as_at_base(policy: Policy, suite: Suite) -> Suite:
    """The base's own command: one that the change wrote could fail there on purpose."""
    earlier = policy.at_base(suite)
    if not (earlier and earlier.command and (earlier.tests or not suite.tests)):
        return suite
    retries = max(earlier.retries, suite.retries)
    return earlier._replace(name=suite.name, setup=earlier.setup or suite.setup, retries=retries)


class BaseRuns:
    """A run that cannot be made or trusted sets `doubt`, and no further one is tried."""

    def __init__(self, sources: Sources, suite: Suite, store: Path, cleanup: ExitStack, doubt: str) -> None:
        self.sources, self.suite, self.store, self.doubt = sources, suite, store, doubt
        self.runs: list[Run] = []
        self._cleanup, self._checkout = cleanup, sources.checkout
        self.failure_doubt = ""  # why its failures excuse nothing, although its passes count

    @property
    def record(self) -> dict[str, Any]:
        attempts = [run.record for run in self.runs]
        return {
            "commit": self._checkout.start,
            "attempts": attempts,
            "doubt": self.doubt,
            "failure_doubt": self.failure_doubt,
        }

    @property
    def is_whole(self) -> bool:
        return any(not run.attempt.partial for run in self.runs)

    def compare(self, head: Results, runs: Sequence[Run] | None = None) -> Comparison:
        attempts = [run.attempt for run in (self.runs if runs is None else runs)]
        return compare_followed(head, None if self.doubt else fold_base(attempts, not self.failure_doubt), self.sources)

    def run_tests(self, tests: Iterable[TestId], head: Results, cache: str = "") -> Run | None:
        """None also when the base has none of them."""
        targets = base_targets(tests, head, self.sources)
        return None if targets == [] else self.run(targets, cache)

    def run(self, targets: Targets, cache: str = "") -> Run | None:
        """With `cache`, the name of its purpose, an earlier run of the same kind on this machine will do."""
        if self.doubt:
            return None
        key = self._key(targets)
        folder = self._checkout.output("base") / f"{self.store.name}-{cache}"
        try:
            run = (cache and self._cached(folder, key)) or self._run(targets)
        except GateError as error:
            self.doubt = str(error)
            return None
        self.runs.append(run)
        is_sound = not (self.doubt or self.failure_doubt) and (run.results.passed or not run.results.failures)
        if cache and is_sound and not run.record.get("cached"):
            self._save(folder, key, run)
        return run

    def _run(self, targets: Targets) -> Run:
        run = self._there.run(targets)
        isolation = self._there.isolation
        self.doubt, self.failure_doubt = isolation.doubt_about_code(), isolation.doubt_about_surroundings()
        return run

    @cached_property
    def _there(self) -> Elsewhere:
        worktree = self._cleanup.enter_context(temporary_worktree(self._checkout))
        worktree.switch(self._checkout.start)
        worktree.lend_ignored(data=False)
        return Elsewhere(base_locator(self._checkout, self.sources.config), worktree, self.suite, "base", self.store)

    def _key(self, targets: Targets) -> str:
        env = {name: value for name, value in child_environment().items() if name not in _SHELL_NOISE}
        manifests = [path for path in self._checkout.change.status if is_manifest(path)]
        return digest_of([self._checkout.start, self.suite, env, manifests, sorted(map(str, targets or ()))])

    def _save(self, folder: Path, key: str, run: Run) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        write_json(folder / f"{key}.json", run.record)
        for report in run.record["reports"]:
            shutil.copy(self.store / report["file"], folder)

    def _cached(self, folder: Path, key: str) -> Run | None:
        file = folder / f"{key}.json"
        if not file.is_file() or self._checkout.name_of(file) in self._checkout.listing.tracked:
            return None
        record = json.loads(file.read_bytes()) | {"cached": True}
        for report in record["reports"]:
            name = f"cached-{len(self.runs)}-{report['file']}"
            report["file"] = Path(shutil.copy(folder / report["file"], self.store / name)).name
        console.log(f"gate: {self.suite.name} at base: reusing an earlier run from {self._checkout.name_of(folder)}")
        places = base_locator(self._checkout, self.sources.config)
        results = read_copies(self.store, record["reports"], places, self.suite.name)
        attempt = Attempt(**{field: record[field] for field in Attempt._fields[:-1]}, results=results)
        return Run(attempt, outcome_of(attempt), record)
