"""A first look at a report, before any format claims it."""

from gate.core.text import FormatError, decode

COVERAGE_ROOTS = ("coverage", "report")
_OPENING_BYTES = 1 << 16


def opening(data: bytes, limit: int = _OPENING_BYTES) -> str:
    """The start of the file as text, from its first visible character."""
    start = decode(data[:limit], "replace").lstrip()
    if not start and len(data) <= limit:
        raise FormatError("the file is empty")
    return start
