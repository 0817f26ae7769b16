"""The pieces of work that an agent is handed."""

from typing import NamedTuple

from gate.checks.criteria.facts import Item, Sweep
from gate.checks.criteria.judge import Feature
from gate.checks.criteria.judge.findings import test_name
from gate.checks.criteria.judge.history import coverage_entries, is_below_floor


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
        """Its key in the history."""
        return self.function or self.id


def task_for(item: Item, style: str) -> Task:
    where = f"{item.source}:{item.criterion.line}"
    if item.status == "covered":
        return Task(item.id, item.criterion.text, where, linked=tuple(test.subject for test in item.tests))
    return Task(item.id, item.criterion.text, where, test_name(item, style), guidance=item.note)


def criteria_tasks(feature: Feature, style: str) -> list[Task]:
    """Gaps, and linked tests to audit. What was only reasoned about is looked at again; what a run showed is not."""
    return [
        task_for(item, style)
        for item in feature.items
        if item.status in ("gap", "partial")
        or (item.status == "untestable" and item.grade != "test-verified")
        or (item.status == "covered" and item.tests)
    ]


def coverage_tasks(feature: Feature, sweep: Sweep | None) -> list[Task]:
    if not (sweep and is_below_floor(sweep)):
        return []
    return [
        Task(entry["id"], entry["text"], entry["source"].removeprefix("coverage:"), function=entry["key"])
        for entry in coverage_entries(feature.origin.history, sweep, feature.sweep)
        if entry["status"] == "gap" and entry.get("key") in {function.key for function in sweep.functions}
    ]
