"""completion-gate/report.json and REFUSAL.md, the only files that Gate writes under the evidence root."""

import json

from gate.checks.completion.facts import CONSENSUS, QUORUM, Outcome
from gate.checks.completion.gather.root import OUTPUT, confine_output, open_evidence
from gate.checks.completion.gather.staleness import kept_seal
from gate.checks.inputs import Inputs
from gate.core.files import replace_or_remove, write_atomic
from gate.core.model import CheckResult, Finding, Report
from gate.core.text import printable
from gate.core.words import one_line
from gate.publish.markup import block


def publish(report: Report, result: CheckResult, inputs: Inputs) -> None:
    root, tree = open_evidence(inputs)
    folder = root / OUTPUT
    if not (root.is_dir() if report.checks else (folder / "report.json").exists()):
        return
    confine_output(tree, root)
    faults = [finding for finding in report.findings if finding.check in ("gate", result.name) and finding.fault]
    outcome: Outcome = result.payload if result.payload and not faults else _unjudged(faults)
    seal = outcome.seal or kept_seal(tree, root)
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
    refusals = [f"REFUSED  gate  {one_line(printable(fault.file or '-'))}  {fault.code}" for fault in faults]
    return Outcome(summary, refusals, None)
