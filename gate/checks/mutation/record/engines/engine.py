"""What the fast path asks of a test runner. A *unit* is the least that an engine runs: a test, or a file of them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gate.checks.mutation.record.bench import Bench
from gate.checks.mutation.record.choose import Candidate

SLOWDOWN = 10  # past this many times their own time, and some to spare, tests count as endless


class UnsettledError(Exception):
    """The fast path cannot be sure, so the plain one has to answer."""


class Watch(NamedTuple):
    """What a run with every switch off showed."""

    seconds: Mapping[str, float]  # of each unit that can catch something, in the suite's own order
    failed: frozenset[str]
    reach: Mapping[int, Sequence[str]]  # the tests that reach each mutant
    lasting: Collection[int] = ()  # their effect outlives the test, as in a cache, so any test may notice
    early: Collection[int] = ()  # those that run at import
    unswitched: Collection[int] = ()  # they run before a switch can be set, or do not compile beside the original
    invalid: Collection[int] = ()  # they do not compile at all
    unexplained: Collection[str] = ()  # these tests fail only on the fast path, and may catch what the others do not
    order: Sequence[str] = ()  # every unit, if this is only a share
    skips: int = 0
    exclusive: Collection[str] = ()  # these tests use a fixed port or a file outside the checkout
    has_put_off: bool = False  # some files have to wait until no other check runs the suite

    def seconds_to_try(self, number: int) -> float:
        """If the mutant survives."""
        tests = self.seconds if number in self.lasting else self.reach.get(number, ())
        return sum(self.seconds.get(test, 0) for test in tests)

    def joined(self, other: Watch) -> Watch:
        """With another worker's share of the tests."""
        seconds = {**self.seconds, **other.seconds}
        return self._replace(
            seconds={unit: seconds[unit] for unit in (*self.order, *seconds) if unit in seconds},
            failed=self.failed | other.failed,
            reach={key: [*self.reach.get(key, ()), *other.reach.get(key, ())] for key in {*self.reach, *other.reach}},
            lasting={*self.lasting, *other.lasting},
            unswitched={*self.unswitched, *other.unswitched},
            exclusive={*self.exclusive, *other.exclusive},
            skips=self.skips + other.skips,
        )


class Result(NamedTuple):
    failed: list[str]
    ran: Sequence[str]  # the units to run again, to see them pass with no mutant
    timed_out: bool = False


class Engine(ABC):
    start_seconds = 0.0  # roughly what a run costs beside its tests

    def __init__(self, bench: Bench, candidates: Sequence[Candidate]) -> None:
        self.bench, self.candidates = bench, candidates
        self.command = bench.suite.command.replace("{shard}", "1").replace("{shards}", "1")

    @staticmethod
    def may_start_early(command: str) -> bool:
        """Whether it can start and watch while other checks run the suite, and not disturb them."""
        return False

    def plant(self) -> None:
        self.bench.plant(self.candidates)

    @abstractmethod
    def start(self) -> None:
        """Do the work that all runs share."""

    @abstractmethod
    def watch(self) -> Watch: ...

    def watch_share(self) -> Watch | None:
        """Watch the files that no other worker has claimed. None if this engine cannot."""
        return None

    @abstractmethod
    def run(self, active: int | str, units: Sequence[str], watch: Watch, is_early: bool) -> Result:
        """Run these with one mutant, or with none, up to the first failure."""

    def unit_of(self, test: str) -> str:
        return test

    def close(self) -> None:  # noqa: B027
        """End whatever `start` left running."""
