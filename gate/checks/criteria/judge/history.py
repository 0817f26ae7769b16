"""Appends one run to a feature's history. Earlier runs, entries and unknown fields are all kept."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gate.checks.criteria.facts import Item, Sweep
from gate.checks.criteria.formats.review_history import TOTALS, VERSION, Entry, History, decision_of, status_of
from gate.checks.criteria.judge import Feature
from gate.checks.criteria.judge.decide import COVERED
from gate.checks.criteria.judge.identity import entries, key_of
from gate.checks.criteria.judge.linking import recorded_references
from gate.core.words import count, some

FLOOR = 80
# What a change of text clears: links, waivers and what explains them.
_OF_THE_TEXT = ("testAdded", "reachAttempt", "sourcesInConflict", "note", "attestedBy", "text", "coveringTests")
_DERIVED = ("testRedReason", "computed", "regression", "removed", "proven", "provenTests", "finding", "decided")
# The format knows three grades; `proven` has a field of its own.
_GRADES = {"proven": "test-verified", "test-verified": "test-verified", "spec-asserted": "spec-asserted"}


def append_run(history: History | None, feature: Feature, stamp: str, commit: str | None) -> History:
    history = history or {"feature": feature.origin.name, "schemaVersion": VERSION, "runs": [], "criteria": []}
    number = max([len(history["runs"]), *(run["n"] for run in history["runs"] if isinstance(run.get("n"), int))]) + 1
    old = {key_of(entry["id"]): entry for entry in history["criteria"]}
    current = [_entry(item, old.get(key_of(item.id), {})) for item in feature.items]
    coverage_items = list(coverage_entries(history, feature.sweep, feature.sweep_before))
    for entry in (*current, *coverage_items):
        entry.update(feature.filled.get(entry.get("key") or entry["id"], {}))
    ids = {key_of(entry["id"]) for entry in current}
    gone = [entry for entry in entries(history) if key_of(entry["id"]) not in ids]
    run = {
        "n": number,
        "stamp": stamp,
        "commit": commit,
        "reviewedDocs": list(feature.origin.documents),
        "implementationPackages": list(feature.sweep.scope) if feature.sweep else [],
        "coverageToolRan": feature.sweep is not None,
        "coverage": feature.sweep and _coverage(feature.sweep_before or feature.sweep, feature.sweep, coverage_items),
        "summary": _summary(current, coverage_items),
        "delta": _delta(current, old, gone) if history["runs"] else "First run.",
    }
    criteria = [_stamped(entry, number, entry.get("status")) for entry in (*current, *coverage_items)]
    criteria += [_stamped({**entry, "removed": True}, number, "removed") for entry in gone]
    return {**history, "runs": [*history["runs"], run], "criteria": criteria}


def _stamped(entry: Entry, number: int, status: object) -> Entry:
    return {**entry, "history": [*(entry.get("history") or ()), {"run": number, "status": status}]}


def _entry(item: Item, old: Entry) -> Entry:
    entry = {key: value for key, value in old.items() if key not in _DERIVED}
    if old and not item.recorded:
        earlier = {key: entry.pop(key) for key in _OF_THE_TEXT if key in entry}
        entry["earlierTexts"] = [*(old.get("earlierTexts") or ()), earlier]
    written, decision = recorded_references(item.recorded), decision_of(item.recorded)
    derived = [cited for test in item.tests if (cited := test.subject.replace("::", ":", 1)) not in written]
    failure = next((test.failure for test in item.tests if test.failure), None)
    proven = item.grade == "proven"
    derived_fields = {
        "computed": item.status == "partial" and decision != "partial",
        "decided": item.status == "behavior-gap" and decision,
        "testRedReason": failure and (failure.detail or failure.message or "failed"),
        "regression": item.regression,
        "restatedAs": item.recorded.get("restatedAs"),
        "proven": proven,
        "provenTests": proven and [test.subject for test in item.tests],
        "finding": item.note != entry.get("note") and item.note,
    }
    return {
        "id": item.id,
        **entry,
        "kind": item.criterion.kind,
        "source": f"{item.source.rpartition('/')[2]}#{item.criterion.anchor}".rstrip("#"),
        "text": item.criterion.text,
        "surface": entry.get("surface", "unknown"),
        "status": item.status,
        "evidenceGrade": _GRADES.get(item.grade or "", "reasoning-only"),
        "coveringTests": [*written, *derived],
        "computedTests": derived,
        **{key: value for key, value in derived_fields.items() if value},
    }


def is_below_floor(sweep: Sweep) -> bool:
    return sweep.covered * 100 < FLOOR * sweep.lines


def coverage_entries(history: History | None, sweep: Sweep | None, before: Sweep | None) -> Iterator[Entry]:
    """`COV-` items: the earlier ones brought up to date, then, below the floor, one for each new function."""
    earlier = [entry for entry in (history["criteria"] if history else ()) if entry.get("kind") == "coverage"]
    functions = {function.key: function for function in sweep.functions} if sweep else {}
    known = {entry.get("key") for entry in earlier}
    numbers = [int(part) for entry in earlier for part in key_of(entry["id"]) if part.isdecimal()]
    below_floor = [measured for measured in (before, sweep) if measured and is_below_floor(measured)]
    uncovered = [function.key for measured in below_floor for function in measured.functions if function.uncovered]
    fresh = [key for key in dict.fromkeys(uncovered) if key not in known]
    for number, key in enumerate(fresh, max(numbers, default=0) + 1):
        file, _, name = key.rpartition("#")
        text = f"{name} in {file} has lines that no test runs"
        new = {"id": f"COV-{number}", "kind": "coverage", "key": key, "text": text, "surface": name}
        earlier.append({**new, "coveringTests": []})
    for entry in earlier:
        if function := functions.get(entry.get("key", "")):
            kept = decision_of(entry) or status_of(entry) == "behavior-gap"
            status = "covered" if not function.uncovered else status_of(entry) if kept else "gap"
            ends = sorted({*function.uncovered[:1], *function.uncovered[-1:]})
            source = f"coverage:{function.file}:{'-'.join(map(str, ends))}".rstrip(":")
            grade = entry.get("evidenceGrade") if kept and function.uncovered else "test-verified"
            yield {**entry, "source": source, "status": status, "evidenceGrade": grade}
        else:
            yield {"status": "gap", **entry}


def _percent(sweep: Sweep) -> float:
    return sweep.covered * 1000 // sweep.lines / 10


def _coverage(before: Sweep, after: Sweep, coverage_items: Sequence[Entry]) -> Entry:
    statuses = Counter(map(status_of, coverage_items))
    parts = [f"{count(after.lines - after.covered, 'line')} not run"]
    parts += [f"{number} {status}" for status, number in sorted(statuses.items()) if status != "covered"]
    parts += [f"left out as generated or an entry point: {some(after.left_out)}"] if after.left_out else []
    return {
        "floor": FLOOR,
        "baselinePct": _percent(before),
        "finalPct": _percent(after),
        "floorMet": not is_below_floor(after),
        "remainder": "; ".join(parts),
    }


def _summary(current: Sequence[Entry], coverage_items: Sequence[Entry]) -> dict[str, int]:
    statuses, of_coverage = Counter(map(status_of, current)), Counter(map(status_of, coverage_items))
    return {
        "total": len(current),
        **{name: statuses[status] for name, (status, _) in TOTALS.items()},
        "coverageTestsAdded": of_coverage["test-added"] + of_coverage["testability-change"],
        "coverageUntestable": of_coverage["untestable"],
    }


def _delta(current: Sequence[Entry], old: Mapping[Any, Entry], gone: Sequence[Entry]) -> str:
    changes = []
    for entry in current:
        earlier, status = old.get(key_of(entry["id"])), status_of(entry)
        if earlier is None:
            changes.append(f"{entry['id']} is new")
        elif entry.get("regression") and not earlier.get("regression"):
            changes.append(f"{entry['id']} regressed to {status}")
        elif entry.get("proven") and not earlier.get("proven"):
            changes.append(f"{entry['id']} {status_of(earlier)} → proven")
        elif status != status_of(earlier) and not (status in COVERED and status_of(earlier) in COVERED):
            changes.append(f"{entry['id']} {status_of(earlier)} → {status}")
    changes += [f"{entry['id']} removed" for entry in gone if not entry.get("removed")]
    return f"{some(changes, 8)}." if changes else "No change."
