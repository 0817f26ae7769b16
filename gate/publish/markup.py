"""Users' text as GitHub-flavoured Markdown that stays text: no markup, link, mention or reference."""

import re

from gate.core.text import printable
from gate.core.words import one_line, shorten

_JOINER = "\u2060"
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_SPECIAL = re.compile(r"[&<>\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|(?<=^\d)[.)]")
# GitHub finds mentions, references, emoji and bare links after it has decoded entities.
_LIVE = re.compile(r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=//|[\w+-]+:)|\bwww(?=\.)", re.IGNORECASE)
# In code it finds none of them, but Markdown has by then made links of addresses, unless a tag divides them.
_ADDRESS = re.compile(r":(?=//)|(?<=www)\.|(?<=[\w.+;-])@(?=[\w-]+\.\w)", re.IGNORECASE)
_QUOTED = re.compile(r"`([^`]+)`")


def text(value: str, limit: int = 400) -> str:
    """One line of prose. What stands between backticks is shown as code."""
    parts = _QUOTED.split(shorten(one_line(printable(value)), limit))
    return "".join(code(part) if index % 2 else _plain(part) for index, part in enumerate(parts))


def _plain(value: str) -> str:
    return _SPECIAL.sub(_entity, _LIVE.sub(lambda found: found[0] + _JOINER, value))


def _exact(value: str) -> str:
    """With no character added, so that a copy of a test's id still runs."""
    return _ADDRESS.sub(r"<span>\g<0></span>", _SPECIAL.sub(_entity, value))


def _entity(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"&#{ord(found[0])};"


def code(value: str, limit: int = 1000) -> str:
    """An HTML element, not a backtick span, so that it works alike in tables, in summaries and in prose."""
    return f"<code>{_exact(shorten(one_line(printable(value)), limit))}</code>"


def block(value: str) -> str:
    """Text to read or copy exactly, in a fence that nothing inside can close."""
    value = printable(value)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", value))])
    # Tools that scan raw comments for their markers do not know about fences.
    return f"{fence}text\n{value.replace('<!--', f'<!{_JOINER}--')}\n{fence}"


def side_by_side(before: str, after: str) -> str:
    """Two pieces of source in one row. It is all one line, since a blank line would end the HTML."""

    def cell(source: str) -> str:
        lines = "<br>".join(_exact(shorten(line, 160)) for line in printable(source).split("\n"))
        return f"<td><pre>{lines}</pre></td>" if source else "<td><i>nothing</i></td>"

    return f"<table><tr><th>Before</th><th>After</th></tr><tr>{cell(before)}{cell(after)}</tr></table>"
