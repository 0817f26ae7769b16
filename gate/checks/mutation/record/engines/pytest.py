"""pytest, which collects once and then forks for each run. shims/gate_mutants.py is the other end."""

import os
import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from gate.checks.mutation.record.bench import OFF, WATCH, Bench
from gate.checks.mutation.record.choose import Candidate
from gate.checks.mutation.record.engines.engine import SLOWDOWN, Engine, Result, UnsettledError, Watch
from gate.checks.mutation.record.engines.server import Server
from gate.runner.shell import steps_of, with_python_path

_SPARE_SECONDS = 0.5  # of processor time
_GRACE_SECONDS = 5  # more, unless the mutant itself spins: code that is only slower must not count as caught
_GUARDED_CALL = r"(?:(?:uv|poetry|pdm) run )?(?:python[\d.]* (?:-\w+ )*-m )?(?:coverage run -m )?py\.?test\b"
_COLLECTION = ""  # stands for a test, while the tests are loaded


def _file_of(test: str) -> str:
    return test.partition("::")[0]


class PytestEngine(Engine):
    def __init__(self, bench: Bench, candidates: Sequence[Candidate]) -> None:
        super().__init__(bench, candidates)
        self._server: Server | None = None
        self._loading_seconds, self._has_threads = 0.0, False
        self._early_point, self._at_start, self._at_import = "conftest", set[int](), set[int]()

    @staticmethod
    def may_start_early(command: str) -> bool:
        """Only pytest itself is guarded, so the command must do nothing else."""
        steps = [step for step in steps_of(command) if step.program != "cd"]
        is_plain = len(steps) == 1 and not steps[0].is_redirected and not re.search(r"\$\(|`", command)
        return is_plain and re.match(_GUARDED_CALL, " ".join([steps[0].program, *steps[0].texts[1:]])) is not None

    def start(self) -> None:
        self.plant()
        greeting = self._connect().greeting()
        # A thread that an import started would be missing from a fork.
        self._loading_seconds, self._has_threads = greeting["seconds"], greeting["threads"] > 1
        reached = self.bench.reached()
        self._at_start = {number for number, phase, _ in reached if phase == "start"}
        self._at_import = {number for number, _, _ in reached}
        if not self._has_threads and all(phase != "conftest" for _, phase, _ in reached):
            self._early_point = "collection"

    def _connect(self) -> Server:
        bench, own = self.bench, str(self.bench.own)
        env = bench.env | {
            # Rewriting asserts only makes their messages better, and takes most of a first collection.
            "PYTEST_ADDOPTS": f"{bench.env.get('PYTEST_ADDOPTS', '')} -p gate_mutants --assert=plain",
            "PYTHONPATH": os.pathsep.join((bench.env["PYTHONPATH"], own)),
            "GATE_SHARED": str(bench.shared),
        }
        self._server = Server(bench, with_python_path(self.command, own, os.pathsep), env)
        return self._server

    def _ask(self, active: int | str, request: dict[str, Any], is_early: bool) -> Any:
        if (server := self._server) is None:
            self.bench.switch(OFF)
            (server := self._connect()).greeting()
        self.bench.switch(active)
        request |= {"loading": SLOWDOWN * self._loading_seconds + _SPARE_SECONDS, "grace": _GRACE_SECONDS}
        request["point"] = self._early_point if is_early or self._has_threads else "tests"
        if (reply := server.ask(request, float("inf"))) is None:
            self.close()
            raise UnsettledError("pytest ended early")
        return reply

    def watch(self) -> Watch:
        watch = self._watch(Path(mkdtemp(dir=self.bench.own)))
        if not watch.seconds:
            raise UnsettledError("its tests do not pass in a fork of pytest")
        return watch

    def watch_share(self) -> Watch:
        return self._watch(self.bench.shared)

    def _watch(self, claims: Path) -> Watch:
        """A fork ends early at a test that has to wait for the other checks, and the next one passes over its file."""
        results: dict[str, tuple[list[str], float]] = {}
        reached: list[list[Any]] = []
        has_put_off, exclusive = False, set[str]()
        while True:
            first_to_reach = {number: test for number, _, test in reversed(reached) if test in results}
            request = {"watch": str(claims), "unrepeated": list(dict.fromkeys(first_to_reach.values()))}
            reply = self._ask(WATCH, request, is_early=False)
            if not reply["is_complete"]:
                raise UnsettledError("its tests do not run in a fork of pytest")
            unfinished = set(reply["unfinished"])
            results |= {test: result for test, result in reply["results"].items() if _file_of(test) not in unfinished}
            reached += [entry for entry in self.bench.reached() if _file_of(entry[2]) not in unfinished]
            exclusive.update(reply["exclusive"])
            if not unfinished:
                break
            has_put_off = True
        if doubt := self.bench.isolation.doubt_about_code():
            raise UnsettledError(doubt)
        failed = frozenset(test for test, (outcomes, _) in results.items() if "failed" in outcomes)
        passed = {
            test: took for test, (outcomes, took) in results.items() if "passed" in outcomes and test not in failed
        }
        skips = sum("skipped" in outcomes for outcomes, _ in results.values())
        watch = Watch(passed, failed, *self._reach(reached), self._at_import, self._at_start)
        return watch._replace(order=reply["order"], skips=skips, has_put_off=has_put_off, exclusive=exclusive)

    def _reach(self, reached: Sequence[Sequence[Any]]) -> tuple[dict[int, list[str]], set[int]]:
        """The tests that reach each mutant, and the mutants whose effect outlives a test."""
        reach: dict[int, dict[str, None]] = {}
        lasting, repeated = set(self._at_import), set[int]()
        for number, phase, test in reached:
            if phase == "again":
                repeated.add(number)
            elif phase != "filling":
                reach.setdefault(number, {}).update({test: None} if "::" in test else {})
                if phase != "test":
                    lasting.add(number)
        # What the same test does not reach a second time has been cached.
        return {number: list(found) for number, found in reach.items()}, lasting | (reach.keys() - repeated)

    def run(self, active: int | str, units: Sequence[str], watch: Watch, is_early: bool) -> Result:
        # A fork that has to collect does the likeliest file by itself first, which is much quicker.
        same_file = [unit for unit in units if _file_of(unit) == _file_of(units[0])] if is_early else []
        spent = accumulate(watch.seconds[unit] for unit in same_file)
        first = same_file[: 1 + sum(seconds < self._loading_seconds for seconds in spent)]
        if is_early and len(first) < len(units) and (result := self._run(active, first, watch, is_early)).failed:
            return result
        return self._run(active, units, watch, is_early)

    def _run(self, active: int | str, units: Sequence[str], watch: Watch, is_early: bool) -> Result:
        limits = {unit: SLOWDOWN * watch.seconds[unit] + _SPARE_SECONDS for unit in units}
        reply = self._ask(active, {"tests": limits, "exclusive": list(watch.exclusive)}, is_early)
        if reply["is_complete"] and not reply["failed"]:
            if reply["is_unsettled"]:
                raise UnsettledError
            return Result([], units)
        test = reply["failed"][0] if reply["failed"] else reply["current"]
        if test == _COLLECTION:
            return Result([units[0]], units[:1], reply["timed_out"])
        return Result([test], units[: units.index(test) + 1], reply["timed_out"])

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._server = None
