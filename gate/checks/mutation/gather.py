"""Reads what `gate run --mutate` recorded, and joins the answers of suites and shards."""

import shlex
from collections.abc import Sequence
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.mutation.facts import STATUSES, Mutant, MutationFacts
from gate.checks.tests.gather.recorded import definition
from gate.checks.tests.gather.suites import Job, needed_suites, require_suite_and_base, shards_of
from gate.config import Config, Suite
from gate.core.cache import cached
from gate.core.grouping import grouped

KIND = "mutation"
DEFAULTS = {"max_mutants": 200, "timeout": 300}


def limits(config: Config) -> dict[str, Any]:
    return {key: config.section("mutation").get(key, default) for key, default in DEFAULTS.items()}


def state_definition(config: Config, suite: Suite) -> dict[str, Any]:
    scope = {key: config.section("coverage").get(key) for key in ("exclude", "include")}
    return definition(suite) | {"mutation": limits(config), "scope": scope}


@cached
def gather(inputs: Inputs) -> MutationFacts:
    require_suite_and_base(inputs, "mutation")
    if inputs.documentation_only:
        return MutationFacts(skip_reason="no-mutants")
    bodies = [body for suite in needed_suites(inputs) for body in _bodies(inputs, suite)]
    if not bodies or any(body["is_red"] for body in bodies):
        return MutationFacts(skip_reason="red-suite" if bodies else "no-suite-needed")
    answered = (Mutant(**entry) for body in bodies for entry in body["mutants"])
    answers = grouped(((mutant.file, mutant.start, mutant.end, mutant.text), mutant) for mutant in answered)
    invalid = {tuple(key) for body in bodies for key in body["invalid"]}
    mutants = [_joined(answers[key]) for key in sorted(answers.keys() - invalid)]
    minimum = inputs.config.section("mutation").get("min")
    sources = {file: inputs.checkout.content(file) for file in {mutant.file for mutant in mutants}}
    return MutationFacts(mutants, bodies[0]["unsupported"], bodies[0]["left_out"], minimum, sources=sources)


def _bodies(inputs: Inputs, suite: Suite) -> list[Any]:
    wanted = state_definition(inputs.config, suite)
    return [
        state.body
        for job in ([Job(suite)] if inputs.states.has(KIND, suite.name) else shards_of(suite))
        for state in inputs.states.fresh(KIND, job.name, wanted, f"gate run --mutate --suite {shlex.quote(job.name)}")
    ]


def _joined(answers: Sequence[Mutant]) -> Mutant:
    return min(answers, key=lambda mutant: STATUSES.index(mutant.status))._replace(
        linked_reached=[test for mutant in answers for test in mutant.linked_reached],
        linked_caught=[test for mutant in answers for test in mutant.linked_caught],
    )
