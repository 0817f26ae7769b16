"""Gives a temporary checkout the content of its Git LFS files, from the user's own store."""

import shutil

from gate.core.model import GateError
from gate.repo.git import FETCH_TIMEOUT_SECONDS, Git
from gate.repo.history import History


def fill_pointers(tree: Git, history: History, commit: str) -> None:
    """A file stays a pointer only if it is one for the user too: a test that failed on it would seem an old failure."""
    source = history.git
    store = source.git_dir / source.text("config", "--default=lfs", "lfs.storage")
    if not (store.is_dir() and shutil.which("git-lfs")):
        return
    users = _has_content(source)
    if users and not any(users.values()):
        return
    tree.run("lfs", "install", "--local", "--skip-repo")
    tree.run("config", "lfs.storage", store.as_posix())

    def fill() -> list[str]:
        """Return the files that the store lacks."""
        tree.run("lfs", "checkout")
        return [path for path, is_whole in _has_content(tree).items() if not is_whole and users.get(path, True)]

    if (missing := fill()) and history.may_fetch:
        source.attempt(
            "lfs", "fetch", f"--include={','.join(missing)}", "origin", commit, timeout=FETCH_TIMEOUT_SECONDS
        )
        missing = fill()
    if missing:
        fix = f"Run `git lfs fetch origin {commit}` before Gate."
        raise GateError("git-failed", f"Git LFS has not downloaded `{missing[0]}` as it is at {commit[:7]}", fix)


def _has_content(git: Git) -> dict[str, bool]:
    rows = (line.split(" ", 2) for line in git.text("lfs", "ls-files").splitlines())
    return {path: mark == "*" for _, mark, path in rows}
