"""From commits to the merged pull requests that brought them, in few requests however they were merged."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice

from gate.core.model import GateError
from gate.github.api import pulls as queries
from gate.github.api.client import PAGE_SIZE
from gate.github.model import PullRequest
from gate.github.pulls import Commit, list_commits
from gate.github.remote import Remote

_CLOCK_SKEW_SECONDS = 600


def unshipped(remote: Remote, commits: list[Commit], own: PullRequest | None) -> list[Commit]:
    """A squashed or rebased release leaves its commits in `base..head` for ever. Its pull request says which."""
    if len(commits) < 2:
        return commits
    git, ids = remote.checkout.history.git, {commit.id for commit in commits}
    target = remote.base_branch or (own.base_branch if own else None)
    shipped = {
        f"^{pull.head}"
        for pull in queries.last_merged(remote.client, remote.head_branch, target)
        if pull.head in ids and pull.merge_commit and pull.merge_commit not in ids
        if not (own and pull.number == own.number)
        # A shallow clone may lack the release's commit; that it went into the base branch then has to do.
        if _in_base(remote, pull.merge_commit) or (git.shallow_commits and pull.base_branch == target)
    }
    return list_commits(remote, *sorted(shipped)) if shipped else commits


def merged_pulls(remote: Remote, commits: Sequence[Commit], known: Mapping[int, PullRequest]) -> dict[int, PullRequest]:
    """Those whose merge commit, squash or last rebased commit is among `commits`, or was cherry-picked into them."""
    github, ids = remote.client, {commit.id for commit in commits}
    seen: dict[int, PullRequest] = {}
    unsettled = commits
    with suppress(GateError):  # only a short cut: asking about each commit finds the same, or the real trouble
        seen, unsettled = _from_the_list(remote, commits)
    seen |= known
    held = queries.pulls_holding(github, [commit.id for commit in unsettled])
    numbers = {pull.number for pulls in held.values() for pull in pulls if pull.merge_commit in ids}
    named = {number for commit in commits if (number := commit.named_pull)}
    seen |= queries.read_pulls(github, sorted((numbers | named) - seen.keys()))
    return {
        number: pull
        for number, pull in seen.items()
        if pull.merge_commit in ids or (number in named and pull.merged_at and not _in_base(remote, pull.merge_commit))
    }


def _from_the_list(remote: Remote, commits: Sequence[Commit]) -> tuple[dict[int, PullRequest], Sequence[Commit]]:
    """For many commits, listing merged pull requests is cheaper than asking about each. Returns what is left to ask.

    A pull request is updated when it is merged, so a commit that is newer than the list's end needs no question.
    """
    seen: dict[int, PullRequest] = {}
    if len(commits) <= 2 * PAGE_SIZE:
        return seen, commits
    budget, read = len(commits) // PAGE_SIZE + 1, 0
    for page, since in islice(queries.merged_pulls(remote.client), budget):
        read += 1
        seen |= {pull.number: pull for pull in page}
        merges = {pull.merge_commit for pull in page}
        horizon = datetime.fromisoformat(since).timestamp() + _CLOCK_SKEW_SECONDS
        commits = [commit for commit in commits if commit.time <= horizon and commit.id not in merges]
        if len(commits) <= PAGE_SIZE:
            return seen, commits
    return seen, commits if read == budget else ()


def _in_base(remote: Remote, commit: str | None) -> bool:
    base = remote.checkout.commits.base
    return bool(commit and base and remote.checkout.history.git.is_ancestor(commit, base))
