"""Spreads one suite's mutants over a worker for each core, and shows how far they are."""

import math
import os
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from gate.checks.mutation.facts import Mutant
from gate.checks.mutation.record.bench import Bench
from gate.checks.mutation.record.choose import Candidate
from gate.checks.mutation.record.engines import ENGINES
from gate.checks.mutation.record.engines.engine import Engine, UnsettledError, Watch
from gate.checks.mutation.record.engines.go import private_cache
from gate.checks.mutation.record.hunt import Experience, Hunter
from gate.checks.mutation.record.plain import Plain, UnusableError
from gate.checks.mutation.record.plan import Head, OutOfTimeError, Plan, Turns
from gate.checks.mutation.record.search import Search
from gate.core import console
from gate.core.model import GateError
from gate.core.words import count
from gate.runner.jobs import Background, wait_until
from gate.runner.worktree import scratch_folder, temporary_worktree

_MUTANTS_PER_WORKER = 3  # fewer do not pay for a checkout
_PROGRESS_SECONDS, _LEAST_SECONDS = 5, 0.01


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def engine_for(runner: str) -> type[Engine] | None:
    return None if sys.platform == "win32" or os.environ.get("GATE_MUTATION_PLAIN") else ENGINES.get(runner)


def _drain(queue: deque[Candidate]) -> Iterator[Candidate]:
    with suppress(IndexError):
        while True:
            yield queue.popleft()


class Campaign:
    def __init__(self, plan: Plan, runner: str) -> None:
        self.plan, self.total = plan, len(plan.candidates)
        self.engine = engine_for(runner)
        self.switched = [candidate for candidate in plan.candidates if self.engine and candidate.site.host]
        self.fast = deque(self.switched)
        self.plain = deque(candidate for candidate in plan.candidates if candidate not in self.switched)
        self.workers = 1 if plan.suite.service else max(1, min(cores(), self.total // _MUTANTS_PER_WORKER))
        self.answers: dict[int, Mutant | None] = {}
        self._search, self._experience = Search(plan.schedule, self._catch_early), Experience()
        self._setups = Turns()
        self._why_not_run = "`mutation.timeout` ran out"
        self._shown = math.inf  # progress is shown once the other checks have ended
        self._first_answer = 0.0
        self._weights = {candidate.number: _LEAST_SECONDS for candidate in plan.candidates}  # its time if it survives

    def run(self) -> dict[int, Mutant | None]:
        """By number. None for a mutant that does not compile."""
        schedule, started = self.plan.schedule, time.monotonic()
        with scratch_folder(self.plan.places.checkout) as shared, Background() as background:
            has_go = any(candidate.file.endswith(".go") for candidate in self.plan.candidates)
            work = partial(self._work, shared, private_cache(shared) if has_go else {})
            # The suite's own run keeps half of the cores, so that its tests are not slowed.
            early = 0 if schedule.is_alone else min(self.workers, cores() // 2)
            workers = [background.start(partial(work, number)) for number in range(early)]
            schedule.wait_until_alone()
            self._log(f"{count(self.total, 'mutant')} on {count(self.workers, 'worker')}")
            self._shown = time.monotonic()
            workers += [background.start(partial(work, number)) for number in range(early, self.workers)]
            for worker in workers:
                # A worker that is still getting ready when all is answered is not waited for.
                wait_until(lambda: worker.is_done or len(self.answers) == self.total)  # noqa: B023
                if worker.is_done:
                    worker.result()
        self._log(f"{len(self.answers):,} of {count(self.total, 'mutant')} in {time.monotonic() - started:.1f} s")
        unrun = {each.number: each.mutant._replace(note=self._why_not_run) for each in self.plan.candidates}
        return {**unrun, **self.answers}

    def _work(self, shared: Path, env: dict[str, str], number: int) -> None:
        try:
            self.plan.schedule.time_left()
            with temporary_worktree(self.plan.places.checkout) as worktree:
                with self._setups.taken(alone=True):  # two setups may share something
                    bench = Bench(self.plan, worktree, self.workers, shared, env)
                if self.engine and self.switched:
                    with closing(self.engine(bench, self.switched)) as engine:
                        self._hunt(engine, is_leader=not number)
                self._run_plain(bench)
        except OutOfTimeError:
            pass
        except (UnusableError, GateError) as error:
            self._why_not_run = str(error)
        finally:
            if not number:
                self._search.end()

    def _hunt(self, engine: Engine, is_leader: bool) -> None:
        try:
            engine.start()
            watch = self._search.lead(engine) if is_leader else self._search.help(engine)
        except UnsettledError as error:
            if is_leader:
                self._log(f"each mutant gets the suite's whole command, since {error}")
                self.plain.extend(_drain(self.fast))
                self._search.end()
            self._search.result()
            return
        if watch is None:
            return
        if is_leader:
            self._start_hunt(watch)
        hunter = Hunter(engine, watch, self._experience, self.plan.schedule.head)
        for candidate in _drain(self.fast):
            try:
                self._note(candidate, None if candidate.number in watch.invalid else hunter.answer(candidate))
            except UnsettledError:
                self.plain.append(candidate)

    def _catch_early(self, engine: Engine, share: Watch) -> None:
        """Use the wait for the suite, or for the files that were put off. Only a catch can be final."""
        hunter, schedule = Hunter(engine, share, self._experience, Head()), self.plan.schedule
        tried: dict[Candidate, Mutant] = {}
        # The quickest first, since each may turn out to be wasted.
        for candidate in sorted(self.fast, key=lambda candidate: share.seconds_to_try(candidate.number)):
            if schedule.has_suite_run and (schedule.is_alone or schedule.head.linked or not share.has_put_off):
                break
            if candidate in self.fast:  # or another worker has it
                self.fast.remove(candidate)
                tried[candidate] = candidate.mutant
                with suppress(UnsettledError):
                    tried[candidate] = hunter.answer(candidate)
        head = schedule.head
        for candidate, answer in tried.items():
            # With criteria, each one's own tests have to be tried too.
            if answer.status == "caught" and not head.linked and set(answer.tests).isdisjoint(head.excused_keys):
                self._note(candidate, answer)
            else:
                self.fast.append(candidate)

    def _start_hunt(self, watch: Watch) -> None:
        if watch.unexplained:
            self._log(f"{min(watch.unexplained)} fails on the fast path, so survivors get the suite's whole command")
        for number, *_ in self.fast:
            self._weights[number] += watch.seconds_to_try(number)
        # The longest first, so that the workers end together.
        self.fast = deque(sorted(self.fast, key=lambda candidate: -self._weights[candidate.number]))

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
            left = min((now - self._first_answer) * ahead / behind, self.plan.schedule.deadline - now)
            self._shown = now
            self._log(f"{done:,} of {count(self.total, 'mutant')}, about {max(left, 1):.0f} s left")

    def _log(self, text: str) -> None:
        console.log(f"gate: {self.plan.suite.name}: {text}")
