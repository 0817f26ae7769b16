"""One edit of a file, and the piece of code around it that can be switched at run time."""

from typing import Literal, NamedTuple

# The most telling first.
KINDS = ("boundary", "logic", "arithmetic", "comparison", "negation", "constant", "return", "removal")


class Host(NamedTuple):
    """A `condition` is known to be a boolean, which matters in a language with no conditional expression."""

    start: int
    end: int
    kind: Literal["expression", "condition", "statement", "declaration"]


class Site(NamedTuple):
    line: int
    function: str
    kind: str
    summary: str  # the edit in words
    start: int  # in bytes
    end: int
    text: str
    host: Host | None  # None if the edit needs a build of its own

    def in_host(self, source: bytes, host: Host) -> str:
        """The host's text with the edit made."""
        return source[host.start : self.start].decode() + self.text + source[self.end : host.end].decode()
