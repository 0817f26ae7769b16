"""Whether a criterion's linked tests notice bugs in the changed lines that they run."""

from collections.abc import Sequence

from gate.checks.criteria.facts import Item
from gate.checks.mutation.facts import Mutant, test_key


def linked_keys(item: Item) -> set[str]:
    return {test_key(test.subject, test.file) for test in item.tests if test.outcome in ("passed", "unrun")}


def with_mutants(item: Item, mutants: Sequence[Mutant]) -> Item:
    keys = linked_keys(item) if mutants else set()
    return item._replace(
        mutants_reached=sum(not keys.isdisjoint(mutant.linked_reached) for mutant in mutants),
        mutants_caught=sum(not keys.isdisjoint(mutant.linked_caught) for mutant in mutants),
    )
