"""What a heading or a label is about."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from gate.checks.criteria.formats import vocabulary as words

Topic = Literal[
    "criteria", "implied", "done", "goals", "requirements", "spec",
    "excluded", "other", "remark", "ambiguous", "group", "",
]  # fmt: skip
ASIDES = ("excluded", "other", "remark", "ambiguous")
_DECORATION = re.compile(r"\([^()]*\)|(?<!\w):[a-z_]+:|[^\w(:]|[_(:]")
_NUMBERING = re.compile(r"^(?:[\d一二三四五六七八九十]+ )+|(?: \d+)+$")
_QUALIFIER = re.compile(r" (?:notes|plan|ideas|details|hints|and \w+|for .*)$")


@lru_cache(4096)
def normalize(title: str) -> str:
    """Return the title without case, accents, decoration, numbering or a remark in brackets."""
    title = title[:200]
    if not title.isascii():
        title = "".join(char for char in unicodedata.normalize("NFKD", title) if not unicodedata.combining(char))
    title = title.casefold()
    if title.replace(" ", "").isalpha() and title.isascii():
        return " ".join(title.split())
    return _NUMBERING.sub("", " ".join(_DECORATION.sub(" ", title).split()))


def _key(title: str) -> str:
    return normalize(title).replace(" ", "")


_PHRASES = [normalize(phrase) for phrase in words.listed(words.CRITERIA)]
_BARE = {phrase.replace(" ", "") for phrase in _PHRASES}
_VOCABULARY: dict[Topic, str] = {
    "criteria": words.SHORT_CRITERIA,
    "done": words.DONE,
    "goals": words.GOALS,
    "requirements": words.REQUIREMENTS,
    "spec": "requirements, 需求",
    "excluded": words.EXCLUDED,
    "other": words.OTHER,
    "remark": words.REMARKS,
    "ambiguous": words.AMBIGUOUS,
    "group": words.GROUPS,
}
_TOPICS = {_key(phrase): name for name, phrases in _VOCABULARY.items() for phrase in words.listed(phrases)}


def names_criteria(title: str) -> bool:
    """Return whether the title says "Acceptance criteria" and nothing else."""
    return len(title) < 100 and _key(title) in _BARE


@lru_cache(4096)
def mentions_criteria(text: str) -> bool:
    normalized = normalize(text.replace("(", " "))
    return any(phrase in normalized for phrase in _PHRASES)


def is_bare_title(line: str) -> bool:
    """Return whether these words are a title even with no markup and no colon."""
    if len(line) > 60 or line.endswith((".", ",")):
        return False
    known = _TOPICS.get(_key(line)) in ("done", "excluded", "other", "remark") and not line[:1].islower()
    return known or names_criteria(line)


@lru_cache(4096)
def topic(title: str) -> Topic:
    normalized = normalize(title)
    if known := _TOPICS.get(normalized.replace(" ", "")):
        return "criteria" if any(map(names_criteria, _bracketed(title))) and known not in ASIDES else known
    if (qualified := _TOPICS.get(_QUALIFIER.sub("", normalized).replace(" ", ""), "")) in ASIDES:
        return qualified
    if names_criteria(title) or _announces(normalized) or any(map(names_criteria, _bracketed(title))):
        start, _, last = normalized.rpartition(" ")
        return "implied" if last in words.listed(words.REPORTS) and names_criteria(start) else "criteria"
    parts = normalized.split()
    starts = (_TOPICS.get("".join(parts[:length]), "") for length in range(max(1, len(parts) - 3), len(parts)))
    return next((start for start in starts if start in ("done", "goals")), "")


def _bracketed(title: str) -> list[str]:
    return re.findall(r"[(（]([^()（）]*)[)）]", title[:200])


def _announces(normalized: str) -> bool:
    """Tell `Story 2 acceptance criteria for checkout` from `Parse acceptance criteria from issues`."""
    phrase = next((phrase for phrase in _PHRASES if phrase in normalized), None)
    if phrase is None:
        return False
    before, after = (side.split() for side in normalized.split(phrase, 1))
    if len(before) > 6 or len(after) > 8:
        return False
    if before and before[-1] in ("no", "non", "not", "without", "missing", "on", "about", "against", "to"):
        return False
    return not (before and after) or after[0] in ("for", "and") or before[-1].isdigit() or before[0] == "what"
