"""The criteria check: each acceptance criterion needs an explicitly linked test that ran and passed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gate.checks.criteria.facts import CriteriaFacts, Item, Origin, Sweep
from gate.checks.criteria.judge.changes import change_findings
from gate.checks.criteria.judge.decide import COVERED, decide
from gate.checks.criteria.judge.findings import item_findings, label, project_language, source_findings
from gate.checks.criteria.judge.identity import identify
from gate.checks.criteria.judge.linking import link
from gate.checks.criteria.judge.mutants import with_mutants
from gate.checks.criteria.judge.wording import suggest_tests
from gate.core.model import NOTHING, Badge, Cell, CheckResult, Code, Finding, Table, Tone
from gate.core.words import count, some

_SKIPS = {
    "no-executable-changes": "only documentation changed",
    "no-tests-configured": "no test suite is configured",
    "no-bundle-prs": "no pull request is shipping",
    "no-acceptance-criteria": "no closed issue has acceptance criteria",
}
_NOT_TESTED = ("manual", "untestable-as-written", "declined")
_TONES: dict[str, Tone] = {
    **dict.fromkeys(COVERED, "good"),
    **dict.fromkeys(("partial", "untestable-as-written"), "warn"),
    **dict.fromkeys(("open-question", "declined", "manual", "removed"), "muted"),
}
_OPEN_TABLES = 8


class Feature(NamedTuple):
    """One origin's judged criteria, for its review page."""

    origin: Origin
    items: Sequence[Item]
    sweep: Sweep | None
    filled: Mapping[str, Mapping[str, Any]] = NOTHING  # what `gate fill` found: fields by id or key
    sweep_before: Sweep | None = None  # the coverage that `gate fill` began with


def badge(status: str) -> Badge:
    return Badge(status, _TONES.get(status, "bad"))


def trace(facts: CriteriaFacts) -> tuple[list[Feature], list[Finding]]:
    items = [item for origin in facts.origins for item in identify(origin)]
    links, strays = link(facts, items)
    items = [with_mutants(decide(item, found, facts), facts.mutants) for item, found in zip(items, links, strict=True)]
    similar = iter(suggest_tests([item.criterion.text for item in items if item.status == "gap"], facts.groups))
    judged = iter([item._replace(suggestions=next(similar)) if item.status == "gap" else item for item in items])
    features = [
        Feature(origin, [next(judged) for _ in origin.stated], facts.sweeps.get(origin.history_path))
        for origin in facts.origins
    ]
    return features, strays


def judge(facts: CriteriaFacts) -> CheckResult:
    if facts.skip_reason:
        result = CheckResult("criteria", _SKIPS[facts.skip_reason], list(source_findings(facts)), extra={"items": []})
        return result._replace(skip_reason=facts.skip_reason, about_bundle=facts.about_bundle)
    features, strays = trace(facts)
    items, style = [item for feature in features for item in feature.items], project_language(facts)
    findings = [*source_findings(facts), *(finding for item in items for finding in item_findings(item, facts, style))]
    findings += change_findings(facts, [feature.items for feature in features])
    findings += strays
    # The id of a removed criterion may belong to another one now.
    removals = [finding for finding in findings if finding.blocks and finding.before and not finding.after]
    blocking = {finding.subject: finding for finding in findings if finding.blocks and finding not in removals}
    metrics = _metrics(items, blocking)
    unmet = f"{metrics['unmet']:,} of {count(len(items), 'criterion', 'criteria')} not met"
    return CheckResult(
        "criteria",
        _headline(metrics),
        findings,
        reason=unmet if blocking else "",
        skip_reason=None if metrics["covered"] or blocking or removals else "no-testable-criteria",
        metrics=metrics,
        tables=list(_matrix(features, blocking)),
        extra={"require": facts.require, "items": [_as_json(item, blocking.get(label(item))) for item in items]},
        about_bundle=facts.about_bundle,
        payload=features,
    )


def _metrics(items: Sequence[Item], blocking: Mapping[str, Finding]) -> dict[str, int]:
    statuses = Counter(item.status for item in items)
    verified = [item for item in items if item.status == "covered" and item.grade != "reasoning-only"]
    return {
        "total": len(items),
        "covered": len(verified),
        "proven": sum(item.grade == "proven" for item in verified),
        "suite_only": sum(item.grade == "suite-only" for item in verified),
        "unmet": sum(label(item) in blocking for item in items),
        "gaps": statuses["gap"],
        "manual": statuses["manual"],
        "vague": statuses["untestable-as-written"],
        "declined": statuses["declined"],
        "regressions": sum(item.regression for item in items),
    }


def _headline(metrics: Mapping[str, int]) -> str:
    evidence = "a passing test or suite" if metrics["suite_only"] else "a passing linked test"
    parts = [f"{metrics['covered']:,} of {count(metrics['total'], 'criterion', 'criteria')} with {evidence}"]
    parts += [f"{metrics[key]:,} {key}" for key in ("proven", "manual", "vague", "declined") if metrics[key]]
    return ", ".join(parts)


def _matrix(features: Sequence[Feature], blocking: Mapping[str, Finding]) -> Iterator[Table]:
    """Gaps first, among the tables and within each."""

    def urgency(item: Item) -> int:
        return 0 if label(item) in blocking else 1 if item.problem or item.status in _NOT_TESTED else 2

    listed = (feature for feature in features if feature.items)
    ranked = sorted(listed, key=lambda feature: min(map(urgency, feature.items)))
    for index, feature in enumerate(ranked):
        title = f"Criteria of {feature.origin.name} {feature.origin.title}".strip()
        rows = [_row(item) for item in sorted(feature.items, key=urgency)]
        yield Table(title, ("Status", "Criterion", "Tests"), rows, folded=index >= _OPEN_TABLES)


def _row(item: Item) -> list[Cell]:
    status = badge("regression" if item.problem == "criterion-regression" else item.status)
    # The usual grade is not shown.
    if item.status == "covered" and item.grade and item.grade != "test-verified":
        status = Badge(item.grade, "good" if item.grade == "proven" else "warn")
    caught = f" (caught {count(item.mutants_caught, 'mutant')})" if item.mutants_reached else ""
    return [status, f"{item.id}: {item.criterion.text}", Code(some([test.id[1] for test in item.tests], 2) + caught)]


def _as_json(item: Item, finding: Finding | None) -> dict[str, Any]:
    return {
        "id": item.id,
        "source": item.source,
        "feature": None if item.origin.issue else item.origin.name,
        "line": item.criterion.line,
        "kind": item.criterion.kind,
        "type": item.type,
        "text": item.criterion.text,
        "status": item.status,
        "grade": item.grade,
        "tests": [test.subject for test in item.tests],
        **({"mutants_caught": item.mutants_caught} if item.mutants_reached else {}),
        "note": item.note,
        "regression": item.regression,
        "suggestions": list(item.suggestions),
        "pulls": list(item.origin.pulls),
        "fix": "\n".join(filter(None, (finding.fix, finding.paste))) if finding else "",
    }
