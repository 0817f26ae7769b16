"""Which lines of edited files the change touches."""

import os
import re
from collections.abc import Mapping, Sequence

from gate.repo.diff import FileDiff, file_diffs
from gate.repo.git import Git

# Plumbing ignores most of the user's diff settings; these rule out the rest, and `-diff` in .gitattributes.
_PLAIN = (
    "--patch", "--unified=0", "--inter-hunk-context=0", "--text", "--no-ext-diff", "--no-textconv", "--no-color",
    "--src-prefix=a/", "--dst-prefix=b/", "--diff-algorithm=myers", "--indent-heuristic", "--find-renames", "-l0",
    "--ignore-cr-at-eol",
)  # fmt: skip
_FEW_PATHS = 60


def changed_lines(
    git: Git,
    start: str,
    end: str | None,
    paths: Sequence[str],
    renamed_from: Mapping[str, str],
    is_staged: bool = False,
) -> dict[str, list[int]]:
    """The added and edited lines of `paths`, from `start` to `end` or to the working tree."""
    return {path: diff.lines for path, diff in read_diffs(git, start, end, paths, renamed_from, is_staged).items()}


def read_diffs(
    git: Git, start: str, end: str | None, paths: Sequence[str], renamed_from: Mapping[str, str], is_staged: bool
) -> dict[str, FileDiff]:
    if not paths:
        return {}
    # Git compares each pathspec with each file, so many paths are asked for by their few endings.
    names = {name for path in paths for name in (path, renamed_from.get(path, path))}
    patterns = sorted({_ending_pattern(name) if len(paths) > _FEW_PATHS else f":(literal){name}" for name in names})
    plumbing = (
        ("diff-tree", "-r", *_PLAIN, start, end) if end else ("diff-index", *["--cached"] * is_staged, *_PLAIN, start)
    )
    diff = git.run("--no-literal-pathspecs", *plumbing, "--", *patterns)
    found = {os.fsdecode(path): hunks for path, hunks in file_diffs(diff)}
    return {path: found.get(path, FileDiff()) for path in paths}


def _ending_pattern(path: str) -> str:
    name = path.rpartition("/")[2]
    return "*" + re.sub(r"[\\*?[]", "?", name[max(name.rfind("."), 0) :])
