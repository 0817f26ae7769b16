"""Istanbul's coverage-final.json and coverage-summary.json."""

from typing import Any

from gate.checks.coverage.formats.lines import Coverage, FileLines, from_counts, from_flags, line_numbers


def read(entries: Any) -> Coverage:
    if "lines" in next(iter(entries.values())):
        totals = {path: entry["lines"] for path, entry in entries.items() if path != "total"}
        files = {path: from_counts(lines["total"], lines["covered"]) for path, lines in totals.items()}
        return Coverage("istanbul-summary", files)
    return Coverage("istanbul-json", {path: _lines(entry.get("data", entry)) for path, entry in entries.items()})


def _lines(entry: Any) -> FileLines:
    """As in Istanbul's own reports, a statement belongs to the line on which it starts."""
    statements, runs = entry["statementMap"], entry["s"]
    starts = line_numbers(statement["start"]["line"] for statement in statements.values())
    return from_flags(starts, [(runs[key] or 0) > 0 for key in statements])
