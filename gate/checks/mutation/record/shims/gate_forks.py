"""Serves Gate's requests by forking, and contains each fork. It runs in the project's own Python, from 3.7."""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

# Tests may replace any of these.
_write, _encode, _set_timer = os.write, json.JSONEncoder().encode, signal.setitimer
_exit, _getpid = os._exit, os.getpid
_WAITING_SECONDS = 2  # on the clock, beside the limit on processor time, which a busy machine does not shorten
_POLL_SECONDS = 0.1


class Fork:
    """The child's end: its request, and the way to say how it is doing."""

    def __init__(self, request: dict[str, Any], pipe: int) -> None:
        self.request, self._pipe, self._pid = request, pipe, os.getpid()

    def begin(self, test: str, seconds: float) -> None:
        """With 0, there is no limit."""
        self.tell(current=test, limit=seconds)
        _set_timer(signal.ITIMER_PROF, seconds)

    def is_current(self) -> bool:
        """False in a child that a test has forked."""
        return _getpid() == self._pid

    def tell(self, **news: Any) -> None:
        if not self.is_current():  # a test forked, and its child came back here
            _exit(1)
        _write(self._pipe, (_encode(news) + "\n").encode())

    def end(self, **news: Any) -> None:
        self.tell(is_complete=True, **news)
        _exit(0)


class Forker:
    """A fork can start at any point that pytest has passed, since a copy of this process stays behind at each."""

    def __init__(self) -> None:
        self._stem = os.environ.pop("GATE_PIPES")
        self._copies: dict[str, Channel] = {}

    def leave_copy(self, point: str) -> Fork | None:
        """Returns None at once, and a Fork in each child of the copy."""
        (requests, to_copy), (from_copy, replies) = os.pipe(), os.pipe()
        is_copy = os.fork() == 0
        for unused in (to_copy, from_copy) if is_copy else (requests, replies):
            os.close(unused)
        if is_copy:
            return _serve(Channel(requests, replies), {})
        self._copies[point] = Channel(from_copy, to_copy)
        return None

    def serve(self, seconds: float) -> Fork:
        """Returns only in a child."""
        gate = Channel(os.open(self._stem + ".requests", os.O_RDONLY), os.open(self._stem + ".replies", os.O_WRONLY))
        gate.send({"seconds": seconds, "threads": threading.active_count()})
        return _serve(gate, self._copies)


class Channel:
    """Lines of JSON. When the other end has gone, so does this process."""

    def __init__(self, reading: int, writing: int) -> None:
        self._incoming, self._outgoing = os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
        self.is_used = False

    def send(self, message: dict[str, Any]) -> None:
        self.is_used = True
        self._outgoing.write(json.dumps(message).encode() + b"\n")
        self._outgoing.flush()

    def receive(self) -> Any:
        return json.loads(self._incoming.readline() or _exit(0))

    def close(self) -> None:
        self._incoming.close()
        self._outgoing.close()


def _serve(channel: Channel, copies: dict[str, Channel]) -> Fork:
    reaper = 0
    while True:
        request = channel.receive()
        copy = copies.get(request["point"])
        if copy:
            copy.send(request if copy.is_used else {**request, "preload": _standard_modules()})
            channel.send(copy.receive())
            continue
        for name in request.get("preload", ()):  # or every fork would import them
            with suppress(Exception):
                import_module(name)
        reaper = reaper or _start_reaper()
        gc.freeze()  # or each child's first collection would copy every page
        reading, writing = os.pipe()
        pid = os.fork()
        if pid == 0:
            os.setpgid(0, 0)
            os.write(reaper, b"%d\n" % os.getpid())
            os.close(reaper)
            for each in (channel, *copies.values()):
                each.close()
            return Fork(request, writing)
        os.close(writing)
        reply = _supervise(pid, reading)
        os.write(reaper, b"0\n")
        channel.send(reply)


def _standard_modules() -> list[str]:
    standard = getattr(sys, "stdlib_module_names", ())
    return [name for name in sys.modules if name.partition(".")[0] in standard]


def _start_reaper() -> int:
    """Each fork has a process group of its own, which has to end even if this process is killed outright."""
    reading, writing = os.pipe()
    if os.fork() == 0:
        os.setsid()
        os.closerange(0, reading)
        os.closerange(reading + 1, 1024)
        with open(reading, "rb") as groups:
            _end_group(int((groups.readlines() or [b"0"])[-1]))
        _exit(0)
    os.close(reading)
    return writing


def _end_group(group: int) -> None:
    if group:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)


def _supervise(pid: int, pipe: int) -> dict[str, Any]:
    state: dict[str, Any] = {"current": "", "limit": 0, "failed": [], "is_complete": False, "timed_out": False}
    unread, waited, stuck, status = b"", 0.0, 0, None
    while not (state["is_complete"] or state["timed_out"]):
        if select.select([pipe], [], [], _POLL_SECONDS)[0]:
            data = os.read(pipe, 1 << 16)
            if not data:
                break
            *lines, unread = (unread + data).split(b"\n")
            for line in lines:
                state.update(json.loads(line))
            waited = stuck = 0
        elif status is not None:  # it has ended, and a child of its own holds the pipe
            break
        else:
            waited += _POLL_SECONDS
            stuck = stuck + 1 if _is_deadlocked(pid) else 0
            state["timed_out"] = state["limit"] > 0 and (stuck > 1 or state["limit"] < waited - _WAITING_SECONDS)
            ended, code = os.waitpid(pid, os.WNOHANG)
            status = code if ended else None
    _end_group(pid)
    os.close(pipe)
    status = os.waitpid(pid, 0)[1] if status is None else status
    state["timed_out"] |= os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGPROF
    return state


def _is_deadlocked(pid: int) -> bool:
    """Whether every thread waits for a lock, with no time limit and no child to free it. Only Linux tells."""
    with suppress(OSError):
        return all(
            "futex" in (thread / "wchan").read_text()
            and (thread / "syscall").read_text().split()[4:5] == ["0x0"]
            and not (thread / "children").read_text()
            for thread in Path(f"/proc/{pid}/task").iterdir()
        )
    return False
