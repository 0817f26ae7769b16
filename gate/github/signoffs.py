"""The one way in which a person signs something off: a comment that holds for exactly one commit."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from gate.core.cache import cached
from gate.core.model import GateError
from gate.github.api import comments
from gate.github.api.address import UNKNOWN_REPOSITORY
from gate.github.api.replies import UNAVAILABLE
from gate.github.pulls import reviewed_pulls
from gate.github.remote import Remote
from gate.github.statements import Comment, Discussion, Rejection, Signoff, Signoffs, objection, statements
from gate.repo.freshness import uncommitted

MAX_LANDED_PULLS = 20
MAX_STATEMENTS = 200


def signoff_line(remote: Remote, phrase: str, text: str, commit: str = "") -> str:
    """The comment that signs `text` off for the commit under review."""
    return " ".join(filter(None, (phrase.strip(), commit or remote.judged_commit, text)))


def gather_signoffs(remote: Remote, phrase: str) -> Signoffs:
    """Comments that start with `phrase`. Raises GateError when they cannot be read."""
    if not remote.is_available:
        return Signoffs()
    try:
        checker = _SignoffChecker(remote, phrase)
    except GateError as error:
        if error.code == UNKNOWN_REPOSITORY:  # a token in the shell of someone whose repository is not on GitHub
            return Signoffs()
        raise
    outcomes = [outcome for discussion in discussions(remote) for outcome in checker.check(discussion)]
    accepted = [outcome for outcome in outcomes if isinstance(outcome, Signoff)]
    return Signoffs(accepted, list(dict.fromkeys(outcome for outcome in outcomes if isinstance(outcome, Rejection))))


@cached
def discussions(remote: Remote) -> Sequence[Discussion]:
    """Read live, because a re-run's payload is the first run's."""
    github = remote.client
    found = [comments.pull_discussion(github, number) for number in reviewed_pulls(remote)[-MAX_LANDED_PULLS:]]
    if remote.event.name == "push" and remote.judged_commit:  # a direct push has no pull request to comment on
        found.append(comments.commit_discussion(github, remote.judged_commit))
    return found


class _SignoffChecker:
    def __init__(self, remote: Remote, phrase: str) -> None:
        self.remote, self.phrase, self.github = remote, phrase, remote.client
        self.may_write = cache(partial(comments.may_write, self.github))
        self.expand = cache(partial(comments.expand, self.github))

    def check(self, discussion: Discussion) -> Iterator[Signoff | Rejection]:
        judged = self.remote.judged_commit
        # What was said about a pull request's last commit follows it into the queue and the branch.
        commits = [discussion.head, judged] if self.remote.has_landed else [judged]
        barred = "" if self.remote.config.section("override").get("allow_author", True) else discussion.author
        for comment in discussion.comments:
            for statement in statements(comment.body, self.phrase, commits)[:MAX_STATEMENTS]:
                why = objection(comment, statement, self.phrase, barred) or self._why_not_allowed(comment)
                commit, why = ("", why) if why else self._commit(discussion, comment, statement.commit, commits)
                if why:
                    yield Rejection(comment.login, why, comment.url)
                else:
                    yield Signoff(comment.login, statement.text, commit, comment.url, discussion.pull)

    def _why_not_allowed(self, comment: Comment) -> str:
        if not self.may_write(comment.login):
            return "its author has no write permission"
        is_edited = not self.remote.checkout.environment.ci and uncommitted(self.remote.checkout)
        return "the checkout has uncommitted work, which nobody signed off" if is_edited else ""

    def _commit(self, discussion: Discussion, comment: Comment, digits: str, commits: Sequence[str]) -> tuple[str, str]:
        """The commit that the comment was written for, or why that is none of `commits`."""
        if digits:
            commit = next((commit for commit in commits if commit.startswith(digits)), "")
            if not commit:
                return "", f"it names {digits[:7]}, and the head is now {commits[0][:7]}"
            # Another commit with the same first digits takes seconds to make.
            if digits != commit and self.expand(digits) != commit:
                return "", f"more than one commit starts with {digits}"
            return commit, ""
        if discussion.pull is None:
            return discussion.head, ""
        try:
            seen = comments.head_at(self.github, discussion, comment.created_at)
        except GateError as error:
            if error.code == UNAVAILABLE:
                raise
            return "", f"it names no commit, and Gate {error}"
        if seen != commits[0]:
            return "", f"it names no commit, and was not written while {commits[0][:7]} was the head with a run"
        return commits[0], ""
