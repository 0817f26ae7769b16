"""Sign-offs: comments in which a person takes responsibility for one commit. Overrides are one kind."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_DASHES = "-‐‑‒–—―"
_COMMIT = re.compile(r"(?<![\w-])`?(?:https?://\S{1,300}?/commits?/)?([0-9a-f]{7,64})(?![\w-])`?", re.IGNORECASE)
_COMMENT_OR_QUOTE = re.compile(r"<!--.*?(?:-->|\Z)|^[ \t]*+>[^\n]*", re.DOTALL | re.MULTILINE)


class Comment(NamedTuple):
    id: int
    body: str
    url: str
    created_at: str
    login: str
    by_person: bool
    editor: str | None  # who last changed it, if anyone did
    hidden: bool
    ours: bool  # written with this token


class Discussion(NamedTuple):
    """The comments on a pull request, or on a commit."""

    comments: Sequence[Comment]
    head: str
    pull: int | None = None
    author: str = ""
    branch: str = ""
    repository: str = ""  # where the branch lives


class Signoff(NamedTuple):
    login: str
    text: str  # what follows the phrase and the commit
    commit: str  # the one that it holds for
    url: str
    pull: int | None  # None for a comment on a pushed commit


class Rejection(NamedTuple):
    login: str
    why: str
    url: str


class Signoffs(NamedTuple):
    accepted: Sequence[Signoff] = ()  # oldest first
    rejected: Sequence[Rejection] = ()


class Statement(NamedTuple):
    text: str
    commit: str  # as it was typed; empty when none is named
    exact_case: bool


def statements(body: str, phrase: str, commits: Sequence[str]) -> list[Statement]:
    """What a comment that starts with the phrase says. Each further line that starts with it says one thing more."""
    pattern = _pattern(phrase)
    opening = re.compile(rf"^[^\S\n]*+({pattern})", re.IGNORECASE | re.MULTILINE)
    body = body.lstrip("\ufeff").strip()
    if not opening.match(body):
        return []
    parts = opening.split(_COMMENT_OR_QUOTE.sub("", body.replace("\r\n", "\n")))[1:]
    return [
        Statement(*_without_commit(rest.lstrip(":").strip(), commits), bool(re.fullmatch(pattern, typed)))
        for typed, rest in zip(parts[::2], parts[1::2], strict=True)
    ]


def _pattern(phrase: str) -> str:
    """Keyboards differ in their dashes and spaces."""
    words = [f"[{_DASHES}]+" if not word.strip(_DASHES) else re.escape(word) for word in phrase.split()]
    return r"[^\S\n]+".join(words) + (r"(?![\w-])" if phrase.strip()[-1:].isalnum() else "")


def _without_commit(text: str, commits: Sequence[str]) -> tuple[str, str]:
    """Any commit that opens the text is the one meant; further on, only one of `commits` is."""
    for found in _COMMIT.finditer(text.partition("\n")[0]):
        digits = found[1].lower()
        if any(commit.startswith(digits) for commit in commits) or (found.start() == 0 and not digits.isalpha()):
            rest = text[found.end() :].lstrip(f":,{_DASHES} \t\n")
            return f"{text[: found.start()]}{rest}".strip(), digits
    return text, ""


def objection(comment: Comment, statement: Statement, phrase: str, barred: str) -> str:
    """Why the comment cannot count, as far as it shows by itself. `barred` is a login, or empty."""
    reasons = (
        (not comment.by_person, "it is not from a person's account"),
        (comment.editor not in (None, comment.login), "someone other than its author edited it"),
        (comment.hidden, "it was hidden"),
        (comment.login == barred, "the config bars the pull request's author"),
        (not statement.exact_case, f"it must start with `{phrase}`, in that letter case"),
        (not any(map(str.isalnum, statement.text)), "it gives no reason"),
    )
    return next((why for applies, why in reasons if applies), "")
