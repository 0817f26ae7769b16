"""Finds which tests reach each mutant, in one run of the suite that the workers share."""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce

from gate.checks.mutation.record.engines.engine import Engine, UnsettledError, Watch
from gate.checks.mutation.record.plain import Plain
from gate.checks.mutation.record.plan import Schedule
from gate.runner.jobs import wait_until


class Search:
    """One worker leads. The others help if they are ready before it has ended."""

    def __init__(self, schedule: Schedule, meanwhile: Callable[[Engine, Watch], None]) -> None:
        """`meanwhile` gets a worker's share of what has been watched, while other checks still run the suite."""
        self._schedule, self._meanwhile, self._has_ended = schedule, meanwhile, False
        self._watch: Watch | None = None
        self._shares: list[Watch | None] = []
        self._watching, self._is_open = 0, True

    def lead(self, engine: Engine) -> Watch:
        """Raises UnsettledError if the fast path cannot be used."""
        is_undisturbed = self._schedule.is_alone
        self._take_share(engine)
        self._is_open = False
        wait_until(lambda: not self._watching)
        watch = None if None in self._shares else reduce(Watch.joined, filter(None, self._shares))
        if not (watch and watch.seconds and not self._unexplained(watch)):
            # A test may have needed a file that another worker took, or have timed out while it had to wait.
            self._schedule.wait_until_alone()
            is_final = is_undisturbed and len(self._shares) == 1
            watch = self._checked(engine, watch if watch and watch.seconds and is_final else engine.watch())
        self._watch = watch
        self.end()
        return watch

    def help(self, engine: Engine) -> Watch | None:
        if self._is_open:
            self._take_share(engine)
        return self.result()

    def end(self) -> None:
        self._has_ended = True

    def result(self) -> Watch | None:
        """None if the leader gave up."""
        wait_until(lambda: self._has_ended)
        return self._watch

    def _take_share(self, engine: Engine) -> None:
        share = None
        self._watching += 1
        try:
            with suppress(UnsettledError):
                share = self._watch_share(engine)
        finally:
            self._shares.append(share)
            self._watching -= 1

    def _watch_share(self, engine: Engine) -> Watch | None:
        share = engine.watch_share()
        if share and not self._schedule.is_alone:
            self._meanwhile(engine, share)
        if not (share and share.has_put_off):
            return share
        self._schedule.wait_until_alone()
        rest = engine.watch_share()
        return rest and share.joined(rest)

    def _unexplained(self, watch: Watch) -> frozenset[str]:
        return watch.failed.difference(self._schedule.head.excused_keys)

    def _checked(self, engine: Engine, watch: Watch) -> Watch:
        """A test that fails in any temporary checkout is no sign that the switches are in its way."""
        if unexplained := self._unexplained(watch):
            unexplained -= Plain(engine.bench).failing
            engine.plant()
        return watch._replace(unexplained=unexplained)
