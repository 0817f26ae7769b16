"""Which of the configured suites this invocation is about."""

from typing import NamedTuple

from gate.checks.inputs import Inputs
from gate.config import Config, Suite
from gate.core import globs
from gate.core.model import GateError
from gate.core.options import Options, split_label
from gate.core.words import suggest


def unreplaced_suites(options: Options, config: Config) -> list[Suite]:
    """A report under a suite's label stands in for that suite."""
    labels = {split_label(item)[0] for item in options.tests}
    return [suite for suite in config.suites if suite.name not in labels]


def replaces_all(options: Options) -> bool:
    """A report with no label may be of any suite, so none can be demanded."""
    return not options.run and any(not split_label(item)[0] for item in options.tests)


def commanded_suites(options: Options, config: Config) -> list[Suite]:
    """Suites whose results must come from `gate run`."""
    return [] if replaces_all(options) else [suite for suite in unreplaced_suites(options, config) if suite.command]


def require_suite_and_base(inputs: Inputs, purpose: str) -> None:
    if not commanded_suites(inputs.options, inputs.config):
        fix = "Add a suite with a `command` to gate.yml: Gate has to run the tests itself."
        raise GateError("bad-option", f"{purpose} needs a suite that Gate can run", fix)
    if not inputs.checkout.commits.merge_base:
        raise GateError("unknown-base", f"{purpose} needs a base, and none is known", "Name one with `--base REF`.")


class Job(NamedTuple):
    """One machine's share of a suite."""

    suite: Suite
    shard: int = 0  # from 1; 0 for the whole suite

    @property
    def name(self) -> str:
        return f"{self.suite.name} {self.shard} of {self.suite.shards}" if self.shard else self.suite.name

    @property
    def replaces(self) -> list[str]:
        """The names of the states that running it makes obsolete."""
        return [self.suite.name, *(job.name for job in ([self] if self.shard else shards_of(self.suite)))]


def shards_of(suite: Suite) -> list[Job]:
    return [Job(suite, number) for number in range(1, suite.shards + 1)] if suite.shards > 1 else [Job(suite)]


def is_needed(suite: Suite, inputs: Inputs) -> bool:
    """The base's `paths` decide, so a change cannot excuse itself from a suite."""
    checkout, earlier = inputs.checkout, inputs.policy.at_base(suite)
    changed = checkout.change.status
    if not (earlier == suite and suite.paths and changed and checkout.commits.base) or _is_read_whole(suite, inputs):
        return True
    matches = globs.gitignore_matcher(suite.paths)
    return any(matches(path) or matches(path.removeprefix(checkout.prefix)) for path in changed)


def _is_read_whole(suite: Suite, inputs: Inputs) -> bool:
    """A criterion may rest on any suite's test, and a tier's score on every suite's coverage."""
    options, coverage = inputs.options, inputs.config.section("coverage")
    is_patch_only = (options.patch or "patch" in coverage) and not (options.tier or "tier" in coverage)
    return bool(options.criteria or inputs.config.names("criteria") or (suite.coverage and not is_patch_only))


def needed_suites(inputs: Inputs) -> list[Suite]:
    return [suite for suite in commanded_suites(inputs.options, inputs.config) if is_needed(suite, inputs)]


def selected_jobs(inputs: Inputs) -> list[Job]:
    """Those that `--suite` names, else every suite that the change needs, each in one piece."""
    suites = commanded_suites(inputs.options, inputs.config)
    jobs = {job.name: job for suite in suites for job in (Job(suite), *shards_of(suite))}
    for name in inputs.options.suite:
        if name not in jobs:
            fix = suggest(name, jobs) if jobs else "Add it under `suites` in gate.yml."
            raise GateError("bad-option", f"no suite with a command is named `{name}`", fix)
    return [jobs[name] for name in dict.fromkeys(inputs.options.suite)] or list(map(Job, needed_suites(inputs)))
