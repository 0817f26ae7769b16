"""SimpleCov's .resultset.json, and the coverage.json of its JSON formatters."""

from collections.abc import Iterator
from typing import Any

from gate.checks.coverage.formats.lines import Coverage, FileLines, from_flags, from_records
from gate.core.text import FormatError

# A result set keeps the last run of every command for ever. SimpleCov too merges only the recent ones.
_MERGE_SECONDS = 3600


def read(document: Any) -> Coverage:
    return from_records("simplecov", ((path, _lines(entry)) for path, entry in _entries(document)))


def _entries(document: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(document.get("files"), list):
        yield from ((file["filename"], file["coverage"]) for file in document["files"])
    elif "meta" in document:
        yield from document["coverage"].items()
    else:
        newest = max(run.get("timestamp", 0) for run in document.values())
        for run in document.values():
            if newest - run.get("timestamp", 0) <= _MERGE_SECONDS:
                yield from run["coverage"].items()


def _lines(entry: Any) -> FileLines:
    """One count for each line of the file. Before version 0.18, the list stood alone."""
    counts = entry["lines"] if isinstance(entry, dict) else entry
    if not isinstance(counts, list) or any(type(runs) is not int and runs not in (None, "ignored") for runs in counts):
        raise FormatError("a file's `lines` must be a list of counts and nulls")
    listed = {str(line): runs > 0 for line, runs in enumerate(counts, 1) if type(runs) is int}
    return from_flags(list(listed), list(listed.values()))
