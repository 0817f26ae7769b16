"""The JSON inside review-tests.html, which is the record that its page is drawn from."""

import json
import re
from typing import Any

from gate.formats.text import FormatError, decode, parse_json, reading

FILE_NAME = "review-tests.html"
ELEMENT_ID = "review-tests-data"
VERSION = 1
_OPENING = re.compile(rf"<script\b[^<>]*\bid\s*=\s*[\"']?{ELEMENT_ID}\b[^<>]*>", re.IGNORECASE)
_TEXT_FIELDS = ("id", "text", "status", "note", "evidenceGrade", "key")

History = dict[str, Any]


def read_history(data: bytes, name: str) -> History:
    """Fields that Gate does not know are kept as they are."""
    with reading(name, "unreadable-history", "Restore it from git, or upgrade Gate. It was left untouched."):
        page = decode(data)
        if not (opening := _OPENING.search(page)):
            raise FormatError(f"has no `{ELEMENT_ID}` element")
        history: History = parse_json(re.split(r"(?i)</script", page[opening.end() :], maxsplit=1)[0].encode())
        if str(history.get("schemaVersion", VERSION)) != str(VERSION):
            raise FormatError(f"history version {history['schemaVersion']} needs a newer Gate than this one")
        _check_shape(history)
    return history


def _check_shape(history: History) -> None:
    for key in ("runs", "criteria"):
        if not isinstance(history.get(key), list) or not all(isinstance(entry, dict) for entry in history[key]):
            raise FormatError(f"`{key}` is not a list of objects")
    for entry in history["criteria"]:
        lists_hold = all(
            isinstance(entry.get(key) or [], list) for key in ("history", "coveringTests", "computedTests")
        )
        if not (entry.get("id") and lists_hold and all(isinstance(entry.get(key) or "", str) for key in _TEXT_FIELDS)):
            raise FormatError(f"the criterion `{entry.get('id')}` has a field of the wrong kind")


def status_of(entry: dict[str, Any]) -> str:
    return re.sub(r"[ _]", "-", (entry.get("status") or "").strip().lower()).replace("behaviour", "behavior")


def embed(history: History) -> str:
    """JSON that cannot end its script element or open a comment in it."""
    return json.dumps(history, ensure_ascii=False).replace("<", "\\u003c").replace('}, {"id"', '},\n{"id"')
