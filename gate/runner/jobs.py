"""Jobs that run commands side by side.

Jobs share lazily built caches, so they take turns: only one runs Gate's own code at a time, and it passes the turn on
while it waits. What one job writes is therefore safe for another to read, with no lock of its own.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_turn = threading.Condition(threading.Lock())


class _Thread(threading.local):
    has_turn = False
    groups: tuple[Background, ...] = ()  # the one that started it, and those above that


_this = _Thread()


@contextmanager
def turn_held(held: bool) -> Iterator[None]:
    before = _hold_turn(held)
    try:
        yield
    finally:
        _hold_turn(before)


def _hold_turn(held: bool) -> bool:
    before = _this.has_turn
    if held and not before:
        _turn.acquire()
    elif before and not held:
        _turn.notify_all()
        _turn.release()
    _this.has_turn = held
    return before


def wait_until(is_ready: Callable[[], object], seconds: float | None = None) -> bool:
    """For something that another job does in its turn. False if the time runs out first."""
    with turn_held(True):
        _turn.notify_all()
        is_so = _turn.wait_for(lambda: _is_stopped() or is_ready(), seconds)
    raise_if_stopped()
    return bool(is_so)


def raise_if_stopped() -> None:
    if _is_stopped():
        raise KeyboardInterrupt


def _is_stopped() -> bool:
    return any(group.is_stopped for group in _this.groups)


class Job[Value]:
    def __init__(self, work: Callable[[], Value], groups: tuple[Background, ...] = ()) -> None:
        self.is_done = False
        self._error: BaseException | None = None
        self.thread = threading.Thread(target=self._run, args=(work, groups), daemon=True)
        self.thread.start()

    def _run(self, work: Callable[[], Value], groups: tuple[Background, ...]) -> None:
        _this.groups = groups
        with turn_held(True):
            try:
                raise_if_stopped()
                self._value = work()
            except BaseException as error:  # `result` raises it
                self._error = error
            self.is_done = True

    def result(self) -> Value:
        wait_until(lambda: self.is_done)
        if self._error:
            raise self._error
        return self._value


class Background:
    """Jobs that run while the caller waits for something. Those that have not ended with the block are stopped."""

    def __init__(self) -> None:
        self.is_stopped = False
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Background:
        self._had_turn = _hold_turn(True)
        return self

    def start[Value](self, work: Callable[[], Value]) -> Job[Value]:
        job = Job(work, (*_this.groups, self))
        self._threads.append(job.thread)
        return job

    def stop(self) -> None:
        """Each job gets a KeyboardInterrupt where it next waits, and so ends its commands and tidies up."""
        self.is_stopped = True
        with turn_held(False):
            for thread in self._threads:
                thread.join()

    def __exit__(self, *_error: object) -> None:
        try:
            self.stop()
        finally:
            _hold_turn(self._had_turn)


def side_by_side[Value, Other](
    first: Callable[[], Value], second: Callable[[], Other], together: bool
) -> tuple[Value, Other]:
    """Do two jobs, at once if `together`. If the first fails, the second is stopped."""
    if not together:
        return first(), second()
    with Background() as background:
        other = background.start(second)
        return first(), other.result()
