"""Serves Gate's requests by forking, and contains each fork. It runs in the project's own Python, from 3.7."""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

# Tests may replace any of these.
_write, _encode, _set_timer, _exit = os.write, json.JSONEncoder().encode, signal.setitimer, os._exit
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

    def tell(self, **news: Any) -> None:
        if os.getpid() != self._pid:  # a test forked, and its child came back here
            _exit(1)
        _write(self._pipe, (_encode(news) + "\n").encode())

    def end(self, **news: Any) -> None:
        self.tell(is_complete=True, **news)
        _exit(0)


def serve(seconds: float, modules: list[str]) -> Fork:
    """Returns only in a child."""
    stem = os.environ.pop("GATE_PIPES")
    reaper = _start_reaper()
    with open(stem + ".requests", "rb") as requests, open(stem + ".replies", "wb") as replies:
        reply: dict[str, Any] = {"seconds": seconds, "threads": threading.active_count()}
        reply["modules"] = modules
        gc.freeze()  # or each child's first collection would copy every page
        while True:
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()
            line = requests.readline()
            if not line:
                _exit(0)
            reading, writing = os.pipe()
            pid = os.fork()
            if pid == 0:
                os.setpgid(0, 0)
                os.write(reaper, b"%d\n" % os.getpid())
                os.close(reaper)
                return Fork(json.loads(line), writing)
            os.close(writing)
            reply = _supervise(pid, reading)
            os.write(reaper, b"0\n")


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
