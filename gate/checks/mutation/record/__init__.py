"""Tries the change's mutants against each suite, or against this shard's share of them, and saves what happened."""

import shutil
import time
from collections.abc import Collection, Sequence
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.mutation.facts import Mutant, test_key
from gate.checks.mutation.gather import KIND, limits, state_definition
from gate.checks.mutation.record.bench import Plan
from gate.checks.mutation.record.campaign import Campaign
from gate.checks.mutation.record.choose import Candidate, choose
from gate.checks.tests import gather as tests
from gate.checks.tests.attempts import fold
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.baseline import label_baselines
from gate.checks.tests.gather.places import locator
from gate.checks.tests.gather.recorded import definition, read_attempts
from gate.checks.tests.gather.suites import Job, selected_jobs
from gate.checks.tests.history import flakiest
from gate.checks.tests.judge import judge as judge_tests
from gate.core import globs, paths
from gate.repo.freshness import snapshot
from gate.runner.adapters import find_adapter

_LANGUAGE_OF_RUNNER = {"pytest": "python", "jest": "javascript", "vitest": "javascript", "go": "go"}


def record(inputs: Inputs, linked: Sequence[Collection[str]] = ()) -> None:
    """`linked` holds the keys of each criterion's tests."""
    jobs, checkout = selected_jobs(inputs), inputs.checkout
    if not jobs or not checkout.commits.merge_base or inputs.documentation_only:
        return
    for name in (name for job in jobs for name in job.replaces):
        shutil.rmtree(inputs.states.folder(KIND, name), ignore_errors=True)
    before, choice = snapshot(checkout), choose(checkout, inputs.config)
    deadline = time.monotonic() + limits(inputs.config)["timeout"]
    heads = [_at_head(inputs, job) for job in jobs]
    is_red = bool(choice.candidates) and _is_red(inputs, heads)
    settled = set[int]()
    for job, head in zip(jobs, heads, strict=True):
        share = choice.candidates[job.shard - 1 :: job.suite.shards] if job.shard else choice.candidates
        share = [] if is_red else [candidate for candidate in share if linked or candidate.number not in settled]
        answers = _answers(inputs, job, head or Results(), share, deadline, linked)
        settled.update(number for number, mutant in answers.items() if mutant is None or mutant.status == "caught")
        body: dict[str, Any] = {
            "is_red": is_red,
            "unsupported": choice.unsupported,
            "left_out": choice.left_out,
            "mutants": [mutant._asdict() for mutant in answers.values() if mutant],
            "invalid": [
                [file, site.start, site.end, site.text] for number, file, site in share if answers[number] is None
            ],
        }
        inputs.states.save(KIND, job.name, state_definition(inputs.config, job.suite), before, body)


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


def _answers(
    inputs: Inputs,
    job: Job,
    head: Results,
    share: Sequence[Candidate],
    deadline: float,
    linked: Sequence[Collection[str]],
) -> dict[int, Mutant | None]:
    """By number. None for a mutant that does not compile."""
    checkout, suite = inputs.checkout, job.suite
    answers: dict[int, Mutant | None] = {each.number: each.mutant._replace(status="not_covered") for each in share}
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

    def key_of(test: TestId, results: Results) -> str:
        place = places.place(test, results, places.folders(suite.name))
        return test_key(place.subject, place.file)

    excused = _unreliable(inputs, job, head)
    keys = frozenset(key_of(test, head) for test in excused)
    plan = Plan(places, suite, own, deadline, excused, keys, key_of, linked, None if job.shard else len(head.skipped))
    return answers | Campaign(plan, adapter.name if adapter else "").run()


def _unreliable(inputs: Inputs, job: Job, head: Results) -> frozenset[TestId]:
    baseline = label_baselines(inputs, [suite.name for suite in inputs.config.suites]).get(job.suite.name)
    known = [flake.test for flake in flakiest(baseline.history)] if baseline else []
    return frozenset([*known, *(failure.id for failure in (*head.failures, *head.flaky))])
