"""What changed after a vote was cast. Git dates a committed vote; the last COMPLETE report dates the rest."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from gate.checks.completion.gather.root import OUTPUT
from gate.checks.evidence.files import Shelf
from gate.core import paths
from gate.core.files import MIB, read_bytes
from gate.core.model import GateError
from gate.repo.state import file_digest
from gate.repo.timeline import Timeline
from gate.session import Session

_MAX_SEAL_BYTES = 256 * MIB
# What agents, editors and Gate keep for themselves.
_TOOL_STATE = (".tad/", ".crucible/", ".vibe-test/", ".claude/", ".idea/", ".vscode/", ".gitignore")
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
        own = (root, root / OUTPUT, session.out)  # the second, since the root may be the whole repository
        self._not_code = (*(f"{session.name_of(folder)}/" for folder in own), *_TOOL_STATE)
        self._timeline = Timeline(session)

    def changed_after(self, vote: str) -> list[str]:
        later = self._timeline.after(vote)
        changed = {path for path in later or () if path in self.digests or self._is_code(path)}
        if self.kept and self.kept["votes"].get(vote) == self.session.reader.evidence[vote]:
            changed.update(self._after_seal(self.kept, vote, is_committed=later is not None))
        return sorted(changed)

    def _after_seal(self, seal: Mapping[str, Any], vote: str, is_committed: bool) -> set[str]:
        git = self.session.git
        evidence = _differing(seal["evidence"], self.digests)
        sealed = git.commit(str(seal.get("commit"))) if git else None
        # Git has the better record of a vote that it held at the time. In CI the seal is another machine's.
        if is_committed and (
            not sealed or self.session.environment.ci or vote not in self._timeline.since(sealed, None)
        ):
            return evidence - self.session.listing.tracked
        if not sealed:
            return evidence
        code, status = _differing(seal["code"], self._code_digests(sealed)), self._timeline.since(sealed, None)
        # A seal leaves out untracked files that are not source, so committing one with the votes is no change.
        unsealed = {path for path in code if is_committed and status.get(path) == "A" and not _is_own_source(path)}
        return evidence | (code - unsealed)

    def seal(self, votes: Collection[str]) -> dict[str, Any]:
        head = self.session.commits.head
        return {
            "commit": head,
            "votes": {name: self.session.reader.evidence[name] for name in votes},
            "evidence": self.digests,
            "code": self._code_digests(head) if head else {},
        }

    def _is_code(self, path: str) -> bool:
        is_paperwork = path.startswith(self._not_code) or paths.is_documentation(path)
        return not is_paperwork and path != self.session.config.path

    def _code_digests(self, commit: str) -> dict[str, str]:
        return {
            path: file_digest(self.session.root / path)
            for path in self._timeline.since(commit, None)
            if self._is_code(path)
        }


def _is_own_source(path: str) -> bool:
    return bool(paths.language(path)) and not paths.is_by_product(path)


def _differing(then: Mapping[str, str], now: Mapping[str, str]) -> set[str]:
    return set() if then == now else {name for name in {*then, *now} if then.get(name) != now.get(name)}
