"""Git, asked without changing the user's files, index or refs."""

import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from gate.core.environment import Environment
from gate.core.files import chown_to_owner
from gate.core.model import GateError
lazy from gate.repo.credentials import with_token

FETCH_TIMEOUT_SECONDS = 300
HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Without the first, even `git diff` rewrites the index.
_QUIET = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GIT_LFS_SKIP_SMUDGE": "1",  # a temporary checkout has no remote; see lfs.py
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_DIFF_OPTS": "",  # it would override -U0, even in plumbing
    "LC_ALL": "C",
}
_SETTINGS = ("-c", "core.quotePath=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=", "--stdin")


def _subcommand(args: Sequence[str]) -> str:
    return _subcommand(args[2:]) if args[0] == "-c" else args[0]


class Git:
    """One repository. In Actions the workspace belongs to another user, so it is `trusted` explicitly."""

    def __init__(
        self, root: Path, trusted: bool = False, isolated: bool = False, environment: Environment | None = None
    ) -> None:
        self.root, self.trusted = root, trusted
        self._environment = environment  # its token is for fetching
        self._needs_token = False
        # Inside a git hook these name the user's repository and index, whichever folder git runs in.
        self._env = {name: value for name, value in os.environ.items() if not (isolated and name in HOOK_VARIABLES)}
        if isolated:  # if its .git is deleted, git must not go on to some repository above
            self._env["GIT_CEILING_DIRECTORIES"] = str(root.parent)
        self._ahead: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    @classmethod
    def containing(cls, folder: Path, environment: Environment) -> Git | None:
        root = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
        return cls(root, environment.actions, environment=environment) if root else None

    def _start(self, args: tuple[str, ...], env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        # git checks the owner only of a repository that it has to find. Before 2.38 it ignores `-c safe.directory`.
        trust = (f"--git-dir={self.root / '.git'}", f"--work-tree={self.root}") if self.trusted else ()
        command, pipe = ["git", *_SETTINGS, *trust, *args], subprocess.PIPE
        try:
            return subprocess.Popen(
                command, cwd=self.root, env={**(env or self._env), **_QUIET}, stdin=pipe, stdout=pipe, stderr=pipe
            )
        except OSError as error:
            raise GateError("git-failed", f"cannot start git ({error.strerror})", "Install git.") from error

    def ask_ahead(self, *args: str) -> None:
        """Start a query on another core now; the first `attempt` with the same arguments gets its answer."""
        self._ahead[args] = self._start(args)

    def drop_unasked(self) -> None:
        while self._ahead:
            with self._ahead.popitem()[1] as process:
                process.kill()

    def attempt(
        self, *args: str, stdin: bytes | None = None, timeout: float | None = None, env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        with self._ahead.pop(args, None) or self._start(args, env) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired as error:
                raise GateError(
                    "git-failed", f"`git {_subcommand(args)}` timed out", "Check the network and try again."
                ) from error
            finally:
                process.terminate()  # unlike a kill, this lets git remove its lock files
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def run(self, *args: str, stdin: bytes | None = None) -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()
            raise GateError(
                "git-failed", f"`git {_subcommand(args)}` failed: {cause}", "Repair the checkout as git advises."
            )
        return done.stdout

    def text(self, *args: str) -> str:
        return self.run(*args).decode(errors="replace").strip()

    def fields(self, *args: str) -> list[str]:
        """The NUL-separated output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args)).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        """The commit that `revision` names, if the repository has it."""
        done = self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        if done.returncode > 1:
            self.run("rev-parse", "--git-dir")  # raises with git's reason when the repository itself is unusable
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def parents(self, commit: str) -> list[str]:
        # Read the object itself: in a shallow clone, revision syntax hides the parents.
        header = self.text("cat-file", "commit", commit).partition("\n\n")[0]
        return [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]

    def commit_time(self, commit: str) -> int:
        return int(self.text("rev-list", "--no-walk", "--timestamp", commit).split()[0])

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", "--end-of-options", older, newer).returncode == 0

    def merge_base(self, first: str, second: str) -> str | None:
        return self.attempt("merge-base", first, second).stdout.decode().strip() or None

    def file_at(self, commit: str, path: str) -> bytes | None:
        """A file's content at a commit, through symbolic links, or None when the commit has no such file."""
        reply = self.run("cat-file", "--batch", "--follow-symlinks", stdin=os.fsencode(f"{commit}:{path}\n"))
        header, _, content = reply.partition(b"\n")
        if header.split()[1:2] == [b"blob"]:
            return content[:-1]
        # A partial clone that cannot fetch the content also answers "missing", and so does a submodule.
        if header.endswith(b" missing") and self.run("ls-tree", commit, "--", path).split()[1:2] == [b"blob"]:
            raise GateError("git-failed", f"cannot read `{path}` at {commit[:7]}", "Check out without `filter`.")
        return None

    @cached_property
    def git_dir(self) -> Path:
        return self.root / self.text("rev-parse", "--git-common-dir")

    @property
    def shallow_commits(self) -> frozenset[str]:
        """The commits at which a shallow clone's history is cut."""
        boundary = self.git_dir / "shallow"
        return frozenset(boundary.read_text().split()) if boundary.exists() else frozenset()

    def fetch(self, *refspecs: str, depth: int) -> bool:
        """Download commits from origin. A full clone stays full. The token is used only if git fails without it."""
        limit = [f"--depth={depth}"] if self.shallow_commits else []
        wanted = os.fsencode("".join(f"{refspec}\n" for refspec in refspecs))

        def succeeds(env: Mapping[str, str]) -> bool:
            done = self.attempt(*_FETCH, *limit, "origin", stdin=wanted, timeout=FETCH_TIMEOUT_SECONDS, env=env)
            return done.returncode == 0

        with self.keeping_owner():
            if not self._needs_token and succeeds(self._env):
                return True
            if not (self._environment and self._environment.token and self._is_from(self._environment.server_url)):
                return False
            fetched = succeeds(with_token(self._env, self._environment))
            self._needs_token |= fetched
            return fetched

    def fetch_named(self, name: str) -> str | None:
        """Download a branch or tag of origin, and return its commit. No ref is left behind."""
        name, ref = name.removeprefix("origin/"), f"refs/gate-{os.getpid()}"
        if not any(self.fetch(f"+{source}:{ref}", depth=1) for source in (f"refs/heads/{name}", name)):
            return None
        try:
            return self.commit(ref)
        finally:
            self.run("update-ref", "-d", ref)

    @contextmanager
    def keeping_owner(self) -> Iterator[None]:
        """In the container git runs as root, and the runner could not remove what it writes."""
        started = time.time()
        try:
            yield
        finally:
            chown_to_owner(self.git_dir, started)

    def _is_from(self, server_url: str) -> bool:
        return self.attempt("remote", "get-url", "origin").stdout.startswith(f"{server_url}/".encode())
