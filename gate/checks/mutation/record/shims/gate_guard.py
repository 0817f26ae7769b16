"""Keeps runs of one suite from disturbing each other. It runs in the project's own Python, from 3.7.

Gate starts this pytest while other checks still run the suite. Two runs can fight over a port, a database or a file,
so whatever is about to reach outside the temporary checkout is held back until Gate says that the others have ended.
A fixed port or a file out there is noted too, so that the workers can take turns at it.
"""

from __future__ import annotations

import os
import sys
import time
from typing import Any, Callable

# Tests may replace any of these.
_exists, _real_path, _sleep, _now = os.access, os.path.realpath, time.sleep, time.monotonic
_POLL_SECONDS = 0.02
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT

# Python's audit events. These have the number of their leading arguments that are paths.
_FILE_EVENTS = {
    **dict.fromkeys(("os.chmod", "os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.utime"), 1),
    **dict.fromkeys(("shutil.rmtree", "sqlite3.connect"), 1),
    **dict.fromkeys(("os.link", "os.rename", "os.symlink"), 2),
}
_EXCLUSIVE_EVENTS = (*_FILE_EVENTS, "open", "socket.bind")  # two processes cannot safely do these at once
_OTHER_EVENTS = (
    *("import", "ctypes.dlopen", "socket.connect", "socket.sendmsg", "socket.sendto"),
    *("os.exec", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"),
)
# These start processes or open files with no event.
_UNAUDITED_MODULES = ("multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver", "_dbm", "_gdbm")
# The standard library asks these about the machine.
_READ_ONLY_COMMANDS = (["uname", "-p"], ["/sbin/ldconfig", "-p"])
_SYSTEM_LIBRARIES = ("libc.", "libm.", "libpthread.")
# Compiled modules raise none either, but database drivers and the like name these functions.
_CONNECTS = (b"connect\0", b"Connect\0", b"ConnectW\0", b"PQconnect", b"\0bind\0", b"\0dlopen\0")


class Guard:
    def __init__(self, signal: str, own_folders: list[str]) -> None:
        """The file `signal` appears when the others have ended."""
        self._waited, self._signal = 0.0, signal
        self.before_waiting: Callable[[], None] = lambda: None
        self._own = tuple(_real_path(folder) + os.sep for folder in own_folders)
        self.on_exclusive_use: Callable[[], None] = lambda: None
        self._events = events = {*_EXCLUSIVE_EVENTS, *_OTHER_EVENTS}
        self._is_holding, check = True, self._check
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(lambda event, arguments: event in events and check(event, arguments))
        if not (hasattr(sys, "addaudithook") and self.is_holding()):
            self.wait()

    def is_holding(self) -> bool:
        return self._is_holding and not _exists(self._signal, os.F_OK)

    def wait(self) -> None:
        started = _now()
        while self.is_holding():
            self.before_waiting()
            _sleep(_POLL_SECONDS)
        self._waited += _now() - started
        self._is_holding = False
        self._events.difference_update(_OTHER_EVENTS)

    def clock(self) -> float:
        """It stands still during a wait."""
        return _now() - self._waited

    def stand_down(self) -> None:
        self._is_holding = False
        self._events.clear()

    def _check(self, event: str, arguments: Any) -> None:
        try:
            reaches_out = self._reaches_out(event, arguments)
        except (OSError, TypeError, ValueError):
            reaches_out = True
        if reaches_out:
            self.wait()
            if event in _EXCLUSIVE_EVENTS:
                self.on_exclusive_use()

    def _reaches_out(self, event: str, arguments: Any) -> bool:
        if event in _FILE_EVENTS:
            return any(map(self._is_outside, arguments[: _FILE_EVENTS[event]]))
        if event == "open":
            return bool(arguments[2] & _WRITES) and self._is_outside(arguments[0])
        if event == "import":
            return arguments[0] in _UNAUDITED_MODULES or _may_connect(arguments[1])
        if event == "socket.bind":  # port 0 asks for any free one
            return arguments[1][1:2] != (0,) if isinstance(arguments[1], tuple) else self._is_outside(arguments[1])
        if event == "ctypes.dlopen":  # with no name, it is Python itself
            return bool(arguments[0]) and not os.path.basename(arguments[0]).startswith(_SYSTEM_LIBRARIES)
        return not (event in ("subprocess.Popen", "os.posix_spawn") and arguments[1] in _READ_ONLY_COMMANDS)

    def _is_outside(self, path: Any) -> bool:
        if isinstance(path, int) or path in (os.devnull, ":memory:"):
            return False
        real = _real_path(os.fsdecode(path)) + os.sep
        return not (real.startswith(self._own) or "/__pycache__/" in real)


def _may_connect(compiled: str | None) -> bool:
    """The standard library's own modules raise events."""
    if not compiled or "lib-dynload" in compiled:
        return False
    with open(compiled, "rb") as file:
        content = file.read()
    return any(name in content for name in _CONNECTS)
