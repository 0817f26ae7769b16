"""Temporary checkouts of other commits.

Each is a repository of its own that borrows the user's objects. Unlike `git worktree add`, that leaves no trace in the
user's repository and shares no branch, stash or hook with it, whatever is run inside or however the run ends.
"""

import math
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from gate.core import paths
from gate.core.files import write_atomic
from gate.core.fingerprint import digest_of
from gate.repo.checkout import Checkout
from gate.repo.freshness import uncommitted, untracked_work
from gate.repo.git import Git
from gate.repo.lfs import fill_pointers

_COMMITTER = ("-c", "user.name=Gate", "-c", "user.email=gate@localhost")
_COMPILED = ("so", "pyd", "dylib", "dll", "node", "wasm")
_CACHES = ("__pycache__/", "node_modules/", "target/", ".gradle/", ".venv/")
MAX_LENT_BYTES = 64 << 20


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


def lendable(checkout: Checkout, data: bool = True, code: bool = True) -> dict[str, float]:
    """Ignored files among tracked ones, which a build has put there and the tests may need, with when each changed.

    A generated version number is always lent. Other code, and compiled modules, suit only the head's source.
    """
    found = checkout.history.git.fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    files = {}
    for path in (path for path in found if not path.endswith("/")):
        is_code = paths.language(path) or paths.ending(path) in _COMPILED
        if re.search(r"(?:^|/)_*version_*\.py$", path) or (code if is_code else data and not paths.is_output(path)):
            with suppress(FileNotFoundError):  # a test may have just removed it
                if (status := (checkout.root / path).lstat()).st_size < MAX_LENT_BYTES:
                    files[path] = status.st_mtime
    return files


class Worktree:
    def __init__(self, checkout: Checkout, scratch: Path) -> None:
        self.checkout, self.scratch = checkout, scratch
        # Some runners put the folder's name in their test ids.
        self.root = scratch / "tree" / (checkout.root.name or "repository")
        self.store = scratch / "reports"  # for copies that need not outlive the checkout
        self.cwd = self.root / checkout.cwd.relative_to(checkout.root)
        self.git = Git(self.root, trusted=True, isolated=True)
        self._kept, self._written, self._is_clean = frozenset[str](), set[str](), True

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
        fill_pointers(self.git, self.checkout.history, commit)

    def copy_head(self) -> None:
        """Check out the user's work, with what is not committed yet."""
        now = self.checkout
        self.switch(now.commits.head or "")
        self.overlay([*uncommitted(now), *(path for path in untracked_work(now) if path in now.listing.untracked)])

    def lend_ignored(self, data: bool = True, code: bool = False, older_than: float = math.inf) -> None:
        for path, changed in lendable(self.checkout, data, code).items():
            target = self.root / path
            if changed < older_than and target.parent.is_dir() and not target.exists():
                self.overlay([path])

    def write(self, files: Mapping[str, bytes | None]) -> None:
        """None removes a file. One that is right already keeps its bytecode."""
        self._written.update(files)
        for path, content in files.items():
            target = self.root / path
            is_same = not target.is_symlink() and target.is_file() and target.read_bytes() == content
            if not is_same and target.parent.resolve().is_relative_to(self.root):
                if target.is_symlink() or content is None:
                    target.unlink(missing_ok=True)
                if content is not None:
                    write_atomic(target, content)
                # Python trusts bytecode if the source has the same size and was written in the same second.
                for bytecode in target.parent.glob(f"__pycache__/{target.stem}.*"):
                    bytecode.unlink()

    def keep_untracked(self) -> None:
        """What is here now, such as installed dependencies, is to survive `clean`."""
        self._kept, self._is_clean = self._untracked(), True

    def clean(self) -> None:
        """Before a run: remove what earlier ones left behind. Bytecode and build caches only make it quicker."""
        for path in () if self._is_clean else self._untracked() - self._kept:
            if not path.endswith(_CACHES) and not any(file.startswith(path) for file in self._written):
                (_remove if path.endswith("/") else Path.unlink)(self.root / path)
        self._is_clean = False

    def _untracked(self) -> frozenset[str]:
        """With ignored ones. A folder stands for what it holds."""
        return frozenset(self.git.fields("ls-files", "-z", "--others", "--directory"))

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
