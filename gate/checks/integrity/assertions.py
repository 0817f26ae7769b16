"""What an edit does to a test's assertions, as far as its source shows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from gate.checks.tests.pairing import Definition, Pair
from gate.repo.syntax.block import Assertion, Block

Helpers = Callable[[str, str], Iterable[Definition]]  # the functions of a name that a test file can reach

_DEPTH = 4
_LOOSE = re.compile(
    r"[<>]=?|!==?|or|\|\||not|is not|in|any|isinstance|assert(?:Not\w*|IsNot\w*|In|Greater\w*|Less\w*|IsInstance)"
    r"|toBe(?:Defined|Truthy|Greater\w*|Less\w*|InstanceOf)|toContain|toMatch|anything|Exception"
)
_DETOUR_TOKENS = frozenset({
    "return", "try", "if", "for", "while", "with", "or", "||", "&&", "=", ":=", "continue", "break", "decorator",
    "skip", "Skip", "Skipf", "SkipNow", "xfail", "fails", "failing", "todo", "only", "patch", "monkeypatch", "spyOn",
})  # fmt: skip


def assertions_of(test: Definition, helpers: Helpers, depth: int = _DEPTH) -> Iterator[Assertion]:
    """Its own, and then those of the helpers and fixtures that it names."""
    yield from test.block.assertions
    for name in sorted(test.block.words - {test.block.name}) if depth else ():
        for helper in helpers(test.file, name):
            yield from assertions_of(helper, helpers, depth - 1)


def asserts_nothing(test: Definition, helpers: Helpers) -> bool:
    return not test.file.endswith(".rs") and next(assertions_of(test, helpers), None) is None


def lost_assertions(pair: Pair, others: Sequence[Definition], helpers: Helpers) -> list[str]:
    """The old assertions that neither the test nor any of `others`, the new and edited tests, makes in some form."""
    if pair.old is None:
        return []
    old = pair.old.block
    successors = [*filter(None, [pair.new]), *(test for test in others if pair.old.called & test.called)]
    if pair.new and (pair.new.block.detours > old.detours or _drops_data(old, pair.new.block)):
        return [old.text]
    made = [(test, assertion) for test in successors for assertion in assertions_of(test, helpers, 2)]
    exact = {assertion.tokens for _, assertion in made}
    kept = {assertion.tokens for assertion in old.assertions} & exact
    spare = [(test, assertion) for test, assertion in made if assertion.tokens not in kept]
    changed = (assertion for assertion in old.assertions if assertion.tokens not in exact)
    lost = [assertion.text for assertion in changed if not any(_stands_for(assertion, *other) for other in spare)]
    return lost if old.assertions or pair.new else [old.text]


def _stands_for(old: Assertion, test: Definition, new: Assertion) -> bool:
    """It is only reworded, or has the same expected values, perhaps moved into a table, and no looser a comparison."""
    if old.condition == new.condition:
        return True
    return old.literals <= new.literals.union(test.block.tokens) and _looseness(new) <= _looseness(old)


def _looseness(assertion: Assertion) -> int:
    return sum(bool(_LOOSE.fullmatch(token)) for token in assertion.tokens)


def _drops_data(old: Block, new: Block) -> bool:
    """All that the edit does is take values away, as from a table of cases."""
    is_shorter = len(new.tokens) < len(old.tokens) and _inserted(new.tokens, old.tokens) is not None
    return is_shorter and len(old.assertions) == len(new.assertions) and new.table_rows < old.table_rows


def only_adds_checks(pair: Pair) -> bool:
    """Everything old is still there, and nothing was put in that could get around it or change its input."""
    if not (pair.old and pair.new):
        return False
    added = _inserted(pair.old.block.tokens, pair.new.block.tokens)
    old, new = ([assertion.tokens for assertion in test.block.assertions] for test in (pair.old, pair.new))
    is_appended = pair.new.block.text.startswith(pair.old.block.text.rstrip("}); \n") + "\n")
    if added is None or (new[: len(old)] != old and not set(old) <= set(new)):
        return False
    keeps_calls = all(name in ("parametrize", "each") for name, _ in pair.old.block.calls - pair.new.block.calls)
    return is_appended or (_DETOUR_TOKENS.isdisjoint(added) and keeps_calls)


def _inserted(shorter: Sequence[str], longer: Sequence[str]) -> list[str] | None:
    """What has to be put into the one to make the other. None if that is not enough."""
    added, at = [], 0
    for token in longer:
        if at < len(shorter) and token == shorter[at]:
            at += 1
        else:
            added.append(token)
    return added if at == len(shorter) else None
