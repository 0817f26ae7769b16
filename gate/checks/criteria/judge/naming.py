"""Links that a test declares in its own name, class, tag or property: `test_gh12_ac2`, `#12 AC-2`, `checkout AC-2`."""

import re
from bisect import bisect
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, takewhile
from typing import NamedTuple

from gate.checks.criteria.facts import CriteriaFacts, Group, Item
from gate.checks.criteria.judge.identity import PREFIXES, Key, key_of, tokens
from gate.core.paths import language

_ISSUE_WORDS = ("gh", "issue", "ghissue")
_ISSUE_SIGN = re.compile(r"(\w/[\w.-]{1,100})?#(?=\d)")
# Runners put a case's arguments in its name: `test[a]`, `Test(x: "a")`, `[1] a`, `with data set "a"`, `reads "a"`.
_CASE_DATA = re.compile(
    r"""(?s)(?<=\w)[\[(].*|(?:^|(?<= ))\[\d+\] .*| with data set .*|"[^"]*+"|(?<!\w)'[^']*+'(?!\w)"""
)
_PHRASE_END = re.compile(r"[^\w\s.-]++|(?<!\d)\.|\.(?!\d)|\s-++\s|__")
_EDGE = " | "
# Next to a feature's name, any other word may be part of a longer one.
_AROUND_FEATURE = frozenset({"test", "tests", "spec", "it", "and", "for", "covers", "feature", *_ISSUE_WORDS})
_ELSEWHERE = "elsewhere"  # the scope of another repository's issue, or of a feature that is not being judged
_LONGEST_ID = 5  # tokens


class Mention(NamedTuple):
    item: int | None  # an index into the items; None when the scope has no such id
    scope: str
    id: str


def feature_keys(slug: str) -> set[Key]:
    """A folder such as `014-checkout` may be named with or without its number."""
    return {tokens(slug), tokens(re.sub(r"^[\d-]+", "", slug))} - {()}


class Names:
    def __init__(self, items: Sequence[Item], other_features: Mapping[str, Sequence[str]]) -> None:
        self.ids: dict[tuple[str, Key], list[int]] = {}
        self.features: dict[Key, str] = {key: _ELSEWHERE for slug in other_features for key in feature_keys(slug)}
        self.scopes = {item.origin.name for item in items}
        for slug in {item.origin.name for item in items if item.origin.issue is None}:
            self.features |= dict.fromkeys(feature_keys(slug), slug)
        for index, item in enumerate(items):
            # An id that is written twice is listed under both criteria, and so links to neither.
            for spelling in {*_spellings(item.id), *_spellings(item.criterion.id or item.id)}:
                for scope in (item.origin.name, *([] if item.origin.issue else [""])):
                    self.ids.setdefault((scope, spelling), []).append(index)
        for spelling in {variant for ids in other_features.values() for name in ids for variant in _spellings(name)}:
            self.ids.pop(("", spelling), None)
        self.prefixes = {key[0] for _, key in self.ids} | {PREFIXES["functional"].lower()}
        self.feature_starts = {key[0] for key in self.features}
        self.lengths = sorted({len(key) for key in self.features}, reverse=True)
        before_numbers = (takewhile(lambda token: not token[0].isdecimal(), key) for _, key in self.ids)
        stems = {"[-_ ]?".join(map(re.escape, words)) for words in before_numbers}
        self.hints = [re.compile(rf"{stem}[-_ .=#]?\d") for stem in stems | {"ac"}]

    def may_mention(self, text: str) -> bool:
        lowered = text.lower()
        return any(hint.search(lowered) for hint in self.hints)

    def candidates(self, names: Sequence[str]) -> Sequence[str]:
        """The names worth a closer look. One search of them all together is far quicker than one of each."""
        text = "\0".join(names).lower()
        starts = [found.start() for hint in self.hints for found in hint.finditer(text)]
        if len(starts) * 8 > len(names):
            return names
        indexes = {text.count("\0", 0, start) for start in starts}
        return [names[index] for index in sorted(indexes) if index < len(names)]

    def mentions(self, group: Group, name: str, tags: str = "") -> Iterator[Mention]:
        """Each id belongs to the issue or feature before it, or after it if an id comes first; else to its file's."""
        of_file, of_class = _context(group.prefix, group.file)
        words, edges = _words(_EDGE.join((of_class, _CASE_DATA.sub(_EDGE, name), tags)))
        scopes = list(self._scopes(words, edges))
        starts = [start for start, _ in scopes]
        positions = [at for at, word in enumerate(words[:-1]) if word in self.prefixes]
        leads = bool(starts and positions) and starts[0] < positions[0]
        for at in positions:
            scope = scopes[min(bisect(starts, at) - leads, len(scopes) - 1)][1] if scopes else of_file
            # In `PROJ-77 AC-1` the id is some other tracker's.
            if scope or not (at and words[at - 1].isdecimal() and words[at - 2] not in self.prefixes):
                yield from self._mention(scope, words[at : at + _LONGEST_ID])

    def _mention(self, scope: str, words: Key) -> Iterator[Mention]:
        for length in range(len(words), 1, -1):
            if found := self.ids.get((scope, words[:length])):
                if len(found) == 1:  # an id that two documents share links to neither
                    yield Mention(found[0], scope, "")
                return
        if scope in self.scopes and words[1][0].isdecimal():
            yield Mention(None, scope, f"{words[0].upper()}-{words[1]}")

    def _scopes(self, words: Key, edges: Collection[int]) -> Iterator[tuple[int, str]]:
        covered_to = 0
        for position, word in enumerate(words):
            number = words[position + 1] if position + 1 < len(words) else ""
            if number.isdecimal() and word in (*_ISSUE_WORDS, _ELSEWHERE):
                yield position, _ELSEWHERE if word == _ELSEWHERE else f"#{number}"
            elif word in self.feature_starts and position >= covered_to:
                keys = (words[position : position + length] for length in self.lengths)
                if key := next((key for key in keys if key in self.features), None):
                    covered_to = position + len(key)
                    yield from self._feature(words, edges, position, key)

    def _feature(self, words: Key, edges: Collection[int], start: int, key: Key) -> Iterator[tuple[int, str]]:
        """`guest_checkout_ac1` and `checkout_v2_ac1` are about other features than `checkout`."""
        end = start + len(key)
        opens = start in edges or words[start - 1] in _AROUND_FEATURE or words[start - 1][0].isdecimal()
        closes = end in edges or words[end] in _AROUND_FEATURE or words[end] in self.prefixes
        follows_ids = self.prefixes.isdisjoint(words[end:])  # then the rest of the name describes the test
        if opens and (closes or follows_ids):
            yield start, self.features[key]
        elif not follows_ids or self.features[key] == _ELSEWHERE:
            yield start, _ELSEWHERE


def _words(text: str) -> tuple[Key, set[int]]:
    """The words, and the positions at which punctuation divides them."""
    spelled = _ISSUE_SIGN.sub(lambda sign: f" {_ELSEWHERE} " if sign[1] else " gh ", text)
    phrases = [tokens(phrase) for phrase in _PHRASE_END.split(spelled)]
    return tuple(chain.from_iterable(phrases)), set(accumulate(map(len, phrases), initial=0))


def _spellings(criterion_id: str) -> set[Key]:
    """A test's name cannot hold the dot of AC-1.2."""
    key = key_of(criterion_id)
    return {key, tuple(part for token in key for part in token.split("."))}


@lru_cache(maxsize=64)
def _context(prefix: str, file: str | None) -> tuple[str, str]:
    """The issue that a test's path names, and its class or describe block, which is part of its name."""
    own = prefix.removeprefix(file or "")
    if language(own) or "/" in own:
        own = ""
    elif " " not in own:
        own = ".".join(part for part in re.split(r"\.|::", own) if not part.islower())
    numbers = re.findall(r"(?i)(?<![a-z])(?:gh|issue)[-_]?0*(\d+)", prefix.removesuffix(own))
    return f"#{numbers[-1]}" if numbers else "", _CASE_DATA.sub(_EDGE, own)


def declared_links(facts: CriteriaFacts, items: Sequence[Item]) -> Iterator[tuple[Mention, Group, str]]:
    names = Names(items, facts.other_features)
    tagged: dict[tuple[str, str], dict[str, str]] = {}
    for label, results in facts.results.items():
        for (group_name, name), tags in results.tags.items():
            tagged.setdefault((label, group_name), {})[name] = _EDGE.join(tags)
    for group in facts.groups:
        for name in group.members if names.may_mention(group.prefix) else names.candidates(group.members):
            yield from ((mention, group, name) for mention in names.mentions(group, name))
        for name, text in tagged.get((group.label, group.name), {}).items():
            if names.may_mention(text):
                yield from ((mention, group, name) for mention in names.mentions(group, name, text))
