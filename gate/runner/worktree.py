"""Temporary checkouts of other commits.

Each is a repository of its own that borrows the user's objects. Unlike `git worktree add`, that leaves no trace in the
user's repository and shares no branch, stash or hook with it, whatever is run inside or however the run ends.
"""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gate.core.fingerprint import digest_of
from gate.repo.checkout import Checkout
from gate.repo.git import Git

_COMMITTER = ("-c", "user.name=Gate", "-c", "user.email=gate@localhost")


def _prefix(checkout: Checkout) -> str:
    return f"gate-{digest_of(str(checkout.root))[:8]}-"


@contextmanager
def scratch_folder(checkout: Checkout) -> Iterator[Path]:
    """A temporary folder whose name says who owns it, so that `remove_abandoned` can tell when it is abandoned."""
    folder = Path(tempfile.mkdtemp(prefix=f"{_prefix(checkout)}{os.getpid()}-")).resolve()
    try:
        yield folder
    finally:
        _remove(folder)


def remove_abandoned(checkout: Checkout) -> None:
    """Remove what a killed run left behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_prefix(checkout)}*-*"):
        owner = folder.name.split("-")[2]
        if owner.isdecimal() and not _is_running(int(owner)):
            _remove(folder)


def _is_running(pid: int) -> bool:
    if sys.platform == "win32":  # there, signal 0 would end the process
        return True
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.is_dir() and not folder.is_symlink():  # Go's module cache and git's objects are read-only
        for parent, folders, names in os.walk(folder):
            for path in (Path(parent, name) for name in folders + names):
                with suppress(OSError):
                    if not path.is_symlink():
                        path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)


class Worktree:
    def __init__(self, checkout: Checkout, scratch: Path) -> None:
        self.checkout, self.scratch = checkout, scratch
        # Some runners put the folder's name in their test ids.
        self.root = scratch / "tree" / (checkout.root.name or "repository")
        self.store = scratch / "reports"  # for copies that need not outlive the checkout
        self.cwd = self.root / checkout.cwd.relative_to(checkout.root)
        self.git = Git(self.root, trusted=True, isolated=True)

    def create(self) -> None:
        """Start afresh. Commits made here earlier survive, since their objects are kept beside the checkout."""
        source, objects = self.checkout.history.git, self.scratch / "objects"
        _remove(self.root)
        self.root.mkdir(parents=True)
        self.git.run(
            "init", "--quiet", "--template=", f"--object-format={source.text('rev-parse', '--show-object-format')}"
        )
        own = self.root / ".git"
        for folder in (own / "info", own / "objects/info", objects):
            folder.mkdir(parents=True, exist_ok=True)
        borrowed = "\n".join(folder.as_posix() for folder in (source.git_dir / "objects", objects))
        (own / "objects/info/alternates").write_bytes(os.fsencode(borrowed))
        (own / "info/exclude").write_bytes(b".venv\nvenv\nnode_modules\n")  # links to what the user has installed
        # Builds that take their version from tags need them.
        (own / "packed-refs").write_bytes(source.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"))
        if boundary := source.shallow_commits:
            (own / "shallow").write_bytes("".join(f"{commit}\n" for commit in boundary).encode())

    def commit(self, parent: str) -> str:
        """Record the files as they are now."""
        self.git.run("add", "--all")
        commit = self.git.text(
            *_COMMITTER, "commit-tree", "--no-gpg-sign", "-m", "Work", "-p", parent, self.git.text("write-tree")
        )
        for loose in self.root.glob(".git/objects/??/*"):
            kept = self.scratch / "objects" / loose.parent.name / loose.name
            kept.parent.mkdir(exist_ok=True)
            loose.replace(kept)
        return commit

    def switch(self, commit: str, keep_ignored: bool = False) -> None:
        """Check out a commit, with nothing left of the one before but, if asked, installed dependencies."""
        self.git.run("-c", f"core.hooksPath={os.devnull}", "checkout", "--quiet", "--force", "--detach", commit)
        self.git.run("clean", "-ffdq" if keep_ignored else "-ffdxq")

    def overlay(self, paths: Iterable[str]) -> None:
        """Make these files as they are in the user's working tree."""
        for path in paths:
            source, target = self.checkout.root / path, self.root / path
            if not target.parent.resolve().is_relative_to(self.root):
                continue  # the way there is a link that leaves the checkout
            if target.is_file() or target.is_symlink():
                target.unlink()
            if source.is_file() or source.is_symlink():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, target, follow_symlinks=False)


@contextmanager
def temporary_worktree(checkout: Checkout) -> Iterator[Worktree]:
    with scratch_folder(checkout) as scratch:
        worktree = Worktree(checkout, scratch)
        worktree.create()
        yield worktree
