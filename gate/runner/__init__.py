"""`gate run` and `gate plan`: executing the project's commands, and recording what happened."""

import json
import time
from collections.abc import Sequence

from gate.checks.registry import CHECKS, Check
from gate.core import console
from gate.core.files import hand_back
from gate.publish.outputs import set_outputs
from gate.session import Session


def record(session: Session, checks: Sequence[Check]) -> None:
    """Let each check execute what it needs. Under `--run`, each reuses its fresh state."""
    from gate.runner.worktree import sweep

    started = time.time()
    sweep(session)
    try:
        for check in checks:
            getattr(check.gatherer, "record", lambda _session: None)(session)
            session.look_again()
    finally:
        hand_back(session.root, started)


def run(session: Session) -> int:
    from gate.checks.tests.gather.recorded import recorded_faults

    checks = [check for check in CHECKS if check.named(session)]
    record(session, checks or CHECKS[:1])
    for fault in recorded_faults(session):
        raise fault
    return 0


def plan(session: Session) -> int:
    suites = [] if session.documentation_only else [suite for suite in session.config.suites if suite.command]
    matrix = json.dumps({"include": [{"suite": suite.name} for suite in suites]})
    console.write(console.inert_json(matrix))
    if session.environment.actions:
        set_outputs({"matrix": matrix, "any": "true" if suites else "false"})
    return 0
