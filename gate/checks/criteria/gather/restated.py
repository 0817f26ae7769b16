"""review-tests restates each criterion in its own words. This finds the criterion that such an entry is about."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gate.checks.criteria.facts import Origin, Stated
from gate.checks.criteria.formats import leads
from gate.checks.criteria.formats.review_history import History
from gate.checks.criteria.judge.identity import entries, key_of, text_key, text_key_of

_QUOTED = re.compile(r'["“](.+)["”]')
_AFTER_PLACE = re.compile(r"(?=(?::| [—–-]) (.+))")


def with_own_wording(origin: Origin, as_reviewed: Callable[[], Sequence[Stated]]) -> Origin:
    """Give restated entries the documents' text. `as_reviewed` reads them as of the history's last commit."""
    texts = {text_key(stated.criterion.text): stated.criterion for stated in origin.stated}
    written = {key_of(criterion.id): text for text, criterion in texts.items() if criterion.id}
    free = texts.keys() - set(map(text_key_of, entries(origin.history)))
    wording = {}
    for entry in entries(origin.history):
        # Only Gate writes `computedTests`, and it never restates.
        if "computedTests" in entry or entry.get("removed") or text_key_of(entry) in texts:
            continue
        text = next((quote for quote in _quotes(entry) if quote in free), None)
        # An id alone would carry a waiver over to a criterion that has been reworded since.
        if not text and (named := written.get(key_of(entry["id"]))) in free:
            text = named if any(text_key(stated.criterion.text) == named for stated in as_reviewed()) else None
        if text:
            free.remove(text)
            wording[entry["id"], text_key_of(entry)] = texts[text].text
    if not wording:
        return origin
    history, base_history = (_reworded(kept, wording) for kept in (origin.history, origin.base_history))
    return origin._replace(history=history, base_history=base_history)


def _quotes(entry: Mapping[str, Any]) -> list[str]:
    source = str(entry.get("source") or "")[:2_000]
    quotes = (source, *_QUOTED.findall(source), *_AFTER_PLACE.findall(source))
    return [text_key(leads.split_id(quote.strip())[1]) for quote in quotes]


def _reworded(history: History | None, wording: Mapping[tuple[str, str], str]) -> History | None:
    if not history:
        return history
    criteria = []
    for entry in history["criteria"]:
        text = wording.get((entry["id"], text_key_of(entry)))
        criteria.append({**entry, "text": text, "restatedAs": entry.get("text")} if text else entry)
    return {**history, "criteria": criteria}
