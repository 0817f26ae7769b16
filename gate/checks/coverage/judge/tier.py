"""Is the score high enough for the tier, and what would it take?"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from gate.checks.coverage.facts import CoverageFacts, Part, finding
from gate.checks.coverage.judge.score import Level, Step, cheapest_path, rounded, score_of, scored_levels, shown
from gate.checks.coverage.tiers import OVERALL, WEIGHTS, levels_of
from gate.core.model import Bar, Cell, Code, Finding, Table
from gate.core.words import count, some, some_quoted

_FILES_PER_STEP = 10
_SOURCES = {
    "option": "from the option",
    "config": "from the config",
    "audit": "from Vibe Test's audit",
    "classification": "judged from the manifests",
    "default": "by default",
}


def judge_tier(facts: CoverageFacts) -> Part:
    policy = facts.policy
    levels = scored_levels(facts.levels, policy.levels)
    score, threshold = score_of(levels), policy.threshold
    steps = cheapest_path(levels, threshold) if threshold else []
    metrics = {"score": rounded(score, threshold), "threshold": threshold, "tier": policy.tier}
    extra = {
        "proxy": any(level.proxy for level in levels),
        "levels": {level.name: rounded(level.percent) if level.measure else None for level in levels},
        "path": [_step_fields(step) for step in steps],
    }
    tables = [_levels_table(facts, levels), *_path_tables(steps)]
    if threshold is None:
        return Part(metrics=metrics, extra=extra, tables=tables if set(facts.levels) != {""} else ())
    findings = list(_level_findings(facts, levels))
    if score >= threshold:
        return Part(f"score {shown(score)} meets {threshold} ({policy.tier})", "", findings, metrics, extra, tables)
    shortfall = f"score {shown(score, threshold)} is below {threshold} ({policy.tier})"
    weakest = min(levels, key=lambda level: level.percent).name if levels else OVERALL
    fix = f"Raise {', then '.join(map(_advice, steps))}."
    findings.append(finding(f"gap-{weakest}", "error", "", f"the coverage {shortfall}", fix))
    findings += map(_guidance, steps)
    return Part(shortfall, f"coverage {shortfall}", findings, metrics, extra, tables)


def _level_findings(facts: CoverageFacts, levels: Sequence[Level]) -> Iterator[Finding]:
    policy = facts.policy
    if policy.tier_source == "default":
        message = f"no tier or patch minimum is set, so `{policy.tier}` applies"
        fix = "Choose one with `--tier`, or `coverage.tier` in gate.yml."
        yield finding("default-tier", "warning", "", message, fix)
    for level in levels:
        if level.measure is None:
            fix = f"Give it a report with `--coverage {level.name}=FILE`, or leave it out of `coverage.levels`."
            message = f"the level `{level.name}` applies and has no report, so it counts as 0"
            yield finding("level-unmeasured", "warning", level.name, message, fix)
    if policy.app_type and policy.app_type_source == "classification" and "" not in facts.levels:
        usual = [name for name in levels_of(policy.app_type) if name not in facts.levels]
        message = f"the manifests suggest the type `{policy.app_type}`, which would also score {some(usual)}"
        fix = f"To require those levels, set `coverage.app_type: {policy.app_type}`."
        yield from [finding("level-unmeasured", "notice", "", message, fix)] if usual else ()


def _advice(step: Step) -> str:
    lines = f" ({count(step.lines, 'more line')})" if step.lines else ""
    return f"{step.level.name} coverage to {step.target}%{lines}"


def _guidance(step: Step) -> Finding:
    level, points = step.level, rounded(step.points, places=2)
    message = f"raising it from {shown(level.percent, step.target)}% to {step.target}% adds {points:.2f} points"
    files = some_quoted((path for path, _ in _files_to_cover(step)), 3)
    fix = f"Start with {files}." if files else f"Add {level.name} tests, and a coverage report of them."
    return finding("raise-coverage", "warning", level.name, message, fix)


def _files_to_cover(step: Step) -> list[tuple[str, int]]:
    """The fewest files whose uncovered lines add up to those needed."""
    measure, needed = step.level.measure, step.lines
    gaps = [(path, lines.total - lines.covered) for path, lines in measure.files.items()] if measure else []
    chosen = []
    for path, missed in sorted(gaps, key=lambda gap: (-gap[1], gap[0]))[:_FILES_PER_STEP]:
        if needed > 0:
            chosen.append((path, missed))
            needed -= missed
    return chosen


def _step_fields(step: Step) -> dict[str, Any]:
    return {
        "level": step.level.name,
        "current": rounded(step.level.percent, step.target),
        "target": step.target,
        "points": rounded(step.points),
        "lines": step.lines or None,
        "files": [{"path": path, "uncovered": n} for path, n in _files_to_cover(step)],
    }


def _levels_table(facts: CoverageFacts, levels: Sequence[Level]) -> Table:
    policy, extra = facts.policy, facts.levels.keys() - {level.name for level in levels}
    unscored = [Level(name, Fraction(0), facts.levels[name]) for name in WEIGHTS if name in extra]
    rows = [_level_row(level, policy.threshold) for level in (*levels, *unscored)]
    origins = (("Tier", policy.tier, policy.tier_source), ("App type", policy.app_type, policy.app_type_source))
    notes = [f"{what} `{value}` {_SOURCES[source]}." for what, value, source in origins if source]
    notes.append(f"Coverage from {facts.source}.")
    if any(level.proxy for level in levels):
        notes.append("One figure stands in, as a proxy, for each level with no report of its own.")
    return Table("Coverage by level", ("Level", "", "Coverage", "Lines", "Weight"), rows, " ".join(notes), False)


def _level_row(level: Level, threshold: int | None) -> list[Cell]:
    percent = f"{shown(level.percent, threshold)}%" if level.measure else "no report"
    lines = f"{level.measure.covered:,} of {level.measure.lines:,}" if level.measure and level.measure.lines else ""
    weight = f"{float(level.weight):.1f}" if level.weight else "does not apply"
    return [level.name + (" (proxy)" if level.proxy else ""), Bar(float(level.percent)), percent, lines, weight]


def _path_tables(steps: Sequence[Step]) -> list[Table]:
    rows: list[list[Cell]] = []
    files: list[list[Cell]] = []
    for step in steps:
        level, points = step.level, rounded(step.points, places=2)
        now = f"{shown(level.percent, step.target)}%"
        lines = f"{step.lines:,}" if step.lines else ""
        rows.append([level.name, Bar(float(level.percent)), now, f"{step.target}%", f"+{points:.2f}", lines])
        files += [[level.name, Code(path), f"{missed:,}"] for path, missed in _files_to_cover(step)]
    tables = (
        Table("What it would take to pass", ("Level", "", "Now", "Target", "Points", "More lines"), rows, folded=False),
        Table("Files that close the gap soonest", ("Level", "File", "Uncovered lines"), files, folded=False),
    )
    return [table for table in tables if table.rows]
