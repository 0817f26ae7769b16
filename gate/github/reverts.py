"""Takes out of a release what was merged into it and then reverted."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from gate.github.api.pulls import commit_messages
from gate.github.model import PullRequest
from gate.github.pulls import Commit
from gate.github.references import NUMBER, closed_by_commit
from gate.github.remote import Remote
from gate.repo.git import Git

_REVERTS_COMMIT = re.compile(r"^(?:\* |\s*)This reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)
# The subject of a revert quotes the old one, with any keyword that closed an issue.
_QUOTED_SUBJECT = re.compile(r'^(?:\* )?Revert ".*"', re.MULTILINE)
_DIFF = "diff-tree -r --unified=0 --text --no-renames --output-indicator-old=< --output-indicator-new=>"

Reverts = dict[str, set[str]]  # for a commit, those that say they revert it


class Remainder(NamedTuple):
    pulls: dict[int, PullRequest]
    commits: list[Commit]
    inexact: dict[str, float]  # the pull requests and commits that left with only this share of their lines undone


def without_reverted(remote: Remote, pulls: Mapping[int, PullRequest], commits: Sequence[Commit]) -> Remainder:
    """A pull request stays while any of its commits does, and comes back when its revert is reverted."""
    git, reverts = remote.checkout.history.git, _claimed_reverts(remote, pulls, commits)
    touched = (pull for pull in pulls.values() if pull.merge_commit in reverts or pull.head in reverts)
    owned = {pull.number: _commits_of(remote, pull, commits) for pull in touched}
    gone = {number: own for number, own in owned.items() if _is_claimed(git, own, reverts)}
    in_pulls = set(chain.from_iterable(gone.values()))
    loose = (commit for commit in commits if commit.id in reverts and commit.id not in in_pulls)
    repository = remote.client.repository
    closing = {commit.id[:7]: [commit.id] for commit in loose if closed_by_commit(commit.message, repository)}
    undone, inexact = set(reverts), {}
    for name, own in ({f"#{number}": own for number, own in gone.items()} | closing).items():
        # Anyone can type the message, so the diff decides. After a conflict an honest revert differs too.
        share = _share_undone(git, own, {revert for commit in own for revert in reverts.get(commit, ())})
        if not share:
            undone.difference_update(own)
        elif share < 1:
            inexact[name] = share
    kept = (commit for commit in commits if commit.id not in undone)
    return Remainder(
        {number: pull for number, pull in pulls.items() if number not in gone or undone.isdisjoint(gone[number])},
        [commit._replace(message=_QUOTED_SUBJECT.sub("", commit.message)) for commit in kept],
        inexact,
    )


def _claimed_reverts(remote: Remote, pulls: Mapping[int, PullRequest], commits: Sequence[Commit]) -> Reverts:
    by_merge = {pull.merge_commit: pull for pull in pulls.values()}
    by_prefix = {commit.id[:7]: commit.id for commit in commits}
    reverts: Reverts = {}
    for commit in (commit for commit in commits if commit.id not in reverts):  # newest first
        for name in _REVERTS_COMMIT.findall(commit.message):
            if by_prefix.get(name[:7], "").startswith(name):
                for target in _brought_by(remote, by_prefix[name[:7]]):
                    reverts.setdefault(target, set()).add(commit.id)
        if (pull := by_merge.get(commit.id)) and (reverted := pulls.get(_reverted_pull(remote, pull))):
            own = _commits_of(remote, pull, commits)
            for target in _commits_of(remote, reverted, commits):
                reverts.setdefault(target, set()).update(own)
    return reverts


def _share_undone(git: Git, own: Sequence[str], reverts: Collection[str]) -> float:
    """How many of the lines that these commits add or remove the reverts take out or put back."""
    start = own[0] if len(git.parents(own[0])) > 1 else own[-1]
    made = _edits(git, f"{start}^", own[0])
    undone = sum((_edits(git, revert, f"{revert}^") for revert in reverts), Counter[bytes]())
    return (made & undone).total() / made.total() if made else 1


def _edits(git: Git, old: str, new: str) -> Counter[bytes]:
    """Added and removed lines, each with its file's name. The folder may have been renamed meanwhile."""
    files = (part.partition(b"\n") for part in git.run(*_DIFF.split(), old, new, "--").split(b"\ndiff --git "))
    named = ((header.rpartition(b"/")[2], body) for header, _, body in files)
    return Counter(name + line for name, body in named for line in re.findall(rb"(?m)^[<>].*\S", body))


def _reverted_pull(remote: Remote, pull: PullRequest) -> int:
    """GitHub's Revert button writes this description, which outlives a squash."""
    found = re.match(rf"(?i)Reverts {re.escape(remote.client.repository)}#({NUMBER})\s*(?:\n|$)", pull.body)
    return int(found[1]) if found else 0


def _is_claimed(git: Git, own: Sequence[str], reverts: Reverts) -> bool:
    """Whether every commit of a pull request is said to be reverted. Its merge commit need not be."""
    return bool(own) and all(commit in reverts for commit in own[len(git.parents(own[0])) > 1 :])


def _brought_by(remote: Remote, commit: str) -> list[str]:
    """The commit and, for a merge, those of the merged branch."""
    return remote.checkout.history.git.attempt("rev-list", commit, f"^{commit}^", "--").stdout.decode().split()


def _commits_of(remote: Remote, pull: PullRequest, commits: Sequence[Commit]) -> list[str]:
    """Those that merging it made, newest first. A rebase gives them new ids, so their subjects have to tell."""
    last = next((commit for commit in commits if commit.id == pull.merge_commit), None)
    if last is None:
        return []
    if len(brought := _brought_by(remote, last.id)) > 1 or last.named_pull == pull.number:
        return brought
    own = commit_messages(remote.client, [pull.number]).get(pull.number, [])[1:]
    log = remote.checkout.history.git.text("rev-list", "--first-parent", f"--max-count={len(own)}", last.id, "--")
    earlier, subjects = set(log.split()) - {last.id}, set(map(_subject, own))
    rebased = [commit.id for commit in commits if commit.id in earlier and _subject(commit.message) in subjects]
    return [last.id, *rebased]


def _subject(message: str) -> str:
    return message.partition("\n")[0].strip()
