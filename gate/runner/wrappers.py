"""What a wrapper such as `make test`, `npm test` or a shell script really runs."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gate.runner.shell import Step, steps_of

_PACKAGE_MANAGERS = ("npm", "yarn", "pnpm")
# They run several steps, and Gate cannot read which.
_OPAQUE = ("tox", "nox", "just", "task", "rake", "invoke", "hatch", "poe", "turbo", "nx", "lerna", "composer", "mise")
_DEPTH = 3
UNKNOWN_STEPS = "test && unknown"


def package_script(step: Step, folder: Path) -> str:
    """The text of the package script that a step runs, if it runs one."""
    names = [word for word in step.texts[1:] if word not in ("run", "run-script", "-s", "--silent")]
    if step.program in _PACKAGE_MANAGERS and names:
        with suppress(OSError, ValueError, LookupError, TypeError):
            return str(json.loads((folder / "package.json").read_bytes())["scripts"][names[0]])
    return ""


def unwrapped(command: str, folder: Path, ask: Callable[[str], str], depth: int = _DEPTH) -> str:
    """The command with each wrapper replaced by its steps. `ask` runs a command and returns its output."""
    for step in reversed(steps_of(command) if depth else []):
        start, end = step.words[0].start, step.words[-1].end
        if inner := _inside(step, command[start:end], folder, ask):
            command = command[:start] + unwrapped(inner.strip(), folder, ask, depth - 1) + command[end:]
    return command


def _inside(step: Step, text: str, folder: Path, ask: Callable[[str], str]) -> str:
    if step.program in ("make", "gmake"):
        return ask(f"{text} --dry-run --no-print-directory") or UNKNOWN_STEPS
    if not set(step.texts[:3]).isdisjoint(_OPAQUE):
        return UNKNOWN_STEPS
    if step.program in ("bash", "sh") and "-c" in step.texts[:-1]:
        return step.texts[step.texts.index("-c") + 1]
    operands = (word for word in step.texts[1:] if word[:1] != "-")
    script = next(operands, "") if step.program in ("bash", "sh") else step.texts[0]
    with suppress(OSError), (folder / script).open(errors="replace") as file:
        content = file.read(1 << 16)
        is_shell = step.program in ("bash", "sh") or re.match(r"#!.*sh\b", content)
        return content if is_shell and step.program not in ("gradlew", "mvnw") else ""
    return package_script(step, folder)
