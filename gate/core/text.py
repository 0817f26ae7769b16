"""Text and JSON, and the error that every format raises."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gate.core.model import GateError

_UNPRINTABLE = (
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # colour and title sequences
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


class FormatError(Exception):
    """The bytes are not what the format needs. `reading` adds the file's name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause, line)
        self.cause, self.line = cause, line


class ForeignFormatError(FormatError):
    """The file may be sound, but it is not the kind that was asked for."""


@contextmanager
def reading(name: str, code: str, fix: str) -> Iterator[None]:
    """Report any way in which a file is malformed as one error that names it."""
    try:
        yield
    except FormatError as error:
        raise GateError(code, error.cause, fix, name, error.line) from error
    except RecursionError as error:
        raise GateError(code, "nested too deeply", fix, name) from error
    except KeyError as error:
        raise GateError(code, f"unexpected structure: {error} is missing", fix, name) from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise GateError(code, f"unexpected structure ({type(error).__name__}: {error})", fix, name) from error


def decode(data: bytes, errors: str = "strict") -> str:
    """UTF-8, or UTF-16 as Windows saves it, without a byte order mark."""
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        raise FormatError("not UTF-8 text; save it as UTF-8", data.count(b"\n", 0, error.start) + 1) from error


def lines(data: bytes) -> Iterator[str]:
    """A log's lines, one at a time, with any line ending."""
    stream = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace")
    return (line.rstrip("\n") for line in stream)


def parse_json(data: bytes, skip_banner: bool = False) -> Any:
    """`skip_banner` passes over the lines that `npm test > report.json` prints before the document."""
    text = decode(data, "replace")
    if skip_banner and not text.lstrip().startswith("{"):
        text = text[text.find('\n{"') + 1 :]
    try:
        # Test runners leave raw colour codes in strings, which strict JSON forbids.
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise FormatError(f"invalid or truncated JSON ({error.msg.removesuffix(' at')})", error.lineno) from error


def printable(text: str) -> str:
    """Without terminal escapes, control characters or marks that reorder text."""
    return text if text.replace("\n", "").isprintable() else re.sub(_UNPRINTABLE, "", text)
