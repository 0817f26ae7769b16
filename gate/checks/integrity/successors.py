"""Which of the head's tests may have taken an old test's place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gate.checks.tests.pairing import Definition, Pair

_COMMON = 3  # a call that more old tests make is set-up, such as starting a client, and says nothing
_EXPECTS_TO_FAIL = (
    r"\b(?:it|test)(?:\.\w+)*\.(?:fails?|failing)\b|expectedFailure|[rR]aises\((?:Assertion|Base)(?:Error|Exception)"
)


def successors_of(pair: Pair, pairs: Sequence[Pair]) -> Iterator[Definition]:
    before = pair.old.block.text if pair.old else ""
    return (test for test in _candidates(pair, pairs) if not is_inverted(before, test.block.text))


def is_inverted(before: str, after: str) -> bool:
    """A test that is only turned upside down does fail on the base's code, and yet expects nothing new."""
    return len(re.findall(_EXPECTS_TO_FAIL, after)) > len(re.findall(_EXPECTS_TO_FAIL, before))


def _candidates(pair: Pair, pairs: Sequence[Pair]) -> Iterator[Definition]:
    """The same test, or a new or edited one that makes the same call with the same input, or stands where it stood."""
    if pair.new:
        yield pair.new
    if pair.old is None:
        return
    uses = Counter(call for other in pairs if other.old for call in other.old.block.calls)
    calls, names = {call for call in pair.old.block.calls if uses[call] <= _COMMON}, _called(pair.old)
    gap = _gap(pair.old, [(other.old, other) for other in pairs if other.old and other.new and other is not pair])
    kept = [(other.new, other) for other in pairs if other.old and other.new and other is not pair]
    for other in pairs:
        if other is not pair and other.new and (other.old is None or other.is_edited):
            is_in_place = other.old is None and other.new.file == pair.old.file and _gap(other.new, kept) == gap
            if not calls.isdisjoint(other.new.block.calls) or (
                is_in_place and not names.isdisjoint(_called(other.new))
            ):
                yield other.new


def _called(test: Definition) -> set[str]:
    return {name for name, _ in test.block.calls}


def _gap(test: Definition, kept: Sequence[tuple[Definition, Pair]]) -> Pair | None:
    """The nearest test above it that both sides have."""
    above = (
        (other.block.span.line, pair)
        for other, pair in kept
        if other.file == test.file and other.block.span.line < test.block.span.line
    )
    return max(above, key=lambda entry: entry[0], default=(0, None))[1]
