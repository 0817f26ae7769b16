"""`go test`, which builds each package's tests once. Gate then starts those programs itself."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gate.checks.mutation.formats.switches import GO_ERROR
from gate.checks.mutation.record.bench import WATCH, Bench
from gate.checks.mutation.record.choose import Candidate
from gate.checks.mutation.record.engines.engine import SLOWDOWN, Engine, Result, UnsettledError, Watch
from gate.core.grouping import grouped
from gate.runner.adapters import find_adapter
from gate.runner.adapters.go import run_flag
from gate.runner.process import Outcome, child_environment

_SPARE_SECONDS = 5
_BUILDS = 6


def private_cache(scratch: Path) -> dict[str, str]:
    """A build cache that links to each entry of the user's: nothing is built twice, and no mutant gets into theirs."""
    own = scratch / "go-build"
    with suppress(OSError, subprocess.SubprocessError):
        asked = subprocess.run(["go", "env", "GOCACHE"], capture_output=True, env=child_environment(), check=True)
        for folder in Path(os.fsdecode(asked.stdout.strip())).glob("[0-9a-f][0-9a-f]"):
            (own / folder.name).mkdir(parents=True)
            for entry in folder.iterdir():
                (own / folder.name / entry.name).symlink_to(entry)
    return {"GOCACHE": str(own)}


def _only(names: Sequence[str]) -> str:
    return f"-test.{run_flag(names).removeprefix('-')}"


class GoEngine(Engine):
    def __init__(self, bench: Bench, candidates: Sequence[Candidate]) -> None:
        super().__init__(bench, candidates)
        self._programs: dict[str, Path] = {}  # by the package's folder
        self._refused: dict[int, bool] = {}  # true if it would not compile by itself either

    def start(self) -> None:
        bench, kept = self.bench, self.bench.own / "programs"
        if (adapter := find_adapter(self.command, bench.folder)) is None or "-exec" in self.command:
            raise UnsettledError("its command already says how to start the tests")
        keeper = f"bash '{bench.own}/gate_keep.sh'"
        command = adapter.with_arguments([f"-exec={keeper}", "-count=1", "-vet=off"], "; exit #")
        for _ in range(_BUILDS):
            bench.plant([candidate for candidate in self.candidates if candidate.number not in self._refused])
            shutil.rmtree(kept, ignore_errors=True)
            kept.mkdir()
            outcome = bench.run(command)
            refused = {int(number): bool(is_invalid) for number, is_invalid in GO_ERROR.findall(outcome.stdout)}
            if refused.keys() <= self._refused.keys():
                break
            self._refused |= refused
        self._programs = {bench.repo_path(os.fspath(link)): link.parent / "start" for link in kept.glob("*/folder")}
        if outcome.exit_code or not self._programs:
            raise UnsettledError("its tests do not build with the switches in place")

    def _execute(self, package: str, arguments: Sequence[str], seconds: float | None = None) -> Outcome:
        return self.bench.run(shlex.join([".", str(self._programs[package]), *arguments]), seconds)

    def watch(self) -> Watch:
        """A process for each test shows what it reaches, even if tests run in parallel or share a cache."""
        bench, seconds, failed, reach = self.bench, {}, set(), dict[int, list[str]]()
        for package in sorted(self._programs):
            bench.switch(WATCH)
            whole = self._execute(package, ["-test.v"])
            if not bench.reached():
                continue
            results = re.findall(r"(?m)^--- (PASS|FAIL): (\w+)", whole.stdout)
            if whole.cut or not results or (whole.exit_code and "FAIL" not in dict(results)):
                raise UnsettledError(f"the tests of `{package}` cannot be told apart")
            for _, name in results:
                bench.switch(WATCH)
                alone, test = self._execute(package, [_only([name])]), f"{package}::{name}"
                if alone.exit_code:
                    failed.add(test)
                else:
                    seconds[test] = alone.seconds
                for (number,) in bench.reached():
                    reach.setdefault(number, []).append(test)
        invalid = [number for number, is_invalid in self._refused.items() if is_invalid]
        return Watch(seconds, frozenset(failed), reach, unswitched=self._refused, invalid=invalid)

    def run(self, active: int | str, units: Sequence[str], watch: Watch, is_early: bool) -> Result:
        self.bench.switch(active)
        # A program runs its tests in its own order, so the likeliest goes first by itself.
        batches = grouped(((unit.rpartition("::")[0], unit == units[0]), unit) for unit in units)
        for (package, _), tests in batches.items():
            arguments = [_only([test.rpartition("::")[2] for test in tests]), "-test.failfast"]
            limit = SLOWDOWN * sum(watch.seconds[test] for test in tests) + _SPARE_SECONDS
            outcome = self._execute(package, arguments, limit)
            if outcome.exit_code and self.bench.may_have_collided(outcome.stdout):
                raise UnsettledError
            if outcome.exit_code:
                named = [f"{package}::{name}" for name in re.findall(r"(?m)^--- FAIL: (\w+)", outcome.stdout)]
                failed = named[:1] or tests[:1]
                return Result(failed, sorted(tests, key=lambda test: test in failed), outcome.timed_out)
        return Result([], units)
