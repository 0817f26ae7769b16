"""What changed after a vote was cast. Git dates a committed vote; the last COMPLETE report dates the rest."""

import json
from collections.abc import Collection, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from gate import paths
from gate.files import MIB, read_bytes
from gate.gather.completion.root import OUTPUT
from gate.gather.evidence import Shelf
from gate.gather.lineage import deepen_until
from gate.model import GateError
from gate.session import Session
from gate.sources.checkout import read_change
from gate.sources.state import file_digest

_MAX_SEAL_BYTES = 256 * MIB
_SEAL_PARTS = ("votes", "evidence", "code")


def kept_seal(shelf: Shelf, root: Path) -> dict[str, Any] | None:
    """The hashes that the last COMPLETE recorded. They can only ever refuse, so a forged report gains nothing."""
    path = root / OUTPUT / "report.json"
    try:
        shelf.confine(path)
        seal: dict[str, Any] = json.loads(read_bytes(path, path.name, _MAX_SEAL_BYTES))["seal"]
        return seal if all(isinstance(seal[part], dict) for part in _SEAL_PARTS) else None
    except (GateError, ValueError, LookupError, TypeError, RecursionError):
        return None


class Staleness:
    def __init__(self, session: Session, root: Path, cited: Collection[str], seal: Mapping[str, Any] | None) -> None:
        self.session, self.kept = session, seal
        self.digests = {name: session.reader.evidence.get(name, "linked") for name in cited}
        self._not_code = (f"{session.name_of(root)}/", f"{session.name_of(session.out)}/", ".")
        self._since = cache(self._changed_since)

    def changed_after(self, vote: str) -> list[str]:
        commit = self._commit_of(vote)
        changed = set(self._after_commit(commit)) if commit else set()
        if self.kept and self.kept["votes"].get(vote) == self.session.reader.evidence[vote]:
            known_to_git = self._tracked if commit else frozenset()
            changed.update(_differing(self.kept["evidence"], self.digests) - known_to_git)
            if not commit and (sealed := self.session.git and self.session.git.commit(str(self.kept.get("commit")))):
                changed.update(_differing(self.kept["code"], self._code_digests(sealed)))
        return sorted(changed)

    def seal(self, votes: Collection[str]) -> dict[str, Any]:
        head = self.session.commits.head
        return {
            "commit": head,
            "votes": {name: self.session.reader.evidence[name] for name in votes},
            "evidence": self.digests,
            "code": self._code_digests(head) if head else {},
        }

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return self.session.listing.tracked

    def _commit_of(self, vote: str) -> str | None:
        """The commit that gave a vote its present content."""
        git, head = self.session.git, self.session.commits.head
        if not (git and head) or vote not in self._tracked or vote in self._since(head, None):
            return None

        def last() -> str:
            return git.text("rev-list", "-1", head, "--", vote)

        # At the edge of a shallow clone every file seems to have just been added.
        commit = last()
        if commit in git.shallow_commits and git.parents(commit):
            what = f"the commit of the vote `{vote}`"
            deepen_until(self.session, lambda: (at := last()) not in git.shallow_commits or not git.parents(at), what)
            return last()
        return commit

    def _after_commit(self, commit: str) -> list[str]:
        session, end = self.session, None
        # A pull request's test merge also brings in the base's newer work, which is not what was voted on.
        if (
            (head := session.event.head)
            and head != session.commits.head
            and session.history.git.is_ancestor(commit, head)
        ):
            end = head
        return [path for path in self._since(commit, end) if path in self.digests or self._is_code(path)]

    def _changed_since(self, commit: str, end: str | None) -> Collection[str]:
        listing = self.session.listing
        new = frozenset(
            path for path in listing.untracked if not path.startswith(self._not_code) and paths.language(path)
        )
        return read_change(
            self.session.history.git, commit, end, frozenset() if self.session.environment.ci else new
        ).status

    def _is_code(self, path: str) -> bool:
        is_paperwork = path.startswith(self._not_code) or paths.is_documentation(path)
        return not is_paperwork and path != self.session.config.path

    def _code_digests(self, commit: str) -> dict[str, str]:
        return {
            path: file_digest(self.session.root / path) for path in self._since(commit, None) if self._is_code(path)
        }


def _differing(then: Mapping[str, str], now: Mapping[str, str]) -> set[str]:
    return set() if then == now else {name for name in {*then, *now} if then.get(name) != now.get(name)}
