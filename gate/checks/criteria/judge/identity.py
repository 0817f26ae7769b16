"""Gives each criterion its id: the written one, else the history's for the same text, else the next by position."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from gate.checks.criteria.facts import Item, Origin, Stated
from gate.checks.criteria.formats.review_history import History
from gate.core.grouping import grouped
from gate.core.model import NOTHING

PREFIXES = {"functional": "AC", "invariant": "INV", "constraint": "CON", "boundary": "BND", "coverage": "COV"}
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*|[^\W\d_]+")

Key = tuple[str, ...]


def tokens(text: str) -> Key:
    """Words and numbers, alike for `gh12_ac02`, `Gh12Ac2` and `GH-12 AC-2`."""
    return tuple(token.lstrip("0") or "0" if token[0] == "0" else token.lower() for token in _TOKEN.findall(text))


@lru_cache(maxsize=1 << 14)
def key_of(criterion_id: str) -> Key:
    return tokens(criterion_id)


def text_key(text: str) -> str:
    """Return a key that is equal for two spellings of one statement. Signs and numbers count: `> 5` is not `< 5`."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("`", "").replace("*", "").split()).rstrip(".")


def text_key_of(entry: Mapping[str, Any]) -> str:
    return text_key(entry.get("text") or "")


def entries(history: History | None) -> list[dict[str, Any]]:
    return [entry for entry in (history["criteria"] if history else ()) if entry.get("kind") != "coverage"]


def identify(origin: Origin) -> list[Item]:
    items = _numbered(origin, origin.stated, origin.history)
    if origin.at_base is None:
        return items
    if origin.at_base is origin.stated:
        return [item._replace(is_new=False) for item in items]
    earlier = _numbered(origin, origin.at_base, origin.base_history)
    before = {key_of(item.id): text_key(item.criterion.text) for item in earlier}
    texts = set(before.values())
    for index, item in enumerate(items):
        text = text_key(item.criterion.text)
        shifted = item.id != item.criterion.id and before.get(key_of(item.id), text) != text
        items[index] = item._replace(shifted=shifted, is_new=text not in texts)
    return items


def _numbered(origin: Origin, stated: Sequence[Stated], history: History | None) -> list[Item]:
    known = entries(history)
    by_id: dict[Key, Mapping[str, Any]] = {key_of(entry["id"]): entry for entry in known}
    by_text = grouped((text_key_of(entry), entry["id"]) for entry in known)
    written = {key_of(entry.criterion.id) for entry in stated if entry.criterion.id}
    highest, positions, taken = Counter[str](), Counter[str](), set[Key]()
    for key in by_id:
        if len(key) == 2 and key[1].isdecimal():
            highest[key[0].upper()] = max(highest[key[0].upper()], int(key[1]))
    items = []
    for criterion, source in stated:
        prefix, text = PREFIXES[criterion.kind], text_key(criterion.text)
        positions[prefix] += criterion.struck_before  # striking one out must not hand its tests to the next
        positions[prefix] += not criterion.id or key_of(criterion.id)[0] == prefix.lower()
        remembered = (name for name in by_text.get(text, ()) if key_of(name) not in written)
        chosen = next((name for name in (criterion.id, *remembered) if name and key_of(name) not in taken), None)
        # A number that the history has used is never given to another text.
        number = highest[prefix] + 1 if highest[prefix] else positions[prefix]
        while chosen is None:
            if not any(key_of(f"{prefix}-{number}") in used for used in (written, taken)):
                chosen = f"{prefix}-{number}"
                highest[prefix] = highest[prefix] and number
            number += 1
        taken.add(key_of(chosen))
        recorded = by_id.get(key_of(chosen), NOTHING)
        items.append(Item(origin, chosen, criterion, source, recorded if text_key_of(recorded) == text else NOTHING))
    return items
