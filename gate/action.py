"""The action's front door: inputs in, the same commands as the CLI behind."""

import gc
import os

from gate import pipeline
from gate.checks.inputs import read_inputs
from gate.core.environment import read_environment
from gate.core.failure import run_to_exit
from gate.core.model import GateError
from gate.core.options import OPTIONS, choose, read_options
from gate.repo.workspace import open_workspace

COMMANDS = ("check", "run", "plan")


def main() -> None:
    gc.disable()  # see __main__.py
    run_to_exit(_dispatch)


def _input(name: str) -> str:
    # The runner keeps hyphens in these names; a shell in a composite action may not.
    variable = f"INPUT_{name.upper()}"
    return (os.environ.get(variable) or os.environ.get(variable.replace("-", "_"), "")).strip()


def _enter(workspace: str, folder: str) -> None:
    try:
        os.chdir(workspace or ".")
        os.chdir(folder or ".")
    except OSError as error:
        fix = "Give `working-directory` as a path from the workspace, after the checkout step."
        raise GateError("bad-option", f"cannot enter `{error.filename}` ({error.strerror})", fix) from error


def _dispatch() -> int:
    environment = read_environment(actions=True)
    options, errors = read_options({option.field: _input(option.name) for option in OPTIONS})
    command = "check"
    try:
        command = choose("command", _input("command") or "check", COMMANDS)
        _enter(environment.workspace, _input("working-directory"))
    except GateError as error:
        errors.append(error)
    workspace = open_workspace(environment, options.out)
    if command == "check":
        return pipeline.check(options, workspace, errors)
    if errors:
        raise errors[0]
    from gate import matrix

    return (matrix.run if command == "run" else matrix.plan)(read_inputs(options, workspace))
