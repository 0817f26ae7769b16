"""Istanbul's coverage-final.json and coverage-summary.json."""

from typing import Any

from gate.checks.coverage.formats.lines import Coverage, FileLines, from_counts, from_flags, spell


def read(entries: Any) -> Coverage:
    if "lines" in next(iter(entries.values())):
        counts = {path: entry["lines"] for path, entry in entries.items() if path != "total"}
        return Coverage("istanbul-summary", {path: _summary(lines) for path, lines in counts.items()})
    return Coverage("istanbul-json", {path: _lines(entry.get("data", entry)) for path, entry in entries.items()})


def _summary(lines: Any) -> FileLines:
    return from_counts(lines["total"], lines["covered"])


def _lines(entry: Any) -> FileLines:
    """As in Istanbul's own reports, a statement belongs to the line on which it starts."""
    statements, runs = entry["statementMap"], entry["s"]
    return from_flags(
        spell(one["start"]["line"] for one in statements.values()), [(runs[key] or 0) > 0 for key in statements]
    )
