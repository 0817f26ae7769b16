"""What changed after a vote was cast. Git dates a committed vote; the last COMPLETE report dates the rest."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from gate.checks.completion.gather.root import OUTPUT
from gate.checks.evidence.files import EvidenceFiles
from gate.core import paths
from gate.core.files import MIB, file_digest, read_bytes
from gate.core.model import GateError
from gate.repo.freshness import changed_after_document, changed_since, differing, undated

_MAX_SEAL_BYTES = 256 * MIB
# What agents, editors and Gate keep for themselves.
_TOOL_STATE = (".tad/", ".crucible/", ".vibe-test/", ".claude/", ".idea/", ".vscode/", ".gitignore")
_SEAL_PARTS = ("votes", "evidence", "code")


def kept_seal(tree: EvidenceFiles, root: Path) -> dict[str, Any] | None:
    """Return the hashes of the last COMPLETE report. They can only cause a refusal, so forging them gains nothing."""
    path = root / OUTPUT / "report.json"
    try:
        tree.confine(path)
        seal: dict[str, Any] = json.loads(read_bytes(path, path.name, _MAX_SEAL_BYTES))["seal"]
        return seal if all(isinstance(seal[part], dict) for part in _SEAL_PARTS) else None
    except GateError, ValueError, LookupError, TypeError, RecursionError:
        return None


class Staleness:
    def __init__(self, tree: EvidenceFiles, config: str | None, root: Path, cited: Collection[str]) -> None:
        checkout = tree.checkout
        self.checkout, self.reader, self.config = checkout, tree.reader, config
        self.kept = kept_seal(tree, root)
        self.digests = {name: self.reader.evidence.get(name, "linked") for name in cited}
        own = (root, root / OUTPUT, checkout.out)  # the second, since the root may be the whole repository
        self._not_code = (*(f"{checkout.name_of(folder)}/" for folder in own), *_TOOL_STATE)

    def changed_after(self, vote: str) -> list[str]:
        later = changed_after_document(self.checkout, vote)
        changed = {path for path in later or () if path in self.digests or self._is_code(path)}
        if self.kept and self.kept["votes"].get(vote) == self.reader.evidence[vote]:
            changed.update(self._after_seal(self.kept, vote, is_committed=later is not None))
        return sorted(changed)

    def undated(self, vote: str) -> list[str]:
        code = filter(self._is_code, {*self.checkout.files.paths, *self.checkout.change.deleted})
        return undated(self.checkout, vote, [*self.digests, *code])

    def _after_seal(self, seal: Mapping[str, Any], vote: str, is_committed: bool) -> set[str]:
        git = self.checkout.git
        evidence = differing(seal["evidence"], self.digests)
        sealed = git.commit(str(seal.get("commit"))) if git else None
        # Git has the better record of a vote that it held at the time. In CI the seal is another machine's.
        if is_committed and (
            not sealed or self.checkout.environment.ci or vote not in changed_since(self.checkout, sealed)
        ):
            return evidence - self.checkout.listing.tracked
        if not sealed:
            return evidence
        code, status = differing(seal["code"], self._code_digests(sealed)), changed_since(self.checkout, sealed)
        # A seal leaves out untracked files that are not source, so committing one with the votes is no change.
        unsealed = {path for path in code if is_committed and status.get(path) == "A" and not _is_own_source(path)}
        return evidence | (code - unsealed)

    def seal(self, votes: Collection[str]) -> dict[str, Any]:
        head = self.checkout.commits.head
        return {
            "commit": head,
            "votes": {name: self.reader.evidence[name] for name in votes},
            "evidence": self.digests,
            "code": self._code_digests(head) if head else {},
        }

    def _is_code(self, path: str) -> bool:
        is_not_code = path.startswith(self._not_code) or self.checkout.layout.is_documentation(path)
        return not is_not_code and path != self.config

    def _code_digests(self, commit: str) -> dict[str, str]:
        code = filter(self._is_code, changed_since(self.checkout, commit))
        return {path: file_digest(self.checkout.root / path) for path in code}


def _is_own_source(path: str) -> bool:
    return bool(paths.language(path)) and not paths.is_by_product(path)
