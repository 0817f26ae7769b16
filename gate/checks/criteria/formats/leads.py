"""How a line starts: with a marker, a checkbox, an id, a scenario's title or a step."""

import re

from gate.checks.criteria.formats import vocabulary as words
from gate.markdown.blocks import Line

CHECKBOX = re.compile(r"(?:\[[ xX✓✔~-]?\](?!\()|[☐☑☒✅⬜✔✓❌🔲]\ufe0f?)\s*(?:#\d{1,2}\s+)?")
# A well-known prefix is an id as it stands. Any other needs a mark after it, or `UTF-8 is read` would have one.
_WRITTEN_ID = re.compile(
    r"[\[(]?((?:[Aa][Cc](?: ?#|[-_ ])?|(?:N?FR|REQ|SC|INV|CON|BND|AC(?:-[A-Z]+)+)[-_ ]?)\d+(?:\.\d+)*[a-z]?)\b"
    r"[\])]?\s*(?:[:：.)–—-](?!\d)\s*)?"
    rf"|\[?((?!(?:{words.NOT_IDS})-)(?:[A-Z]{{1,6}}(?:-[A-Z]+)*-|[ACFRT]|AK|BR|CA|RF|TC|UC)\d+(?:\.\d+)*)"
    r"(?:\]\s*:?|\s*[:：]|\s+[–—-](?=\s))\s*"
)
_COUNTED = re.compile(r"(?i)(?:acceptance )?criteri(?:on|a) #?\d+ ?[:：.–—-]\s*(?=\S)")
_SCENARIO = re.compile(rf"(?:{'|'.join(words.listed(words.SCENARIO))})(?: ?#?[\d.]* ?[:：–—-]| #?\d[\d.]*(?: |$))")
# Markers that people type and Markdown does not know, or not at that place.
_NUMBER = r"\d{1,3}(?:(?:\.\d{1,3})+\.? |[.)] |[.)](?!x\b)(?=[^\W\d])|[、．）] ?)"
_MARKER = (
    rf"{_NUMBER}|[(（](?:\d{{1,3}}|[a-z])[)）] ?|[a-z][.)] |[A-Z]\) |[①-⑳] ?|[-*+•→➡▶🔹🔸]\ufe0f? |-(?=[^\W\d]{{2}})"
)
_STEPS = {word: step for step, listed in words.STEPS.items() for word in words.listed(listed)}
_FIRST_WORD = re.compile(r"\w+(?=[\s:,]|$)")
_THEN = rf"(?i)\b(?:{'|'.join(words.listed(words.STEPS['then']))})\b"


def strip_checkbox(text: str) -> str:
    box = CHECKBOX.match(text)
    return text[box.end() :] if box else text


def split_id(text: str) -> tuple[str | None, str]:
    """Return the id that the text starts with, if any, and the rest of the text."""
    if found := _WRITTEN_ID.match(text):
        return (found[1] or found[2]).replace(" #", "-").replace("#", "-"), text[found.end() :]
    counted = _COUNTED.match(text)
    return None, text[counted.end() :] if counted else text


def is_scenario(text: str) -> bool:
    return _SCENARIO.match(text[:60].lower()) is not None


def starts_criterion(text: str) -> bool:
    return bool(_WRITTEN_ID.match(text) or _COUNTED.match(text)) or is_scenario(text)


def as_list_item(line: Line) -> Line | None:
    """If a line of prose is really a list item, return it without its marker."""
    if line.code and line.text.startswith(line.code[0]):
        return None
    if CHECKBOX.match(line.text):
        return line
    marker = re.match(_MARKER, f"{line.text} " if line.struck else line.text)
    return line._replace(text=line.text[marker.end() :]) if marker else None


def strip_number(text: str) -> str:
    number = re.match(_NUMBER, text)
    return text[number.end() :] if number else text


def step_of(text: str) -> str:
    """Return `given`, `when`, `then` or `and` if the text starts with such a step, else an empty string."""
    word = _FIRST_WORD.match(text)
    return _STEPS.get(word[0].lower(), "") if word else ""


def has_then(text: str) -> bool:
    return re.search(_THEN, text) is not None


def is_ears(text: str) -> bool:
    return " SHALL " in text and text.partition(" ")[0].upper() in ("WHEN", "IF", "WHILE", "WHERE", "THE", "GIVEN")
