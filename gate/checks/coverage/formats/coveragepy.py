"""The JSON of coverage.py."""

from typing import Any

from gate.checks.coverage.formats.lines import Coverage, FileLines, from_counts, from_lines, line_numbers


def read(document: Any) -> Coverage:
    return Coverage("coveragepy-json", {path: _lines(entry) for path, entry in document["files"].items()})


def _lines(entry: Any) -> FileLines:
    counts = from_counts(entry["summary"]["num_statements"], entry["summary"]["covered_lines"])
    executed = set(entry.get("executed_lines", ())).difference(entry.get("excluded_lines", ()))
    lines = from_lines(line_numbers(executed), line_numbers(entry.get("missing_lines", ())))
    # Older versions list docstrings as executed, so the summary has the true counts.
    padding = lines.covered - counts.covered
    if padding < 0 or lines.total - padding != counts.total or not counts.total:
        return counts
    return counts._replace(hit=lines.hit, missed=lines.missed, padding=padding, last_line=lines.last_line)
