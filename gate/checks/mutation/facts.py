"""What the mutation check is given."""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from textwrap import dedent
from typing import Literal, NamedTuple

from gate.core.model import NOTHING
from gate.repo.syntax.source import titles

Status = Literal["caught", "not_run", "survived", "not_covered"]
# Of several suites' answers about one mutant, the earliest here stands.
STATUSES: tuple[Status, ...] = ("caught", "not_run", "survived", "not_covered")


class Mutant(NamedTuple):
    """An edit of one file, and what became of it."""

    file: str
    line: int
    function: str
    summary: str
    start: int  # in bytes
    end: int
    text: str
    status: Status = "not_run"
    note: str = ""  # why it was not run
    tests: Sequence[str] = ()  # the first few that caught it, or that ran and did not
    tests_run: int = 0
    linked_reached: Sequence[str] = ()  # of the tests that are linked to criteria
    linked_caught: Sequence[str] = ()

    def applied(self, source: bytes) -> bytes:
        return source[: self.start] + self.text.encode() + source[self.end :]

    def excerpt(self, source: bytes) -> tuple[str, str]:
        """The lines that it edits, before and after."""
        start, rest = source.rfind(b"\n", 0, self.start) + 1, source[self.end :].partition(b"\n")[0]
        sides = (
            source[start : self.start] + part + rest for part in (source[self.start : self.end], self.text.encode())
        )
        before, after = (dedent(side.decode(errors="replace").replace("\r", "")) for side in sides)
        return before, after


class MutationFacts(NamedTuple):
    mutants: Sequence[Mutant] = ()
    unsupported: Sequence[str] = ()
    left_out: int = 0  # by `max_mutants`
    minimum: float | None = None
    skip_reason: str | None = None
    sources: Mapping[str, bytes] = NOTHING  # of the files that have mutants


def is_among(test: str, keys: Collection[str]) -> bool:
    """A shard has no results of the others, so it knows a linked test only by its title in the source."""
    file, _, name = test.partition("::")
    return any(f"{file}::{title}" in keys for title in titles(name))


def test_key(subject: str, file: str | None) -> str:
    """One spelling for a test, whichever report named it. A Go subtest goes by its package's folder and its parent."""
    name = subject.partition("::")[2]
    if file and file.endswith(".go"):
        return f"{posixpath.dirname(file) or '.'}::{name.partition('/')[0]}"
    return f"{file}::{name if file and file.endswith('.py') else name.replace(' > ', ' ').strip()}"
