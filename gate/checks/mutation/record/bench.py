"""One worker's temporary checkout. Mutants exist here and nowhere else."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gate.checks.mutation.formats.switches import with_switches
from gate.checks.mutation.record.choose import Candidate
from gate.checks.mutation.record.plan import Plan
from gate.checks.tests.record.elsewhere import Elsewhere
from gate.runner.process import Outcome, run_command
from gate.runner.worktree import Worktree

SHIMS = Path(__file__).parent / "shims"
WATCH, OFF = "watch", "off"
_PORT_TAKEN = re.compile(r"EADDRINUSE|address already in use", re.IGNORECASE)
_LEAST_MEMORY = 2 << 30


class Bench:
    def __init__(self, plan: Plan, worktree: Worktree, workers: int, shared: Path, env: Mapping[str, str]) -> None:
        """`shared` is a folder that all workers have."""
        self.plan, self.worktree, self.checkout, self.shared = plan, worktree, worktree.checkout, shared
        worktree.copy_head()
        worktree.git.run("add", "--all")  # `restore` goes back to this
        worktree.lend_ignored(code=True)
        there = Elsewhere(plan.places, worktree, plan.suite, "mutation")
        self.isolation, self.site, self.suite = there.isolation, there.runner.site, there.runner.suite
        self.folder, self.own = there.runner.folder, worktree.scratch / "mutation"
        shutil.copytree(SHIMS, self.own, ignore=shutil.ignore_patterns("__*"))
        (temporary := worktree.scratch / "tmp").mkdir()
        # Caches and leftovers go where they will be removed.
        self.env = {**self.isolation.environment, **env, "TMPDIR": str(temporary), "GATE_MUTATION": str(self.own)}
        self.env.pop("PYTHONPYCACHEPREFIX", None)
        self.workers = workers
        self._limit_memory()
        self.switch(WATCH)

    def _limit_memory(self) -> None:
        """Through the file that bash reads first, so that the command's own text stays as it is."""
        if sys.platform != "win32":
            share = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // (2 * self.workers)
            lines = [f"ulimit -S -c 0 -d {max(share, _LEAST_MEMORY) >> 10} 2>/dev/null || true"]
            lines += [f". {shlex.quote(earlier)} || true"] if (earlier := self.env.get("BASH_ENV")) else []
            (self.own / "limits.sh").write_text("\n".join(lines), "utf-8")
            self.env["BASH_ENV"] = str(self.own / "limits.sh")

    def plant(self, candidates: Sequence[Candidate]) -> None:
        """Put these mutants behind switches, and no others."""
        files = {}
        for file in dict.fromkeys(candidate.file for candidate in self.plan.candidates):
            sites = {number: site for number, path, site in candidates if path == file}
            source = self.checkout.content(file)
            files[file] = with_switches(file, source, sites, self.own.as_posix()) if sites else source
        self.worktree.write(files)

    def switch(self, active: int | str) -> None:
        """Choose what the next process, or the next fork, runs."""
        (self.own / "active").write_text(str(active))
        (self.own / "reached").write_text("")

    def reached(self) -> list[list[Any]]:
        """What the switches noted since then. Each entry starts with a mutant's number."""
        lines = (self.own / "reached").read_text("utf-8", "replace").split("\n")
        return [json.loads(line) for line in lines[:-1]]

    def run(self, command: str, seconds: float | None = None, env: Mapping[str, str] | None = None) -> Outcome:
        limit = min(self.plan.schedule.time_left(), seconds or self.suite.timeout)
        outcome = run_command(command, self.folder, limit, env=env or self.env, live=False, strict=True)
        if outcome.timed_out:
            self.plan.schedule.time_left()
        return outcome

    def may_have_collided(self, said: str) -> bool:
        """A test that fails on another worker's port would seem to catch the mutant."""
        return self.workers > 1 and _PORT_TAKEN.search(said) is not None

    def files_state(self) -> bytes:
        """It changes when a run leaves a file behind, or edits one."""
        return self.worktree.git.run("ls-files", "-z", "--modified", "--others", "--directory")

    def restore(self) -> None:
        self.worktree.git.run("checkout-index", "--all", "--force", "--index")
        self.worktree.clean()

    def repo_path(self, path: str) -> str:
        return Path(os.path.relpath(os.path.realpath(path), self.worktree.root)).as_posix()
