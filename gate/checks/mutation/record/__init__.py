"""Tries the change's mutants against each suite, or against this shard's share of them, and saves what happened."""

import shutil
import time
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.mutation.facts import Mutant, test_key
from gate.checks.mutation.gather import KIND, limits, state_definition
from gate.checks.mutation.record.campaign import Campaign, cores, engine_for
from gate.checks.mutation.record.choose import Candidate, choose
from gate.checks.mutation.record.plan import Head, Plan, Schedule, Turns
from gate.checks.tests import gather as tests
from gate.checks.tests.attempts import fold
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.baseline import label_baselines
from gate.checks.tests.gather.places import Locator, locator
from gate.checks.tests.gather.recorded import definition, read_attempts
from gate.checks.tests.gather.suites import Job, selected_jobs
from gate.checks.tests.history import flakiest
from gate.checks.tests.judge import judge as judge_tests
from gate.config import Suite
from gate.core import globs, paths
from gate.repo.checkout import Checkout
from gate.repo.freshness import Snapshot, snapshot
from gate.runner.adapters import find_adapter
from gate.runner.jobs import Background
from gate.runner.worktree import lendable

Answers = dict[int, Mutant | None]  # by number; None for a mutant that does not compile
_LANGUAGE_OF_RUNNER = {"pytest": "python", "jest": "javascript", "vitest": "javascript", "go": "go"}


class Recording:
    """The first suite's work starts at once if it safely can, on the cores that other checks leave idle."""

    def __init__(self, inputs: Inputs) -> None:
        has_work = inputs.checkout.commits.merge_base and not inputs.documentation_only
        self._jobs = selected_jobs(inputs) if has_work else []
        self._inputs, self._background = inputs, Background()
        self._choice = cache(partial(choose, inputs.checkout, inputs.config))
        self._schedules = [Schedule() for _ in self._jobs]
        self._early: Callable[[], Answers] | None = None
        self._early_files: object = None  # what it copied from the user's checkout
        self._before: Snapshot = {}
        self._is_red = self._has_links = False

    def __enter__(self) -> Recording:
        inputs = self._inputs
        for name in (name for job in self._jobs for name in job.replaces):
            shutil.rmtree(inputs.states.folder(KIND, name), ignore_errors=True)
        self._background.__enter__()
        if self._jobs and _may_start_early(inputs.checkout, self._jobs[0].suite):
            self._early_files = snapshot(inputs.checkout), _ignored_files(inputs.checkout)
            self._early = self._background.start(partial(self._answers, inputs, 0, ())).result
        return self

    def __exit__(self, *error: object) -> None:
        self._background.__exit__(*error)

    def suites_ran(self, inputs: Inputs, linked: Sequence[Collection[str]]) -> None:
        """`linked` holds the keys of each criterion's tests."""
        if not self._jobs:
            return
        self._inputs, self._before, self._has_links = inputs, snapshot(inputs.checkout), bool(linked)
        # The suite may have generated files that its tests need, and the early start has none of those.
        if not self._early or self._early_files != (self._before, _ignored_files(inputs.checkout)):
            self._drop_early()
            self._choice = cache(partial(choose, inputs.checkout, inputs.config))
        heads = [_at_head(inputs, job) for job in self._jobs]
        self._is_red = bool(self._choice().candidates) and _is_red(inputs, heads)
        if self._is_red:
            self._drop_early()
        elif self._choice().candidates:
            for job, schedule, results in zip(self._jobs, self._schedules, heads, strict=True):
                schedule.suite_ran(_head(inputs, job, results or Results(), linked))

    def _drop_early(self) -> None:
        self._background.stop()
        self._early = None

    def finish(self) -> None:
        inputs, settled = self._inputs, set[int]()
        deadline = time.monotonic() + limits(inputs.config)["timeout"]
        for at, job in enumerate(self._jobs):
            self._schedules[at].leave_alone(deadline)
            if self._is_red:
                answers: Answers = {}
            else:
                answers = self._early() if self._early and not at else self._answers(inputs, at, settled)
            if not self._has_links:  # each suite may have tests of its own for a criterion
                settled.update(number for number, mutant in answers.items() if not mutant or mutant.status == "caught")
            self._save(job, answers)

    def _answers(self, inputs: Inputs, at: int, settled: Collection[int]) -> Answers:
        job, candidates = self._jobs[at], self._choice().candidates
        share = candidates[job.shard - 1 :: job.suite.shards] if job.shard else candidates
        return _try(inputs, job.suite, [each for each in share if each.number not in settled], self._schedules[at])

    def _save(self, job: Job, answers: Answers) -> None:
        inputs, choice = self._inputs, self._choice()
        invalid = [each for each in choice.candidates if each.number in answers and answers[each.number] is None]
        body: dict[str, Any] = {
            "is_red": self._is_red,
            "unsupported": choice.unsupported,
            "left_out": choice.left_out,
            "mutants": [mutant._asdict() for mutant in answers.values() if mutant],
            "invalid": [[file, site.start, site.end, site.text] for _, file, site in invalid],
        }
        inputs.states.save(KIND, job.name, state_definition(inputs.config, job.suite), self._before, body)


def _may_start_early(checkout: Checkout, suite: Suite) -> bool:
    adapter = find_adapter(suite.command, checkout.path(suite.working_dir))
    engine = engine_for(adapter.name if adapter else "")
    return bool(engine and engine.may_start_early(suite.command) and cores() > 1 and not (suite.service or suite.setup))


def _ignored_files(checkout: Checkout) -> dict[str, float]:
    return {path: changed for path, changed in lendable(checkout).items() if not paths.is_by_product(path)}


def _at_head(inputs: Inputs, job: Job) -> Results | None:
    """None if the suite gave no result."""
    state = inputs.states.fresh("suite", job.name, definition(job.suite), "gate run")[0]
    return None if "fault" in state.body else fold(read_attempts(inputs, job.suite, state, state.body["attempts"]))


def _is_red(inputs: Inputs, heads: Sequence[Results | None]) -> bool:
    """Failures that the base has too do not count, or one of them would turn the check off for every change."""
    if None in heads:
        return True
    if not any(head and head.failures for head in heads):
        return False
    findings = judge_tests(tests.gather(inputs)).findings
    return any(finding.blocks and finding.code == "new-failure" for finding in findings)


def _try(inputs: Inputs, suite: Suite, share: Sequence[Candidate], schedule: Schedule) -> Answers:
    checkout = inputs.checkout
    answers: Answers = {each.number: each.mutant._replace(status="not_covered") for each in share}
    adapter = find_adapter(suite.command, checkout.path(suite.working_dir))
    language, is_in_paths = adapter and _LANGUAGE_OF_RUNNER.get(adapter.name), globs.gitignore_matcher(suite.paths)
    own = [
        candidate
        for candidate in share
        if language in (None, paths.language(candidate.file))
        and (not suite.paths or any(map(is_in_paths, (candidate.file, candidate.file.removeprefix(checkout.prefix)))))
    ]
    if not own:
        return answers
    places = locator(checkout, inputs.config)
    plan = Plan(places, suite, own, partial(_key_of, places, suite), schedule, Turns())
    return answers | Campaign(plan, adapter.name if adapter else "").run()


def _key_of(places: Locator, suite: Suite, test: TestId, results: Results) -> str:
    place = places.place(test, results, places.folders(suite.name))
    return test_key(place.subject, place.file)


def _head(inputs: Inputs, job: Job, results: Results, linked: Sequence[Collection[str]]) -> Head:
    baseline = label_baselines(inputs, [suite.name for suite in inputs.config.suites]).get(job.suite.name)
    known = [flake.test for flake in flakiest(baseline.history)] if baseline else []
    excused = frozenset([*known, *(failure.id for failure in (*results.failures, *results.flaky))])
    places = locator(inputs.checkout, inputs.config)
    keys = frozenset(_key_of(places, job.suite, test, results) for test in excused)
    return Head(excused, keys, linked, None if job.shard else len(results.skipped))
