"""`gate plan` and `gate run`: the two steps that come before `gate check` when suites run in other jobs."""

import json

from gate.checks import tests
from gate.checks.inputs import Inputs
from gate.checks.registry import record, requested_checks
from gate.checks.tests.gather.recorded import recorded_faults
from gate.core import console
from gate.publish.outputs import set_outputs


def plan(inputs: Inputs) -> int:
    suites = [] if inputs.documentation_only else [suite for suite in inputs.config.suites if suite.command]
    matrix = json.dumps({"include": [{"suite": suite.name} for suite in suites]})
    console.write(console.inert_json(matrix))
    if inputs.checkout.environment.actions:
        set_outputs({"matrix": matrix, "any": "true" if suites else "false"})
    return 0


def run(inputs: Inputs) -> int:
    for fault in recorded_faults(record(inputs, requested_checks(inputs) or [tests.CHECK])):
        raise fault
    return 0
