"""Runs a share of the test files with every switch off. It runs in the project's own Python, from 3.7."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from typing import Any, Callable

from gate_switch import SWITCH

WHOLE_RUN = ""  # stands for a test
_make_folder, _remove_folder = os.mkdir, os.rmdir  # tests may replace these


def _works(action: Callable[[str], None], path: str) -> bool:
    try:
        action(path)
    except OSError:
        return False
    return True


class Watcher:
    """Workers claim a file by making a folder of its name. A second folder marks one that was put off."""

    def __init__(
        self, fork: Any, order: list[str], outcomes_of: Callable[[list[str], int], set[str]], guard: Any
    ) -> None:
        self.fork, self.order, self.outcomes_of, self.guard = fork, order, outcomes_of, guard
        self.tests: list[str] = []
        self.is_own: dict[str, bool] = {}  # by file
        self.results: dict[str, tuple[list[str], float]] = {}  # each test's outcomes and seconds
        self.exclusive: set[str] = set()

    def watch(self) -> None:
        share = self._share()
        first_to_reach: dict[int, str] = {}
        self.guard.before_waiting, self.guard.on_exclusive_use = self._put_off, self._note_exclusive_use
        self.tests += islice(share, 1)
        for at, test in enumerate(self.tests):
            self.tests += islice(share, 1)  # pytest has to know the next test, to keep the fixtures that they share
            SWITCH.enter("test", test)
            started = self.guard.clock()
            self.results[test] = list(self.outcomes_of(self.tests, at)), self.guard.clock() - started
            for number in SWITCH:
                first_to_reach.setdefault(number, test)
        self.guard.before_waiting = lambda: None
        # A second run shows what is cached. Tests of a fork that ended early have to fill the cache here first.
        earlier = self.fork.request["unrepeated"]
        self._repeat("filling", earlier)
        self._repeat("again", list(dict.fromkeys([*earlier, *first_to_reach.values()])))
        self._end([])

    def _claim(self, file: str) -> str:
        return f"{self.fork.request['watch']}/{sha256(os.fsencode(file)).hexdigest()}"

    def _share(self) -> Iterator[str]:
        """The tests of each file that no other worker has claimed by the time that this one gets there."""
        for test in self.order:
            file = test.partition("::")[0]
            if file not in self.is_own:
                claim = self._claim(file)
                self.is_own[file] = _works(_make_folder, claim) or (
                    not self.guard.is_holding() and _works(_remove_folder, claim + ".put-off")
                )
            if self.is_own[file]:
                yield test

    def _put_off(self) -> None:
        """Ends this fork before its test can reach out, so that the next one goes on with the other files."""
        if self.fork.is_current() and len(self.results) < len(self.tests):
            current = self.tests[len(self.results)].partition("::")[0]
            waiting = {test.partition("::")[0] for test in self.order if test not in self.results}
            unfinished = [file for file in waiting if self.is_own.get(file)]
            for file in unfinished:
                if file == current:
                    _make_folder(self._claim(file) + ".put-off")
                else:
                    _remove_folder(self._claim(file))
            self._end(unfinished)

    def _note_exclusive_use(self) -> None:
        """What a shared fixture holds, it holds between the tests too."""
        self.exclusive.add(WHOLE_RUN if SWITCH.phase == "fixture" else SWITCH.test)

    def _repeat(self, phase: str, tests: list[str]) -> None:
        for at, test in enumerate(tests):
            SWITCH.enter(phase, test)
            self.outcomes_of(tests, at)

    def _end(self, unfinished: list[str]) -> None:
        self.guard.stand_down()
        getattr(sys.modules.get("sitecustomize"), "log_imports", list)()
        self.fork.end(results=self.results, unfinished=unfinished, order=self.order, exclusive=list(self.exclusive))
