"""The integrity check: a change is not its own judge, so the base's tests run on the change's code."""

from gate.checks import tests
from gate.checks.check import Check

CHECK = Check("integrity", tests.is_requested, ("record",), reads_suites=True)
