"""Records one suite: its run at the head, then only the further runs that its failures and skips call for."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.tests.attempts import fold
from gate.checks.tests.compare import Comparison
from gate.checks.tests.facts import FlakeVerdict
from gate.checks.tests.failures import kind_of
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Failure, Results
from gate.checks.tests.gather.baseline import LabelBaseline, label_baselines
from gate.checks.tests.gather.follow import compare_followed
from gate.checks.tests.gather.sources import Sources
from gate.checks.tests.gather.suites import commanded_suites
from gate.checks.tests.history import is_known_flake
from gate.checks.tests.record.base import BaseRuns, as_at_base
from gate.checks.tests.record.elsewhere import Elsewhere
from gate.checks.tests.record.execute import Run, Site, SuiteRunner, Targets
from gate.checks.tests.record.retries import with_retries
from gate.checks.tests.record.targets import base_targets, files_of
from gate.config import Suite
from gate.config.commands import may_stop_early
from gate.core import console
from gate.core.model import GateError
from gate.runner.adapters.adapter import Shard
from gate.runner.jobs import side_by_side
from gate.runner.worktree import temporary_worktree
lazy from gate.checks.tests.record.blame import blame
lazy from gate.checks.tests.record.flakes import Trial, failing_at_base


class Recording:
    def __init__(
        self, inputs: Inputs, suite: Suite, shard: Shard | None, store: Path, unchecked: Sequence[str]
    ) -> None:
        checkout = inputs.checkout
        self.inputs, self.suite, self.store, self.cleanup = inputs, suite, store, ExitStack()
        self.sources = Sources(checkout, inputs.policy, suite.name)
        self.head = SuiteRunner(self.sources.head, suite, Site("head", checkout.root, checkout.cwd, store), shard)
        self.base = BaseRuns(
            self.sources, as_at_base(inputs.policy, suite), store, self.cleanup, self._no_base(unchecked)
        )
        self.together = not (suite.service or suite.setup)  # either may use something that both checkouts share
        self.started = time.time()
        self.runs: list[Run] = []

    def _no_base(self, unchecked: Sequence[str]) -> str:
        if not self.inputs.checkout.commits.merge_base:
            return "no base is known"
        if not self.inputs.checkout.change.status:
            return "it is the very same code"
        return f"the service `{unchecked[0]}` may be down for both" if unchecked else ""

    @property
    def results(self) -> Results:
        return fold([run.attempt for run in self.runs])

    @cached_property
    def baseline(self) -> LabelBaseline:
        labels = [suite.name for suite in commanded_suites(self.inputs.options, self.inputs.config)]
        return label_baselines(self.inputs, labels).get(self.suite.name, LabelBaseline())

    def body(self) -> dict[str, Any]:
        body: dict[str, Any] = {}
        with self.cleanup:
            self.runs = [self.head.run(live=True)]
            if self.runs[0].results.failures:
                body = self._explain_failures()
            if self.results.skipped:
                self._explain_skips()
        coverage = next((run.coverage for run in reversed(self.runs) if run.coverage), ())
        was_owed_base = self.base.doubt and self.results.failures and self.inputs.checkout.commits.merge_base
        body |= {"attempts": [run.record for run in self.runs], "coverage": coverage}
        return body | {"base": self.base.record} if self.base.runs or was_owed_base else body

    def _explain_failures(self) -> dict[str, Any]:
        self._retry()
        flakes = self._judge_flakes()
        if self.base.runs and not self.base.is_whole and self.base.compare(self.results).old:
            # Alone, a test can fail for want of those before it, so only a run in its usual company may excuse it.
            self.base.run(self._surroundings, cache="whole")
        comparison = self._comparison()
        body: dict[str, Any] = {"flakes": [[*test, verdict] for test, verdict in flakes.items()]}
        if comparison.old and not comparison.new:
            body["stops_early"] = self._stops_early()
        if self.inputs.options.blame:
            # Bisection assumes that the base is good, which only a result from the base can show.
            new = comparison.new if comparison.base and not self.base.doubt else []
            body["blame"] = blame(self.inputs, self.suite, new, comparison.head) if new else None
        return body

    def _retry(self) -> None:
        first = self.runs[0].results
        is_known = partial(is_known_flake, self.baseline.history)
        retry = partial(with_retries, self.head, *self.runs, deserves_more=is_known)
        if self.baseline.is_exact:
            self.runs = retry()
            return
        self.runs, _ = side_by_side(retry, partial(self._try_base, first), self.together)
        if self.together and self._may_have_collided(first):
            self.base.runs.clear()
            self._try_base(first)
            self.runs = with_retries(self.head, self.runs[0])
        old = {test.id for test in self.base.compare(self.results).old}
        if unsteady := self._failing_at_base(self.results.failures) - old:
            self.runs = with_retries(self.head, *self.runs, deserves_more=lambda failure: failure.id in unsteady)

    def _try_base(self, first: Results) -> None:
        """As often as the head is retried, so that a flake has the same chance to show on both sides."""
        for _ in range(max(1, self.base.suite.retries)):
            run = self.base.run_tests((failure.id for failure in first.failures), first)
            if run is None or not (run.attempt.partial or run.results.failures):
                return

    def _may_have_collided(self, first: Results) -> bool:
        """Two runs at once can fight over a port or a file, which shows as a failure of a new kind."""
        original = {failure.id: failure for failure in first.failures}
        later = (failure for run in (*self.runs[1:], *self.base.runs) for failure in run.results.failures)
        return bool(self.runs[1:] and self.base.runs) and any(
            failure.id in original and kind_of(failure) != kind_of(original[failure.id]) for failure in later
        )

    def _failing_at_base(self, failures: Sequence[Failure]) -> set[TestId]:
        return failing_at_base(failures, self.base, self.base.runs)

    def _judge_flakes(self) -> dict[TestId, FlakeVerdict]:
        results, by_runner = self.results, {failure.id for failure in self.runs[0].results.flaky}
        flaky = [failure for failure in results.flaky if failure.id not in by_runner]
        old, comparison = self._failing_at_base(flaky), self._comparison()
        verdicts: dict[TestId, FlakeVerdict] = {}
        for failure in flaky:
            if is_known_flake(self.baseline.history, failure) or failure.id in old:
                verdicts[failure.id] = "old" if failure.id in old else "known"
            elif failure.id in comparison.added or base_targets([failure.id], results, self.sources) == []:
                verdicts[failure.id] = "new"
        if suspects := [failure for failure in flaky if failure.id not in verdicts]:
            verdicts |= self._repeat(suspects)
        return verdicts

    def _repeat(self, suspects: Sequence[Failure]) -> dict[TestId, FlakeVerdict]:
        console.log(f"gate: {self.suite.name}: repeating what passed only on a retry, in fresh checkouts")
        try:
            worktree = self.cleanup.enter_context(temporary_worktree(self.inputs.checkout))
            worktree.copy_head()
            worktree.lend_ignored(code=True, older_than=self.started)
            fresh = Elsewhere(self.sources.head, worktree, self.suite, "a fresh head", shard=self.head.shard)
            return Trial(self.results, fresh, self.base, self._surroundings, self.together).verdicts(suspects)
        except GateError as error:
            console.log(f"gate: {self.suite.name}: cannot repeat: {error}")
            return {}

    @property
    def _surroundings(self) -> Targets:
        """What ran here, as the base has it: the whole suite, or the files of this shard."""
        results = self.results
        tests = [*results.passed, *(failure.id for failure in results.failures)] if self.head.shard else []
        targets = base_targets(tests, results, self.sources)
        return files_of(targets) if targets else None

    def _comparison(self) -> Comparison:
        if self.baseline.results and (self.baseline.is_exact or self.base.doubt or self.base.failure_doubt):
            return compare_followed(self.results, self.baseline.results, self.sources, self.baseline.is_exact)
        return self.base.compare(self.results)

    def _stops_early(self) -> bool:
        """Whether an old failure keeps other tests or later steps from running."""
        steps, output = self.head.steps, self.runs[0].attempt.output
        if not may_stop_early(steps, output):
            return False
        is_only_steps = not may_stop_early("", output) and "pytest" in steps
        return not (is_only_steps and self.head.goes_on_to_pass())

    def _explain_skips(self) -> None:
        """A test that is skipped on the base too is skipped by this machine, not by the change."""
        results, saved = self.results, self.baseline.results
        if self.base.is_whole or self.base.doubt:
            return
        skipped = list(results.skipped)
        if saved and self.baseline.is_exact:
            silenced = set(compare_followed(results, saved, self.sources).silenced)
            skipped = [test for test in skipped if test in silenced or (silenced and not test[0])]
        targets = base_targets(skipped, results, self.sources)
        # These runners show what a filter leaves out as skipped too.
        by_file = targets and self.head.adapter and self.head.adapter.skips_the_rest
        if targets != []:
            self.base.run(files_of(targets) if targets and by_file else targets, cache="skips")
