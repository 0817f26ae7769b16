"""The lines that a unified diff with no context adds or edits."""

import codecs
import re
from collections.abc import Iterator

_NEW_NAME = re.compile(rb'^\+\+\+ (?:"b/(.*)"|b/([^\t\n]*))', re.MULTILINE)
_HUNK = re.compile(rb"\n@@ -\S+ \+(\d+)(?:,(\d+))? @@")


def added_lines(diff: bytes) -> Iterator[tuple[bytes, list[int]]]:
    """Each path with its line numbers. A file's own text is always prefixed, so it cannot pass for a header."""
    for section in diff.split(b"\ndiff --git "):
        if name := _NEW_NAME.search(section.partition(b"\n@@")[0]):
            hunks = ((int(start), int(length or 1)) for start, length in _HUNK.findall(section))
            path = name[2] if name[1] is None else codecs.escape_decode(name[1])[0]
            yield bytes(path), [line for start, length in hunks for line in range(start, start + length)]
