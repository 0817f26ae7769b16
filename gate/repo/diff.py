"""What a unified diff with no context does to each file."""

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_NEW_NAME = re.compile(rb'^\+\+\+ (?:"b/(.*)"|b/([^\t\n]*))', re.MULTILINE)
_HEADER = re.compile(r"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Hunk(NamedTuple):
    old: range  # line numbers at the base
    new: range
    removed: Sequence[str]
    added: Sequence[str]


class FileDiff(NamedTuple):
    text: str = ""  # from the first hunk on

    @property
    def lines(self) -> list[int]:
        """Those that are added or edited."""
        return [line for _, _, start, length in _HEADER.findall(self.text) for line in _span(start, length)]

    def hunks(self) -> Iterator[Hunk]:
        parts = _HEADER.split(self.text)
        for at in range(1, len(parts), 5):
            body = parts[at + 4].split("\n")[1:]
            removed, added = ([line[1:] for line in body if line.startswith(sign)] for sign in "-+")
            yield Hunk(_span(parts[at], parts[at + 1]), _span(parts[at + 2], parts[at + 3]), removed, added)


def _span(start: str, length: str | None) -> range:
    return range(int(start), int(start) + int(length or 1))


def file_diffs(diff: bytes) -> Iterator[tuple[bytes, FileDiff]]:
    """Each path with its hunks. A file's own text is always prefixed, so it cannot pass for a header."""
    for section in diff.split(b"\ndiff --git "):
        header = section.partition(b"\n@@")[0]
        if name := _NEW_NAME.search(header):
            path = name[2] if name[1] is None else codecs.escape_decode(name[1])[0]
            yield bytes(path), FileDiff(section[len(header) :].decode(errors="replace"))
