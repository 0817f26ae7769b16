"""The tests that a change adds, edits, moves or removes."""

from collections.abc import Iterator
from typing import Literal

from gate.checks.integrity.facts import IntegrityFacts
from gate.checks.tests.pairing import Definition, Pair
from gate.core.model import Badge, Cell, Code, Table

# In the order of the table: what is lost needs a reader most.
_TONES: dict[str, Literal["good", "warn", "bad", "muted"]] = {
    "removed": "bad",
    "edited": "warn",
    "added": "good",
    "moved": "muted",
}


def kind_of(pair: Pair) -> str:
    """Empty for a test that is as it was."""
    if pair.old is None or pair.new is None:
        return "added" if pair.new else "removed"
    return "edited" if pair.is_edited else "moved" if pair.is_renamed or pair.old.file != pair.new.file else ""


def name_of(test: Definition) -> str:
    return "::".join((test.file, *test.block.scope, test.block.name))


def inventory_tables(facts: IntegrityFacts) -> list[Table]:
    entries = sorted(_entries(facts), key=lambda entry: list(_TONES).index(entry[0]))
    rows: list[list[Cell]] = [
        [Badge(kind, _TONES[kind]), test, Code(was), "" if seconds is None else f"{seconds:.3f} s"]
        for kind, test, was, seconds in entries
    ]
    return [Table("Tests in this change", ("Change", "Test", "Was", "Time"), rows)] if rows else []


def _entries(facts: IntegrityFacts) -> Iterator[tuple[str, Code, str, float | None]]:
    for pair in facts.edits.pairs:
        if (kind := kind_of(pair)) and (test := pair.new or pair.old):
            name, was = name_of(test), name_of(pair.old or test)
            cell = Code(name, test.file, test.block.span.line if pair.new else None)
            yield kind, cell, "" if was == name else was, facts.seconds.get(pair)
    for kind, test_id in facts.unpaired:
        yield kind, Code("::".join(filter(None, test_id))), "", facts.seconds.get(test_id)
