"""The pieces of work that an agent is handed."""

from typing import NamedTuple

from gate.checks.criteria import Feature
from gate.checks.criteria.facts import Sweep
from gate.checks.criteria.findings import test_name
from gate.checks.criteria.history import coverage_entries, is_below_floor


class Task(NamedTuple):
    id: str
    text: str
    where: str
    test_name: str = ""  # a name that would link
    linked: tuple[str, ...] = ()  # set when the task is to audit these tests
    function: str = ""  # set for uncovered code: `file#name`
    guidance: str = ""  # what an earlier role, or the user, found

    @property
    def key(self) -> str:
        """How the history knows it."""
        return self.function or self.id


def gap_tasks(feature: Feature, style: str) -> list[Task]:
    # What was only reasoned about is looked at again; what a run has shown is not.
    reopened = ("open-question", "doc-disagreement", "partial")
    return [
        Task(
            item.id,
            item.criterion.text,
            f"{item.source}:{item.criterion.line}",
            test_name(item, style),
            guidance=item.note,
        )
        for item in feature.items
        if item.status in ("gap", *reopened) or (item.status == "untestable" and item.grade != "test-verified")
    ]


def audit_tasks(feature: Feature) -> list[Task]:
    return [
        Task(
            item.id,
            item.criterion.text,
            f"{item.source}:{item.criterion.line}",
            linked=tuple(test.subject for test in item.tests),
        )
        for item in feature.items
        if item.status == "covered" and item.tests
    ]


def coverage_tasks(feature: Feature, sweep: Sweep | None) -> list[Task]:
    if not (sweep and is_below_floor(sweep)):
        return []
    return [
        Task(entry["id"], entry["text"], entry["source"].removeprefix("coverage:"), function=entry["key"])
        for entry in coverage_entries(feature.origin.history, sweep, feature.sweep)
        if entry["status"] == "gap" and entry.get("key") in {function.key for function in sweep.functions}
    ]
