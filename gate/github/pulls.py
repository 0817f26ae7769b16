"""Which pull requests a run is about, whatever its event, and the commits between base and head."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from gate.core.model import GateError
from gate.github.api import connect
from gate.github.references import NUMBER, pull_number
from gate.session import Session, once_for_good

if TYPE_CHECKING:
    from gate.github.api.pulls import Brief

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


def has_landed(session: Session) -> bool:
    """The commit is the result of merging, and no pull request's head."""
    return session.event.name in ("push", "merge_group")


def judged_commit(session: Session) -> str:
    """A pull request's head rather than its test merge; otherwise the checkout."""
    return session.event.head or session.commits.head or ""


def head_branch(session: Session) -> str | None:
    payload = session.event.payload or {}
    named = (
        payload.get("pull_request", {}).get("head", {}).get("ref")
        or payload.get("workflow_run", {}).get("head_branch")
        or payload.get("ref")
    )
    if not named and session.git:
        named = session.git.attempt("symbolic-ref", "--quiet", "HEAD").stdout.decode(errors="replace").strip()
    return str(named).removeprefix("refs/heads/") if named else None


def base_branch(session: Session) -> str | None:
    """The name of the branch that the change is bound for, where it has one."""
    event, payload = session.event, session.event.payload or {}
    named = (
        session.options.base
        or payload.get("pull_request", {}).get("base", {}).get("ref")
        or payload.get("merge_group", {}).get("base_ref")
        or (event.name == "push" and event.base and payload.get("ref"))
        or session.config.default_branch
        or event.default_branch
    )
    return str(named).removeprefix("refs/heads/").removeprefix("origin/") if named else None


def list_commits(session: Session, *limits: str) -> list[Commit]:
    """From the base to the head, newest first. `limits` are further arguments of `git log`."""
    base, head = session.commits.base, session.commits.absent_head or session.commits.head
    if not (base and head):
        fix = "Name the branch that this change ships to with `base`, or its pull requests with `prs`."
        raise GateError("unknown-base", "without a base, what is shipping cannot be known", fix)
    session.history.complete(base, head)
    options = ("-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %ct %B", f"--max-count={MAX_COMMITS + 1}")
    log = session.history.git.run("log", *options, f"{base}..{head}", *limits, "--").decode(errors="replace")
    records = [record.split(" ", 2) for record in log.split("\0")[:-1]]
    if len(records) > MAX_COMMITS:
        fix = "Check `base`, or name the pull requests with `prs`."
        raise GateError("input-too-large", f"more than {MAX_COMMITS:,} commits lie between base and head", fix)
    return [Commit(commit, int(time or 0), message) for commit, time, message in records]


@once_for_good
def reviewed_pulls(session: Session) -> Sequence[int]:
    """The pull request under review; for a push or a merge queue, those that it lands directly."""
    if session.event.pull_number:
        return [session.event.pull_number]
    if not judged_commit(session):
        return []
    if session.event.name == "merge_group":
        return _queued(session)
    return (session.event.name == "push" and _pushed(session)) or _open(session)


def _queued(session: Session) -> list[int]:
    named = [commit.named_pull for commit in list_commits(session, "--first-parent")]
    last = _QUEUED.search(session.event.payload["merge_group"].get("head_ref", ""))
    if last and len(named) == 1:
        return [int(last[1])]
    from gate.github.api.pulls import still_open

    # A rebasing queue keeps the authors' own subjects, which may name anything.
    others = still_open(connect(session), filter(None, named))
    return sorted({*others, int(last[1])} if last else others)


def _pushed(session: Session) -> list[int]:
    from gate.github.api.pulls import pulls_holding

    listed = list_commits(session, "--first-parent")[:_NEWEST_PUSHED] if session.commits.base else ()
    commits = {commit.id for commit in listed} or {judged_commit(session)}
    held = pulls_holding(connect(session), sorted(commits))
    return sorted({pull.number for pulls in held.values() for pull in pulls if pull.merge_commit in commits})


def _open(session: Session) -> list[int]:
    from gate.github.api.pulls import open_pulls_from, pulls_holding

    github, commit, branch = connect(session), judged_commit(session), head_branch(session)
    found = open_pulls_from(github, branch) if branch else pulls_holding(github, [commit]).get(commit, [])

    def is_this_work(pull: "Brief") -> bool:
        # On a laptop the branch may be ahead of, or behind, what was pushed.
        by_name = pull.head_branch == branch and not (pull.from_fork or session.event.name)
        return pull.is_open and (pull.head == commit or by_name)

    target = base_branch(session)
    ranked = sorted((pull.base_branch != target, pull.number) for pull in found if is_this_work(pull))
    return [number for _, number in ranked[:1]]
