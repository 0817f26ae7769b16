"""The files of the checkout, and what the change does to them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gate import paths
from gate.sources.git import Git

_NEVER_SEARCHED = frozenset({".git", "node_modules", ".venv", "venv", ".tox", "site-packages", "__pycache__"})


class Listing(NamedTuple):
    tracked: frozenset[str]
    untracked: frozenset[str]  # and not ignored


class Change(NamedTuple):
    """The diff from the merge base to the working tree; with no base, the uncommitted work alone."""

    status: Mapping[str, str]  # path to A, M, D, R or T as git has them, or ? for a new untracked file
    renamed_from: Mapping[str, str]

    def touches(self, path: str) -> bool:
        return path in self.status

    def commits(self, path: str) -> bool:
        """Whether the change itself put this file under version control, which makes it no evidence."""
        return self.status.get(path, "?") not in "?D"

    @property
    def present(self) -> list[str]:
        return [path for path, status in self.status.items() if status != "D"]


def list_files(root: Path, git: Git | None) -> Listing:
    if git is None:
        return Listing(frozenset(), frozenset(walk(root, _NEVER_SEARCHED)))
    tagged = git.fields("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
    untracked = frozenset(entry[2:] for entry in tagged if entry[0] == "?")
    return Listing(frozenset(entry[2:] for entry in tagged if entry[0] != "?"), untracked)


def walk(root: Path, skipped: frozenset[str]) -> list[str]:
    found = []
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in skipped]
        prefix = Path(parent).relative_to(root).as_posix() + "/"
        found += [prefix.removeprefix("./") + name for name in names]
    return found


def read_change(git: Git, start: str, end: str | None, untracked: frozenset[str]) -> Change:
    """The change from `start` to `end`, or to the working tree."""
    # An untracked file is part of the work only if it is code or prose: the rest is mostly the tests' output.
    new = [path for path in sorted(untracked) if paths.language(path) or paths.is_documentation(path)]
    status = {path: "?" for path in new if not paths.is_by_product(path)}
    renamed_from = {}
    # `git diff` would refresh the index; without that, --numstat is what tells a touched file from an edited one.
    plumbing = ("diff-tree", "-r", start, end) if end else ("diff-index", start)
    fields = iter(git.fields(*plumbing, "-z", "--raw", "--numstat", "--find-renames", "--"))
    listed, edited = {}, set()
    for field in fields:
        if field.startswith(":"):
            letter, path = field.rpartition(" ")[2][0], next(fields)
            if letter == "R":
                old, path = path, next(fields)
                renamed_from[path] = old
                status[old] = "D"
            listed[path] = letter
        elif path := field.split("\t", 2)[2]:
            edited.add(path)
        else:  # a rename's two paths follow
            next(fields), next(fields)
    status |= {path: letter for path, letter in listed.items() if letter != "M" or path in edited}
    return Change(status, renamed_from)
