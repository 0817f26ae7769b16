"""Which findings a person must read, and the config's `severity` key, which moves a code's findings."""

from collections.abc import Mapping, Sequence

from gate.core.model import Finding, Report

# Warnings about something that no program can settle. For other codes it depends on the case, and the check says so.
REVIEW_CODES = frozenset(
    {
        "api-changed",
        "assertion-removed",
        "audit-ignored",
        "behavior-changed",
        "change-not-measured",
        "commit-unverified",
        "coverage-suppressed",
        "criterion-unmet",
        "decision-departed",
        "design-incomplete",
        "evidence-conditional",
        "feedback-missing",
        "feedback-open",
        "friction-claimed",
        "friction-unexplained",
        "glob-link",
        "high-risk",
        "integrity-unverified",
        "issue-edited",
        "issue-elsewhere",
        "issue-not-found",
        "judge-unverified",
        "knowledge-unanswered",
        "new-test-skipped",
        "no-test-row",
        "omitted-files-decide",
        "other-tasks",
        "package-not-reported",
        "policy-changed",
        "revert-inexact",
        "review-missing",
        "review-not-passed",
        "review-stale",
        "row-before-work",
        "row-changed",
        "row-folder",
        "task-start-unknown",
        "test-asserts-nothing",
        "test-catches-nothing",
        "test-proves-nothing",
        "test-removed",
        "test-silenced",
        "undated",
        "unknown-status",
        "votes-unverified",
    }
)


def apply_severity(report: Report, levels: Mapping[str, str]) -> Report:
    def moved(findings: Sequence[Finding]) -> list[Finding]:
        return [result for finding in findings if (result := _moved(finding, levels.get(finding.code)))]

    checks = []
    for check in report.checks:
        # A check's own words for why it blocks may describe findings that no longer do.
        is_touched = levels and any(finding.code in levels for finding in check.findings)
        checks.append(check._replace(findings=moved(check.findings), reason="" if is_touched else check.reason))
    return report._replace(checks=checks, notes=moved(report.notes))


def _moved(finding: Finding, level: str | None) -> Finding | None:
    if level is None or finding.fault or not finding.waivable:
        return finding._replace(review=True) if finding.code in REVIEW_CODES and not finding.blocks else finding
    if level == "ignore":
        return None
    return finding._replace(severity="error" if level == "error" else "warning", review=level == "review")
