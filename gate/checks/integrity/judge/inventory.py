"""The tests that a change adds, edits, moves or removes."""

from collections.abc import Iterator

from gate.checks.integrity.facts import IntegrityFacts
from gate.checks.tests.pairing import Definition, Pair
from gate.core.grouping import grouped
from gate.core.model import Badge, Code, Table

# In the order of the table: what is lost needs a reader most.
_KINDS = (Badge("removed", "bad"), Badge("edited", "warn"), Badge("added", "good"), Badge("moved", "muted"))


def kind_of(pair: Pair) -> str:
    """Empty for a test that is as it was."""
    if pair.old is None or pair.new is None:
        return "added" if pair.new else "removed"
    return "edited" if pair.is_edited else "moved" if pair.is_renamed or pair.old.file != pair.new.file else ""


def name_of(test: Definition) -> str:
    return "::".join((test.file, *test.block.scope, test.block.name))


def inventory_tables(facts: IntegrityFacts) -> list[Table]:
    by_kind = grouped(_entries(facts))
    rows = [(kind, *cells) for kind in _KINDS for cells in by_kind.get(kind.text, ())]
    return [Table("Tests in this change", ("Change", "Test", "Was", "Time"), rows)] if rows else []


def _entries(facts: IntegrityFacts) -> Iterator[tuple[str, tuple[Code, Code, str]]]:
    times = {test: f"{seconds:.3f} s" for test, seconds in facts.seconds.items()}
    for pair in facts.edits.pairs:
        if (kind := kind_of(pair)) and (test := pair.new or pair.old):
            name, was = name_of(test), name_of(pair.old or test)
            cell = Code(name, test.file, test.block.span.line if pair.new else None)
            yield kind, (cell, Code("" if was == name else was), times.get(pair, ""))
    for kind, test_id in facts.unpaired:
        yield kind, (Code("::".join(filter(None, test_id))), Code(""), times.get(test_id, ""))
