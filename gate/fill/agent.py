"""Calls the user's agent: one fresh process for each role, whose reply must fit that role's schema."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gate.checks.criteria.facts import Origin
from gate.core import console, schema
from gate.core.model import GateError
from gate.core.words import shorten, some
from gate.fill.briefs import write_brief
from gate.fill.tasks import Task
from gate.fill.workbench import RejectedError, Workbench
from gate.runner.process import run_command

DEFAULT_TIMEOUT_SECONDS = 900
_OBJECT_START = re.compile(r'\{\s*"')
_CANDIDATES = 2000


class Agent:
    def __init__(self, command: str, timeout: float, bench: Workbench, origin: Origin) -> None:
        self.command, self.timeout, self.bench, self.origin = command, timeout, bench, origin

    def ask(self, role: str, task: Task) -> Any:
        return _checked(self._call(role, [task]), role)

    def ask_about_each(self, role: str, tasks: Sequence[Task]) -> dict[str, Any]:
        """Each task's answer, or the RejectedError that says why it has none."""
        try:
            reply = self._call(role, tasks) if tasks else {"items": []}
            answers = reply["items"] if isinstance(reply.get("items"), list) else _checked(reply, role)
        except RejectedError as error:
            return {task.id: error for task in tasks}
        by_id = {str(answer.get("id")): answer for answer in answers if isinstance(answer, dict)}
        return {task.id: _answer(role, by_id.get(task.id)) for task in tasks}

    def _call(self, role: str, tasks: Sequence[Task]) -> Any:
        console.log(f"gate: {role}: {some([task.id for task in tasks])}")
        folder, env = self.bench.fresh_start()
        env = env | {"GATE_FILL_ROLE": role}
        brief = write_brief(role, tasks, self.origin, self.bench.suites, self.bench.checkout.files)
        outcome = run_command(self.command, folder, self.timeout, env=env, stdin=brief, live=False, stderr_apart=True)
        said = shorten(outcome.stderr.strip().rpartition("\n")[2], 200)
        self.bench.agent_calls += 1
        if outcome.not_found and self.bench.agent_calls == 1:
            raise GateError("command-not-found", f"the agent could not start: {said}", "Check `--agent`.")
        if outcome.timed_out:
            raise RejectedError(f"the {role} ran past {self.timeout:g} s")
        if outcome.exit_code:
            raise RejectedError(f"the {role} exited {outcome.exit_code}" + (f": {said}" if said else ""))
        if (reply := _last_object(outcome.stdout)) is None:
            raise RejectedError(f"the {role} gave no JSON reply")
        # Some agents wrap their answer in an envelope of their own.
        return (isinstance(reply.get("result"), str) and _last_object(reply["result"])) or reply


def _answer(role: str, answer: Any) -> Any:
    if answer is None:
        return RejectedError(f"the {role} said nothing about it")
    try:
        return _checked({"items": [answer]}, role)["items"][0]
    except RejectedError as error:
        return error


def _checked(reply: Any, role: str) -> Any:
    if violation := schema.first_violation(reply, f"fill-{role}"):
        raise RejectedError(f"the {role}'s reply does not fit its schema: {shorten(violation.message, 160)}")
    return reply


def _last_object(text: str) -> dict[str, Any] | None:
    found, end = None, 0
    for start in [match.start() for match in _OBJECT_START.finditer(text)][-_CANDIDATES:]:
        if start >= end:
            with suppress(ValueError, RecursionError):
                found, end = json.JSONDecoder(strict=False).raw_decode(text, start)
    return found
