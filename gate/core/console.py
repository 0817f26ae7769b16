"""The only way text reaches a log: with the token masked, and with nothing that a runner would obey."""

import os
import re
import sys
from contextlib import suppress
from typing import TextIO

from gate.core.secrets import redact
from gate.core.text import printable

# The runner obeys `::` at the start of a line and `##[` anywhere; ForgeDock reads HTML comments.
_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(##)(?=\[)|(<!)(?=--\s*FORGE)", re.MULTILINE)


def inert(text: str) -> str:
    """Text that reads the same to a person and means nothing to a runner or a terminal."""
    return _COMMAND.sub(lambda found: found[0] + " ", printable(text))


def inert_json(text: str) -> str:
    """The same for JSON, whose value must not change: no line of it can start with `::`."""
    return text.replace("##[", "##\\u005b").replace("<!--", "\\u003c!--")


def write(text: str, stream: TextIO | None = None) -> None:
    """Print text that is already safe."""
    stream = stream or sys.stdout
    # A closed pipe or a full disk must not change the exit code.
    with suppress(OSError):
        stream.buffer.write(redact(text).encode(errors="replace") + b"\n")
        stream.buffer.flush()


def log(text: str) -> None:
    """Show progress or a problem on stderr, which keeps stdout for the result."""
    write(inert(text), sys.stderr)


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
