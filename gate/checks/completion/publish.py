"""completion-gate/report.json and REFUSAL.md, the only files that Gate writes under the evidence root."""

import json

from gate.checks.completion.facts import CONSENSUS, QUORUM, Outcome
from gate.checks.completion.gather.root import OUTPUT, evidence_files, evidence_root
from gate.checks.completion.gather.staleness import kept_seal
from gate.checks.inputs import Inputs
from gate.core.files import replace_or_remove, write_atomic
from gate.core.model import CheckResult, Finding, GateError, Report
from gate.core.text import printable
from gate.core.words import one_line
from gate.publish.markup import block


def publish(report: Report, result: CheckResult, inputs: Inputs) -> None:
    root = evidence_root(inputs)
    folder, store = root / OUTPUT, evidence_files(inputs.checkout, inputs.reader, root)
    if not (root.is_dir() if report.checks else (folder / "report.json").exists()):
        return
    store.confine(root)
    if folder.is_symlink():
        raise GateError("outside-root", "is a link", file=inputs.checkout.name_of(folder))
    faults = [finding for finding in report.findings if finding.check in ("gate", result.name) and finding.fault]
    outcome: Outcome = result.payload if result.payload and not faults else _unjudged(faults)
    seal = outcome.seal or kept_seal(store, root)
    document = {**outcome.summary, "commit": report.commit, "seal": seal}
    # One key to a line: the C encoder does not indent, and a seal may hold many thousands of hashes.
    members = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    replace_or_remove(folder / "report.json", f"{{\n{members}\n}}\n")
    if outcome.summary["overall"] == "COMPLETE":
        (folder / "REFUSAL.md").unlink(missing_ok=True)
    else:
        columns = block("\n".join([*outcome.refusals, "overall: REFUSED"]))
        write_atomic(folder / "REFUSAL.md", f"# Completion refused\n\n{columns}\n")


def _unjudged(faults: list[Finding]) -> Outcome:
    summary = {"msc": [], CONSENSUS: "FAIL", QUORUM: "BLOCKED", "overall": "REFUSED"}
    return Outcome(
        summary, [f"REFUSED  gate  {one_line(printable(one.file or '-'))}  {one.code}" for one in faults], None
    )
