"""Where Gate was started: the working directory, the repository around it and the output folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from gate.core import globs
from gate.core.environment import Environment
from gate.core.files import locked, make_folder, write_atomic
from gate.core.model import GateError
from gate.repo.git import Git
from gate.repo.history import History

DEFAULT_OUT = "gate-out"


class Workspace:
    def __init__(self, environment: Environment, cwd: Path, out: Path, git: Git | None) -> None:
        self.environment: Final = environment
        self.cwd: Final = cwd
        self.out: Final = out
        self.git: Final = git
        self.root: Final = git.root if git else cwd

    @property
    def history(self) -> History:
        """For work that cannot be done without git."""
        if self.git is None:
            fix = "Run Gate inside the repository; in Actions, after an actions/checkout step."
            raise GateError("no-repository", "this folder is not in a git repository", fix)
        return History(self.git, may_fetch=self.environment.actions)

    @property
    def prefix(self) -> str:
        """The working directory as a prefix of repository paths."""
        return f"{self.repo_path(self.cwd)}/".removeprefix("./")

    def path(self, given: str) -> Path:
        """A path that the user gave, which starts at the working directory."""
        return Path(os.path.normpath(self.cwd / given))

    def repo_path(self, path: Path) -> str | None:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else None

    def name_of(self, path: Path) -> str:
        """How reports name a file: from the repository's root when it is inside."""
        return self.repo_path(path) or path.as_posix()

    def require(self, pattern: str, what: str, folder: Path | None = None) -> list[Path]:
        """The files that a glob names; none is an error."""
        if found := globs.find_files(pattern, folder or self.cwd):
            return found
        fix = f"Write the {what} before Gate runs, or correct the path: it starts at the working directory."
        raise GateError("no-match", f"no {what} matches `{pattern}`", fix)

    def output(self, name: str) -> Path:
        """A path in the output folder, which is made on first use and ignores itself in git."""
        if self.out.name != DEFAULT_OUT and (self.out / name).is_file() and self._tracks(self.out / name):
            cause = "a tracked file is never replaced; choose another `out`"
            raise GateError("io-error", cause, file=self.name_of(self.out / name))
        make_folder(self.out, keep_time=True)
        marker = self.out / ".gitignore"
        # A folder that holds the user's own files must not start ignoring new ones.
        is_own = not marker.exists() and not self.cwd.is_relative_to(self.out)
        if is_own and not (any(self.out.iterdir()) and self._tracks(self.out)):
            write_atomic(marker, "*\n")
        return self.out / name

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Wait for any other Gate in this checkout, unless it is the one whose command started this one."""
        if self.git is None or os.environ.get("GATE_HOLDS") == str(self.root):
            yield
            return
        with locked(self.root / ".git", "gate: waiting for another run in this checkout"):
            os.environ["GATE_HOLDS"] = str(self.root)
            try:
                yield
            finally:
                del os.environ["GATE_HOLDS"]

    def _tracks(self, path: Path) -> bool:
        inside = self.repo_path(path)
        return bool(self.git and inside and self.git.attempt("ls-files", "--", inside).stdout)


def open_workspace(environment: Environment, out: str = "", cwd: Path | None = None) -> Workspace:
    cwd = cwd or Path.cwd()
    git = Git.containing(cwd, environment)
    return Workspace(environment, cwd, Path(os.path.normpath(cwd / (out or DEFAULT_OUT))), git)
