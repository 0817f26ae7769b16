"""report.json: the whole result for programs. See schemas/report.schema.json."""

import json
from collections.abc import Iterator
from typing import Any

from gate import __version__
from gate.core.files import replace_or_remove
from gate.core.model import CheckResult, Finding, Report
from gate.repo.workspace import Workspace

FILE_NAME = "report.json"
VERSION = 1
_FIELDS = ("check", "code", "severity", "subject", "message", "fix", "file", "line", "review")
_OPTIONAL_FIELDS = ("end_line", "detail", "paste", "reproduce", "before", "after", "waived")


def publish(report: Report, workspace: Workspace) -> None:
    replace_or_remove(workspace.output(FILE_NAME), render(report))


def render(report: Report) -> Iterator[str]:
    """One finding to a line: that reads well, and the C encoder does not indent."""
    summary = {
        "schema_version": VERSION,
        "gate_version": __version__,
        "verdict": report.verdict,
        "reason": report.reason,
        "exit_code": report.exit_code,
        "would_exit": report.would_exit,
        "overridden": report.overridden,
        "needs_review": report.needs_review,
        "posture": report.posture,
        "commit": report.commit,
        "base": report.base,
        **report.extra,
        "checks": {check.name: _check(check) for check in report.rows},
    }
    yield "{\n" + "".join(f' "{key}": {json.dumps(value)},\n' for key, value in summary.items())
    yield _array("findings", map(_finding, report.findings)) + ",\n"
    yield _array("evidence", ({"path": path, "sha256": report.evidence[path]} for path in sorted(report.evidence)))
    yield "\n}\n"


def _array(key: str, items: Iterator[Any]) -> str:
    return f' "{key}": [' + ",".join(f"\n  {json.dumps(item)}" for item in items) + "]"


def _check(check: CheckResult) -> dict[str, Any]:
    fields = {"verdict": check.verdict, "skip_reason": check.skip_reason, "summary": check.headline}
    return {**fields, "metrics": dict(check.metrics), **check.extra}


def _finding(finding: Finding) -> dict[str, Any]:
    fields = {key: getattr(finding, key) for key in _FIELDS}
    return {**fields, **{key: value for key in _OPTIONAL_FIELDS if (value := getattr(finding, key))}, **finding.extra}
