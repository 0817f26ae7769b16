"""Reads what `gate run --prove` recorded."""

from typing import Any

from gate.checks.criteria.facts import Proof
from gate.checks.tests.gather.recorded import definition, read_attempts
from gate.checks.tests.gather.runs import commanded_suites
from gate.config import Suite
from gate.core.model import GateError
from gate.repo.state import fresh_states
from gate.session import Session


def proof_definition(session: Session, suite: Suite) -> dict[str, Any]:
    return {**definition(suite), "base": None if session.commits.absent_head else session.commits.merge_base}


def require_provable(session: Session) -> None:
    if not commanded_suites(session):
        fix = "Add a suite with a `command` to gate.yml: Gate has to run the tests itself."
        raise GateError("bad-option", "proving needs a suite that Gate can run", fix)
    if not session.commits.merge_base:
        raise GateError("unknown-base", "proving needs a base, and none is known", "Name one with `--base`.")


def read_proof(session: Session, suite: Suite) -> Proof:
    state = fresh_states(session, "proof", suite.name, proof_definition(session, suite), "gate run --prove")[0]
    body = state.body
    results = read_attempts(session, suite, state, body["attempts"]) if body["attempts"] else None
    targets, edited = (frozenset((group, name) for group, name in body[key]) for key in ("targets", "edited"))
    return Proof(targets, edited, results, body["doubt"])


def gather_proofs(session: Session, required: bool) -> dict[str, Proof]:
    """Fresh proofs count whether or not they were asked for."""
    if required:
        require_provable(session)
    proofs = {}
    for suite in commanded_suites(session):
        try:
            proofs[suite.name] = read_proof(session, suite)
        except GateError:
            if required:
                raise
    return proofs
