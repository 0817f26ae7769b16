"""One adapter for each test runner that Gate can steer, and how to find it in a suite's command."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from gate.config.commands import is_plain_pytest
from gate.runner.adapters.adapter import Adapter
from gate.runner.adapters.go import GoTest
from gate.runner.adapters.javascript import Jest, Vitest
from gate.runner.adapters.pytest import Pytest
from gate.runner.shell import Step, steps_of
from gate.runner.wrappers import package_script

_JAVASCRIPT: dict[str, type[Adapter]] = {"jest": Jest, "vitest": Vitest}
_LAUNCHERS = ("npx", "pnpx", "bunx", "yarn", "pnpm", "npm", "node", "cross-env", "env", "c8", "nyc")
_ELSEWHERE = r"\b(?:for|while|until|xargs|docker|podman|kubectl|ssh)\b"


def find_adapter(command: str, folder: Path) -> Adapter | None:
    """None unless the command calls exactly one known runner, once."""
    command = re.sub(r"\bpnpm (?:test|t)(?!\S)", "pnpm run test", command)  # only this form takes further options
    steps = steps_of(command)
    found = [adapter for step in steps if (adapter := _for_step(command, step, folder))]
    if is_plain_pytest(command):
        return None if found else Pytest(command, steps[0])
    return found[0] if len(found) == 1 and not re.search(_ELSEWHERE, command) else None


def _for_step(command: str, step: Step, folder: Path) -> Adapter | None:
    if (step.program, *step.texts[1:2]) == ("go", "test") and "-args" not in step.texts:
        return GoTest(command, step)
    if script := steps_of(package_script(step, folder)):
        # A package manager adds arguments to the end of the script, so the runner has to come last.
        runner = _javascript_runner(script[-1].texts)
        separator = "-- " if step.program == "npm" and "--" not in step.texts else ""
        is_plain = not (script[-1].is_redirected or any(_javascript_runner(other.texts) for other in script[:-1]))
        return runner(command, step, separator, script[-1].texts) if runner and is_plain else None
    runner = _javascript_runner(step.texts)
    return runner(command, step) if runner else None


def _javascript_runner(words: Sequence[str]) -> type[Adapter] | None:
    programs = [posixpath.basename(word).removesuffix(".js").removesuffix(".mjs") for word in words]
    if not {"add", "install", "i"}.isdisjoint(programs) or programs[0] not in (*_LAUNCHERS, *_JAVASCRIPT):
        return None
    return next((_JAVASCRIPT[program] for program in programs if program in _JAVASCRIPT), None)
