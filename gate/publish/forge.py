"""The markers that ForgeDock's tools read from a test gate's output."""

import sys

from gate import console
from gate.model import Report, Verdict
from gate.session import Session


def publish(report: Report, session: Session) -> None:
    stream = sys.stdout if session.options.format in ("", "text") else sys.stderr
    if report.verdict is Verdict.SKIP:
        console.write(f"<!-- FORGE:TEST_GATE:SKIP|reason={report.checks[0].skip_reason} -->", stream)
    # Its readers know no ERROR, and take a missing or unknown result for a SKIP.
    result = Verdict.BLOCK if report.verdict is Verdict.ERROR else report.verdict
    console.write(f"<!-- FORGE:TEST_GATE:RESULT={result} -->", stream)
