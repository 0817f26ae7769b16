"""One invocation: its options, checkout, commits and config. Each fact is read when it is first needed."""

import glob
import os
import sys
from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TextIO, TypeVar

from gate.config import Config
from gate.config.policy import Policy, read_policy
from gate.core import paths
from gate.core.environment import Environment
from gate.core.files import make_folder, write_atomic
from gate.core.model import Finding, GateError
from gate.core.options import Options
from gate.repo.change import Change, Listing, ask_ahead, list_files, read_change
from gate.repo.event import Event, read_event
from gate.repo.git import Git
from gate.repo.history import Commits, History
from gate.repo.reader import Reader

DEFAULT_OUT = "gate-out"

Fact = TypeVar("Fact")
_LASTING: set[Callable[..., Any]] = set()


class Session:
    def __init__(self, options: Options, environment: Environment, cwd: Path | None = None) -> None:
        self.options, self.environment = options, environment
        self.cwd = cwd or Path.cwd()
        self.git = Git.containing(self.cwd, trusted=environment.actions)
        self.root = self.git.root if self.git else self.cwd
        self.out = self.path(options.out or DEFAULT_OUT)
        self.reader = Reader(self.name_of)
        self.notes: list[Finding] = []  # findings made while gathering that belong to no check
        self.memory: dict[Callable[..., Any], Any] = {}

    @cached_property
    def event(self) -> Event:
        return read_event(self.environment)

    @cached_property
    def history(self) -> History:
        """For work that cannot be done without git."""
        if self.git is None:
            fix = "Run Gate inside the repository; in Actions, after an actions/checkout step."
            raise GateError("no-repository", "this folder is not in a git repository", fix)
        return History(self.git, may_fetch=self.environment.actions)

    @cached_property
    def commits(self) -> Commits:
        if self.git is None and not (self.options.base or self.event.head):
            return Commits()
        return self.history.commits(self.event, self.options.base)

    @cached_property
    def policy(self) -> Policy:
        requested = self.options.config or os.environ.get("FORGE_CONFIG", "")
        policy = read_policy(self, requested)
        branch = policy.config.default_branch
        if branch and self.git and not (self.commits.base or self.options.base):
            self.commits = self.history.commits(self.event, "", branch)
            self._adopt_local_branch(branch)
            policy = read_policy(self, requested) if self.commits.base else policy
        return policy

    def _adopt_local_branch(self, branch: str) -> None:
        if self.commits.base is None and self.history.git.commit(f"refs/heads/{branch}"):
            self.commits = self.history.commits(self.event, branch)

    @property
    def config(self) -> Config:
        return self.policy.config

    @property
    def under_forge(self) -> bool:
        """Answers even when the config cannot be read."""
        if "policy" in self.__dict__:
            return self.config.forge
        return self.path(self.options.config or "forge.yaml").name == "forge.yaml" and self.path("forge.yaml").exists()

    @cached_property
    def listing(self) -> Listing:
        listing = list_files(self.root, self.git)
        own = f"{self.repo_path(self.out)}/"
        return listing._replace(untracked=frozenset(path for path in listing.untracked if not path.startswith(own)))

    @cached_property
    def change(self) -> Change:
        commits = self.commits
        if self.git is None or commits.head is None:
            return Change({}, {})
        end = commits.absent_head and self.git.commit(commits.absent_head)
        return read_change(self.git, commits.merge_base or commits.head, end, self.listing.untracked)

    @cached_property
    def files(self) -> paths.RepoFiles:
        """Tracked and unignored files, as the change leaves them."""
        deleted = {path for path, status in self.change.status.items() if status == "D"}
        return paths.RepoFiles((self.listing.tracked - deleted).union(self.listing.untracked, self.change.present))

    @cached_property
    def documentation_only(self) -> bool:
        """An empty change is not documentation, and neither is one that cannot be seen whole."""
        if not (self.commits.base and self.change.status) or self.commits.absent_head:
            return False
        patterns = self.config.documentation
        untracked = (path for path in self.listing.untracked if paths.may_affect_tests(path, self.environment.ci))
        work = {*self.change.status, *(path for path in untracked if path != self.config.path)}
        return all(map(paths.is_documentation if patterns is None else paths.matcher(patterns), work))

    @property
    def side_channel(self) -> TextIO:
        """Where annotations and markers go: JSON or Markdown must be alone on stdout, and the runner reads both."""
        return sys.stdout if self.options.format in ("", "text") else sys.stderr

    @property
    def has_github(self) -> bool:
        return bool(self.environment.token)

    def forget(self, *gatherers: Callable[..., Any]) -> None:
        """Drop facts that were gathered `once` and are no longer true."""
        for gather in gatherers:
            self.memory.pop(gather, None)

    def look_ahead(self) -> None:
        if self.git and (start := self.commits.merge_base or self.commits.head):
            ask_ahead(self.git, start)

    def close(self) -> None:
        self.reader.close()
        if self.git:
            self.git.drop_unasked()

    def look_again(self) -> None:
        """After commands have run, the checkout may hold new files."""
        for name in ("listing", "change", "files", "_last_edit"):
            self.__dict__.pop(name, None)
        self.memory = {gather: fact for gather, fact in self.memory.items() if gather in _LASTING}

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
        if found := expand(pattern, folder or self.cwd):
            return found
        fix = f"Write the {what} before Gate runs, or correct the path: it starts at the working directory."
        raise GateError("no-match", f"no {what} matches `{pattern}`", fix)

    def vouch_for(self, report: Path) -> None:
        """Refuse a report that the change commits into Gate's own folder, or that describes older code."""
        name = self.name_of(report)
        if self.out != self.root and report.is_relative_to(self.out) and self.change.commits(name):
            fix = "Remove it from the commit; evidence must come from a run."
            raise GateError("untrusted-evidence", "this change commits it into Gate's output folder", fix, name)
        is_inherited = self.environment.ci and name in self.listing.tracked and not self.change.touches(name)
        if is_inherited and (source := next(filter(paths.language, self.change.status), None)):
            cause = f"tracked, and the same as before the change touched `{source}`"
            raise GateError("stale-report", cause, "Remove it from git, and have the tests write it.", name)
        # In CI a fresh checkout is newer than every downloaded report.
        if not self.environment.ci and report.stat().st_mtime < self._last_edit[0]:
            cause = f"older than `{self._last_edit[1]}`, which the change edits"
            raise GateError("stale-report", cause, "Run the tests again.", name)

    @cached_property
    def _last_edit(self) -> tuple[float, str]:
        change = self.change
        sources = {
            path: file.stat()
            for path in change.present
            if paths.language(path) and (file := self.root / path).is_file()
        }
        # Moving a file keeps its modification time.
        edits = ((one.st_ctime if path in change.renamed_from else one.st_mtime, path) for path, one in sources.items())
        return max(edits, default=(0.0, ""))

    def output(self, name: str) -> Path:
        """A path in the output folder, which is made on first use and ignores itself in git."""
        if self.options.out and self.repo_path(self.out / name) in self.listing.tracked:
            raise GateError(
                "io-error", "a tracked file is never replaced; choose another `out`", file=self.name_of(self.out / name)
            )
        make_folder(self.out)
        marker = self.out / ".gitignore"
        # A folder that holds the user's own files must not start ignoring new ones.
        if not marker.exists() and not self.cwd.is_relative_to(self.out) and not self._tracks_out():
            write_atomic(marker, "*\n")
        return self.out / name

    def _tracks_out(self) -> bool:
        inside = self.repo_path(self.out)
        return bool(self.git and inside and any(self.out.iterdir()) and self.git.attempt("ls-files", inside).stdout)


def expand(pattern: str, folder: Path) -> list[Path]:
    """The files that a glob names, in a fixed order. A name that exists is taken as it is."""
    pattern = pattern.replace("\\", "/")
    exact = (folder / pattern).exists()
    names = [pattern] if exact else glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    found = sorted({Path(os.path.normpath(folder / name)) for name in names})
    return [path for path in found if not path.is_dir()]


def once(gather: Callable[[Session], Fact]) -> Callable[[Session], Fact]:
    """Gather a fact once for all checks. A failure is remembered too, so it costs one attempt."""

    @wraps(gather)
    def remembered(session: Session) -> Fact:
        if remembered not in session.memory:
            try:
                session.memory[remembered] = gather(session)
            except GateError as error:
                session.memory[remembered] = error
        fact: Fact | GateError = session.memory[remembered]
        if isinstance(fact, GateError):
            raise fact
        return fact

    return remembered


def once_for_good(gather: Callable[[Session], Fact]) -> Callable[[Session], Fact]:
    """Like `once`, for a fact that running the project's commands cannot change, such as GitHub's."""
    remembered = once(gather)
    _LASTING.add(remembered)
    return remembered
