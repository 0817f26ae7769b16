"""The markers that ForgeDock's tools read from a test gate's output."""

from gate.core.model import Report, Verdict


def markers(report: Report) -> list[str]:
    verdict = report.verdict
    skip = [f"<!-- FORGE:TEST_GATE:SKIP|reason={report.checks[0].skip_reason} -->"] if verdict is Verdict.SKIP else []
    # Its readers know no ERROR, and take a missing or unknown result for a SKIP.
    return [*skip, f"<!-- FORGE:TEST_GATE:RESULT={Verdict.BLOCK if verdict is Verdict.ERROR else verdict} -->"]
