"""The markers that ForgeDock's tools read from a test gate's output."""

from typing import TextIO

from gate.core import console
from gate.core.model import Report, Verdict


def publish(report: Report, stream: TextIO) -> None:
    console.write("\n".join(markers(report)), stream)


def markers(report: Report) -> list[str]:
    verdict = report.verdict
    skip = [f"<!-- FORGE:TEST_GATE:SKIP|reason={report.checks[0].skip_reason} -->"] if verdict is Verdict.SKIP else []
    # Its readers know no ERROR, and take a missing or unknown result for a SKIP.
    return [*skip, f"<!-- FORGE:TEST_GATE:RESULT={Verdict.BLOCK if verdict is Verdict.ERROR else verdict} -->"]
