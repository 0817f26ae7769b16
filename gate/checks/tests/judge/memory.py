"""The tests check's part of the baseline, and the lists of the flakiest and the slowest tests."""

from collections.abc import Iterator, Mapping
from heapq import nlargest
from typing import Any

from gate.checks.tests.facts import LabelFacts, TestFacts
from gate.checks.tests.failures import kind_of
from gate.checks.tests.formats.baseline import save_results
from gate.checks.tests.history import PERSISTENT, History, flakiest, with_run
from gate.core.model import Code, Table

_LISTED = 10


def histories(facts: TestFacts) -> dict[str, History]:
    return {label.name: _with_this_run(label) if facts.remembers else label.history for label in facts.labels}


def _with_this_run(label: LabelFacts) -> History:
    verdicts = label.run.flakes if label.run else {}
    unexcused = {test for test, verdict in verdicts.items() if verdict in ("unstable", "new")}
    return with_run(label.history, label.comparison.head, unexcused)


def saved_section(facts: TestFacts, history: Mapping[str, History]) -> dict[str, Any]:
    section = {label: save_results(*saved) for label, saved in facts.carried.items()}
    for label in facts.labels:
        head = label.comparison.head.with_failures(lambda failure: failure._replace(kind=kind_of(failure)))
        section[label.name] = save_results(head, history[label.name])
    return section


def persistent_flakes(history: Mapping[str, History]) -> list[dict[str, Any]]:
    return [
        {"label": label, "test": _name("", flake.test), "flakes": flake.flakes, "runs": flake.runs}
        for label, records in history.items()
        for flake in flakiest(records)
        if flake.flakes >= PERSISTENT
    ]


def memory_tables(facts: TestFacts, history: Mapping[str, History]) -> Iterator[Table]:
    flakes = ((times, runs, _name(label, test)) for label in history for test, times, runs in flakiest(history[label]))
    if rows := [(Code(name), f"{times} in its last {runs} runs") for times, runs, name in nlargest(_LISTED, flakes)]:
        yield Table("Flakiest tests", ("Test", "Flaked"), rows)
    slowest = nlargest(_LISTED, _timings(facts))
    if rows := [(Code(_name(label, test)), f"{seconds:.2f} s") for seconds, label, test in slowest if seconds]:
        yield Table("Slowest tests", ("Test", "Time"), rows)


def _timings(facts: TestFacts) -> Iterator[tuple[float, str, tuple[str, str]]]:
    for label in facts.labels:
        for group, entry in label.comparison.head.seconds:
            seconds, _, name = entry.partition(" ")
            yield float(seconds), label.name, (group, name)


def _name(label: str, test: tuple[str, str]) -> str:
    return (f"[{label}] " if label else "") + "::".join(filter(None, test))
