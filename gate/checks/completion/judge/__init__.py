"""The completion gate: every criterion has its evidence, the reviewers agree and the oracles have a quorum."""

from collections.abc import Iterator, Sequence
from typing import Any

from gate.checks.completion.facts import CONSENSUS, QUORUM, CompletionFacts, Gap, Outcome
from gate.checks.completion.formats.plans import Criterion
from gate.checks.completion.judge.panels import approvals, consensus_gaps, quorum_gaps, vote_word
from gate.checks.evidence.citations import FIXES, Evidence, some_paths
from gate.checks.evidence.dating import undated_finding
from gate.core.model import Badge, Cell, CheckResult, Code, Finding, Table
from gate.core.words import count, one_line, some

_ABSENT = ("missing-file", "insufficient-evidence")
_MAX_UNINDEXED = 5
NO_INDEX = "has no INDEX.md"
_Judged = tuple[dict[str, Any], list[Gap]]  # a criterion's entry in report.json, and its gaps


def judge(facts: CompletionFacts) -> CheckResult:
    criteria = list(_criteria(facts))
    consensus, quorum = consensus_gaps(facts), quorum_gaps(facts)
    general = [*facts.gaps, *_no_criteria(facts)]
    gaps = [*general, *(gap for _, own in criteria for gap in own), *consensus, *quorum]
    items = [item for item, _ in criteria]
    summary = {
        "msc": items,
        CONSENSUS: "FAIL" if consensus or facts.gaps else "PASS",
        QUORUM: "BLOCKED" if quorum or facts.gaps else "APPROVED",
        "overall": "REFUSED" if gaps else "COMPLETE",
    }
    metrics = {
        "criteria": len(items),
        "sealed": sum(item["status"] == "PASS" for item in items),
        "reviewers_passing": sum(vote_word(ballot) == "PASS" for ballot in facts.reviewers.ballots),
        "approvals": len(approvals(facts.oracles)),
        "open_blockers": sum(gap.reason == "open-blocker" for gap in gaps),
    }
    headline = (
        f"{metrics['sealed']} of {count(len(items), 'criterion', 'criteria')} have evidence, "
        f"{metrics['reviewers_passing']} of {count(len(facts.reviewers.ballots), 'reviewer')} pass, "
        f"{metrics['approvals']} of {count(len(facts.oracles.ballots), 'oracle')} approve"
    )
    listing = [*_refused(facts, general), *_listing(facts, criteria, consensus, quorum)]
    return CheckResult(
        "completion",
        headline,
        [*(gap.finding() for gap in gaps), *_for_review(facts, is_complete=not gaps)],
        reason=f"completion refused: {some(list(dict.fromkeys(gap.subject for gap in gaps)))}" if gaps else "",
        metrics=metrics,
        tables=_tables(facts, items),
        extra={"items": items, **{key: summary[key] for key in (CONSENSUS, QUORUM, "overall")}},
        listing=[*listing, f"overall: {summary['overall']}"],
        payload=Outcome(summary, _refused(facts, gaps), None if gaps else facts.seal),
    )


def _for_review(facts: CompletionFacts, is_complete: bool) -> Iterator[Finding]:
    if is_complete and facts.has_new_votes:
        message = "only the votes say that their authors are independent, and that the evidence proves its claims"
        fix, file = "Check who wrote them, and read the evidence.", facts.reviewers.decision_path or None
        yield Finding("completion", "votes-unverified", "warning", "votes", message, fix, file, 1 if file else None)
    for name in facts.weakened:
        message = f"this change drops {name}, or one of its paths, from the plan that judges it"
        fix = "Check that this is meant."
        yield Finding("completion", "criterion-removed", "warning", name, message, fix, facts.source, 1, review=True)
    for ballot in (*facts.reviewers.ballots, *facts.oracles.ballots):
        if ballot.absent:
            message = f"the vote rests on {some_paths(ballot.absent)}, which Gate cannot find"
            fix = "Check what this reviewer read."
            yield Finding("completion", "votes-unverified", "warning", ballot.path, message, fix, ballot.path, 1)
        if ballot.undated and not ballot.changed:
            yield undated_finding("completion", ballot.undated, ballot.path)


def _no_criteria(facts: CompletionFacts) -> Iterator[Gap]:
    if not facts.criteria and not facts.gaps:
        cause = "defines no criteria" if facts.source else "no criteria are defined"
        fix = "List them under `completion.criteria` in the config, or as `### MSC-1` sections of a plan."
        yield Gap("criteria", facts.source, "insufficient-evidence", cause, fix)


def _criteria(facts: CompletionFacts) -> Iterator[_Judged]:
    seen = set()
    for criterion, evidence in facts.criteria:
        gaps = [_gap(facts, criterion, cited) for cited in evidence if cited.problem]
        if criterion.id.upper() in seen:
            cause = f"defines {criterion.id} twice"
            gaps.append(Gap(criterion.id, facts.source, "malformed", cause, "Give each its own id.", criterion.line))
        if not evidence:
            cause, fix = f"cites no path for {criterion.id}", "Add an `Evidence:` line with the path."
            gaps.append(Gap(criterion.id, facts.source, "insufficient-evidence", cause, fix, criterion.line))
        seen.add(criterion.id.upper())
        status = "INSUFFICIENT" if any(gap.reason in _ABSENT for gap in gaps) else "FAIL" if gaps else "PASS"
        citations = [_relative_path(facts, cited.path) for cited in evidence]
        item = {"id": criterion.id, "status": status, "citations": citations}
        if unindexed := [cited for cited in evidence if cited.cause == NO_INDEX]:
            item["citations"] = [_relative_path(facts, cited.path) for cited in unindexed[:_MAX_UNINDEXED]]
            item["note"] = f"{count(len(unindexed), 'folder')} without an INDEX.md"
        yield item, gaps


def _gap(facts: CompletionFacts, criterion: Criterion, evidence: Evidence) -> Gap:
    gap = Gap(criterion.id, evidence.path, evidence.problem, evidence.cause, FIXES[evidence.problem], evidence.line)
    return gap if evidence.line else gap._replace(file=facts.source, line=evidence.citation.line)


def _relative_path(facts: CompletionFacts, path: str) -> str:
    return path.removeprefix(f"{facts.root}/")


def _columns(verb: str, *cells: str) -> str:
    return "  ".join([verb.ljust(len("REFUSED")), *(one_line(cell) or "-" for cell in cells)])


def _refused(facts: CompletionFacts, gaps: Sequence[Gap]) -> list[str]:
    lines = (_columns("REFUSED", gap.subject, _relative_path(facts, gap.path), gap.reason) for gap in gaps)
    return list(dict.fromkeys(lines))


def _listing(
    facts: CompletionFacts, criteria: Sequence[_Judged], consensus: Sequence[Gap], quorum: Sequence[Gap]
) -> Iterator[str]:
    for item, gaps in criteria:
        yield from _refused(facts, gaps) or [_columns("SEAL", item["id"], some(item["citations"], 3))]
    if facts.gaps:
        return
    decision = _relative_path(facts, facts.reviewers.decision_path)
    yield from _refused(facts, consensus) or [_columns("APPROVE", "consensus", decision)]
    tally = f"{len(approvals(facts.oracles))}/{len(facts.oracles.ballots)} approve, 0 blockers"
    decision = _relative_path(facts, facts.oracles.decision_path)
    yield from _refused(facts, quorum) or [_columns("APPROVE", "quorum", decision, tally)]


def _tables(facts: CompletionFacts, items: Sequence[dict[str, Any]]) -> list[Table]:
    rows: list[list[Cell]] = [
        [item["id"], criterion.text, _badge(item["status"]), Code(some(item["citations"], 3))]
        for (criterion, _), item in zip(facts.criteria, items, strict=True)
    ]
    rows.sort(key=lambda row: row[2] == _badge("PASS"))
    ballots = [*facts.reviewers.ballots, *facts.oracles.ballots]
    votes: list[list[Cell]] = [
        [Code(ballot.path), _badge("stale" if ballot.changed else vote_word(ballot))] for ballot in ballots
    ]
    note = "Evidence is present, well formed and voted on. Whether it proves its claim is not computed."
    tables = [Table("Success criteria", ("Id", "Criterion", "Status", "Evidence"), rows, note)]
    return [table for table in [*tables, Table("Votes", ("File", "Vote"), votes)] if table.rows]


def _badge(word: str) -> Badge:
    return Badge(word, "good" if word in ("PASS", "APPROVE") else "bad")
