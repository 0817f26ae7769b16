"""Takes out of a release what was merged into it and then reverted."""

import re
from collections.abc import Mapping, Sequence

from gate.github.api.pulls import commit_messages
from gate.github.model import PullRequest
from gate.github.pulls import Commit
from gate.github.references import NUMBER
from gate.github.remote import Remote

_REVERTS_COMMIT = re.compile(r"^(?:\* |\s*)This reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)
# The subject of a revert quotes the old one, with any keyword that closed an issue.
_QUOTED_SUBJECT = re.compile(r'^(?:\* )?Revert ".*"', re.MULTILINE)


def without_reverted(
    remote: Remote, pulls: Mapping[int, PullRequest], commits: Sequence[Commit]
) -> tuple[dict[int, PullRequest], list[Commit]]:
    """A pull request stays while any of its commits does, and comes back when its revert is reverted."""
    by_merge = {pull.merge_commit: pull for pull in pulls.values()}
    by_prefix = {commit.id[:7]: commit.id for commit in commits}
    undone: set[str] = set()
    for commit in (commit for commit in commits if commit.id not in undone):  # newest first
        for name in _REVERTS_COMMIT.findall(commit.message):
            if by_prefix.get(name[:7], "").startswith(name):
                undone.update(_brought_by(remote, by_prefix[name[:7]]))
        if (pull := by_merge.get(commit.id)) and (reverted := pulls.get(_reverted_pull(remote, pull))):
            undone.update(_commits_of(remote, reverted, commits))
    merged = (pull for pull in pulls.values() if undone and pull.merge_commit)
    touched = [pull for pull in merged if pull.merge_commit in undone or pull.head in undone]
    gone = {pull.number for pull in touched if _is_undone(remote, pull, commits, undone)}
    kept = (commit for commit in commits if commit.id not in undone)
    return (
        {number: pull for number, pull in pulls.items() if number not in gone},
        [commit._replace(message=_QUOTED_SUBJECT.sub("", commit.message)) for commit in kept],
    )


def _reverted_pull(remote: Remote, pull: PullRequest) -> int:
    """GitHub's Revert button writes this description, which outlives a squash."""
    found = re.match(rf"(?i)Reverts {re.escape(remote.client.repository)}#({NUMBER})\s*(?:\n|$)", pull.body)
    return int(found[1]) if found else 0


def _is_undone(remote: Remote, pull: PullRequest, commits: Sequence[Commit], undone: set[str]) -> bool:
    own = _commits_of(remote, pull, commits)
    is_merge = len(remote.checkout.history.git.parents(own[0])) > 1 if own else False
    return bool(own) and undone.issuperset(own[is_merge:])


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
    return [
        last.id,
        *(commit.id for commit in commits if commit.id in earlier and _subject(commit.message) in subjects),
    ]


def _subject(message: str) -> str:
    return message.partition("\n")[0].strip()
