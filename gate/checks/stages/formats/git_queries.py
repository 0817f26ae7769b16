"""The `git diff` and `git status` calls in a row's command."""

import re
from typing import NamedTuple

from gate.checks.stages.formats import shell

_CALL = r"(?<![\w.-])git(?: +(?:-[Cc] +\S+|--[\w-]+))* +(diff|status)(?![\w-])"
_QUERY = re.compile(rf"{_CALL}((?:(?!\d?[<>])[^|;&)`])*)")
_NESTED = re.compile(rf"(?:sh -\w*c|eval) .*{_CALL}")


class Query(NamedTuple):
    verb: str
    start: int  # where its arguments are in the command
    end: int
    words: list[str]
    follows_writer: bool  # an earlier command may have changed files, and the row may be about those
    is_filtered: bool  # a later command picks from its output

    @property
    def operands(self) -> list[str]:
        """The revisions and paths before `--`, without their quotes."""
        words = self.words[: self.words.index("--")] if "--" in self.words else self.words
        return [word.strip("'\"") for word in words if not word.startswith("-")]

    @property
    def names_paths(self) -> bool:
        return "--" in self.words[:-1] or any(word != "HEAD" for word in self.operands)


def git_queries(command: str) -> list[Query]:
    mask, queries = shell.masked(command), []
    for found in _QUERY.finditer(mask):
        start, end = found.span(2)
        words = [command[start + word.start() : start + word.end()] for word in re.finditer(r"\S+", found[2])]
        follows_writer = not shell.only_reads(command[: found.start()])
        is_filtered = re.match(r"[^|;]*\|(?!\|)(?! *wc\b)", mask[end:]) is not None
        queries.append(Query(found[1], start, end, words, follows_writer, is_filtered))
    return queries


def has_nested_query(command: str) -> bool:
    """Return whether it has one inside a quoted script, where Gate does not rewrite it."""
    return _NESTED.search(command) is not None and not git_queries(command)
