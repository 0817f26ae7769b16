"""The workspace at one moment: its commits, its files and the change. After commands run, make a new one."""

import io
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from typing import Final

from gate.core.files import MIB, read_bytes
from gate.core.layout import Layout
from gate.core.paths import RepoFiles
from gate.repo.change import Change, Listing, ask_ahead, list_files, read_change
from gate.repo.changed_lines import read_diffs
from gate.repo.diff import FileDiff
from gate.repo.event import Event
from gate.repo.git import Git
from gate.repo.history import Commits
from gate.repo.syntax import read_source
from gate.repo.syntax.source import Source
from gate.repo.workspace import Workspace

MAX_SOURCE_BYTES = 32 * MIB
_PYTEST_CONFIGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_PYTHON_FILES = rb"(?m)^python_files *= *(\[[^]]*\]|.*(?:\n[ \t]+\S.*)*)"


class Checkout(Workspace):
    def __init__(self, workspace: Workspace, event: Event, commits: Commits) -> None:
        super().__init__(workspace.environment, workspace.cwd, workspace.out, workspace.git)
        self.event: Final = event
        self.commits: Final = commits
        self._diffs: dict[str, FileDiff] = {}

    def refreshed(self) -> Checkout:
        return Checkout(self, self.event, self.commits)

    @contextmanager
    def reading_ahead(self) -> Iterator[None]:
        """Have git work out the change on another core meanwhile."""
        if self.git and self.start:
            ask_ahead(self.git, self.start)
        try:
            yield
        finally:
            if self.git:
                self.git.drop_unasked()

    @property
    def start(self) -> str:
        """The commit that the change starts from: the merge base, or HEAD when no base is known."""
        return self.commits.merge_base or self.commits.head or ""

    @cached_property
    def listing(self) -> Listing:
        listing = list_files(self.root, self.git)
        own = f"{self.repo_path(self.out)}/"
        return listing._replace(untracked=frozenset(path for path in listing.untracked if not path.startswith(own)))

    @cached_property
    def change(self) -> Change:
        if self.git is None or self.commits.head is None:
            return Change({}, {})
        end = self.commits.absent_head and self.git.commit(self.commits.absent_head)
        return read_change(self.git, self.start, end, self.listing.untracked)

    def diffs(self, paths: Iterable[str]) -> dict[str, FileDiff]:
        """The hunks of those files that the change edits. Git is asked about each file once."""
        change, end = self.change, self.commits.absent_head
        edited = [path for path in paths if change.status.get(path) in ("M", "R")]
        if unread := [path for path in edited if path not in self._diffs]:
            self._diffs |= read_diffs(self.history.git, self.start, end, unread, change.renamed_from, change.is_staged)
        return {path: self._diffs[path] for path in edited}

    @cached_property
    def files(self) -> RepoFiles:
        """Tracked and unignored files, as the change leaves them."""
        return RepoFiles(
            (self.listing.tracked - self.change.deleted).union(self.listing.untracked, self.change.present)
        )

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.files.paths, self._base_paths(), list(self._python_test_names()))

    @cached_property
    def base_files(self) -> RepoFiles:
        return RepoFiles(self._base_paths())

    def _base_paths(self) -> Iterator[str]:
        yield from (path for path in self.listing.tracked if self.change.status.get(path, "M") in "MT")
        yield from self.change.deleted

    def _python_test_names(self) -> Iterator[str]:
        """pytest's `python_files` as the base has it. `*.py` relies on a folder, so it says nothing about names."""
        for path in (self.prefix + name for name in _PYTEST_CONFIGS if self.prefix + name in self.files):
            if b"python_files" in self.content(path) and (found := re.search(_PYTHON_FILES, self.at_base(path) or b"")):
                yield from set(re.findall(r"(?<![\w*/-])[\w*-]+\.py", found[1].decode(errors="replace"))) - {"*.py"}

    def content(self, path: str) -> bytes:
        """A file as the change leaves it. Empty for a link, a submodule or a path outside a sparse checkout."""
        if self.commits.absent_head:
            return self.history.git.file_at(self.commits.absent_head, path) or b""
        file = f"{self.root}/{path}"  # coverage reads every source file, and pathlib would double that time
        with suppress(OSError):
            if not stat.S_ISREG((status := os.lstat(file)).st_mode):
                return b""
            if status.st_size <= MAX_SOURCE_BYTES:
                with io.FileIO(file) as stream:
                    return stream.readall()
        return read_bytes(self.root / path, path, MAX_SOURCE_BYTES) if os.path.lexists(file) else b""

    def source(self, path: str) -> Source:
        return read_source(path, self.content(path))

    def base_source(self, path: str) -> Source:
        return read_source(path, self.at_base(path) or b"") if self.change.touches(path) else self.source(path)

    def at_base(self, path: str) -> bytes | None:
        """A file before the change, under its old name if it was renamed. None if it did not exist."""
        if not (self.git and self.start):
            return None
        return _file_at(self.git, self.start, self.change.renamed_from.get(path, path))


_file_at = lru_cache(maxsize=1024)(Git.file_at)
