"""Source comments that affect coverage: the marks of generated files, and suppressions."""

import re

HEADER_LINES = 10
_GENERATED = r"^[ \t]*+(?://|#|/?\*|--).{0,80}(?:@generated|<auto-?generated|generated\b.{0,200}\bdo not edit)"
_SUPPRESSIONS = ("pragma: no cover", "istanbul ignore", "c8 ignore", "v8 ignore", "LCOV_EXCL", "codeCoverageIgnore")


def suppressing_lines(text: str) -> list[int]:
    """Return the lines with a comment that excludes code from coverage."""
    marks = [mark for mark in _SUPPRESSIONS if mark in text]
    lines = text.split("\n") if marks else ()
    return [number for number, line in enumerate(lines, 1) if any(mark in line for mark in marks)]


def generator_of(text: str) -> str | None:
    """Return the generator named in the file's header: empty if it has no name, None if the file is not marked."""
    header = text[:4096].lower()
    for line in header.splitlines()[:HEADER_LINES] if "generated" in header else ():
        if re.match(_GENERATED, line):
            named = re.search(r"\bby (?:the |an? )?\W?([\w-]++)", line)
            return named[1] if named else ""
    return None
