"""Draws review-tests.html from a feature's history."""

from collections.abc import Iterator, Sequence
from typing import Any

from gate.checks.criteria.formats.review_history import ELEMENT_ID, TOTALS, Entry, History, embed, status_of
from gate.checks.criteria.judge import badge
from gate.checks.criteria.judge.decide import COVERED
from gate.core.model import Badge, Bar, Cell, Code, Table
from gate.publish.page import render_page

_COUNTS = {"total": "Total"} | {key: title for key, (_, title) in TOTALS.items()}
_RUN_COUNTS = ("total", "covered", "testsAdded", "behaviorGaps", "docDisagreements")


def render_review(history: History) -> str:
    run = history["runs"][-1]
    summary = run["summary"]
    met = summary["covered"] + summary["testsAdded"] + summary["testabilityChanges"]
    facts = [
        ("Run", run["n"]),
        ("When (UTC)", run["stamp"]),
        ("Documents", ", ".join(run["reviewedDocs"])),
        ("Packages", ", ".join(run["implementationPackages"]) or "none"),
        ("Coverage", "measured" if run["coverageToolRan"] else "not measured"),
    ]
    status = Badge(f"{met} of {summary['total']} covered", "good" if met == summary["total"] else "warn")
    data = f'<script type="application/json" id="{ELEMENT_ID}">{embed(history)}</script>'
    tables = [table for table in _tables(history, run) if table.rows]
    return render_page(f"Test review: {history.get('feature', '')}", status, run["delta"], facts, tables, data)


def _tables(history: History, run: Entry) -> Iterator[Table]:
    shown = (key for key in _COUNTS if run["summary"][key] or key in ("total", "covered"))
    counts = {_COUNTS[key]: run["summary"][key] for key in shown}
    yield Table("Summary", list(counts), [[str(number) for number in counts.values()]])
    if coverage := run["coverage"]:
        floor = Badge("floor met", "good") if coverage["floorMet"] else Badge("below the floor", "warn")
        change = f"{coverage['baselinePct']}% → {coverage['finalPct']}%"
        row: list[Cell] = [change, Bar(coverage["finalPct"]), floor, coverage["remainder"]]
        note = f"The floor of {coverage['floor']}% is soft: it never affects the verdict."
        yield Table("Code coverage", ("Lines", "Share", "Floor", "Remainder"), [row], note)
    live = [entry for entry in history["criteria"] if not entry.get("removed")]
    columns = ("Id", "Kind", "Criterion", "Status", "Tests", "Grade", "Note")
    yield Table("Criteria", columns, [_matrix_row(entry) for entry in live if entry.get("kind") != "coverage"])
    yield Table("Uncovered code", columns, [_matrix_row(entry) for entry in live if entry.get("kind") == "coverage"])
    yield _listing("Behavior gaps", live, ("behavior-gap",), "Failure", "testRedReason")
    yield _listing("Disagreements", live, ("doc-disagreement",), "Sources", "sourcesInConflict")
    yield _listing("Flagged for decision", live, ("open-question", "declined", "untestable"), "Attempt", "reachAttempt")
    removed = [[entry["id"], entry.get("text") or ""] for entry in history["criteria"] if entry.get("removed")]
    yield Table("No longer in the documents", ("Id", "Criterion"), removed)
    totals = ("Run", "When", *(_COUNTS[key] for key in _RUN_COUNTS), "Coverage", "Change")
    yield Table("Run history", totals, [_run_row(earlier) for earlier in reversed(history["runs"])])


def _text(value: object) -> str:
    return "\n".join(map(_text, value)) if isinstance(value, list) else "" if value is None else str(value)


def _field(parent: object, key: str) -> Any:
    """Other tools wrote the earlier runs, so any field may be missing."""
    return parent.get(key) if isinstance(parent, dict) else None


def _matrix_row(entry: Entry) -> list[Cell]:
    status, before = status_of(entry), _field([None, *entry["history"]][-2], "status")
    changed = f"was {before}" if before not in (None, status) and not (before in COVERED and status in COVERED) else ""
    remarks = ("regression" if entry.get("regression") else "", changed, entry.get("finding"), entry.get("note"))
    grade = "" if status in ("gap", "manual") else _text(entry.get("evidenceGrade"))
    grade = "proven" if entry.get("proven") else grade
    is_uncovered_code = entry.get("kind") == "coverage" and status == "gap"
    tests = Code(_text(entry.get("source" if is_uncovered_code else "coveringTests")))
    note = "; ".join(filter(None, remarks))
    return [entry["id"], _text(entry.get("kind")), _text(entry.get("text")), badge(status), tests, grade, note]


def _listing(title: str, entries: Sequence[Entry], statuses: Sequence[str], column: str, key: str) -> Table:
    rows: list[list[Cell]] = []
    for entry in entries:
        if status_of(entry) in statuses:
            note = _text(entry.get("note") or entry.get("finding"))
            rows.append([entry["id"], _text(entry.get("text")), note, Code(_text(entry.get(key)))])
    return Table(title, ("Id", "Criterion", "Note", column), rows)


def _run_row(run: Entry) -> list[Cell]:
    percent = _field(run.get("coverage"), "finalPct")
    values = [run.get("n"), run.get("stamp"), *(_field(run.get("summary"), key) for key in _RUN_COUNTS)]
    return [*map(_text, values), "" if percent is None else f"{percent}%", _text(run.get("delta"))]
