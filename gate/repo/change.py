"""The files of the checkout, and what the change does to them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gate.core import paths
from gate.repo.git import Git

_LIST = ("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
_NEVER_SEARCHED = frozenset({".git", "node_modules", ".venv", "venv", ".tox", "site-packages", "__pycache__"})


class Listing(NamedTuple):
    tracked: frozenset[str]
    untracked: frozenset[str]  # and not ignored


class Change(NamedTuple):
    """The diff from the merge base to the working tree; with no base, the uncommitted work alone."""

    status: Mapping[str, str]  # path to A, M, D, R or T as git has them, or ? for a new untracked file
    renamed_from: Mapping[str, str]
    is_staged: bool = False  # the index holds every edited file as it is, so git need not read the working tree again

    def touches(self, path: str) -> bool:
        return path in self.status

    def commits(self, path: str) -> bool:
        """Whether the change itself put this file under version control, which makes it no evidence."""
        return self.status.get(path, "?") not in "?D"

    @property
    def deleted(self) -> set[str]:
        """With the old names of renamed files."""
        return {path for path, status in self.status.items() if status == "D"}

    @property
    def present(self) -> list[str]:
        return [path for path, status in self.status.items() if status != "D"]


def list_files(root: Path, git: Git | None) -> Listing:
    if git is None:
        return Listing(frozenset(), frozenset(walk(root, _NEVER_SEARCHED)))
    tagged = git.fields(*_LIST)
    untracked = frozenset(entry[2:] for entry in tagged if entry[0] == "?")
    return Listing(frozenset(entry[2:] for entry in tagged if entry[0] != "?"), untracked)


def walk(root: Path, skipped: frozenset[str]) -> list[str]:
    found = []
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in skipped]
        prefix = Path(parent).relative_to(root).as_posix() + "/"
        found += [prefix.removeprefix("./") + name for name in names]
    return found


def _diff(start: str, end: str | None) -> tuple[str, ...]:
    # Plumbing, since `git diff` would refresh the index.
    plumbing = ("diff-tree", "-r", start, end) if end else ("diff-index", start)
    return *plumbing, "-z", "--raw", "--find-renames", "--ignore-submodules=none", "--"


def ask_ahead(git: Git, start: str) -> None:
    """Just after a checkout git has to read every file, which can as well happen while Gate loads its checks."""
    git.ask_ahead(*_diff(start, None))
    git.ask_ahead(*_LIST)


def read_change(git: Git, start: str, end: str | None, untracked: frozenset[str]) -> Change:
    """The change from `start` to `end`, or to the working tree."""
    # An untracked file is part of the work only if it is code or prose: the rest is mostly the tests' output.
    new = [path for path in sorted(untracked) if paths.language(path) or paths.is_prose(path)]
    status = {path: "?" for path in new if not paths.is_by_product(path)}
    renamed_from, unstaged = {}, set()
    fields = iter(git.fields(*_diff(start, end)))
    for header in fields:
        *_, content, letter = header.split(" ")
        path = next(fields)
        if letter[0] == "R":
            old, path = path, next(fields)
            renamed_from[path], status[old] = old, "D"
        status[path] = letter[0]
        if letter[0] != "D" and not content.strip("0"):
            unstaged.add(path)
    # A file that was only saved again is listed too, and only counting its lines tells.
    if unstaged:
        counts = git.fields("diff-index", start, "-z", "--numstat", "--ignore-submodules=none", "--")
        edited = {entry.split("\t", 2)[2] for entry in counts}
        status = {path: letter for path, letter in status.items() if letter != "M" or path in edited}
    return Change(status, renamed_from, is_staged=not unstaged)
