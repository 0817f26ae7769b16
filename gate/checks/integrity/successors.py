"""Which of the head's tests may have taken an old test's place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gate.checks.tests.pairing import Definition, Pair

_COMMON = 3  # a call that more old tests make is set-up, such as starting a client, and says nothing
_EXPECTS_TO_FAIL = (
    r"\b(?:it|test)(?:\.\w+)*\.(?:fails?|failing)\b|expectedFailure|[rR]aises\((?:Assertion|Base)(?:Error|Exception)"
)


def is_inverted(before: str, after: str) -> bool:
    """A test that is only turned upside down does fail on the base's code, and yet expects nothing new."""
    return len(re.findall(_EXPECTS_TO_FAIL, after)) > len(re.findall(_EXPECTS_TO_FAIL, before))


class Successors:
    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._uses = Counter(call for pair in pairs if pair.old for call in pair.old.block.calls)
        self._written = [(pair.new, pair) for pair in pairs if pair.new and pair.is_written]
        self._before = [(pair.old, pair) for pair in pairs if pair.old and pair.new]
        self._after = [(pair.new, pair) for pair in pairs if pair.old and pair.new]

    def of(self, pair: Pair) -> list[Definition]:
        before = pair.old.block.text if pair.old else ""
        return [test for test in self._candidates(pair) if not is_inverted(before, test.block.text)]

    def _candidates(self, pair: Pair) -> Iterator[Definition]:
        """The same test, or a new or edited one that makes the same call with the same input, or has its place."""
        if pair.new:
            yield pair.new
        if (old := pair.old) is None:
            return
        calls, names = {call for call in old.block.calls if self._uses[call] <= _COMMON}, old.called
        gap = _gap(old, self._before, pair)
        for new, other in self._written:
            is_near = other.old is None and new.file == old.file and not names.isdisjoint(new.called)
            is_alike = not calls.isdisjoint(new.block.calls)
            if other is not pair and (is_alike or (is_near and _gap(new, self._after, pair) == gap)):
                yield new


def _gap(test: Definition, kept: Sequence[tuple[Definition, Pair]], own: Pair) -> Pair | None:
    """The nearest other test above it that both sides have."""
    others = ((other.block.span.line, pair) for other, pair in kept if pair is not own and other.file == test.file)
    above = ((line, pair) for line, pair in others if line < test.block.span.line)
    return max(above, key=lambda entry: entry[0], default=(0, None))[1]
