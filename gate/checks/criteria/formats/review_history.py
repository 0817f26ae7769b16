"""The JSON inside review-tests.html, which is the record that its page is drawn from."""

import json
import re
from collections.abc import Mapping
from typing import Any

from gate.core.text import FormatError, decode, parse_json, reading
from gate.markdown.html import script_contents

FILE_NAME = "review-tests.html"
ELEMENT_ID = "review-tests-data"
VERSION = 1
_TEXT_FIELDS = ("id", "text", "status", "note", "evidenceGrade", "key", "decided", "finding")
_LIST_FIELDS = ("history", "coveringTests", "computedTests", "provenTests", "earlierTexts")
_DECISIONS = ("declined", "open-question", "doc-disagreement", "partial", "untestable")
# A run's totals: the status that each one counts, and its title.
TOTALS = {
    "covered": ("covered", "Covered"),
    "testsAdded": ("test-added", "Tests added"),
    "testabilityChanges": ("testability-change", "Testability changes"),
    "partial": ("partial", "Partial"),
    "gaps": ("gap", "Gaps"),
    "behaviorGaps": ("behavior-gap", "Behavior gaps"),
    "docDisagreements": ("doc-disagreement", "Disagreements"),
    "openQuestions": ("open-question", "Open questions"),
    "untestable": ("untestable", "Untestable"),
    "declined": ("declined", "Declined"),
}

History = dict[str, Any]
Entry = dict[str, Any]  # a criterion or a run


def read_history(data: bytes, name: str) -> History:
    """Fields that Gate does not know are kept as they are."""
    with reading(name, "unreadable-history", "Restore it from git, or upgrade Gate. It was left untouched."):
        page = decode(data)
        scripts = script_contents(page, ELEMENT_ID)
        if not scripts:
            raise FormatError(f"has no `{ELEMENT_ID}` element")
        if len(scripts) > 1 or "\n<<<<<<< " in page:
            raise FormatError("holds two histories, as after a merge conflict; keep one side")
        history: History = parse_json(scripts[0].encode())
        if str(history.get("schemaVersion", VERSION)) != str(VERSION):
            raise FormatError(f"history version {history['schemaVersion']} needs a newer Gate than this one")
        _check_shape(history)
    return history


def _check_shape(history: History) -> None:
    for key in ("runs", "criteria"):
        if not isinstance(history.get(key), list) or not all(isinstance(entry, dict) for entry in history[key]):
            raise FormatError(f"`{key}` is not a list of objects")
    seen = set()
    for entry in history["criteria"]:
        kinds = [*((key, str) for key in _TEXT_FIELDS), *((key, list) for key in _LIST_FIELDS)]
        if wrong := next((key for key, kind in kinds if not isinstance(entry.get(key) or kind(), kind)), None):
            raise FormatError(f"`{wrong}` of the criterion `{entry.get('id')}` has the wrong type")
        name = entry.get("id") or ""
        if not re.fullmatch(r"[^\W_].{0,60}", name) or name.lower() in seen:
            raise FormatError(f"a criterion's id, `{name[:60]}`, is unusable or is there twice, as after a merge")
        seen.add(name.lower())


def decision_of(entry: Mapping[str, Any]) -> str:
    """Return what a person or an agent has decided about a criterion, as opposed to what Gate has computed."""
    status = status_of(entry)
    if status == "behavior-gap":  # a red test hides a decision for now, but does not erase it
        return entry.get("decided") or ""
    return status if status in _DECISIONS and not (status == "partial" and entry.get("computed")) else ""


def status_of(entry: Mapping[str, Any]) -> str:
    return (entry.get("status") or "").strip().lower().replace(" ", "-").replace("_", "-").replace("viour", "vior")


def embed(history: History) -> str:
    """Return JSON that cannot end its script element or open a comment in it."""
    return json.dumps(history, ensure_ascii=False).replace("<", "\\u003c").replace('}, {"id"', '},\n{"id"')
