"""The step's outputs."""

import os
from collections.abc import Mapping
from pathlib import Path

from actions_toolkit.file_command import issue_file_command, prepare_key_value_message

from gate.core.console import inert
from gate.core.model import GateError, Report
from gate.core.secrets import redact
from gate.core.words import one_line, shorten
from gate.publish.report_json import FILE_NAME
from gate.repo.workspace import Workspace

OUTPUTS = {
    "verdict": "PASS, BLOCK, SKIP or ERROR.",
    "allowed": "`true` exactly when the exit code would be 0 without `dry-run`.",
    "needs-review": "`false` only for a PASS or SKIP with no override and nothing that a person must read.",
    "reason": "The reason for the verdict, on one line.",
    "overridden": "`true` when an override turned a BLOCK into a PASS.",
    "new-failures": "How many tests fail now and did not at the base.",
    "score": "The weighted coverage score; empty without coverage.",
    "report": "Path of report.json, from the workspace.",
    "matrix": "From `plan`: the suites to run, for `strategy.matrix`.",
    "any": "From `plan`: `true` when the matrix is not empty.",
}


def publish(report: Report, workspace: Workspace) -> None:
    metrics = {key: value for check in report.checks for key, value in check.metrics.items()}
    # The container's workspace is at another path on the host, so only a relative path works in later steps.
    path, top = workspace.out / FILE_NAME, Path(workspace.environment.workspace or workspace.cwd).resolve()
    outputs = {
        "verdict": report.verdict,
        "allowed": str(report.allowed).lower(),
        "needs-review": str(report.needs_review).lower(),
        "reason": shorten(inert(one_line(report.reason)), 1000),
        "overridden": str(report.overridden).lower(),
        "new-failures": str(metrics.get("new_failures", 0)),
        "score": "" if metrics.get("score") is None else str(metrics["score"]),
        "report": (path.relative_to(top) if path.is_relative_to(top) else path).as_posix(),
    }
    set_outputs(outputs)


def set_outputs(values: Mapping[str, str]) -> None:
    append("OUTPUT", "\n".join(prepare_key_value_message(name, str(value)) for name, value in values.items()))


def append(name: str, text: str) -> None:
    """Add to one of the runner's files. `--ci` outside Actions has none."""
    if path := os.environ.get(f"GITHUB_{name}"):
        try:
            Path(path).touch()
            issue_file_command(name, redact(text))
        except OSError as error:
            raise GateError("io-error", str(error.strerror), file=path) from error
