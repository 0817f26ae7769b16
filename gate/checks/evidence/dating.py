"""The finding for a review, an evaluation or a vote that may be older than the work."""

from collections.abc import Sequence

from gate.checks.evidence.citations import some_paths
from gate.core.model import Finding


def undated_finding(check: str, files: Sequence[str], document: str) -> Finding:
    message = f"nothing shows that it was written after the last change to {some_paths(files)}"
    fix = "Check that it is about the work as it is now. Commit it after the work, and git will show that."
    return Finding(check, "undated", "warning", document, message, fix, document, 1, cause="undated")
