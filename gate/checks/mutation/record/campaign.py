"""Spreads one suite's mutants over a worker for each core, and shows how far they are."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial, reduce
from pathlib import Path

from gate.checks.mutation.facts import Mutant
from gate.checks.mutation.record.bench import Bench, OutOfTimeError, Plan
from gate.checks.mutation.record.choose import Candidate
from gate.checks.mutation.record.engines import ENGINES
from gate.checks.mutation.record.engines.engine import Engine, UnsettledError, Watch
from gate.checks.mutation.record.engines.go import private_cache
from gate.checks.mutation.record.hunt import Experience, Hunter
from gate.checks.mutation.record.plain import Plain, UnusableError
from gate.core import console
from gate.core.model import GateError
from gate.core.words import count
from gate.runner.process import side_by_side, turn_held
from gate.runner.worktree import scratch_folder, temporary_worktree

_MUTANTS_PER_WORKER = 3  # fewer do not pay for a checkout
_PROGRESS_SECONDS, _LEAST_SECONDS = 5, 0.01


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _drain(queue: deque[Candidate]) -> Iterator[Candidate]:
    with suppress(IndexError):
        while True:
            yield queue.popleft()


class Campaign:
    def __init__(self, plan: Plan, runner: str) -> None:
        self.plan, self.total = plan, len(plan.candidates)
        is_plain = sys.platform == "win32" or os.environ.get("GATE_MUTATION_PLAIN")
        self.engine = None if is_plain else ENGINES.get(runner)
        self.switched = [candidate for candidate in plan.candidates if self.engine and candidate.site.host]
        self.fast = deque(self.switched)
        self.plain = deque(candidate for candidate in plan.candidates if candidate not in self.switched)
        self.workers = 1 if plan.suite.service else max(1, min(_cores(), self.total // _MUTANTS_PER_WORKER))
        self.answers: dict[int, Mutant | None] = {}
        self._watch, self._experience, self._setting_up = Future[Watch | None](), Experience(), threading.Lock()
        # With a `setup`, workers get ready in turn, so the first does not wait for the others.
        self._shares = [Future[Watch | None]() for _ in range(0 if plan.suite.setup else self.workers)]
        self._why_not_run = "`mutation.timeout` ran out"
        self._started = self._shown = time.monotonic()
        self._first_answer = 0.0
        self._weights = {candidate.number: _LEAST_SECONDS for candidate in plan.candidates}  # its time if it survives

    def run(self) -> dict[int, Mutant | None]:
        """By number. None for a mutant that does not compile."""
        self._log(f"{count(self.total, 'mutant')} on {count(self.workers, 'worker')}")
        with scratch_folder(self.plan.places.checkout) as scratch:
            has_go = any(candidate.file.endswith(".go") for candidate in self.plan.candidates)
            env = private_cache(scratch) if has_go else {}

            work = partial(self._work, scratch, env)

            def others() -> None:
                with turn_held(False), ThreadPoolExecutor(self.workers) as pool:
                    list(pool.map(turn_held(True)(work), range(1, self.workers)))

            side_by_side(partial(work, 0), others, self.workers > 1)
        self._log(f"{len(self.answers):,} of {count(self.total, 'mutant')} in {time.monotonic() - self._started:.1f} s")
        unrun = {each.number: each.mutant._replace(note=self._why_not_run) for each in self.plan.candidates}
        return {**unrun, **self.answers}

    def _work(self, claims: Path, env: dict[str, str], number: int) -> None:
        plan = self.plan
        try:
            with ExitStack() as cleanup:
                plan.time_left()
                worktree = cleanup.enter_context(temporary_worktree(plan.places.checkout))
                with ExitStack() as alone:
                    if plan.suite.setup:  # two setups may use something that they share
                        with turn_held(False):
                            alone.enter_context(self._setting_up)
                    bench = Bench(plan, worktree, self.workers, env)
                if self.engine and self.switched:
                    with closing(self.engine(bench, self.switched)) as engine:
                        self._hunt(engine, number, claims)
                self._run_plain(bench)
        except OutOfTimeError:
            pass
        except (UnusableError, GateError) as error:
            self._why_not_run = str(error)
        finally:
            self._give_up(number)

    def _give_up(self, number: int) -> None:
        """Others may be waiting for this worker."""
        for awaited in (*self._shares[number : number + 1], *([] if number else [self._watch])):
            if not awaited.done():
                awaited.set_result(None)

    def _hunt(self, engine: Engine, number: int, claims: Path) -> None:
        is_ready = True
        try:
            engine.start()
            if len(self._shares) > 1:
                self._shares[number].set_result(engine.watch_share(claims))
            if not number:
                self._start_hunt(self._shared_watch() or self._checked(engine, engine.watch()))
        except UnsettledError as error:
            if not number:
                self._log(f"each mutant gets the suite's whole command, since {error}")
                self.plain.extend(_drain(self.fast))
            self._give_up(number)
            is_ready = False
        with turn_held(False):
            watch = self._watch.result()
        if watch is None or not is_ready:
            return
        hunter = Hunter(engine, watch, self._experience)
        for candidate in _drain(self.fast):
            try:
                self._note(candidate, None if candidate.number in watch.invalid else hunter.answer(candidate))
            except UnsettledError:
                self.plain.append(candidate)

    def _shared_watch(self) -> Watch | None:
        """None also if a test failed, since it may need a file that another worker took."""
        with turn_held(False):
            shares = [share.result() for share in self._shares] if len(self._shares) > 1 else [None]
        if None in shares:
            return None
        watch = reduce(Watch.joined, filter(None, shares))
        return watch if watch.seconds and watch.failed.issubset(self.plan.excused_keys) else None

    def _start_hunt(self, watch: Watch) -> None:
        for number, *_ in self.fast:
            tests = watch.seconds if number in watch.lasting else watch.reach.get(number, ())
            self._weights[number] += sum(watch.seconds.get(test, 0) for test in tests)
        # The longest first, so that the workers end together.
        self.fast = deque(sorted(self.fast, key=lambda candidate: -self._weights[candidate.number]))
        self._watch.set_result(watch)

    def _checked(self, engine: Engine, watch: Watch) -> Watch:
        """A test that fails in any temporary checkout is no sign that the switches are in its way."""
        if unexplained := watch.failed.difference(self.plan.excused_keys):
            unexplained -= Plain(engine.bench).failing
            engine.plant()
        if unexplained:
            self._log(f"{min(unexplained)} fails on the fast path, so survivors get the suite's whole command")
        return watch._replace(is_partial=bool(unexplained))

    def _run_plain(self, bench: Bench) -> None:
        if self.plain:
            plain = Plain(bench)
            for candidate in _drain(self.plain):
                self._note(candidate, plain.answer(candidate))

    def _note(self, candidate: Candidate, answer: Mutant | None) -> None:
        self.answers[candidate.number] = answer
        now, done = time.monotonic(), len(self.answers)
        self._first_answer = self._first_answer or now
        if now - self._shown >= _PROGRESS_SECONDS and 1 < done < self.total:
            behind = sum(self._weights[number] for number in list(self.answers)[1:])
            ahead = sum(weight for number, weight in self._weights.items() if number not in self.answers)
            left = min((now - self._first_answer) * ahead / behind, self.plan.deadline - now)
            self._shown = now
            self._log(f"{done:,} of {count(self.total, 'mutant')}, about {max(left, 1):.0f} s left")

    def _log(self, text: str) -> None:
        console.log(f"gate: {self.plan.suite.name}: {text}")
