"""Finding the base, and fetching as much of a shallow clone's history as the comparison needs."""

import re
from typing import NamedTuple

from gate.core.model import GateError
from gate.repo.event import Event
from gate.repo.git import Git

DEPTHS = (50, 500, 5_000, 2**31 - 1)
FULL_HISTORY = "Add `fetch-depth: 0` to the actions/checkout step, or run `git fetch --unshallow origin`."


class Commits(NamedTuple):
    head: str | None = None  # what is checked out
    base: str | None = None  # where policy is read
    merge_base: str | None = None  # where the change starts
    absent_head: str | None = None  # the event's head, when the checkout does not contain it


class History:
    """Downloads happen only in Actions; on a laptop the user's repository is left as it is."""

    def __init__(self, git: Git, may_fetch: bool) -> None:
        self.git, self.may_fetch = git, may_fetch

    def commits(self, event: Event, requested: str, default_branch: str | None = None) -> Commits:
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

    def complete(self, base: str, head: str) -> None:
        """Make sure that every commit between the two is present, so that they can be listed or bisected."""
        for depth in (0, *DEPTHS):
            if depth and not (self.may_fetch and self.git.fetch(base, head, depth=depth)):
                break
            if not self.is_cut(f"{base}..{head}"):
                return
        raise GateError("shallow-history", f"the clone lacks commits between {base[:7]} and {head[:7]}", FULL_HISTORY)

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
        if local := self.git.commit(f"refs/remotes/origin/{name}"):
            return local
        remote = self.git.remote_commit(name) if self.may_fetch else None
        return self._fetched(remote) if remote else None

    def _named(self, name: str) -> str:
        if commit := self.git.commit(name) or self._branch(name):
            return commit
        if re.fullmatch(r"[0-9a-f]{40,64}", name):
            return self._fetched(name)
        # `HEAD~1` names nothing in a clone of depth 1.
        may_deepen = self.may_fetch and name.startswith("HEAD") and self.git.shallow_commits
        if may_deepen and self.git.fetch(self.git.text("rev-parse", "HEAD"), depth=DEPTHS[1]):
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
        return listing.partition("\n")[0] or None

    def _contains(self, head: str, commit: str) -> bool:
        if head == commit or self.git.is_ancestor(commit, head):
            return True
        deepened = self.may_fetch and self.git.shallow_commits and self.git.fetch(head, depth=DEPTHS[0])
        return bool(deepened) and self.git.is_ancestor(commit, head)

    def _merge_base(self, base: str, head: str) -> str:
        for depth in (0, *DEPTHS):
            if depth and not (self.may_fetch and self.git.fetch(base, head, depth=depth)):
                break
            # A cut history can offer an older common commit while hiding the true merge base.
            if (found := self.git.merge_base(base, head)) and (found == base or not self.is_cut(f"{base}...{head}")):
                return found
            if not self.git.shallow_commits:
                return base  # unrelated histories: everything that differs is the change
        raise GateError("shallow-history", f"the clone lacks the merge base of {base[:7]} and {head[:7]}", FULL_HISTORY)


def _unknown_base(name: str) -> GateError:
    return GateError("unknown-base", f"the base `{name}` is not a commit here", f"Check its spelling. {FULL_HISTORY}")
