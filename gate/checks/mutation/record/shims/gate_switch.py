"""The switch that mutated Python files ask, as `__gate__[number]`. It runs in the project's own Python, from 3.7."""

from __future__ import annotations

import builtins
import json
import os
from typing import Any, Dict  # noqa: UP035


class Switch(Dict[int, bool]):  # noqa: UP006
    """A dictionary, so that asking again costs only a look-up."""

    def __init__(self, folder: str) -> None:
        # Tests may replace any of these.
        self.open, self.write, self.close, self.getpid = os.open, os.write, os.close, os.getpid
        self.encode, self.folder = json.JSONEncoder().encode, folder
        self.phase, self.test, self.owner = "start", "", 0
        self.read_active()

    def read_active(self) -> None:
        with open(self.folder + "/active") as file:
            self.active = file.read()
        self.clear()

    def enter(self, phase: str, test: str) -> None:
        """Note each site afresh from here on."""
        self.phase, self.test, self.owner = phase, test, self.getpid()
        self.clear()

    def __missing__(self, number: int) -> bool:
        is_on = self[number] = self.active == str(number)
        if is_on or self.active == "watch":
            phase = self.phase if self.owner in (0, self.getpid()) else "child"
            log = self.open(self.folder + "/reached", os.O_WRONLY | os.O_APPEND)
            self.write(log, (self.encode([number, phase, self.test]) + "\n").encode())
            self.close(log)
        return is_on


SWITCH: Any = vars(builtins).setdefault("__gate__", Switch(os.path.dirname(__file__)))
