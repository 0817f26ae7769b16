"""`gate run --stage 3`: each row's command, and the rubric's judge."""

import json
import re
from pathlib import Path
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.stages.facts import Run, WriteBack
from gate.checks.stages.formats.front import with_verdict
from gate.checks.stages.formats.shell import free_variables
from gate.checks.stages.gather.diff_rows import with_runnable_rows
from gate.checks.stages.gather.records import KIND, recorded, rows_definition
from gate.checks.stages.gather.reviews import judge_definition, judge_input, resolve_rubric
from gate.checks.stages.gather.task import Task, gather_task, stage_of
from gate.config import Config
from gate.core import console
from gate.core.files import read_bytes, write_atomic
from gate.core.model import CheckResult, GateError, Report
from gate.core.words import one_line, shorten
from gate.repo.freshness import snapshot
from gate.runner.process import Outcome, child_environment, run_command

DEFAULT_TIMEOUT_SECONDS = 600
KEPT_CHARACTERS = 256_000
KEPT_IN_ALL = 8_000_000
_SECRET = re.compile(
    r"SECRET|TOKEN|PASSW|PASSPHRASE|CREDENTIAL|(?:^|_|API)KEY(?:$|_)|(?:^|_)(?:AUTH|PAT)(?:$|_)", re.IGNORECASE
)


def record(inputs: Inputs) -> None:
    # A job that runs one suite of a matrix leaves the rows to the job that asks for them.
    if stage_of(inputs) < 3 or (inputs.options.suite and not inputs.options.stage):
        return
    try:
        task = with_runnable_rows(inputs.checkout, gather_task(inputs))
    except GateError:
        if inputs.options.run:  # the check meets the same error, and the other checks still get their turn
            return
        raise
    _record_rows(inputs, task)
    if inputs.config.section("stages").get("judge"):
        _record_judge(inputs.refreshed(), task)


def _is_judged(inputs: Inputs, name: str, definition: object) -> bool:
    """A judge is slow and may answer differently each time, so `--run` keeps its evaluation of the same files."""
    try:
        states = recorded(inputs.states, name, definition)[0] if inputs.options.run else []
    except GateError:
        return False
    return bool(states) and not any(state.body["judge"]["exit_code"] for state in states)


def _run(config: Config, command: str, folder: Path, env: dict[str, str], stdin: str = "") -> Outcome:
    timeout = float(config.section("stages").get("timeout", DEFAULT_TIMEOUT_SECONDS))
    return run_command(command, folder, timeout, env=env, stdin=stdin, live=False, stderr_apart=True)


def _kept(outcome: Outcome, limit: int = KEPT_CHARACTERS) -> dict[str, Any]:
    return {
        "exit_code": outcome.exit_code,
        "stdout": outcome.stdout[:limit],
        "stderr": outcome.stderr[:2_000] + outcome.stderr[2_000:][-2_000:],
        "timed_out": outcome.timed_out,
        "cut": outcome.cut or len(outcome.stdout) > limit,
    }


def _record_rows(inputs: Inputs, task: Task) -> None:
    commands = task.commands
    if not commands:
        return
    allowed = inputs.config.section("stages").get("pass_env", ())
    environment = {
        key: value for key, value in child_environment().items() if key in allowed or not _SECRET.search(key)
    }
    before, rows = snapshot(inputs.checkout), {}
    for number, (command, folder) in enumerate(commands.items(), 1):
        console.log(f"gate: {number}/{len(commands)} {shorten(one_line(command), 200)}")
        if unset := [name for name in free_variables(command) if name not in environment]:
            rows[command] = Run(unset=unset)._asdict()
            continue
        outcome = _run(inputs.config, command, task.project / folder, environment)
        rows[command] = _kept(outcome, min(KEPT_CHARACTERS, KEPT_IN_ALL // len(commands)))
    inputs.states.save(KIND, task.slug, rows_definition(inputs.checkout.refreshed(), task), before, {"rows": rows})


def _record_judge(inputs: Inputs, task: Task) -> None:
    name, rubric = f"judge {task.slug}", resolve_rubric(task)
    if rubric is None or rubric.problem:
        return
    definition, given = judge_definition(inputs.config, task, rubric), judge_input(task, rubric)
    if _is_judged(inputs, name, definition):
        return
    before = snapshot(inputs.checkout)
    if given["artifacts"]:
        console.log(f"gate: judging {task.slug} by {rubric.path}")
        # The runner's variables say who produced the work, and lead to what they said about it.
        environment = {key: value for key, value in child_environment().items() if not key.startswith("GITHUB_")}
        command = inputs.config.section("stages")["judge"]
        outcome = _run(inputs.config, command, inputs.checkout.root, environment, json.dumps(given))
    else:
        outcome = Outcome(1, "", "without starting: no file that the handoff lists exists", False, 0)
    write_atomic(inputs.states.folder(KIND, name) / "evaluation.md", outcome.stdout)
    inputs.states.save(KIND, name, definition, before, {"judge": _kept(outcome)})


def write_back(report: Report, result: CheckResult, inputs: Inputs) -> None:
    """Set the report's `gate3_verdict`, and change no other byte."""
    if not result.payload or any(note.fault for note in report.notes):
        return
    wanted: WriteBack = result.payload
    path = (inputs.checkout.root / wanted.report).resolve()
    old = read_bytes(path, wanted.report)
    if (new := with_verdict(old, wanted.verdict)) != old:
        before = snapshot(inputs.checkout)
        write_atomic(path, new)
        # Recorded as Gate's own edit, it leaves test results and sign-offs fresh.
        inputs.states.save(KIND, f"write-back {wanted.report}", None, before, {"gate3_verdict": wanted.verdict})
