"""Which lines of edited files the change touches."""

import os
from collections.abc import Iterator, Mapping, Sequence

from gate.formats.diff import added_lines
from gate.sources.git import Git

_MAX_ARGUMENT_CHARS = 24_000  # Windows allows 32,767 for a whole command
# Plumbing ignores most of the user's diff settings; these rule out the rest, and `-diff` in .gitattributes.
_PLAIN = (
    "--patch", "--unified=0", "--inter-hunk-context=0", "--text", "--no-ext-diff", "--no-textconv", "--no-color",
    "--src-prefix=a/", "--dst-prefix=b/", "--diff-algorithm=myers", "--indent-heuristic", "--find-renames", "-l0",
    "--ignore-cr-at-eol",
)  # fmt: skip


def changed_lines(
    git: Git, start: str, end: str | None, paths: Sequence[str], renamed_from: Mapping[str, str]
) -> dict[str, list[int]]:
    """The added and edited lines of `paths`, from `start` to `end` or to the working tree."""
    plumbing = ("diff-tree", "-r", *_PLAIN, start, end) if end else ("diff-index", *_PLAIN, start)
    return {
        os.fsdecode(path): lines
        for batch in _batches(paths, renamed_from)
        for path, lines in added_lines(git.run(*plumbing, "--", *batch))
    }


def _batches(paths: Sequence[str], renamed_from: Mapping[str, str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for path in paths:
        pair = [path, renamed_from[path]] if path in renamed_from else [path]
        batch += pair
        size += sum(len(name) + 3 for name in pair)
        if size > _MAX_ARGUMENT_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
