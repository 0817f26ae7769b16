"""The action's front door: inputs in, the same commands as the CLI behind."""

import gc
import os
import posixpath
import re
from contextlib import nullcontext

from gate import pipeline
from gate.checks.inputs import read_inputs
from gate.core.environment import read_environment
from gate.core.failure import run_to_exit
from gate.core.model import GateError
from gate.core.options import OPTIONS, Options, choose, read_options
from gate.repo.workspace import Workspace, open_workspace
lazy from gate import matrix

COMMANDS = ("check", "run", "plan")
_MOUNTED_WORKSPACE = "/github/workspace"


def main() -> None:
    gc.disable()  # see __main__.py
    run_to_exit(_dispatch)


def _input(name: str) -> str:
    # The runner keeps hyphens in these names; a shell in a composite action may not.
    variable = f"INPUT_{name.upper()}"
    return _in_container(os.environ.get(variable) or os.environ.get(variable.replace("-", "_"), "")).strip()


def _in_container(value: str) -> str:
    """The runner translates a host path only at the start of an input, not after a label or on a later line."""
    pipeline_folder = os.environ.get("RUNNER_WORKSPACE")  # is not mounted, so it still names the host's folder
    if not pipeline_folder or os.environ.get("GITHUB_WORKSPACE") != _MOUNTED_WORKSPACE:
        return value
    mounts = {
        posixpath.join(pipeline_folder, posixpath.basename(pipeline_folder)): _MOUNTED_WORKSPACE,
        posixpath.join(posixpath.dirname(pipeline_folder), "_temp"): "/github/runner_temp",
    }
    for folder, mount in mounts.items():
        value = re.sub(rf"(?<![^\s=]){re.escape(folder)}(?![^\s/])", mount, value)
    return value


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
    # Git LFS writes into .git even when git only compares files.
    uses_lfs = (workspace.root / ".git/lfs").is_dir()
    with workspace.git.keeping_owner() if workspace.git and uses_lfs else nullcontext():
        return _run(command, options, workspace, errors)


def _run(command: str, options: Options, workspace: Workspace, errors: list[GateError]) -> int:
    if command == "check":
        return pipeline.check(options, workspace, errors)
    if errors:
        raise errors[0]
    return (matrix.run if command == "run" else matrix.plan)(read_inputs(options, workspace))
