"""What a criterion's words suggest: its type, its vagueness, and tests that sound like it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain

from gate.checks.criteria.facts import Group
from gate.checks.criteria.judge.linking import subject_of

TYPES = ("api", "unit", "e2e", "manual")
_TYPE_WORDS = {
    "api": r"endpoints?|request(?:s|ed|ing)?|responses?|curl|apis?|https?|status(?: code)?(?: of| is)?:? [1-5]\d\d",
    "unit": r"units?|functions?|return(?:s|ed|ing)?|assert(?:s|ed|ing|ions?)?|throw(?:s|n|ing)?",
    "e2e": r"browsers?|click(?:s|ed|ing)?|navigat(?:es?|ed|ing|ion)|render(?:s|ed|ing)?|pages?|user flows?",
}
_TYPE_PATTERNS = {name: re.compile(rf"\b(?:{words})\b") for name, words in _TYPE_WORDS.items()}
_VAGUE = re.compile(
    r"\b(?:should feel|must be appropriate|is good|as needed|where applicable|if applicable|when possible|be reasonable"
    r"|be sufficient|human validation|manual review|out-of-band|up to the reviewer|at the discretion)\b"
)
_FILLER = frozenset(
    {"test", "tests", "the", "and", "for", "with", "when", "then", "given", "that", "this", "from", "into", "are",
     "can", "not", "should", "must", "shall", "will", "has", "have", "its", "each", "any", "all", "only", "does"}
)  # fmt: skip
_CAMEL_HUMP = re.compile(r"[A-Z](?<=[a-z].)")
_NOT_LETTERS = str.maketrans(dict.fromkeys("0123456789_-.,:;/\\()[]{}<>=+*&?!'\"`#@|", " "))
_ENDINGS = ("ing", "ed", "es", "s", "e", "")
_SUGGESTIONS = 3
_TESTS_PER_WORD = 60  # a word that more tests share tells them apart too little to be worth the time


def inferred_type(text: str) -> str | None:
    lowered = text.lower()
    return next((name for name, pattern in _TYPE_PATTERNS.items() if pattern.search(lowered)), None)


def vague_phrase(text: str) -> str | None:
    found = _VAGUE.search(text.lower())
    return found and found[0]


@lru_cache(maxsize=1 << 14)
def _root(word: str) -> str:
    return next((word.removesuffix(end) for end in _ENDINGS if word.endswith(end) and len(word) - len(end) > 2), word)


def _spaced(text: str) -> str:
    return (text if text.islower() else _CAMEL_HUMP.sub(r" \g<0>", text).lower()).translate(_NOT_LETTERS)


def keywords(text: str) -> list[str]:
    return [word for word in _spaced(text).split() if len(word) > 2 and word not in _FILLER]


@lru_cache(maxsize=1 << 12)
def _features(text: str) -> frozenset[str]:
    """The roots of its words; for a script without spaces, pairs of characters."""
    words = keywords(text) or text.split()
    pairs = (word[at : at + 2] for word in words if max(word) >= "\u2e80" for at in range(len(word) - 1))
    return frozenset((*map(_root, words), *pairs))


def likeness(first: str, second: str) -> float:
    """From 0 to 1: how many of their words two statements share. Words that one only adds count for little."""
    one, other = _features(first), _features(second)
    shared = len(one & other)
    return shared and shared / (min(len(one), len(other)) + len(one ^ other) / 100)


def suggest_tests(texts: Sequence[str], groups: Sequence[Group]) -> list[list[str]]:
    """For each text, passing tests that share at least two of its words."""
    wanted = [{_root(word) for word in keywords(text)} for text in texts]
    tests, having = _index(groups, set(chain.from_iterable(wanted))) if texts else ([], {})
    ranked = (Counter(chain.from_iterable(having.get(root, ()) for root in sorted(roots))) for roots in wanted)
    best = (votes.most_common(_SUGGESTIONS) for votes in ranked)
    return [[subject_of(*tests[at]) for at, shared in votes if shared > 1] for votes in best]


def _index(groups: Sequence[Group], roots: Collection[str]) -> tuple[list[tuple[Group, str]], dict[str, list[int]]]:
    open_forms = {root + ending: root for root in roots for ending in _ENDINGS}
    tests: list[tuple[Group, str]] = []
    having: dict[str, list[int]] = {}
    for group in groups:
        names = sorted(group.names.get("passed", ()))
        text = _spaced(" \0 ".join(names))
        if open_forms.keys().isdisjoint(text.split()):
            continue
        for name, spaced in zip(names, text.split("\0"), strict=False):
            present = spaced.split()
            if open_forms.keys().isdisjoint(present):
                continue
            for root in {_root(word) for word in present}.intersection(roots):
                having.setdefault(root, []).append(len(tests))
                if len(having[root]) == _TESTS_PER_WORD:
                    for ending in _ENDINGS:
                        open_forms.pop(root + ending, None)
            tests.append((group, name))
    return tests, {root: found[: 4 * _TESTS_PER_WORD] for root, found in having.items()}
