"""Where the evidence tree is, and the one folder in it that Gate writes."""

from pathlib import Path

from gate.checks.evidence.files import EvidenceFiles
from gate.checks.inputs import Inputs
from gate.repo.checkout import Checkout
from gate.repo.reader import Reader

OUTPUT, REVIEWS, AUDITS = "completion-gate", "reviewer-consensus", "final-oracle-evidence-audit"


def evidence_root(inputs: Inputs) -> Path:
    return inputs.checkout.path(
        inputs.options.completion or inputs.config.section("completion").get("root", "evidence")
    )


def evidence_files(checkout: Checkout, reader: Reader, root: Path) -> EvidenceFiles:
    # A root that is named outside the repository is the user's choice; one that a link leads out to is not.
    named_outside = None if root.is_relative_to(checkout.root) else root
    return EvidenceFiles(
        checkout,
        reader,
        [root, checkout.cwd, checkout.root],
        [root / OUTPUT],
        named_outside,
    )
