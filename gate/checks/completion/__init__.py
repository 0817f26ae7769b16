"""The completion gate: evidence for every criterion, and the votes of reviewers and oracles."""

from gate.checks.check import Check
from gate.checks.inputs import Inputs


def is_requested(inputs: Inputs) -> object:
    return inputs.options.completion or inputs.config.names("completion")


CHECK = Check("completion", is_requested, ("publish",), reads_checkout=True)
