"""Finding the base, and fetching as much of a shallow clone's history as the comparison needs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gate.core.model import GateError
from gate.repo.event import Event
from gate.repo.git import Git

DEPTHS = (50, 500, 5_000, 2**31 - 1)
FULL_HISTORY = (
    "In Actions, give Gate's token `contents: read`, or add `fetch-depth: 0` to the actions/checkout step. "
    "Locally, run `git fetch --unshallow origin`."
)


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
        if requested and not event.head and (commits := self._in_one_call(requested)):
            return commits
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
        if event.name == "push" and merge_base == head and not requested and base != event.base:
            return _without_own_base(event, Commits(head, base, merge_base))
        return Commits(head, base, merge_base, absent)

    def _in_one_call(self, base_name: str) -> Commits | None:
        """The usual case, where the clone has all that it takes. Each call of git costs a fiftieth of a small run."""
        if base_name.startswith(("-", ":")) or ".." in base_name:
            return None
        reply = self.git.attempt("rev-parse", f"{base_name}^{{commit}}...HEAD^{{commit}}", "--").stdout
        found = re.fullmatch(r"(\w+)\n(\w+)\n\^(\w+)\n--\n", reply.decode(errors="replace"))
        return Commits(*found.groups()) if found and (found[2] == found[3] or not self.git.shallow_commits) else None

    def deepen_until(self, is_enough: Callable[[], object], *commits: str, depths: Sequence[int] = DEPTHS) -> bool:
        """Fetch ever more of the history of these commits. False if it is still not enough."""
        for depth in depths:
            if is_enough():
                return True
            # From where the history is cut, since the remote lacks a commit that an earlier step has made.
            edge = self._edge(*commits) if self.may_fetch else ()
            if not (edge and self.git.fetch(*edge, depth=depth)):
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
        return any(map(self.git.parents, self._edge(span)))

    def _edge(self, *revisions: str) -> list[str]:
        """The commits in this history at which the clone is cut."""
        boundary = self.git.shallow_commits
        return sorted(boundary.intersection(self.git.text("rev-list", *revisions, "--").split())) if boundary else []

    def _have(self, commit: str) -> bool:
        return bool(self.git.commit(commit) or (self.may_fetch and self.git.fetch(commit, depth=1)))

    def _fetched(self, commit: str) -> str:
        if not self._have(commit):
            raise GateError("unknown-base", f"the clone lacks the base commit {commit[:7]}", FULL_HISTORY)
        return commit

    def _branch(self, name: str) -> str | None:
        if tracking := self.git.commit(f"refs/remotes/origin/{name}"):
            return tracking
        fetched = self.git.fetch_named(name) if self.may_fetch else None
        return fetched or self.git.commit(f"refs/heads/{name}")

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
            return found == base or not self.is_cut(f"{base}...{head}")

        if not self.deepen_until(is_found, base, head):
            cause = f"the clone lacks the merge base of {base[:7]} and {head[:7]}"
            raise GateError("shallow-history", cause, FULL_HISTORY)
        return found or base  # with unrelated histories, everything that differs is the change


def _without_own_base(event: Event, commits: Commits) -> Commits:
    """The default branch stood in for a push's base and holds the push itself, so the change would seem empty."""
    if event.base:
        cause = f"this forced push replaced {event.base[:7]}, which cannot be fetched, so what it changes is unknown"
        fix = "Give Gate's token `contents: read`, or name the last commit that was judged with `base`."
        raise GateError("unknown-base", cause, fix)
    # Nothing comes before the push that creates the default branch. A new tag or branch there does change nothing.
    is_first = (event.payload or {}).get("ref") == f"refs/heads/{event.default_branch}"
    return Commits(commits.head) if is_first else commits


def _unknown_base(name: str) -> GateError:
    fix = f"Check its spelling, or leave it out to compare with the default branch. {FULL_HISTORY}"
    return GateError("unknown-base", f"the base `{name}` is not a commit here", fix)
