"""The tests check: a change may not add a failure, silence a test or lose tests."""

from gate.checks.check import Check
from gate.checks.inputs import Inputs


def is_requested(inputs: Inputs) -> object:
    options, config = inputs.options, inputs.config
    has_suites = any(suite.command or suite.tests for suite in (*config.suites, *inputs.policy.base_suites))
    return options.tests or options.baseline or has_suites or config.forge or config.names("tests")


CHECK = Check("tests", is_requested, ("prefetch", "record"))
