"""One suite's work, and when each part of it may begin."""

import math
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gate.checks.mutation.record.choose import Candidate
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import Locator
from gate.config import Suite
from gate.runner.jobs import raise_if_stopped, wait_until


class OutOfTimeError(Exception):
    """`mutation.timeout` has run out."""


class Head(NamedTuple):
    """What the suite's own run showed."""

    excused: Collection[TestId] = ()  # known flakes and old failures
    excused_keys: Collection[str] = ()
    linked: Sequence[Collection[str]] = ()  # the keys of each criterion's tests
    skips: int | None = None  # None if only a shard ran


class Schedule:
    """Mutation may start beside the suite's own run. This tells it how far the other checks are."""

    def __init__(self) -> None:
        self._head: Head | None = None
        self.deadline = math.inf

    def suite_ran(self, head: Head) -> None:
        self._head = head

    def leave_alone(self, deadline: float) -> None:
        """No other check runs the suite from here on."""
        self.deadline = deadline

    @property
    def head(self) -> Head:
        """Waits for the suite."""
        while self._head is None:
            wait_until(lambda: self._head)
        return self._head

    @property
    def has_suite_run(self) -> bool:
        return self._head is not None

    @property
    def is_alone(self) -> bool:
        return self.deadline < math.inf

    def wait_until_alone(self) -> None:
        wait_until(lambda: self.is_alone)

    def time_left(self) -> float:
        raise_if_stopped()
        if (left := self.deadline - time.monotonic()) <= 0:
            raise OutOfTimeError
        return left


class Turns:
    """Workers run their commands at the same time, except while one of them needs to be alone."""

    def __init__(self) -> None:
        self._running, self._is_reserved = 0, False

    @contextmanager
    def taken(self, alone: bool) -> Iterator[None]:
        wait_until(lambda: not self._is_reserved)
        self._is_reserved = alone
        self._running += 1
        try:
            wait_until(lambda: not alone or self._running == 1)
            yield
        finally:
            self._running -= 1
            self._is_reserved &= not alone


class Plan(NamedTuple):
    places: Locator
    suite: Suite
    candidates: Sequence[Candidate]
    key_of: Callable[[TestId, Results], str]
    schedule: Schedule
    turns: Turns
