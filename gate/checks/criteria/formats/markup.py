"""Converts Jira markup and loosely typed lists and headings to Markdown, keeping the line numbers."""

import re
import unicodedata

from gate.checks.criteria.formats.criterion import TEST_TAG
from gate.checks.criteria.formats.titles import names_criteria
from gate.core.text import printable

_LOOSE_BULLET = re.compile(r"(?m)^([ \t]*+)(?:[•·・▪◦●○‣–][ \t]*|[-*+](?=\[[ xX]?\])|(?=\[[ xX]?\] |[☐☑☒]))")
_TIGHT_HEADING = re.compile(r"\n(#{2,6})(?=[^\W\d])")
_EMPHASIS = re.compile(r"[*`_](?<!\\.)(?!(?<=[^\W_]_)[^\W_])")
_JIRA = re.compile(r"\n(?:h[1-6]\. |\|\|\w|\{(?:panel|code|noformat)[:}])")
_JIRA_MARKUP = (
    (r"\{color(?::#?\w+)?\}|(?<=[*#] )\([/x!?]\) ", ""),
    (r"^[ \t]*+([*#]+) ", lambda found: "  " * (len(found[1]) - 1) + "- "),
    (r"^( *+- )-(\S(?:.*\S)?)-(?= *$| \()", r"\1~~\2~~"),
    (r"^\*([^*\n]+)\*(?=:? *$)", r"**\1**"),
    (r"^h([1-6])\. ", lambda found: "#" * int(found[1]) + " "),
    (r"^\{panel:(?:[^{}\n]*\|)?title=([^|{}\n]*+)[^{}\n]*\}", r"<details><summary>\1</summary>"),
    (r"^\{panel\}", "</details>"),
    (r"^\{(?:code|noformat)(?::(\w*+)[^{}\n]*)?\} *$", r"```\1"),
)


def as_markdown(text: str) -> str:
    text = "\n" + text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\u00a0", " ").replace("\u3000", "  ").replace("\u200b", "")
    text = unicodedata.normalize("NFC", printable(text))
    if _is_jira(text):
        for pattern, replacement in _JIRA_MARKUP:
            text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    text = _LOOSE_BULLET.sub(r"\1- ", _TIGHT_HEADING.sub(r"\n\1 ", text))
    return TEST_TAG.sub(lambda tag: literal(tag[0]), text)[1:]


def literal(text: str) -> str:
    """Escape the text, so that Markdown does not read `__init__` or a glob's stars as emphasis."""
    return _EMPHASIS.sub(lambda mark: "\\" + mark[0], text)


def _is_jira(text: str) -> bool:
    unfenced = "\n".join(text.split("```")[::2])
    # Jira numbers a list with `#`, so after a criteria label those lines are items and not headings.
    labels = re.findall(r"\n(.{1,60})\n\n?# .*\n#", unfenced)
    return _JIRA.search(unfenced) is not None or any(label[0] != "#" and names_criteria(label) for label in labels)
