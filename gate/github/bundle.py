"""What is shipping: the pull requests between base and head, and the issues that they close."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from gate.core.model import Finding, GateError
from gate.core.words import some
from gate.github.api import connect
from gate.github.model import Bundle, Issue
from gate.github.pulls import Commit, list_commits, reviewed_pulls
from gate.github.references import NUMBER, closed_by_body, closed_by_commit, pull_number
from gate.session import Session, once_for_good

MAX_ISSUES = 5_000


@once_for_good
def gather_bundle(session: Session) -> Bundle:
    requested = requested_pulls(session)
    commits = [] if requested else list_commits(session)
    if not (requested or commits or (session.has_github and session.event.pull_number)):
        return Bundle()
    github = connect(session)
    from gate.github.api.pulls import READ_PULLS, read_pulls
    from gate.github.merged import merged_pulls, unshipped

    reviewed = reviewed_pulls(session)
    known = read_pulls(github, [*requested, *reviewed])
    if absent := [number for number in (*requested, *reviewed) if number not in known]:
        cause = f"{github.repository} shows no pull request {_listed(absent)}"
        fix = f"Check the numbers in `prs`, and that the token has `{READ_PULLS.permission}`."
        raise GateError("github-not-found", cause, fix)
    own = known[reviewed[0]] if len(reviewed) == 1 else None
    if requested:
        pulls = {number: known[number] for number in requested}
    else:
        commits = unshipped(session, commits, own)
        pulls = known | merged_pulls(session, commits, known)
        if own and len(pulls) > 1:  # it carries others, so it is a release
            del pulls[own.number]
    bundle = Bundle([pulls[number] for number in sorted(pulls)], own=own)
    return bundle._replace(issues=_issues(session, _closers(session, bundle, commits)))


def gathered_bundle(session: Session) -> Bundle | None:
    """The bundle if something has needed it, at no further cost."""
    fact = session.memory.get(gather_bundle)
    return fact if isinstance(fact, Bundle) else None


def requested_pulls(session: Session) -> list[int]:
    words = re.findall(r"[^\s,;]+", session.options.prs)
    if bad := [word for word in words if not re.fullmatch(f"#?{NUMBER}", word)]:
        raise GateError("bad-option", f"`{bad[0]}` in `prs` is not a pull request's number", 'Write it as "12 15".')
    return sorted({int(word.lstrip("#")) for word in words})


def pulls_of_commits(session: Session, commits: Sequence[str]) -> Mapping[str, int]:
    """The pull request that brought each commit, where one is known: from GitHub, else from the commit's subject."""
    if not commits:
        return {}
    options = ("--no-walk=unsorted", "--no-show-signature", "--stdin", "-z", "--format=%H %s")
    log = session.history.git.run("log", *options, stdin="\n".join(commits).encode()).decode(errors="replace")
    subjects = dict(record.split(" ", 1) for record in log.split("\0")[:-1])
    found = {commit: number for commit, subject in subjects.items() if (number := pull_number(subject))}
    with suppress(GateError), connect(session).briefly():
        from gate.github.api.pulls import pulls_holding

        for commit, pulls in pulls_holding(connect(session), subjects).items():
            # A commit's own pull request is merged before any release that carries it further.
            if merged := sorted((pull.merged_at, pull.number) for pull in pulls if pull.merged_at):
                found[commit] = merged[0][1]
            elif pulls:
                numbers = [pull.number for pull in pulls]
                found.setdefault(commit, min(numbers, key=lambda number: number != session.event.pull_number))
    return found


def _closers(session: Session, bundle: Bundle, commits: Sequence[Commit]) -> dict[int, set[int]]:
    """For each issue that is closed, the pull requests that close it."""
    from gate.github.api.pulls import commit_messages

    github, own = connect(session), bundle.own
    pulls = [*bundle.pulls, *([own] if own else [])]
    messages = commit_messages(github, requested_pulls(session))  # the clone need not have their commits
    closers: dict[int, set[int]] = {}
    for pull in pulls:
        committed = closed_by_commit("\n".join(messages.get(pull.number, ())), github.repository)
        for number in (*pull.linked, *closed_by_body(pull.body, github.repository), *committed):
            closers.setdefault(number, set()).add(pull.number)
    by_commit = {
        commit.id: numbers
        for commit in commits
        if (numbers := set(closed_by_commit(commit.message, github.repository)) - closers.keys())
    }
    shipping = {pull.number for pull in pulls}
    owners = {pull.merge_commit: pull.number for pull in pulls}
    if own and len(shipping) == 1:
        owners |= dict.fromkeys(by_commit, own.number)
    owners |= pulls_of_commits(session, [commit for commit in by_commit if commit not in owners]).items()
    for commit, numbers in by_commit.items():
        for number in numbers:
            closers.setdefault(number, set()).update(shipping & {owners.get(commit)})
    return closers


def _issues(session: Session, closers: Mapping[int, set[int]]) -> list[Issue]:
    from gate.github.api.pulls import read_issues

    github = connect(session)
    if len(closers) > MAX_ISSUES:
        raise GateError("input-too-large", f"the change closes more than {MAX_ISSUES:,} issues", "Check `base`.")
    issues, absent = read_issues(github, closers)
    if absent:
        message = f"the change says that it closes {_listed(absent)}, which {github.repository} does not have"
        fix = "Correct the number. Another repository's issue is written `owner/name#12`."
        session.notes.append(Finding("github", "issue-not-found", "warning", _listed(absent), message, fix))
    return [issue._replace(pulls=tuple(sorted(closers[issue.number]))) for issue in issues]


def _listed(numbers: Sequence[int]) -> str:
    return some([f"#{number}" for number in numbers], 10)
