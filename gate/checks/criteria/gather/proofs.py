"""Reads what `gate run --prove` recorded."""

from typing import Any

from gate.checks.criteria.facts import Proof
from gate.checks.inputs import Inputs
from gate.checks.tests.attempts import fold
from gate.checks.tests.gather.recorded import definition, read_attempts
from gate.checks.tests.gather.suites import commanded_suites, require_suite_and_base
from gate.config import Suite
from gate.core.model import GateError
from gate.repo.checkout import Checkout


def proof_definition(checkout: Checkout, suite: Suite) -> dict[str, Any]:
    return {**definition(suite), "base": None if checkout.commits.absent_head else checkout.commits.merge_base}


def read_proof(inputs: Inputs, suite: Suite) -> Proof:
    state = inputs.states.fresh("proof", suite.name, proof_definition(inputs.checkout, suite), "gate run --prove")[0]
    body = state.body
    results = fold(read_attempts(inputs, suite, state, body["attempts"])) if body["attempts"] else None
    targets, edited = (frozenset((group, name) for group, name in body[key]) for key in ("targets", "edited"))
    return Proof(targets, edited, results, body["doubt"])


def gather_proofs(inputs: Inputs, required: bool) -> dict[str, Proof]:
    """Fresh proofs count whether or not they were asked for."""
    if required:
        require_suite_and_base(inputs, "proving")
    proofs = {}
    for suite in commanded_suites(inputs.options, inputs.config):
        try:
            proofs[suite.name] = read_proof(inputs, suite)
        except GateError:
            if required:
                raise
    return proofs
