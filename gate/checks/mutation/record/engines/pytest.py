"""pytest, which collects once and then forks for each run. shims/gate_mutants.py is the other end."""

import os
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from gate.checks.mutation.record.bench import WATCH, Bench
from gate.checks.mutation.record.choose import Candidate
from gate.checks.mutation.record.engines.engine import SLOWDOWN, Engine, Result, UnsettledError, Watch
from gate.checks.mutation.record.engines.server import Server
from gate.runner.shell import with_python_path

_SPARE_SECONDS = 0.5  # of processor time
_GRACE_SECONDS = 5  # more, unless the mutant itself spins: code that is only slower must not count as caught
_COLLECTION = ""  # stands for a test, while the tests are loaded


class PytestEngine(Engine):
    def __init__(self, bench: Bench, candidates: Sequence[Candidate]) -> None:
        super().__init__(bench, candidates)
        self._servers: dict[str, Server] = {}  # by the point at which they fork
        self._loading_seconds, self._has_threads, self._preload = 0.0, False, ""
        self._early_point, self._at_start, self._at_import = "conftest", set[int](), dict[int, set[str]]()

    def start(self) -> None:
        self.plant()
        greeting = self._start("tests")
        # A thread that an import started would be missing from a fork.
        self._loading_seconds, self._has_threads = greeting["seconds"], greeting["threads"] > 1
        self._preload, reached = " ".join(greeting["modules"]), self.bench.reached()
        self._at_start = {number for number, phase, _ in reached if phase == "start"}
        for number, _, file in reached:
            self._at_import.setdefault(number, set()).add(file)
        if not self._has_threads and all(phase != "conftest" for _, phase, _ in reached):
            self._early_point = "collection"

    def _start(self, point: str) -> Any:
        bench, own = self.bench, str(self.bench.own)
        env = bench.env | {
            # Rewriting asserts only makes their messages better, and takes most of a first collection.
            "PYTEST_ADDOPTS": f"{bench.env.get('PYTEST_ADDOPTS', '')} -p gate_mutants --assert=plain",
            "PYTHONPATH": os.pathsep.join((bench.env["PYTHONPATH"], own)),
            "GATE_FORK_AT": point,
            "GATE_PRELOAD": self._preload,
        }
        self._servers[point] = Server(bench, with_python_path(self.command, own, os.pathsep), env)
        return self._servers[point].greeting()

    def _ask(self, active: int | str, request: dict[str, Any], is_early: bool) -> Any:
        point = self._early_point if is_early or self._has_threads else "tests"
        if point not in self._servers:
            self._start(point)
        self.bench.switch(active)
        request |= {"loading": SLOWDOWN * self._loading_seconds + _SPARE_SECONDS, "grace": _GRACE_SECONDS}
        if (reply := self._servers[point].ask(request, float("inf"))) is None:
            self._servers.pop(point).close()
            raise UnsettledError("pytest ended early")
        return reply

    def watch(self) -> Watch:
        watch = self.watch_share(Path(mkdtemp(dir=self.bench.own)))
        if not watch.seconds:
            raise UnsettledError("its tests do not pass in a fork of pytest")
        return watch

    def watch_share(self, claims: Path) -> Watch:
        reply = self._ask(WATCH, {"watch": str(claims)}, is_early=False)
        if doubt := self.bench.isolation.doubt_about_code():
            raise UnsettledError(doubt)
        if not reply["is_complete"]:
            raise UnsettledError("its tests do not run in a fork of pytest")
        reach: dict[int, dict[str, None]] = {}
        lasting, repeated = set(self._at_import), set[int]()
        for number, phase, test in self.bench.reached():
            if phase == "again":
                repeated.add(number)
                continue
            reach.setdefault(number, {}).update({test: None} if "::" in test else {})
            if phase != "test":
                lasting.add(number)
        # What the same test does not reach a second time has been cached.
        lasting |= reach.keys() - repeated
        tests = {number: list(found) for number, found in reach.items()}
        watch = Watch(reply["passed"], frozenset(reply["failed"]), tests, lasting, self._at_import, self._at_start)
        return watch._replace(order=reply["order"], skips=reply["skips"])

    def run(self, active: int | str, units: Sequence[str], watch: Watch, is_early: bool) -> Result:
        # A fork that has to collect does the likeliest file by itself first, which is much quicker.
        file = units[0].partition("::")[0] + "::"
        first = list(takewhile(lambda unit: unit.startswith(file), units))
        if is_early and len(first) < len(units) and (result := self._run(active, first, watch, is_early)).failed:
            return result
        return self._run(active, units, watch, is_early)

    def _run(self, active: int | str, units: Sequence[str], watch: Watch, is_early: bool) -> Result:
        limits = {unit: SLOWDOWN * watch.seconds[unit] + _SPARE_SECONDS for unit in units}
        reply = self._ask(active, {"tests": limits}, is_early)
        if reply["is_complete"] and not reply["failed"]:
            if reply["missing"]:  # a mutant can change the parameters that name a test
                raise UnsettledError
            return Result([], units)
        test = reply["failed"][0] if reply["failed"] else reply["current"]
        if test == _COLLECTION:
            return Result([units[0]], units[:1], reply["timed_out"])
        return Result([test], units[: units.index(test) + 1], reply["timed_out"])

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
