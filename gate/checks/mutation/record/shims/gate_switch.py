"""The switch that mutated Python files ask, as `__gate__[number]`. It runs in the project's own Python, from 3.7."""

from __future__ import annotations

import builtins
import json
import os
import signal
import time
from typing import Any, Dict

SPINS = 100_000  # a mutant that runs this often in one test is taken to be inside the loop that does not end


class Switch(Dict[int, bool]):
    """A dictionary, so that asking again costs only a look-up."""

    def __init__(self, folder: str) -> None:
        # Tests may replace any of these.
        self.open, self.write, self.close, self.getpid = os.open, os.write, os.close, os.getpid
        self.kill, self.spent = os.kill, time.process_time
        self.hits, self.deadline = 0, float("inf")
        self.encode, self.folder = json.JSONEncoder().encode, folder
        self.phase, self.test, self.owner = "start", "", 0
        self.read_active()

    def read_active(self) -> None:
        with open(self.folder + "/active") as file:
            self.active = file.read()
        self.hits = 0
        self.clear()

    def enter(self, phase: str, test: str) -> None:
        """Note each site afresh from here on."""
        self.phase, self.test, self.owner = phase, test, self.getpid()
        self.clear()

    def __missing__(self, number: int) -> bool:
        is_on = self.active == str(number)
        if is_on:  # it is asked every time, so that it can be counted
            self.hits += 1
            if not self.hits % SPINS and self.spent() > self.deadline:
                self.kill(self.getpid(), signal.SIGPROF)
        else:
            self[number] = False
        if (is_on and self.hits == 1) or self.active == "watch":
            phase = self.phase if self.owner in (0, self.getpid()) else "child"
            log = self.open(self.folder + "/reached", os.O_WRONLY | os.O_APPEND)
            self.write(log, (self.encode([number, phase, self.test]) + "\n").encode())
            self.close(log)
        return is_on


SWITCH: Any = vars(builtins).setdefault("__gate__", Switch(os.path.dirname(__file__)))
