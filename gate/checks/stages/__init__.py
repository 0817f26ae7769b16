"""The stage gates: a task's handoff, its completion report, its reviews and its sign-offs."""

from gate.checks.check import Check
from gate.checks.inputs import Inputs


def is_requested(inputs: Inputs) -> object:
    return inputs.options.stage or inputs.config.section("stages").get("stage")


CHECK = Check("stages", is_requested, ("record", "write_back"), reads_checkout=True)
