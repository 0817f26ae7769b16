"""Whether evidence is fresh: it is stale when the work changed after it was made.

Evidence is dated in one of four ways: by a commit, by the commit that holds it, by a snapshot of the uncommitted
files, or by its modification time. Each function here answers what has changed since.
"""

import os
import posixpath
import re
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from gate.core import paths
from gate.core.cache import cached
from gate.core.files import file_digest
from gate.core.fingerprint import digest_of
from gate.core.model import GateError
from gate.repo.change import read_change
from gate.repo.checkout import Checkout
from gate.repo.git import Git

Snapshot = dict[str, str]  # a digest for each file that differs from HEAD

_WRITTEN_BY_GATE = r"review-tests\.html$|(?:^|/)(?:\.vibe-test/state|docs/vibe-test|completion-gate)/"
# Packaging and the building of manuals name documents without testing them.
_NOT_TESTED = r"(?:^|/)(?:setup|conf|noxfile)\.py$|\.config\.\w+$|^(?:docs?|scripts|\.github)/"


def code_among(checkout: Checkout, changed: Iterable[str]) -> list[str]:
    """The source files, tests and fixtures among these paths."""
    is_test = checkout.layout.is_test
    return [path for path in changed if paths.language(path) or (is_test(path) and not paths.is_output(path))]


def untracked_work(checkout: Checkout) -> list[str]:
    """Untracked files that are work and not output. In CI, earlier steps leave all sorts of files."""
    return [
        path
        for path in checkout.listing.untracked
        if not paths.is_by_product(path)
        and (
            paths.language(path)
            or checkout.layout.is_test(path)
            or not (checkout.environment.ci or paths.is_output(path))
        )
    ]


@cache
def changed_since(checkout: Checkout, commit: str, end: str | None = None) -> Mapping[str, str]:
    """Each path's status, from a commit to `end` or to the working tree."""
    untracked = frozenset[str]() if checkout.environment.ci else checkout.listing.untracked
    return read_change(checkout.history.git, commit, end, untracked).status


def uncommitted(checkout: Checkout) -> Mapping[str, str]:
    return changed_since(checkout, checkout.commits.head) if checkout.git and checkout.commits.head else {}


def changed_after_document(checkout: Checkout, document: str) -> list[str] | None:
    """What changed after the commit that gave a document its present content. None when no commit did."""
    head, reviewed = checkout.commits.head, checkout.event.head
    if not (commit := _commit_of(checkout, document)):
        return None
    # A pull request's test merge also brings in the base's newer work, which the document is not about.
    is_merge = reviewed and reviewed != head and checkout.history.git.is_ancestor(commit, reviewed)
    return list(changed_since(checkout, commit, reviewed if is_merge else None))


def undated(checkout: Checkout, document: str, work: Iterable[str]) -> list[str]:
    """The files of `work` that may have changed after a document was written, where git cannot say."""
    if commit := _commit_of(checkout, document):
        log = ("log", "-1", "-m", "--first-parent", "--root", "--format=", "--name-only", "--no-renames", "-z", commit)
        return sorted(set(work).intersection(checkout.history.git.fields(*log)))
    # In CI the document may have been downloaded, which makes it newer than the checkout.
    if checkout.environment.ci:
        return sorted(set(work))
    written = (checkout.root / document).stat().st_mtime
    return sorted({path for path in work if _edit_time(checkout, path) > written})


@cache
def _commit_of(checkout: Checkout, document: str) -> str | None:
    head = checkout.commits.head
    if not head or document not in checkout.listing.tracked or document in uncommitted(checkout):
        return None
    return checkout.history.last_commit_of(document, head)


def snapshot(checkout: Checkout) -> Snapshot:
    """The uncommitted work as it is right now."""
    now = checkout.refreshed()
    changed = {
        *untracked_work(now),
        *_untracked_data(now),
        *(path for path, status in uncommitted(now).items() if status != "?"),
    }
    own = f"{now.repo_path(now.out)}/"
    work = (path for path in sorted(changed) if not (path.startswith(own) or re.search(_WRITTEN_BY_GATE, path)))
    return {path: _fingerprint(now.root / path) for path in work}


def _untracked_data(checkout: Checkout) -> list[str]:
    """Untracked files that look like reports, but are read by the code: it names them, or they lie among their kind."""
    found = [path for path in checkout.listing.untracked if paths.is_output(path) and not paths.is_by_product(path)]
    if not (found and checkout.git) or checkout.environment.ci:
        return []
    kinds = {
        (posixpath.dirname(path), paths.ending(path))
        for path in checkout.listing.tracked
        if "/" in path and not paths.is_prose(path)
    }
    named = names_in_code(checkout, {posixpath.basename(path) for path in found})
    return [
        path
        for path in found
        if posixpath.basename(path) in named or (posixpath.dirname(path), paths.ending(path)) in kinds
    ]


def names_in_code(checkout: Checkout, names: Collection[str]) -> set[str]:
    """Those that a source file or a test holds in quotes, alone or at the end of a path."""
    patterns = "".join(
        f"{before}{name}{after}\n"
        for name in names
        for quote in "\"'`"
        for before, after in ((quote, quote), ("/", quote), (quote, "/"))
    )
    search = ("grep", "-z", "-o", "-I", "-F", "--no-color", "--no-line-number", "--no-column", "-f", "-")
    found = checkout.history.git.attempt(*search, stdin=os.fsencode(patterns)).stdout if names else b""
    hits = (line.partition("\0") for line in os.fsdecode(found).splitlines())
    return {text[1:-1] for path, _, text in hits if paths.language(path) and not re.search(_NOT_TESTED, path)}


def _fingerprint(path: Path) -> str:
    if (path / ".git").exists():  # a submodule
        inner = Git(path, isolated=True)
        files = inner.fields("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        work = {file: _fingerprint(path / file) for file in files if not paths.is_by_product(file)}
        return digest_of([inner.commit("HEAD"), inner.text("diff-index", "--cached", "HEAD"), work])
    return file_digest(path) + ("+x" if path.is_file() and path.stat().st_mode & stat.S_IXUSR else "")


def differing(then: Mapping[str, str], now: Mapping[str, str]) -> set[str]:
    """The paths on which two sets of digests disagree."""
    return set() if then == now else {path for path in {*then, *now} if then.get(path) != now.get(path)}


def changed_after_time(checkout: Checkout, time: float) -> str | None:
    """A file of code that was edited, moved or deleted after that time."""
    latest, path = _latest_edit(checkout, int(time))
    return path if latest > time else None


@cache
def _latest_edit(checkout: Checkout, since: int) -> tuple[float, str | None]:
    """Thousands of reports may have been written within one second."""
    return max([*_edit_times(checkout), *_committed_edit_times(checkout, since)], default=(0.0, None))


def require_fresh_report(checkout: Checkout, report: Path) -> None:
    """Refuse a report that the change commits into Gate's own folder, or that describes older code."""
    name, change = checkout.name_of(report), checkout.change
    if checkout.out != checkout.root and report.is_relative_to(checkout.out) and change.commits(name):
        fix = "Remove it from the commit; evidence must come from a run."
        raise GateError("untrusted-evidence", "this change commits it into Gate's output folder", fix, name)
    # In CI a fresh checkout is newer than every downloaded report, so only git can date one.
    if not checkout.environment.ci:
        if edited := changed_after_time(checkout, report.stat().st_mtime):
            raise GateError("stale-report", f"older than the last change to `{edited}`", "Run the tests again.", name)
    elif name in checkout.listing.tracked and not change.touches(name):
        for edited in code_among(checkout, change.status):
            cause = f"tracked, and the same as before the change touched `{edited}`"
            raise GateError("stale-report", cause, "Remove it from git, and have the tests write it.", name)


@cached
def _edit_times(checkout: Checkout) -> list[tuple[float, str]]:
    moved = set(checkout.change.renamed_from.values())
    return [(_edit_time(checkout, path), path) for path in code_among(checkout, checkout.change.status.keys() - moved)]


def _committed_edit_times(checkout: Checkout, since: int) -> Iterator[tuple[float, str]]:
    """With no base, committed work is not part of the change, so the log has to name it."""
    if checkout.git and checkout.commits.head == checkout.start:
        log = ("log", f"--since=@{since}", "--min-parents=1", "--format=", "--name-only", "--no-renames", "-z")
        yield from ((_edit_time(checkout, path), path) for path in code_among(checkout, set(checkout.git.fields(*log))))


def _edit_time(checkout: Checkout, path: str) -> float:
    file = checkout.root / path
    if file.exists():
        # Moving a file keeps its modification time.
        return file.stat().st_ctime if path in checkout.change.renamed_from else file.stat().st_mtime
    deleted = _deletion_time(checkout, next(folder for folder in file.parents if folder.is_dir()))
    if deleted and path not in uncommitted(checkout):
        return min(deleted, _commit_time(checkout) + 1)
    return deleted


@cached
def _commit_time(checkout: Checkout) -> int:
    return checkout.history.git.commit_time(checkout.commits.head or "HEAD")


@cache
def _deletion_time(checkout: Checkout, folder: Path) -> float:
    """Deleting a file dates its folder. So does writing a new report there, which leaves the deletion undated."""
    changed = folder.stat().st_mtime
    others = (path for path in folder.iterdir() if path.is_file() and path.stat().st_ctime >= changed)
    return 0.0 if any(checkout.name_of(path) not in checkout.listing.tracked for path in others) else changed
