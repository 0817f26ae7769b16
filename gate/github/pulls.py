"""Which pull requests a run is about, whatever its event, and the commits between base and head."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gate.core.model import GateError
from gate.github.api.pulls import open_pulls_from, pulls_holding, still_open
from gate.github.model import PullRequest
from gate.github.references import NUMBER, pull_number
from gate.github.remote import Remote

MAX_COMMITS = 20_000
_NEWEST_PUSHED = 100
_QUEUED = re.compile(rf"/pr-({NUMBER})-[0-9a-f]+$")


class Commit(NamedTuple):
    id: str
    time: int  # the committer's
    message: str

    @property
    def named_pull(self) -> int | None:
        return pull_number(self.message.partition("\n")[0])


def list_commits(remote: Remote, *limits: str) -> list[Commit]:
    """From the base to the head, newest first. `limits` are further arguments of `git log`."""
    base, head = remote.checkout.commits.base, remote.checkout.commits.absent_head or remote.checkout.commits.head
    if not (base and head):
        fix = "Name the branch that this change ships to with `base`, or its pull requests with `prs`."
        raise GateError("unknown-base", "without a base, what is shipping cannot be known", fix)
    remote.checkout.history.complete(base, head)
    options = ("-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %ct %B", f"--max-count={MAX_COMMITS + 1}")
    log = remote.checkout.history.git.run("log", *options, f"{base}..{head}", *limits, "--").decode(errors="replace")
    records = [record.split(" ", 2) for record in log.split("\0")[:-1]]
    if len(records) > MAX_COMMITS:
        fix = "Check `base`, or name the pull requests with `prs`."
        raise GateError("input-too-large", f"more than {MAX_COMMITS:,} commits lie between base and head", fix)
    return [Commit(commit, int(time or 0), message) for commit, time, message in records]


@cache  # not `cached`: a brief request that failed must not answer for a patient one
def reviewed_pulls(remote: Remote) -> Sequence[int]:
    """The pull request under review; for a push or a merge queue, those that it lands directly."""
    if remote.event.pull_number:
        return [remote.event.pull_number]
    if not remote.judged_commit:
        return []
    if remote.event.name == "merge_group":
        return _queued(remote)
    return (remote.event.name == "push" and _pushed(remote)) or _open(remote)


def _queued(remote: Remote) -> list[int]:
    named = [commit.named_pull for commit in list_commits(remote, "--first-parent")]
    last = _QUEUED.search(remote.event.payload["merge_group"].get("head_ref", ""))
    if last and len(named) == 1:
        return [int(last[1])]
    # A rebasing queue keeps the authors' own subjects, which may name anything.
    others = still_open(remote.client, filter(None, named))
    return sorted({*others, int(last[1])} if last else others)


def _pushed(remote: Remote) -> list[int]:
    listed = list_commits(remote, "--first-parent")[:_NEWEST_PUSHED] if remote.checkout.commits.base else ()
    commits = {commit.id for commit in listed} or {remote.judged_commit}
    held = pulls_holding(remote.client, sorted(commits))
    return sorted({pull.number for pulls in held.values() for pull in pulls if pull.merge_commit in commits})


def _open(remote: Remote) -> list[int]:
    github, commit, branch = remote.client, remote.judged_commit, remote.head_branch
    found = open_pulls_from(github, branch) if branch else pulls_holding(github, [commit]).get(commit, [])

    def is_this_work(pull: PullRequest) -> bool:
        # Locally, the branch may be ahead of, or behind, what was pushed.
        by_name = pull.head_branch == branch and not (pull.from_fork or remote.event.name)
        return pull.is_open and (pull.head == commit or by_name)

    target = remote.base_branch
    ranked = sorted((pull.base_branch != target, pull.number) for pull in found if is_this_work(pull))
    return [number for _, number in ranked[:1]]
