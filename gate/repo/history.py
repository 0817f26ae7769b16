"""Finding the base, and fetching as much of a shallow clone's history as the comparison needs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gate.core.model import GateError
from gate.repo.event import Event
from gate.repo.git import Git, commit_query

DEPTHS = (50, 500, 5_000, 2**31 - 1)
FULL_HISTORY = "Add `fetch-depth: 0` to the actions/checkout step, or run `git fetch --unshallow origin`."


class Commits(NamedTuple):
    head: str | None = None  # what is checked out
    base: str | None = None  # where policy is read
    merge_base: str | None = None  # where the change starts
    absent_head: str | None = None  # the event's head, when the checkout does not contain it


class History:
    """Downloads happen only in Actions; locally the user's repository is left as it is."""

    def __init__(self, git: Git, may_fetch: bool) -> None:
        self.git, self.may_fetch = git, may_fetch

    def commits(self, event: Event, requested: str, default_branch: str | None = None) -> Commits:
        if requested:
            self.git.ask_ahead(*commit_query(requested))
        head = self.git.commit("HEAD")
        if head is None:
            if requested:
                raise _unknown_base(requested)
            return Commits(absent_head=event.head)
        parents = self.git.parents(head) if event.head or event.base else []
        is_test_merge = event.name != "merge_group" and len(parents) == 2 and parents[1] == event.head
        if requested:
            base: str | None = self._named(requested)
        elif is_test_merge:
            base = self._fetched(parents[0])
        else:
            base = self._event_base(event) or self._default_base(default_branch or event.default_branch)
        absent = event.head if event.head and not (is_test_merge or self._contains(head, event.head)) else None
        if base is None:
            return Commits(head, absent_head=absent)
        judged = absent if absent and self._have(absent) else head
        merge_base = base if judged == base or (judged == head and base in parents) else self._merge_base(base, judged)
        return Commits(head, base, merge_base, absent)

    def deepen_until(self, is_enough: Callable[[], object], *commits: str, depths: Sequence[int] = DEPTHS) -> bool:
        """Fetch ever more of the history of these commits. False if it is still not enough."""
        for depth in depths:
            if is_enough():
                return True
            if not (self.may_fetch and self.git.shallow_commits and self.git.fetch(*commits, depth=depth)):
                return False
        return bool(is_enough())

    def reveal(self, head: str, is_known: Callable[[], object], what: str) -> None:
        """Deepen until `is_known`, or until the whole history is here."""
        if not self.deepen_until(lambda: is_known() or not self.is_cut(head), head):
            raise GateError("shallow-history", f"the clone is too shallow to show {what}", FULL_HISTORY)

    def complete(self, base: str, head: str) -> None:
        """Make sure that every commit between the two is present, so that they can be listed or bisected."""
        if not self.deepen_until(lambda: not self.is_cut(f"{base}..{head}"), base, head):
            cause = f"the clone lacks commits between {base[:7]} and {head[:7]}"
            raise GateError("shallow-history", cause, FULL_HISTORY)

    def last_commit_of(self, path: str, head: str) -> str:
        def last() -> str:
            return self.git.text("rev-list", "-1", head, "--", path)

        # At the edge of a shallow clone every file seems to have just been added.
        if self.git.shallow_commits:
            self.reveal(head, lambda: last() not in self.git.shallow_commits, f"the commit of `{path}`")
        return last()

    def is_cut(self, span: str) -> bool:
        boundary = self.git.shallow_commits
        return bool(boundary) and any(
            self.git.parents(commit) for commit in boundary.intersection(self.git.text("rev-list", span).split())
        )

    def _have(self, commit: str) -> bool:
        return bool(self.git.commit(commit) or (self.may_fetch and self.git.fetch(commit, depth=1)))

    def _fetched(self, commit: str) -> str:
        if not self._have(commit):
            raise GateError("unknown-base", f"the clone lacks the base commit {commit[:7]}", FULL_HISTORY)
        return commit

    def _branch(self, name: str) -> str | None:
        if tracking := self.git.commit(f"refs/remotes/origin/{name}"):
            return tracking
        remote = self.git.remote_commit(name) if self.may_fetch else None
        return self._fetched(remote) if remote else self.git.commit(f"refs/heads/{name}")

    def _named(self, name: str) -> str:
        if commit := self.git.commit(name) or self._branch(name):
            return commit
        if re.fullmatch(r"[0-9a-f]{40,64}", name):
            return self._fetched(name)
        # `HEAD~1` names nothing in a clone of depth 1.
        if name.startswith("HEAD"):
            self.deepen_until(lambda: self.git.commit(name), self.git.text("rev-parse", "HEAD"))
            commit = self.git.commit(name)
        if commit is None:
            raise _unknown_base(name)
        return commit

    def _event_base(self, event: Event) -> str | None:
        # After a forced push the old tip may be gone from the remote too.
        if event.base is None or (event.forced and not self._have(event.base)):
            return None
        return self._fetched(event.base)

    def _default_base(self, name: str | None) -> str | None:
        if name:
            return self._branch(name)
        refs = [f"refs/remotes/origin/{branch}" for branch in ("HEAD", "main", "master")]
        listing = self.git.text("for-each-ref", "--format=%(objectname)", *refs)
        if not listing and not self.git.text("remote"):
            listing = self.git.text("for-each-ref", "--format=%(objectname)", "refs/heads/main", "refs/heads/master")
        return listing.partition("\n")[0] or None

    def _contains(self, head: str, commit: str) -> bool:
        # The event's head is never far below a checkout that contains it.
        return head == commit or self.deepen_until(lambda: self.git.is_ancestor(commit, head), head, depths=DEPTHS[:1])

    def _merge_base(self, base: str, head: str) -> str:
        found = None

        def is_found() -> bool:
            nonlocal found
            found = self.git.merge_base(base, head)
            # A cut history can offer an older common commit while hiding the true merge base.
            return found == base or not (self.is_cut(f"{base}...{head}") if found else self.git.shallow_commits)

        if not self.deepen_until(is_found, base, head):
            cause = f"the clone lacks the merge base of {base[:7]} and {head[:7]}"
            raise GateError("shallow-history", cause, FULL_HISTORY)
        return found or base  # with unrelated histories, everything that differs is the change


def _unknown_base(name: str) -> GateError:
    return GateError("unknown-base", f"the base `{name}` is not a commit here", f"Check its spelling. {FULL_HISTORY}")
