"""Asks Docker whether a suite's service containers are running. Gate starts none."""

import subprocess

from gate.config import Suite
from gate.core.model import GateError
from gate.runner.process import child_environment

_TIMEOUT_SECONDS = 20


def unchecked_services(suite: Suite) -> list[str]:
    """The services that Docker could not be asked about. A stopped one is an error."""
    states = {name: _is_running(name) for name in suite.service}
    if stopped := [name for name, running in states.items() if running is False]:
        cause = f"suite `{suite.name}` needs the container `{stopped[0]}`, which is not running"
        raise GateError("service-down", cause, "Start it before Gate runs.")
    return [name for name, running in states.items() if running is None]


def _is_running(name: str) -> bool | None:
    command = ["docker", "inspect", "--format", "{{.State.Running}}", "--", name]
    try:
        done = subprocess.run(command, capture_output=True, env=child_environment(), timeout=_TIMEOUT_SECONDS)
    except OSError, subprocess.TimeoutExpired:
        return None
    if done.returncode == 0:
        return done.stdout.strip() == b"true"
    said = done.stderr.lower()
    return False if b"no such object" in said or b"no such container" in said else None
