"""The verdict in Vibe Test's own files, for projects that have its state folder."""

from datetime import UTC, datetime

from gate.checks.coverage import STATE_FOLDER
from gate.checks.coverage.facts import CoverageFacts
from gate.checks.inputs import Inputs
from gate.core.files import write_atomic, write_json
from gate.core.model import CheckResult, Report, Verdict
lazy from gate.publish.summary import render

_VERDICTS = {Verdict.PASS: "pass", Verdict.SKIP: "pass", Verdict.BLOCK: "fail", Verdict.ERROR: "tool-error"}


def publish(report: Report, result: CheckResult, inputs: Inputs) -> None:
    folder = inputs.checkout.path(STATE_FOLDER)
    if not folder.is_dir():
        return
    now, facts = datetime.now(UTC), result.payload or CoverageFacts()
    is_audited = "audit" in (facts.policy.tier_source, facts.policy.app_type_source)
    # The verdict is the whole gate's: red tests never pass, whatever the score.
    document = {
        "schema_version": 1,
        "last_updated": now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "project": {"repo_root": inputs.checkout.cwd.as_posix(), "scope": None, "commit_hash": report.commit},
        "verdict": _VERDICTS[report.verdict],
        "exit_code": report.exit_code,
        **({"would_exit": report.would_exit} if report.dry_run else {}),
        **{key: result.metrics.get(key) for key in ("score", "threshold", "tier")},
        "audit_state_source": "reused" if is_audited else "fresh-scan",
        "coverage_state_source": "reused" if facts.state else "fresh-run",
        "ci_mode": inputs.checkout.environment.actions,
    }
    write_json(folder / "gate.json", document)
    if inputs.options.write_back:
        page = inputs.checkout.path(f"docs/vibe-test/gate-{now:%Y-%m-%d}.md")
        write_atomic(page, render(report, inputs.checkout.environment))
