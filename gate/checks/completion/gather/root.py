"""Where the evidence tree is, and the one folder in it that Gate writes."""

from pathlib import Path

from gate.checks.evidence.files import Shelf
from gate.session import Session

OUTPUT, REVIEWS, AUDITS = "completion-gate", "reviewer-consensus", "final-oracle-evidence-audit"


def evidence_root(session: Session) -> Path:
    return session.path(session.options.completion or session.config.section("completion").get("root", "evidence"))


def shelf_of(session: Session, root: Path) -> Shelf:
    # A root that is named outside the repository is the user's choice; one that a link leads out to is not.
    named_outside = None if root.is_relative_to(session.root) else root
    return Shelf(session, [root, session.cwd, session.root], [root / OUTPUT], named_outside)
