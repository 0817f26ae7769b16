"""`gate plan` and `gate run`: the two steps that come before `gate check` when suites run in other jobs."""

import json

from gate.checks import tests
from gate.checks.inputs import Inputs
from gate.checks.registry import record, requested_checks
from gate.checks.tests.gather.recorded import recorded_faults
from gate.checks.tests.gather.suites import needed_suites, shards_of
from gate.core import console
from gate.core.model import GateError
from gate.publish import retract
from gate.publish.outputs import set_outputs

MAX_JOBS = 256


def plan(inputs: Inputs) -> int:
    suites = [] if inputs.documentation_only else needed_suites(inputs)
    jobs = [{"suite": job.name} for suite in suites for job in shards_of(suite)]
    if len(jobs) > MAX_JOBS:
        raise GateError(
            "input-too-large", f"the suites make {len(jobs)} jobs, and a matrix holds {MAX_JOBS}", "Use fewer `shards`."
        )
    matrix = json.dumps({"include": jobs})
    console.write(console.inert_json(matrix))
    if inputs.checkout.environment.actions:
        set_outputs({"matrix": matrix, "any": "true" if suites else "false"})
    return 0


def run(inputs: Inputs) -> int:
    with inputs.checkout.exclusive():
        retract(inputs.checkout)
        for fault in recorded_faults(record(inputs, requested_checks(inputs) or [tests.CHECK])):
            raise fault
    return 0
