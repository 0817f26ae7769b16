"""Jest and Vitest, which stay loaded and run whole files. shims/gate_driver.cjs is the other end.

Both give each file a fresh module registry, so a file is the least that is worth running, and nothing outlives it.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gate.checks.mutation.facts import test_key
from gate.checks.mutation.record.bench import WATCH, Bench
from gate.checks.mutation.record.choose import Candidate
from gate.checks.mutation.record.engines.engine import SLOWDOWN, Engine, Result, UnsettledError, Watch
from gate.checks.mutation.record.engines.server import Server

_SPARE_SECONDS, _SPARE_PROCESSOR_SECONDS = 5, 0.5


class JavaScriptEngine(Engine):
    start_seconds = 0.3

    def __init__(self, bench: Bench, candidates: Sequence[Candidate]) -> None:
        super().__init__(bench, candidates)
        self._server: Server | None = None
        self._is_isolated, self._at_start, self._files = True, set[int](), list[str]()

    def start(self) -> None:
        self.plant()
        self._running()
        self._at_start = {entry[0] for entry in self.bench.reached()}

    def _running(self) -> Server:
        if self._server is None:
            bench = self.bench
            preload = json.dumps(str(bench.own / "gate_switch.cjs"), ensure_ascii=False)
            env = bench.env | {"NODE_OPTIONS": f"{bench.env.get('NODE_OPTIONS', '')} --require {preload}"}
            bench.switch(WATCH)
            self._server = Server(bench, self.command.replace("NODE_OPTIONS=", "NODE_OPTIONS+=' '"), env)
            greeting = self._server.greeting()
            self._is_isolated, self._files = greeting["isolated"], sorted(set(map(bench.repo_path, greeting["files"])))
        return self._server

    def _ask(self, active: int | str, files: Sequence[str], seconds: float) -> Any:
        server = self._running()
        self.bench.switch(active)
        reply = server.ask({"files": [str(self.bench.worktree.root / file) for file in files]}, seconds)
        if reply is None or reply["error"]:
            self.close()
        if reply and reply["error"]:
            raise UnsettledError(f"its runner failed ({reply['error']})")
        return reply

    def _key(self, file: str, name: str) -> str:
        path = self.bench.repo_path(file)
        return test_key(f"{path}::{name}", path) if name else path

    def _failed(self, reply: Any) -> list[str]:
        return [self._key(entry["file"], name) for entry in reply["files"] for name in entry["failed"]]

    def unit_of(self, test: str) -> str:
        return test.partition("::")[0]

    def watch(self) -> Watch:
        if not (self._files and (watch := self._watch(self._files)).seconds):
            raise UnsettledError("no test passes with the switches in place")
        return watch

    def watch_share(self) -> Watch | None:
        """In batches, since each run of the runner has a cost of its own."""
        if not self._is_isolated:
            return None
        watch = Watch({}, frozenset(), {}, order=self._files)
        batches = min(len(self._files), self.bench.workers**2)
        for batch in range(batches):
            with suppress(FileExistsError):
                (self.bench.shared / f"batch-{batch}").mkdir()
                watch = watch.joined(self._watch(self._files[batch::batches]))
        return watch

    def _watch(self, files: Sequence[str]) -> Watch:
        if (reply := self._ask(WATCH, files, self.bench.suite.timeout)) is None:
            raise UnsettledError("its tests do not end with the switches in place")
        reach: dict[int, dict[str, None]] = {}
        unswitched = set(self._at_start)
        for number, file, name in self.bench.reached():
            if file:
                reach.setdefault(number, {})[self._key(file, name)] = None
            else:  # in a global setup, or a child process
                unswitched.add(number)
        seconds = {self._key(entry["file"], ""): entry["seconds"] for entry in reply["files"] if entry["passed"]}
        tests = {number: sorted(found) for number, found in reach.items()}
        lasting = () if self._is_isolated else set(reach)
        return Watch(
            dict(sorted(seconds.items())), frozenset(self._failed(reply)), tests, lasting, unswitched=unswitched
        )

    def run(self, active: int | str, units: Sequence[str], watch: Watch, is_early: bool) -> Result:
        log, excused = self.bench.own / "reached", {*watch.failed, *self.bench.plan.schedule.head.excused_keys}
        noted, endless = "", self.bench.own / "endless"
        for file in units:
            endless.unlink(missing_ok=True)
            (self.bench.own / "limit").write_text(str(SLOWDOWN * watch.seconds[file] + _SPARE_PROCESSOR_SECONDS))
            reply = self._ask(active, [file], SLOWDOWN * watch.seconds[file] + _SPARE_SECONDS)
            log.write_text(noted := noted + log.read_text("utf-8"), "utf-8")
            if reply is None or endless.exists():
                return Result([file], [file], timed_out=True)
            if not reply["files"] or any(self.bench.may_have_collided(entry["said"]) for entry in reply["files"]):
                raise UnsettledError
            if failed := [test for test in self._failed(reply) if test not in excused]:
                return Result(failed, [file])
        return Result([], units)

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._server = None
