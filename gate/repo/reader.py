"""Parses report files, on several cores when there is enough to repay starting them."""

import hashlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
lazy from concurrent.futures import Future, ProcessPoolExecutor
lazy from multiprocessing import get_context, parent_process

from gate.core.files import MAX_DOCUMENT_BYTES, MAX_REPORT_BYTES, MIB, read_bytes

PARALLEL_FROM_BYTES = 3 * MIB  # below this, starting workers costs as much as they save
MAX_WORKERS = 4

# Takes the content and the name to use in errors. It must be picklable: a module's function or a partial of one.
type Parser[Parsed] = Callable[[bytes, str], Parsed]


def _parse[Parsed](parser: Parser[Parsed], path: Path, name: str) -> tuple[Parsed, str]:
    data = read_bytes(path, name, MAX_REPORT_BYTES)
    return parser(data, name), hashlib.sha256(data).hexdigest()


def _follow_parent() -> None:
    """A worker would otherwise wait for ever, holding the step's output open, if Gate were killed."""

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=leave_with_parent, daemon=True).start()


class Reader:
    """Checks `queue` what they will need, the pipeline calls `launch`, and `parse` collects the results."""

    def __init__(self, name_of: Callable[[Path], str]) -> None:
        self.evidence: dict[str, str] = {}
        self._name_of = name_of
        self._queued: dict[tuple[Parser[Any], Path], int] = {}
        self._started: dict[tuple[Parser[Any], Path], Future[tuple[Any, str]]] = {}
        self._pool: ProcessPoolExecutor | None = None

    def queue(self, parser: Parser[Any], paths: Iterable[Path]) -> None:
        for path in paths:
            with suppress(OSError):
                self._queued[parser, path] = path.stat().st_size

    def launch(self) -> None:
        """Workers keep to the queue's order, so one check is judged while the next one's reports are read."""
        queued, self._queued = self._queued, {}
        # Workers pay off only where they are forked; elsewhere each would import Gate again.
        if sys.platform != "linux" or sum(queued.values()) < PARALLEL_FROM_BYTES:
            return
        if (cores := len(os.sched_getaffinity(0))) < 2:
            return
        workers = min(MAX_WORKERS, len(queued), cores)
        with suppress(OSError):  # a sandbox without semaphores reads on one core
            self._pool = self._pool or ProcessPoolExecutor(workers, get_context("fork"), _follow_parent)
            for parser, path in queued:
                self._started[parser, path] = self._pool.submit(_parse, parser, path, self._name_of(path))

    def parse[Parsed](self, parser: Parser[Parsed], path: Path) -> Parsed:
        """The parsed file, whose digest is recorded as evidence."""
        name = self._name_of(path)
        started = self._started.pop((parser, path), None)
        value, self.evidence[name] = started.result() if started else _parse(parser, path, name)
        return value

    def read(self, path: Path, limit: int = MAX_DOCUMENT_BYTES) -> bytes:
        """A document's content, whose digest is recorded as evidence."""
        name = self._name_of(path)
        data = read_bytes(path, name, limit)
        self.note(name, data)
        return data

    def note(self, name: str, data: bytes) -> None:
        self.evidence[name] = hashlib.sha256(data).hexdigest()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
