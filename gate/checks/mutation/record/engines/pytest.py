"""pytest, which collects once and then forks for each run. shims/gate_mutants.py is the other end."""

import os
from collections.abc import Sequence
from typing import Any

from gate.checks.mutation.record.bench import WATCH, Bench
from gate.checks.mutation.record.choose import Candidate
from gate.checks.mutation.record.engines.engine import SLOWDOWN, Engine, Result, UnsettledError, Watch
from gate.checks.mutation.record.engines.server import Server
from gate.runner.shell import with_python_path

_SPARE_SECONDS = 0.5  # of processor time
_COLLECTION = ""  # stands for a test, while the tests are loaded


class PytestEngine(Engine):
    def __init__(self, bench: Bench, candidates: Sequence[Candidate]) -> None:
        super().__init__(bench, candidates)
        self._servers: dict[bool, Server] = {}
        self._loading_seconds, self._has_threads = 0.0, False

    def start(self) -> None:
        self.plant()
        greeting = self._start(is_early=False)
        # A thread that an import started would be missing from a fork.
        self._loading_seconds, self._has_threads = greeting["seconds"], greeting["threads"] > 1
        self._before_fork = {entry[0] for entry in self.bench.reached() if entry[1] == "start"}
        self._at_import = {entry[0] for entry in self.bench.reached()}

    def _start(self, is_early: bool) -> Any:
        """An early server forks before it loads the project, for mutants that run at import."""
        bench, own = self.bench, str(self.bench.own)
        env = bench.env | {
            "PYTEST_ADDOPTS": f"{bench.env.get('PYTEST_ADDOPTS', '')} -p gate_mutants",
            "PYTHONPATH": os.pathsep.join((bench.env["PYTHONPATH"], own)),
            "GATE_FORK_EARLY": "1" * is_early,
        }
        self._servers[is_early] = Server(bench, with_python_path(self.command, own, os.pathsep), env)
        return self._servers[is_early].greeting()

    def _ask(self, active: int | str, request: dict[str, Any], is_early: bool) -> Any:
        if (is_early := is_early or self._has_threads) not in self._servers:
            self._start(is_early)
        self.bench.switch(active)
        request |= {"loading": SLOWDOWN * self._loading_seconds + _SPARE_SECONDS}
        if (reply := self._servers[is_early].ask(request, float("inf"))) is None:
            self._servers.pop(is_early).close()
            raise UnsettledError("pytest ended early")
        return reply

    def watch(self) -> Watch:
        reply = self._ask(WATCH, {"watch": True}, is_early=False)
        if doubt := self.bench.isolation.doubt_about_code():
            raise UnsettledError(doubt)
        if not (reply["is_complete"] and reply["passed"]):
            raise UnsettledError("its tests do not run in a fork of pytest")
        reach: dict[int, dict[str, None]] = {}
        lasting, repeated = set(self._at_import), set[int]()
        for number, phase, test in self.bench.reached():
            if phase == "again":
                repeated.add(number)
                continue
            reach.setdefault(number, {}).update({test: None} if test else {})
            if phase != "test":
                lasting.add(number)
        # What the same test does not reach a second time has been cached.
        lasting |= reach.keys() - repeated
        tests = {number: list(found) for number, found in reach.items()}
        return Watch(reply["passed"], frozenset(reply["failed"]), tests, lasting, self._at_import, self._before_fork)

    def run(self, active: int | str, units: Sequence[str], watch: Watch, is_early: bool) -> Result:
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
