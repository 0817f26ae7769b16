"""What changed after a document was committed, with the history that a shallow clone may lack."""

from collections.abc import Callable, Mapping
from functools import cache

from gate.core.model import GateError
from gate.repo.change import read_change
from gate.repo.history import DEPTHS, FULL_HISTORY
from gate.session import Session


def deepen_until(session: Session, is_known: Callable[[], bool], what: str) -> None:
    """Fetch more of HEAD's history until `is_known`, or until there is no more."""
    history, head = session.history, session.commits.head or "HEAD"
    for depth in (0, *DEPTHS):
        if depth and not (history.may_fetch and history.git.fetch(head, depth=depth)):
            break
        if is_known() or not history.is_cut(head):
            return
    raise GateError("shallow-history", f"the clone is too shallow to show {what}", FULL_HISTORY)


class Timeline:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.since = cache(self._since)

    def after(self, document: str) -> list[str] | None:
        """What changed after the commit that gave a document its present content. None when no commit did."""
        if not (commit := self._commit_of(document)):
            return None
        session, head = self.session, self.session.event.head
        # A pull request's test merge also brings in the base's newer work, which the document is not about.
        is_merge = head and head != session.commits.head and session.history.git.is_ancestor(commit, head)
        return list(self.since(commit, head if is_merge else None))

    def _since(self, commit: str, end: str | None) -> Mapping[str, str]:
        session = self.session
        new = frozenset[str]() if session.environment.ci else session.listing.untracked
        return read_change(session.history.git, commit, end, new).status

    def _commit_of(self, document: str) -> str | None:
        git, head = self.session.git, self.session.commits.head
        if not (git and head) or document not in self.session.listing.tracked or document in self.since(head, None):
            return None

        def last() -> str:
            return git.text("rev-list", "-1", head, "--", document)

        def is_cut(commit: str) -> bool:
            """At the edge of a shallow clone every file seems to have just been added."""
            return commit in git.shallow_commits and bool(git.parents(commit))

        if not is_cut(commit := last()):
            return commit
        deepen_until(self.session, lambda: not is_cut(last()), f"the commit of `{document}`")
        return last()
