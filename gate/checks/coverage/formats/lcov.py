"""LCOV tracefiles. Only `SF` and `DA` count: the totals are optional, and often stale."""

import re
from collections.abc import Iterator

from gate.checks.coverage.formats.lines import Coverage, FileLines, from_flags, from_records
from gate.core.text import FormatError, decode

_END = "\nend_of_record"
_SOURCE = re.compile(r"\nSF:(.*)")
# gcov counts can overflow below zero, and JavaScript tools write 1e+21 and NaN.
_COUNT = r"(?:([1-9])[\d.eE+]*+|0++(?:\.0++)?+|-\d++|NaN)"
_LINE = re.compile(rf"\nDA:([1-9]\d{{0,8}}+|0),{_COUNT}(?![^\n,])", re.ASCII)
_STRAY = re.compile(r"\n(?!DA:|[A-Z]++:|end_of_record$|#|\n|EOF$|\Z)", re.MULTILINE)
_CUT = "the report is cut short: a record has no `end_of_record`"


def read(data: bytes) -> Coverage:
    text = "\n" + decode(data, "replace")
    if "\r" in text or " \n" in text or _STRAY.search(text):
        text = "\n".join(line.strip() for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
        if stray := _STRAY.search(text):
            raise FormatError("not an LCOV line; the report may be cut short", text.count("\n", 0, stray.end()))
    return from_records("lcov", _files(text))


def _files(text: str) -> Iterator[tuple[str, FileLines]]:
    start = 0
    while (end := text.find(_END, start)) >= 0:
        paths, listed = _SOURCE.findall(text, start, end), text.count("\nDA:", start, end)
        parts = _LINE.split(text[start:end])
        if cause := _fault(paths, listed, len(parts) // 3):
            raise FormatError(cause, text.count("\n", 0, end + 1))
        if paths:
            yield paths[0].strip(), from_flags(parts[1::3], parts[2::3])
        start = end + len(_END)
    if re.search(r"\n[A-Z]++:", text[start:]):
        raise FormatError(_CUT, text.rstrip().count("\n"))


def _fault(paths: list[str], listed: int, understood: int) -> str | None:
    if paths[1:]:
        return _CUT
    if listed and not any(paths):
        return "the record that ends here names no file in `SF`"
    return "the record that ends here has a `DA` that is not a line and a count" if listed != understood else None
