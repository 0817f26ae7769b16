"""What is shipping: the pull requests between base and head, and the issues that they close."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from gate.core.cache import cached
from gate.core.model import GateError
from gate.core.words import some
from gate.github.api.pulls import READ_PULLS, commit_messages, pulls_holding, read_issues, read_pulls
from gate.github.merged import merged_pulls, unshipped
from gate.github.model import Bundle
from gate.github.pulls import Commit, list_commits, reviewed_pulls
from gate.github.references import NUMBER, closed_by_body, closed_by_commit, pull_number
from gate.github.remote import Remote
from gate.github.reverts import without_reverted

MAX_ISSUES = 5_000


@cached
def gather_bundle(remote: Remote) -> Bundle:
    requested = requested_pulls(remote)
    commits = [] if requested else list_commits(remote)
    if not (requested or commits or (remote.is_available and remote.event.pull_number)):
        return Bundle()
    github = remote.client
    reviewed = reviewed_pulls(remote)
    known = read_pulls(github, [*requested, *reviewed])
    if absent := [number for number in (*requested, *reviewed) if number not in known]:
        cause = f"{github.repository} shows no pull request {listed(absent)}"
        fix = f"Check the numbers in `prs`, and that the token has `{READ_PULLS.permission}`."
        raise GateError("github-not-found", cause, fix)
    own = known[reviewed[0]] if len(reviewed) == 1 else None
    if requested:
        pulls, inexact = {number: known[number] for number in requested}, dict[str, float]()
    else:
        commits = unshipped(remote, commits, own)
        pulls = known | merged_pulls(remote, commits, known)
        if own and len(pulls) > 1:  # it carries others, so it is a release
            del pulls[own.number]
        pulls, commits, inexact = without_reverted(remote, pulls, commits)
    bundle = Bundle([pulls[number] for number in sorted(pulls)], own=own, inexact_reverts=inexact)
    closers = _closers(remote, bundle, commits)
    if len(closers) > MAX_ISSUES:
        raise GateError("input-too-large", f"the change closes more than {MAX_ISSUES:,} issues", "Check `base`.")
    issues, absent = read_issues(github, closers)
    closed = [issue._replace(pulls=tuple(sorted(closers[issue.number]))) for issue in issues]
    return bundle._replace(issues=closed, absent_issues=absent)


def requested_pulls(remote: Remote) -> list[int]:
    words = re.findall(r"[^\s,;]+", remote.named_pulls)
    if bad := [word for word in words if not re.fullmatch(f"#?{NUMBER}", word)]:
        raise GateError("bad-option", f"`{bad[0]}` in `prs` is not a pull request's number", 'Write it as "12 15".')
    return sorted({int(word.lstrip("#")) for word in words})


def pulls_of_commits(remote: Remote, commits: Sequence[str]) -> Mapping[str, int]:
    """The pull request that brought each commit, where one is known: from GitHub, else from the commit's subject."""
    if not commits:
        return {}
    options = ("--no-walk=unsorted", "--no-show-signature", "--stdin", "-z", "--format=%H %s")
    log = remote.checkout.history.git.run("log", *options, stdin="\n".join(commits).encode()).decode(errors="replace")
    subjects = dict(record.split(" ", 1) for record in log.split("\0")[:-1])
    found = {commit: number for commit, subject in subjects.items() if (number := pull_number(subject))}
    with suppress(GateError), remote.client.optional(affects_verdict=False):
        for commit, pulls in pulls_holding(remote.client, subjects).items():
            # A commit's own pull request is merged before any release that carries it further.
            if merged := sorted((pull.merged_at, pull.number) for pull in pulls if pull.merged_at):
                found[commit] = merged[0][1]
            elif pulls:
                numbers = [pull.number for pull in pulls]
                found.setdefault(commit, min(numbers, key=lambda number: number != remote.event.pull_number))
    return found


def _closers(remote: Remote, bundle: Bundle, commits: Sequence[Commit]) -> dict[int, set[int]]:
    """For each issue that is closed, the pull requests that close it."""
    github, own, pulls = remote.client, bundle.own, bundle.all_pulls
    messages = commit_messages(github, requested_pulls(remote))  # the clone need not have their commits
    closers: dict[int, set[int]] = {}
    for pull in pulls:
        committed = closed_by_commit("\n".join(messages.get(pull.number, ())), github.repository)
        for number in (*pull.linked, *closed_by_body(pull.body, github.repository), *committed):
            closers.setdefault(number, set()).add(pull.number)
    closed = {commit.id: closed_by_commit(commit.message, github.repository) for commit in commits}
    by_commit = {commit: unclaimed for commit in closed if (unclaimed := set(closed[commit]) - closers.keys())}
    shipping = {pull.number for pull in pulls}
    owners = {pull.merge_commit: pull.number for pull in pulls}
    if own and len(shipping) == 1:
        owners |= dict.fromkeys(by_commit, own.number)
    owners |= pulls_of_commits(remote, [commit for commit in by_commit if commit not in owners]).items()
    for commit, numbers in by_commit.items():
        for number in numbers:
            closers.setdefault(number, set()).update(shipping & {owners.get(commit)})
    return closers


def listed(numbers: Sequence[int]) -> str:
    return some([f"#{number}" for number in numbers], 10)
