"""The JSON of coverage.py."""

from typing import Any

from gate.formats.coverage.lines import Coverage, FileLines, from_counts, from_lines


def read(document: Any) -> Coverage:
    return Coverage("coveragepy-json", {path: _lines(entry) for path, entry in document["files"].items()})


def _lines(entry: Any) -> FileLines:
    counts = from_counts(entry["summary"]["num_statements"], entry["summary"]["covered_lines"])
    executed = set(entry.get("executed_lines", ())).difference(entry.get("excluded_lines", ()))
    lines = from_lines(executed, entry.get("missing_lines", ()))
    # Older versions list docstrings as executed, so the summary has the true counts.
    agrees = lines.covered >= counts.covered and len(lines.missed) == counts.total - counts.covered
    return lines._replace(total=counts.total, covered=counts.covered) if agrees and counts.total else counts
