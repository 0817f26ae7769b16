"""The mutation check: would the tests notice a bug in the changed lines?"""

from gate.checks.check import Check

CHECK = Check(
    "mutation", lambda inputs: inputs.options.mutate or inputs.config.names("mutation"), ("record",), reads_suites=True
)
