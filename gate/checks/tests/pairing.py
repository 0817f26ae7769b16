"""Which test of the base is which test of the head, from their source."""

import posixpath
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple
lazy from difflib import SequenceMatcher

from gate.checks.tests.formats.names import TestId
from gate.core.grouping import grouped
from gate.repo.syntax.source import titles
lazy from gate.repo.syntax.block import Block

type _Block = Block  # a NamedTuple evaluates the types of its fields, which would load tree-sitter
_SIMILAR = 0.7
_MAX_COMPARISONS = 10_000
_PLACEHOLDER = re.compile(r"%[sdifjop#$]|\$\{[^}]*\}|\$[\w.]+")


class Definition(NamedTuple):
    file: str
    block: _Block

    @property
    def called(self) -> set[str]:
        return {name for name, _ in self.block.calls}


class Pair(NamedTuple):
    old: Definition | None  # None for a new test
    new: Definition | None  # None for a removed one

    @property
    def is_renamed(self) -> bool:
        return len({(test.block.scope, test.block.name) for test in self if test}) > 1

    @property
    def is_edited(self) -> bool:
        if not (self.old and self.new) or self.old.block.node.text == self.new.block.node.text:
            return False
        return self.old.block.tokens != self.new.block.tokens

    @property
    def is_written(self) -> bool:
        """The change adds or edits it."""
        return self.old is None or self.is_edited


def pair_tests(old: Sequence[Definition], new: Sequence[Definition], renamed: Callable[[str], str]) -> list[Pair]:
    """By place and name, then by body, then by name alone, then by likeness. `renamed` gives a file's new path."""

    def home(test: Definition) -> str:
        path = renamed(test.file)
        return posixpath.dirname(path) if path.endswith(".go") else path

    keys: list[Callable[[Definition], Hashable]] = [
        lambda test: (home(test), test.block.scope, test.block.name),
        lambda test: (test.block.name, test.block.tokens),
        lambda test: test.block.tokens,
        lambda test: test.block.name,
    ]
    pairs: list[Pair] = []
    for key in keys:
        waiting = grouped((key(test), test) for test in reversed(new)) if old else {}
        pairs += [Pair(test, waiting[key(test)].pop()) for test in old if waiting and waiting.get(key(test))]
        old, new = _unpaired(old, pairs), _unpaired(new, pairs)
    pairs += _by_likeness(old, new) if len(old) * len(new) <= _MAX_COMPARISONS else ()
    pairs += [Pair(test, None) for test in _unpaired(old, pairs)]
    return pairs + [Pair(None, test) for test in _unpaired(new, pairs)]


def _unpaired(tests: Sequence[Definition], pairs: Sequence[Pair]) -> list[Definition]:
    paired = {test for pair in pairs for test in pair}
    return [test for test in tests if test not in paired]


def _by_likeness(old: Sequence[Definition], new: Sequence[Definition]) -> Iterator[Pair]:
    """A test that was renamed and edited still reads much the same, and still makes one of its calls."""
    scored = []
    for before in old:
        for after in (test for test in new if not before.block.calls.isdisjoint(test.block.calls)):
            first, second = (re.findall(r"\w+", test.block.text) for test in (before, after))
            likeness = SequenceMatcher(None, first, second, autojunk=False)
            if likeness.quick_ratio() >= _SIMILAR and (ratio := likeness.ratio()) >= _SIMILAR:
                scored.append((ratio, Pair(before, after)))
    taken: set[Definition | None] = set()
    for _, pair in sorted(scored, key=lambda entry: -entry[0]):
        if taken.isdisjoint(pair):
            taken.update(pair)
            yield pair


class Index:
    """Finds the definition behind a test in a report, among one side's."""

    def __init__(self, definitions: Sequence[Definition]) -> None:
        self._named = grouped((test.block.name, test) for test in definitions)
        self._templates: dict[str, list[tuple[re.Pattern[str], Definition]]] = {}
        for test in definitions:
            if len(parts := _PLACEHOLDER.split(test.block.name)) > 1:
                pattern = re.compile(".*".join(map(re.escape, parts[:4])) + (".*" if parts[4:] else "$"))
                self._templates.setdefault(test.file, []).append((pattern, test))

    def find(self, test: TestId, file: str | None, is_defined_there: bool) -> Definition | None:
        named = [found for title in titles(test[1]) for found in self._named.get(title, ())]
        own = [found for found in named if found.file == file]
        path = f"{test[0]}. {test[1]}"
        own = own or self._by_template(test[1], file or "", path)
        if not (own or is_defined_there):  # a test that its class inherits from another file
            own = [found for found in named if found.block.scope and found.file.endswith(".py")]
        return max(own, key=lambda found: _scope_fit(found, path), default=None)

    def _by_template(self, name: str, file: str, path: str) -> list[Definition]:
        """The one whose fixed words say the most. A wrong guess would be worse than none."""
        ranked: dict[int, list[Definition]] = {}
        for pattern, test in self._templates.get(file, ()):
            fits, scope = _scope_fit(test, path)
            if fits and pattern.search(name):
                ranked.setdefault(scope + len(_PLACEHOLDER.sub("", test.block.name)), []).append(test)
        best = ranked[max(ranked)] if ranked else []
        return [] if best[1:] else best


def _scope_fit(test: Definition, path: str) -> tuple[bool, int]:
    scope = [title for title in test.block.scope if title and not _PLACEHOLDER.search(title)]
    fits = all(f".{title}." in path or f" {title} " in path for title in scope)
    return fits, sum(map(len, scope)) if fits else 0
