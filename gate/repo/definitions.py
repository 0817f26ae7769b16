"""Where tests and functions are in source text. These are patterns, not parsers: they only point."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

# Compiled on first use: most runs never look at source text.
_TEST = (
    r"\b(?:def|func|fn|fun|void|function|Task)[ \t]+(?:`([^`\n]+)`|(\w+))[ \t]*\("
    r"|\b(?:x?it|x?test|specify|Scenario)(?:\.\w+){0,4}[ (]\s{0,80}(['\"`])([^\n]{1,300}?)\3"
)
_FUNCTION = (
    r"\b(?:def|fn|fun|function\*?|func(?: \([^()]*\))?) +(?:self\.)?(\w+)"
    r"|\b(\w+)(?:: [^=]{1,80})? = (?:async )?(?:function\b|\([^()]*\)(?:: [^=]{1,80})? =>|\w+ =>)"
    r"|^\s*(?:[\w<>\[\],.?*&:]+ ){0,6}(?!(?:if|for|foreach|while|switch|catch|return|with|using|lock)\b)"
    r"(\w+)\([^;]*\)[^;=()]{0,80}\{\s*$"
    r"|^\s*(?:public|private|protected|internal) [^=;(]{0,120}?\b(\w+)\([^;]*$"
)
_LONGEST_LINE = 300
_DECORATOR_LINES = 50


class Span(NamedTuple):
    name: str
    first: int
    last: int


def test_definitions(text: str) -> Iterator[tuple[str, int]]:
    """Each test function's name or test's title, with its line."""
    line, position = 1, 0
    for found in re.finditer(_TEST, text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        yield found[1] or found[2] or found[4], line


def titles(name: str) -> Iterator[str]:
    """What a test's source may call it, longest first: runners add parents before a name and parameters after."""
    yield name
    yield re.split(r"[\[(/]", name, maxsplit=1)[0].rpartition("::")[2].strip()
    words = name.split(" ")
    yield from (" ".join(words[start:]) for start in range(1, min(len(words), 40)))


def test_bodies(text: str) -> dict[str, list[str]]:
    """The lines of each test with its decorators, to tell whether a change edits it."""
    lines = text.split("\n")
    bodies: dict[str, list[str]] = {}
    for name, first in test_definitions(text):
        above = range(first - 2, max(first - 2 - _DECORATOR_LINES, -1), -1)
        attached = takewhile(lambda at: lines[at].strip() and not re.search(_TEST, lines[at]), above)
        start = min((at for at in attached if lines[at].lstrip().startswith(("@", "#[", "["))), default=first - 1)
        bodies.setdefault(name, []).extend(line.rstrip() for line in lines[start : _end(lines, first)])
    return bodies


def functions(text: str) -> list[Span]:
    lines = text.split("\n")
    found = ((number, re.search(_FUNCTION, line)) for number, line in enumerate(lines, 1) if len(line) < _LONGEST_LINE)
    return [Span(match[match.lastindex or 0], number, _end(lines, number)) for number, match in found if match]


def _end(lines: list[str], first: int) -> int:
    """A body ends where the indentation returns, in every language as it is commonly formatted."""
    depth, last = _indent(lines[first - 1]), first
    for number in range(first + 1, len(lines) + 1):
        if (content := lines[number - 1].strip()) and not content.startswith("#"):
            if _indent(lines[number - 1]) <= depth and content[0] not in "){":
                break
            last = number
    return last


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
