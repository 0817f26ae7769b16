"""A suite's command that stays up and answers requests, as lines of JSON through two named pipes.

Wrappers such as npm close inherited descriptors, and tests own the standard streams.
"""

import json
import os
import select
import shlex
import signal
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from gate.checks.mutation.record.bench import Bench
from gate.checks.mutation.record.engines.engine import UnsettledError
from gate.runner.jobs import turn_held

_POLL_SECONDS = 0.05


class Server:
    def __init__(self, bench: Bench, command: str, env: Mapping[str, str]) -> None:
        assert sys.platform != "win32"
        self._schedule, stem = bench.plan.schedule, bench.own / os.urandom(4).hex()
        self._group, self._alone = stem.with_suffix(".group"), bench.own / "alone"
        command = f"echo $$ > {shlex.quote(str(self._group))}; {command}"  # the shell leads the process group
        pipes = [f"{stem}.requests", f"{stem}.replies"]
        for pipe in pipes:
            os.mkfifo(pipe)
        # Opened both ways, so that neither end waits for the other.
        self._requests, self._replies = (os.open(pipe, os.O_RDWR | os.O_NONBLOCK) for pipe in pipes)
        self._thread = ThreadPoolExecutor(1)
        self._command = self._thread.submit(bench.run, command, float("inf"), {**env, "GATE_PIPES": str(stem)})
        self._thread.shutdown(wait=False)

    def greeting(self) -> Any:
        if (greeting := self.ask(None, float("inf"))) is None:
            said = self._command.result().stdout.strip().rpartition("\n")[2][-200:]
            raise UnsettledError(f"its runner could not be kept running ({said})")
        return greeting

    def ask(self, request: object, seconds: float) -> Any:
        """None if the command ends, or takes longer."""
        unsent = b"" if request is None else json.dumps(request).encode() + b"\n"
        reply, limit = bytearray(), time.monotonic() + seconds
        while not reply.endswith(b"\n"):
            self._schedule.time_left()
            if self._schedule.is_alone and not self._alone.exists():  # the runner may be waiting to hear that
                self._alone.touch()
            with turn_held(False):
                can_read, can_write, _ = select.select(
                    [self._replies], [self._requests] * bool(unsent), [], _POLL_SECONDS
                )
            if can_write:
                unsent = unsent[os.write(self._requests, unsent) :]
            if can_read:
                reply += os.read(self._replies, 1 << 16)
            elif self._command.done():
                self._command.result()  # it raises if the command could not start
                return None
            elif time.monotonic() > limit:
                return None
        return json.loads(reply)

    def close(self) -> None:
        assert sys.platform != "win32"
        while not self._command.done():
            with suppress(OSError, ValueError):  # it may not have started yet
                os.killpg(int(self._group.read_text()), signal.SIGKILL)
            with turn_held(False):
                wait([self._command], _POLL_SECONDS)
        os.close(self._requests)
        os.close(self._replies)
