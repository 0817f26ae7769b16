"""The criteria check: each acceptance criterion needs an explicitly linked test that ran and passed."""

from gate.checks.check import Check
from gate.checks.inputs import Inputs


def is_requested(inputs: Inputs) -> object:
    return inputs.options.criteria or inputs.config.names("criteria")


CHECK = Check("criteria", is_requested, ("prefetch", "record", "publish"), reads_suites=True)
