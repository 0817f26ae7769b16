"""Reads a criterion's id, tags and text from its lines, and recognises struck-out criteria and placeholders."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.checks.criteria.formats import leads
from gate.checks.criteria.formats import vocabulary as words
from gate.markdown.blocks import Line

TEST_TAG = re.compile(r"(?i)\[ *+tests? *+: *+((?:[^\[\]\n]++|\[[^\[\]\n]*+\]|\n(?![ \t]*[-*+\n])){1,1000}+)\]")
_TYPE_TAG = re.compile(r"(?i)\[ ?type ?: ?([\w-]+) ?\]")
_PLACEHOLDER = re.compile(words.PLACEHOLDER)


class Criterion(NamedTuple):
    id: str | None  # as written
    text: str
    type: str | None  # as tagged
    line: int
    tests: tuple[str, ...] = ()  # from `[test: ...]`
    kind: str = "functional"
    anchor: str = ""
    struck_before: int = 0  # struck-out criteria of its kind since the previous one; they keep their positions


def read_criterion(lines: Sequence[Line], kind: str, anchor: str, struck_before: int) -> Criterion | None:
    first = lines[0]
    text = leads.strip_checkbox(" ".join([line.text for line in lines]))
    tag, tests = None, tuple[str, ...]()
    if "[" in text:
        tag = _TYPE_TAG.search(text)
        tests = tuple(name for found in TEST_TAG.findall(text) for name in split_references(found))
        text = TEST_TAG.sub("", _TYPE_TAG.sub("", text)).strip()
    written, text = leads.split_id(text)
    text = " ".join(text.split())
    if is_placeholder(text) and text not in first.code:
        return None
    return Criterion(written, text, tag and tag[1].lower(), first.number, tests, kind, anchor, struck_before)


def is_placeholder(text: str) -> bool:
    return len(text) < 300 and _PLACEHOLDER.fullmatch(text) is not None


def is_struck_out(first: Line) -> bool:
    """Return whether the whole statement is struck out. A remark may follow it, but not its replacement."""
    if not first.struck and "~" not in first.text:
        return False
    left, struck, lead = _statement(first.text), first.struck, _statement(first.before_struck)
    if not struck:  # GitHub takes one tilde too
        if not (found := re.fullmatch(r"~([^~\s][^~]*+)(?<!\s)~([^~]*)", left)):
            return False
        struck, left = found[1], found[2].strip()
    if re.fullmatch(r"\W*+|\([^()]*\)\W*|\(.*\)", left):
        return True
    if re.search(r"\w", lead) or re.search(words.REPLACED, left):
        return False
    if left.startswith((",", ";")):  # it may have been the first of several things
        return len(left.split()) < 4 or re.search(words.WITHDRAWN, left) is not None
    is_set_off = re.match(r"[^\w\s]", left) is not None or struck.endswith((".", "。"))
    if is_set_off or re.match(words.WITHDRAWN, left):
        return True
    # With no mark between them, the rest may restate the struck words, or go on with their sentence.
    old, new = (set(re.findall(r"\w{4,}", text.lower())) for text in (struck, left))
    is_restated = 2 * len(old & new) >= len(old) or re.search(words.REQUIRING, left)
    return len(struck.split()) > 2 and (re.search(words.WITHDRAWN, left) is not None or not is_restated)


def _statement(text: str) -> str:
    return TEST_TAG.sub("", _TYPE_TAG.sub("", leads.split_id(leads.strip_checkbox(text))[1])).strip()


def split_references(text: str) -> list[str]:
    """Split a comma-separated list of tests. A title with spaces may contain commas of its own."""
    if "\\" in text:
        text = re.sub(r"\\([_*`])", r"\1", text)
    if "`" in text and (quoted := re.findall(r"`([^`]+)`", text)):
        return [name.strip() for name in quoted]
    listed = re.findall(r"(?:\[[^\[\]]*+\]|\([^()]*+\)|[^,])+", text) if "," in text else [text]
    parts = [part.strip() for part in listed]
    is_list = all(" " not in part or "::" in part for part in parts)
    return [name.strip("\"'") for name in (parts if is_list else [text.strip()]) if name]
