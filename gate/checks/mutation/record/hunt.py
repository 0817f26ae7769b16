"""The fast path: finds a test that catches a mutant, or shows that none of those that reach it does."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from gate.checks.mutation.facts import Mutant, is_among
from gate.checks.mutation.record.bench import OFF
from gate.checks.mutation.record.choose import Candidate
from gate.checks.mutation.record.engines.engine import Engine, UnsettledError, Watch
from gate.checks.mutation.record.plain import KEPT_TESTS
from gate.checks.mutation.record.plan import Head
from gate.core.words import count

_QUICK_SECONDS, _SLOW_SECONDS = 0.05, 0.5


class Experience:
    """What all workers have learnt so far."""

    def __init__(self) -> None:
        self._near: defaultdict[object, Counter[str]] = defaultdict(Counter)
        self.passed: dict[tuple[str, ...], bytes] = {}  # tests that pass with no mutant, and the files that they left

    def catches_near(self, candidate: Candidate) -> list[Counter[str]]:
        """The tests that have caught its neighbours. They only decide what is tried first."""
        file, site = candidate.file, candidate.site
        return [self._near[file, site.line], self._near[file, site.function], self._near[file]]


class Hunter:
    """Its methods raise UnsettledError when only the plain path can tell."""

    def __init__(self, engine: Engine, watch: Watch, experience: Experience, head: Head) -> None:
        self.engine, self.watch, self.experience, self.head = engine, watch, experience, head

    def answer(self, candidate: Candidate) -> Mutant:
        with self.engine.bench.plan.turns.taken(alone=False):
            mutant, skips = self._answer(candidate), self.head.skips
        if mutant.status == "caught" or skips is None or self.watch.skips <= skips:
            return mutant
        note = f"a temporary checkout skips {count(self.watch.skips - skips, 'more test')}, so it may need a `setup`"
        return mutant._replace(note=note)

    def _answer(self, candidate: Candidate) -> Mutant:
        watch, number = self.watch, candidate.number
        reaching = watch.reach.get(number, [])
        is_lasting = number in watch.lasting
        if number in watch.unswitched:
            raise UnsettledError
        if not (reaching or is_lasting):
            if watch.unexplained:  # a test may have failed before it got there
                raise UnsettledError
            return candidate.mutant._replace(status="not_covered")
        usable = [test for test in reaching if test not in watch.failed and test not in self.head.excused_keys]
        units = self._likeliest_first(candidate, usable)
        if is_lasting:
            rest = self._likeliest_first(candidate, list(watch.seconds), self._reaching_neighbours(candidate))
            units = list(dict.fromkeys([*units, *rest]))
        catchers = self._catchers(number, units)
        if not catchers and watch.unexplained:
            raise UnsettledError
        for counter in self.experience.catches_near(candidate):
            counter.update(map(self.engine.unit_of, catchers[:1]))
        groups = [tests for group in self.head.linked if (tests := [test for test in usable if is_among(test, group)])]
        witnesses = catchers or usable or units
        return candidate.mutant._replace(
            status="caught" if catchers else "survived",
            tests=witnesses[:KEPT_TESTS],
            tests_run=len(witnesses),
            linked_reached=[test for group in groups for test in group],
            linked_caught=[test for group in groups if catchers for test in self._among(number, group, catchers)],
        )

    def _reaching_neighbours(self, candidate: Candidate) -> list[set[str]]:
        """The tests that reach other mutants of its function, and those of its file."""
        others = [other for other in self.engine.candidates if other.file == candidate.file]
        closest = [other for other in others if other.site.function == candidate.site.function]
        return [
            {self.engine.unit_of(test) for other in group for test in self.watch.reach.get(other.number, ())}
            for group in (closest, others)
        ]

    def _likeliest_first(self, candidate: Candidate, tests: Sequence[str], hints: Sequence[set[str]] = ()) -> list[str]:
        near, seconds = self.experience.catches_near(candidate), self.watch.seconds
        name = candidate.site.function.rpartition(".")[2].strip("_").lower()
        sizes = Counter(map(self.engine.unit_of, tests))
        named = {self.engine.unit_of(test) for test in tests if name in test.lower()}

        def rank(unit: str) -> tuple[object, ...]:
            cost = seconds[unit] / sizes[unit]
            is_far = [unit not in named, *(unit not in hint for hint in hints)]
            return -near[0][unit], cost > _SLOW_SECONDS, -near[1][unit], sum(is_far), -near[2][unit], cost

        return sorted((unit for unit in sizes if unit in seconds and unit not in self.head.excused_keys), key=rank)

    def _among(self, number: int, tests: Collection[str], known: Sequence[str]) -> list[str]:
        """Some of these tests that catch it, if any does."""
        units = [unit for unit in dict.fromkeys(map(self.engine.unit_of, tests)) if unit in self.watch.seconds]
        while known:
            if own := [test for test in tests if test in known or self.engine.unit_of(test) in known]:
                return own
            units = [unit for unit in units if unit not in map(self.engine.unit_of, known)]
            known = self._catchers(number, units) if units else []
            if not any(self.engine.unit_of(test) in units for test in known):
                break
        return []

    def _catchers(self, number: int, units: Sequence[str]) -> list[str]:
        if not units:
            return []
        try:
            return self._try(number, units)
        except UnsettledError:  # some test needs those before it
            usual = [unit for unit in self.watch.seconds if unit not in self.head.excused_keys]
            return self._try(number, usual[: 1 + max(map(usual.index, units))])

    def _try(self, number: int, units: Sequence[str]) -> list[str]:
        engine, is_early = self.engine, number in self.watch.early
        result = engine.run(number, units, self.watch, is_early)
        if not engine.bench.reached():  # the mutant never ran, so neither a pass nor a failure is its doing
            raise UnsettledError
        if not result.failed:
            return []
        # Repeating one test twice is quicker than repeating all those before it.
        if not result.timed_out and self._seconds(result.ran[:-1]) > _QUICK_SECONDS:
            alone = engine.run(number, result.ran[-1:], self.watch, is_early)
            if alone.failed and self._passes(alone.ran, is_early):
                return alone.failed
        if not self._passes(result.ran, is_early):
            raise UnsettledError
        return result.failed

    def _passes(self, units: Sequence[str], is_early: bool) -> bool:
        """With no mutant. An earlier pass of slow tests stands while no run has left anything in the checkout."""
        bench, passed, key = self.engine.bench, self.experience.passed, (*units, str(is_early))
        is_slow = is_early or self.engine.start_seconds + self._seconds(units) > _QUICK_SECONDS
        is_remembered = is_slow and not bench.suite.service
        if is_remembered and key in passed and passed[key] == bench.files_state():
            return True
        if self.engine.run(OFF, units, self.watch, is_early).failed:
            return False
        if is_remembered:
            passed[key] = bench.files_state()
        return True

    def _seconds(self, units: Sequence[str]) -> float:
        return sum(self.watch.seconds.get(unit, 0) for unit in units)
