"""`gate run --stage 3`: each row's command, and the rubric's judge."""

import json
import re
from typing import Any

from gate.checks.stages.formats.shell import free_variables
from gate.checks.stages.gather.records import KIND, commands_of, recorded, rows_definition
from gate.checks.stages.gather.reviews import judge_definition, judge_input, resolve_rubric
from gate.checks.stages.gather.task import Task, gather_task, project_folder, shelf_of
from gate.core import console
from gate.core.files import write_atomic
from gate.core.model import GateError
from gate.core.words import one_line, shorten
from gate.repo.state import save_state, snapshot, state_folder
from gate.runner.process import Outcome, child_environment, run_command
from gate.session import Session

DEFAULT_TIMEOUT_SECONDS = 600
KEPT_CHARACTERS = 256_000
KEPT_IN_ALL = 8_000_000
_SECRET = re.compile(
    r"SECRET|TOKEN|PASSW|PASSPHRASE|CREDENTIAL|(?:^|_|API)KEY(?:$|_)|(?:^|_)(?:AUTH|PAT)(?:$|_)", re.IGNORECASE
)


def record_stage(session: Session) -> None:
    try:
        task = gather_task(session)
    except GateError:
        if session.options.run:  # the check meets the same error, and the other checks still get their turn
            return
        raise
    _record_rows(session, task)
    if session.config.section("stages").get("judge"):
        _record_judge(session, task)


def _is_fresh(session: Session, name: str, definition: object) -> bool:
    try:
        states = recorded(session, name, definition)[0] if session.options.run else []
    except GateError:
        return False
    return bool(states) and not any(state.body.get("judge", {}).get("exit_code") for state in states)


def _timeout(session: Session) -> float:
    return float(session.config.section("stages").get("timeout", DEFAULT_TIMEOUT_SECONDS))


def _kept(outcome: Outcome, limit: int = KEPT_CHARACTERS) -> dict[str, Any]:
    return {
        "exit_code": outcome.exit_code,
        "stdout": outcome.stdout[:limit],
        "stderr": outcome.stderr[:2_000] + outcome.stderr[2_000:][-2_000:],
        "timed_out": outcome.timed_out,
        "cut": outcome.cut or len(outcome.stdout) > limit,
    }


def _record_rows(session: Session, task: Task) -> None:
    commands = commands_of(task)
    if not commands or _is_fresh(session, task.slug, rows_definition(session, task)):
        return
    allowed = session.config.section("stages").get("pass_env", ())
    environment = {
        name: value for name, value in child_environment().items() if name in allowed or not _SECRET.search(name)
    }
    before, rows = snapshot(session), {}
    for number, command in enumerate(commands, 1):
        console.log(f"gate: {number}/{len(commands)} {shorten(one_line(command), 200)}")
        if unset := [name for name in free_variables(command) if name not in environment]:
            rows[command] = {**_kept(Outcome(0, "", "", False, 0)), "unset": unset}
            continue
        outcome = run_command(
            command, project_folder(session), _timeout(session), env=environment, live=False, stderr_apart=True
        )
        rows[command] = _kept(outcome, min(KEPT_CHARACTERS, KEPT_IN_ALL // len(commands)))
    session.look_again()
    save_state(session, KIND, task.slug, rows_definition(session, task), before, {"rows": rows})


def _record_judge(session: Session, task: Task) -> None:
    shelf, name = shelf_of(session), f"judge {task.slug}"
    rubric = resolve_rubric(session, shelf, task)
    if rubric is None or rubric.problem:
        return
    definition, given = judge_definition(session, shelf, task, rubric), judge_input(shelf, task, rubric)
    if _is_fresh(session, name, definition):
        return
    before = snapshot(session)
    if given["artifacts"]:
        console.log(f"gate: judging {task.slug} by {rubric.path}")
        # The runner's variables say who produced the work, and lead to what they said about it.
        environment = {key: value for key, value in child_environment().items() if not key.startswith("GITHUB_")}
        command = session.config.section("stages")["judge"]
        outcome = run_command(
            command,
            session.root,
            _timeout(session),
            env=environment,
            stdin=json.dumps(given),
            live=False,
            stderr_apart=True,
        )
    else:
        outcome = Outcome(1, "", "without starting: no file that the handoff lists exists", False, 0)
    write_atomic(state_folder(session, KIND, name) / "evaluation.md", outcome.stdout)
    save_state(session, KIND, name, definition, before, {"judge": _kept(outcome)})
