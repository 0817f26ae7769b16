"""The coverage check: a score for the tier, an honest denominator, and tests for the changed lines."""

from gate.checks.coverage.facts import CoverageFacts, Part
from gate.checks.coverage.judge.denominator import judge_denominators
from gate.checks.coverage.judge.evidence import evidence_findings
from gate.checks.coverage.judge.patch import judge_patch
from gate.checks.coverage.judge.score import rounded, shown
from gate.checks.coverage.judge.tier import judge_tier
from gate.core.model import CheckResult, LineRuns

_SKIPS = {
    "coverage-dropped": "no suite has a report any more",
    "no-executable-changes": "only documentation changed",
    "no-suite-needed": "the change touches no measured suite's paths",
    "not-enforced": "no usable report was found",
}


def judge(facts: CoverageFacts) -> CheckResult:
    result = _judged(facts) if facts.levels else _unmeasured(facts)
    if facts.enforced:
        return result
    advice = [found._replace(severity="warning", fault=False) if found.blocks else found for found in result.findings]
    headline = result.headline + (" (not enforced)" if facts.levels else "")
    return result._replace(headline=headline, findings=advice, skip_reason="not-enforced")


def _unmeasured(facts: CoverageFacts) -> CheckResult:
    headline = _SKIPS[facts.skip_reason] if facts.skip_reason else "could not be judged"
    metrics: dict[str, object] = dict.fromkeys(("line_percent", "patch_percent", "score"))
    metrics |= {"threshold": facts.policy.threshold, "tier": facts.policy.tier}
    findings = list(evidence_findings(facts))
    return CheckResult("coverage", headline, findings, skip_reason=facts.skip_reason, metrics=metrics, payload=facts)


def _judged(facts: CoverageFacts) -> CheckResult:
    policy, total, patch = facts.policy, _total(facts), judge_patch(facts.patch, facts.policy.patch)
    parts = (judge_tier(facts), total, patch, judge_denominators(facts))
    origins = {key: getattr(policy, key) for key in ("tier_source", "app_type", "app_type_source")}
    findings = [*evidence_findings(facts), *(found for part in parts for found in part.findings)]
    is_idle = policy.tier is None and not patch.metrics["patch_lines"] and not any(found.blocks for found in findings)
    return CheckResult(
        "coverage",
        ", ".join(part.headline for part in parts if part.headline)
        + (", no changed line to measure" if is_idle and facts.enforced else ""),
        findings,
        reason="; ".join(part.reason for part in parts if part.reason),
        skip_reason="no-measured-changes" if is_idle else None,
        metrics={key: value for part in parts for key, value in part.metrics.items()},
        tables=[table for part in parts for table in part.tables],
        extra={**origins, "coverage_source": facts.source, **{k: v for part in parts for k, v in part.extra.items()}},
        baseline={"line_percent": total.metrics["line_percent"]} if facts.total else None,
        payload=facts,
        line_runs={file.path: LineRuns(file.covered, file.missed) for file in facts.patch.files} if facts.patch else {},
    )


def _total(facts: CoverageFacts) -> Part:
    if (total := facts.total) is None:
        return Part(metrics={"line_percent": None})
    threshold = facts.policy.threshold
    percent = rounded(total.percent, threshold)
    change = None if facts.base_percent is None else round(percent - facts.base_percent, 4)
    metrics = {"line_percent": percent, "line_percent_change": change}
    if total.lines:
        metrics |= {"lines": total.lines, "covered": total.covered, "files": len(total.files)}
    trend = "" if change is None else f" ({change:+.2f})" if abs(change) >= 0.005 else " (unchanged)"
    return Part(f"lines {shown(total.percent, threshold)}%{trend}", metrics=metrics)
