"""Runs one shell command: with a timeout, without the token, and leaving no process behind."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NamedTuple

from gate.core import console
from gate.core.model import GateError
from gate.core.secrets import redact
from gate.core.text import printable
from gate.runner.jobs import turn_held, wait_until

KEPT_OUTPUT_BYTES = 4 << 20
_LONGEST_LINE = 1 << 20
_LONGEST_ARGUMENT = 8_000
_PROGRESS_SECONDS = 30
_GRACE_SECONDS = 2
# Through these files a command could set the step's verdict, or the environment of later steps.
_RUNNER_FILES = ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
_NOT_FOUND = (126, 127)


class Outcome(NamedTuple):
    exit_code: int
    stdout: str  # the last KEPT_OUTPUT_BYTES; it holds stderr too unless that was kept apart
    stderr: str
    timed_out: bool
    seconds: float
    cut: bool = False  # some output was dropped

    @property
    def not_found(self) -> bool:
        return self.exit_code in _NOT_FOUND


def child_environment() -> dict[str, str]:
    """This process's environment, which `secrets.take_token` has already cleared of tokens."""
    env = {
        name: os.devnull if name in _RUNNER_FILES else value
        for name, value in os.environ.items()
        if name[:6] != "INPUT_"
    }
    # pre-commit activates an environment that holds Gate alone; the project's Python is further along PATH.
    if env.get("PRE_COMMIT") and Path(sys.prefix).name.startswith("py_env-"):
        own = str(Path(sys.executable).parent)
        env["PATH"] = os.pathsep.join(folder for folder in env.get("PATH", "").split(os.pathsep) if folder != own)
        env.pop("VIRTUAL_ENV", None)
    return env


def run_command(
    command: str,
    cwd: Path,
    timeout: float,
    *,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    live: bool = True,
    stderr_apart: bool = False,
    strict: bool = False,
) -> Outcome:
    """Run `command` with bash. `strict` fails a pipeline, or a script of several lines, at its first failure."""
    started = time.monotonic()
    with ExitStack() as cleanup:
        source = cleanup.enter_context(tempfile.TemporaryFile())
        source.write(redact(stdin).encode())
        source.seek(0)
        try:
            process = subprocess.Popen(
                _shell(command, strict, cleanup),
                cwd=cwd,
                env=child_environment() if env is None else env,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if stderr_apart else subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            cause = f"cannot start a command in `{cwd.name}` ({error.strerror})"
            raise GateError(
                "command-not-found", cause, "Check that the folder exists and bash is installed."
            ) from error
        try:
            _watch_over(process, cleanup)
            out, err = _Capture(process.stdout, live), _Capture(process.stderr, live)
            ended = _wait(process, timeout, live)
        finally:
            with turn_held(False):
                _end_group(process)
    timed_out, seconds = ended is None, round((ended or time.monotonic()) - started, 3)
    return Outcome(process.returncode, out.text(), err.text(), timed_out, seconds, out.cut)


def _shell(command: str, strict: bool, cleanup: ExitStack) -> list[str]:
    bash = shutil.which("bash")
    if sys.platform == "win32" and (git := shutil.which("git")):  # the bash on PATH may be WSL's
        bash = next((str(found) for up in Path(git).parents if (found := up / "bin/bash.exe").exists()), bash)
    flags = ["-o", "pipefail", *(["-e"] if "\n" in command.strip() else [])] if strict else []
    # Git Bash cuts a long argument short and halves its backslashes. Elsewhere an argument is better, since bash then
    # becomes the command, and a signal that ends it can be told from an exit code.
    if sys.platform == "win32" or len(command) > _LONGEST_ARGUMENT:
        script = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "command.sh")
        script.write_bytes(os.fsencode(redact(command)))
        command = f'eval "$(cat {shlex.quote(script.as_posix())})"'  # so that no message names the temporary file
    return [bash, "--noprofile", "--norc", *flags, "-c", command] if bash else ["sh", "-c", command]


def _watch_over(process: subprocess.Popen[bytes], cleanup: ExitStack) -> None:
    """If Gate is killed outright, its end of this pipe closes and the watcher ends the command's group."""
    if sys.platform != "win32":
        script = f"read line; kill -s KILL -- -{process.pid}"
        quiet = subprocess.DEVNULL
        watcher = subprocess.Popen(
            ["/bin/sh", "-c", script], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        )
        cleanup.enter_context(watcher)
        cleanup.callback(watcher.kill)


def _wait(process: subprocess.Popen[bytes], timeout: float, live: bool) -> float | None:
    """When it ended. None if it has not by the timeout."""
    ended: list[float] = []

    def note_end() -> None:
        process.wait()  # with a timeout, this would poll
        now = time.monotonic()
        with turn_held(True):
            ended.append(now)

    threading.Thread(target=note_end, daemon=True).start()
    waited = 0.0
    while waited < timeout:
        step = min(_PROGRESS_SECONDS, timeout - waited)
        if wait_until(lambda: ended or process.returncode is not None, step):
            return ended[0] if ended else time.monotonic()
        waited += step
        if live and waited < timeout:
            console.log(f"gate: still running after {waited:.0f} s")
    return None


def _end_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        try:
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(_GRACE_SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class _Capture:
    """Keeps the end of a stream, and echoes it as it comes."""

    def __init__(self, stream: IO[bytes] | None, live: bool) -> None:
        self.cut = False
        self._lines: deque[bytes] = deque()
        self._thread = threading.Thread(target=self._read, args=(stream, live), daemon=True)
        self._thread.start()

    def _read(self, stream: IO[bytes] | None, live: bool) -> None:
        kept = 0
        while stream and (line := stream.readline(_LONGEST_LINE)):
            self._lines.append(line)
            kept += len(line)
            while kept > KEPT_OUTPUT_BYTES:
                kept -= len(self._lines.popleft())
                self.cut = True
            if live:
                _echo(line)

    def text(self) -> str:
        self._thread.join(_GRACE_SECONDS)  # a daemon that left the group may hold the pipe open for ever
        return redact(printable(b"".join(self._lines.copy()).decode(errors="replace")))


def _echo(line: bytes) -> None:
    text = line.decode(errors="replace")
    if text.startswith('{"Time":'):  # an event of `go test -json`, of which a person wants only the output
        with suppress(ValueError):
            text = json.loads(text).get("Output", "")
    if text:
        console.log("  | " + text.rstrip("\r\n"))
