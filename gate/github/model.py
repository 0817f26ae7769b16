"""What is shipping: pull requests, and the issues that they close. Times are GitHub's ISO 8601 strings."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gate.core.model import NOTHING


class PullRequest(NamedTuple):
    number: int
    is_open: bool
    head: str  # its last commit
    head_branch: str
    base_branch: str
    from_fork: bool
    merged_at: str | None
    merge_commit: str | None
    # The fields above decide whether it belongs to a change. The rest are read only if it may.
    title: str = ""
    body: str = ""
    author: str = ""  # a login; empty for a deleted account
    url: str = ""
    created_at: str = ""
    linked: tuple[int, ...] = ()  # this repository's issues that GitHub itself links to it


class Issue(NamedTuple):
    number: int
    title: str
    body: str
    url: str
    edited_at: str | None  # the body's last edit
    pulls: tuple[int, ...] = ()  # those that close it; empty when only a direct commit does


class Bundle(NamedTuple):
    pulls: Sequence[PullRequest] = ()  # by number; a release's own pull request is not among them
    issues: Sequence[Issue] = ()  # by number
    own: PullRequest | None = None  # the pull request under review, of either kind
    absent_issues: Sequence[int] = ()  # numbers that the change says it closes, and that name nothing
    inexact_reverts: Mapping[str, float] = NOTHING  # what left as reverted, with the share of its lines undone

    @property
    def all_pulls(self) -> list[PullRequest]:
        """With a release's own."""
        return list({pull.number: pull for pull in (*self.pulls, self.own) if pull}.values())
