"""Where the evidence tree is, and the one folder in it that Gate writes."""

from pathlib import Path

from gate.checks.evidence.files import EvidenceFiles
from gate.checks.inputs import Inputs
from gate.core.model import GateError

OUTPUT, REVIEWS, AUDITS = "completion-gate", "reviewer-consensus", "final-oracle-evidence-audit"


def open_evidence(inputs: Inputs) -> tuple[Path, EvidenceFiles]:
    """Return the root of the evidence tree, and the reader of its files."""
    checkout = inputs.checkout
    root = checkout.path(inputs.options.completion or inputs.config.section("completion").get("root", "evidence"))
    # A root that is named outside the repository is the user's choice; one that a link leads out to is not.
    named_outside = None if root.is_relative_to(checkout.root) else root
    bases = [root, checkout.cwd, checkout.root]
    return root, EvidenceFiles(checkout, inputs.reader, bases, [root / OUTPUT], named_outside)


def confine_output(tree: EvidenceFiles, root: Path) -> None:
    tree.confine(root)
    if (root / OUTPUT).is_symlink():
        name = f"{tree.checkout.name_of(root)}/{OUTPUT}"
        raise GateError("outside-root", "is a link, and Gate does not write through links", "Remove it.", name)
