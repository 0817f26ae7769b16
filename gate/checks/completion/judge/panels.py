"""Consensus and quorum, counted from the vote files. A decision only has to agree with the count."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gate.checks.completion.facts import CONSENSUS, QUORUM, Ballot, CompletionFacts, Gap, Panel
from gate.checks.completion.formats.votes import Decision, Vote
from gate.checks.evidence.citations import some_paths
from gate.core.words import count, shorten, some
from gate.markdown.verdicts import ABSENT

_RECOUNT = "Write the decision again from the vote files."


def vote_word(ballot: Ballot) -> str:
    return ballot.vote.statement.word if ballot.vote else ABSENT


def consensus_gaps(facts: CompletionFacts) -> list[Gap]:
    panel = facts.reviewers
    ids = [criterion.id for criterion, _ in facts.criteria]
    gaps = [*panel.gaps, *_same_author_gaps(CONSENSUS, panel)]
    for ballot in panel.ballots:
        if ballot.vote:
            gaps += [*_review_gaps(ballot.path, ballot.vote, ids), *_stale_gaps(CONSENSUS, [ballot])]
    if not (decision := panel.decision):
        return gaps
    if (statement := decision.statement).problem:
        fix = "Under `## Decision`, write `**UNANIMOUS PASS**` once every reviewer has passed it."
        gaps.append(Gap(CONSENSUS, panel.decision_path, "consensus-not-met", statement.problem, fix, statement.line))
    passes = all(vote_word(ballot) == "PASS" for ballot in panel.ballots)
    return [*gaps, *_mismatches(CONSENSUS, panel, decision, "PASS", passes)]


def _review_gaps(path: str, vote: Vote, ids: Sequence[str]) -> Iterator[Gap]:
    statement = vote.statement
    if statement.word != "PASS":
        fix = "Under `## Verdict`, write one of PASS, FAIL and INSUFFICIENT_EVIDENCE, with no condition."
        fix = fix if statement.problem else "Fix what the reviewer found, then have that reviewer vote again."
        cause = statement.problem or f"votes {statement.word}"
        yield Gap(CONSENSUS, path, "consensus-not-met", cause, fix, statement.line)
    known = {name.upper() for name in ids}
    votes = [entry for entry in vote.criteria if entry.id.upper() in known or entry.id.upper().startswith("MSC-")]
    for criterion in votes:
        if criterion.statement.word != "PASS":
            cause = f"{criterion.statement.problem or 'votes ' + criterion.statement.word} on {criterion.id}"
            fix = "Fix the problem, then have that reviewer vote again."
            yield Gap(CONSENSUS, path, "consensus-not-met", cause, fix, criterion.statement.line)
    voted = {criterion.id.upper() for criterion in votes}
    cited = {criterion.id.upper() for criterion in votes if criterion.cites}
    fix = "Give each criterion a line such as `- MSC-1: PASS | citation: prd/PRD.md`."
    for line in vote.failures if statement.word == "PASS" else ():
        cause = f"passes the work, but counts `{shorten(line.text, 80)}`"
        yield Gap(CONSENSUS, path, "consensus-not-met", cause, "Have that reviewer vote again.", line.number)
    # One vote may stand for the whole, unless the file tells of a failure in a form that Gate does not read.
    is_for_whole = not votes and not vote.mentions_failure
    if not is_for_whole and (skipped := [name for name in ids if name.upper() not in voted]):
        yield Gap(CONSENSUS, path, "insufficient-evidence", f"has no vote on {some(skipped)}", fix)
    passing = [criterion for criterion in votes if criterion.statement.word == "PASS"]
    if uncited := [criterion for criterion in passing if criterion.id.upper() not in cited]:
        cause = f"passes {some([criterion.id for criterion in uncited])} without citing a path or giving a reason"
        yield Gap(CONSENSUS, path, "insufficient-evidence", cause, fix, uncited[0].statement.line)


def approvals(panel: Panel) -> list[Ballot]:
    return [ballot for ballot in panel.ballots if vote_word(ballot) == "APPROVE"]


def quorum_gaps(facts: CompletionFacts) -> list[Gap]:
    panel = facts.oracles
    blockers = list(_open_blockers(facts))
    if not panel.ballots:
        return [*panel.gaps, *blockers]
    approving = approvals(panel)
    gaps = [*panel.gaps, *_same_author_gaps(QUORUM, panel), *blockers]
    for ballot in panel.ballots:
        if ballot.vote and (statement := ballot.vote.statement).problem:
            fix = "Write `OVERALL: APPROVE` or `OVERALL: BLOCK`, with no condition."
            gaps.append(Gap(QUORUM, ballot.path, "malformed", statement.problem, fix, statement.line))
    if len(approving) < facts.quorum:
        cause = f"has only {count(len(approving), 'approval')}, and the quorum is {facts.quorum}"
        fix = "Fix what the oracles found, then have them vote again."
        gaps.append(Gap(QUORUM, panel.decision_path, "quorum-not-met", cause, fix))
    elif sum(not ballot.changed for ballot in approving) < facts.quorum:
        gaps += _stale_gaps(QUORUM, approving)
    if not (decision := panel.decision):
        return gaps
    # With a blocker open, a decision that withholds approval is right.
    passes = len(approving) >= facts.quorum and not (blockers and decision.statement.word == "BLOCK")
    return [*gaps, *_quorum_decision(panel, decision), *_mismatches(QUORUM, panel, decision, "APPROVE", passes)]


def _quorum_decision(panel: Panel, decision: Decision) -> Iterator[Gap]:
    path, statement = panel.decision_path, decision.statement
    counts_alone = statement.word == ABSENT and any(word == "APPROVE" for word, _, _ in decision.counts)
    if statement.problem and not counts_alone:
        fix = "Under `## Decision`, write `**APPROVED**` or `**NOT APPROVED**`."
        yield Gap(QUORUM, path, "quorum-not-met", statement.problem, fix, statement.line)
    tally = Counter(map(vote_word, panel.ballots)) + Counter(ALL=len(panel.ballots))
    for word, number, line in decision.counts:
        if number != tally[word]:
            cause = f"counts {number} {'' if word == 'ALL' else word + ' '}votes, but the vote files have {tally[word]}"
            yield Gap(QUORUM, path, "vote-mismatch", cause, _RECOUNT, line)
    for entry in decision.blockers:
        cause = f"lists an open blocker: {shorten(entry.text, 120)}"
        yield Gap(QUORUM, path, "open-blocker", cause, "Resolve it, then write the decision again.", entry.number)


def _mismatches(subject: str, panel: Panel, decision: Decision, passing_word: str, passes: bool) -> Iterator[Gap]:
    statement = decision.statement
    if not statement.problem and (statement.word == passing_word) != passes:
        cause = f"says `{shorten(statement.text, 80)}`, but the vote files say otherwise"
        yield Gap(subject, panel.decision_path, "vote-mismatch", cause, _RECOUNT, statement.line)
    cast = {ballot.voter: vote_word(ballot) for ballot in panel.ballots}
    for voter, reported in decision.votes:
        if reported.word != cast.get(voter):
            cause = f"gives the vote of {voter.upper()} as `{shorten(reported.text, 80)}`, but its file disagrees"
            yield Gap(subject, panel.decision_path, "vote-mismatch", cause, _RECOUNT, reported.line)


def _same_author_gaps(subject: str, panel: Panel) -> Iterator[Gap]:
    """Only a signature can show that two files have one author."""
    signed = [(ballot.path, ballot.vote.author) for ballot in panel.ballots if ballot.vote]
    if subject == CONSENSUS and panel.decision:
        signed.append((panel.decision_path, panel.decision.author))
    first = {f"reviewer-{ballot.voter}": ballot.path for ballot in panel.ballots if subject == CONSENSUS}
    for path, author in signed:
        if author and first.setdefault(author, path) != path:
            cause = f"is signed by `{author}`, who also wrote `{first[author]}`"
            yield Gap(subject, path, "same-author", cause, "Have somebody else write it.")


def _stale_gaps(subject: str, ballots: Sequence[Ballot]) -> Iterator[Gap]:
    for ballot in ballots:
        if ballot.changed:
            cause = f"was cast before a change to {some_paths(ballot.changed)}"
            yield Gap(subject, ballot.path, "stale-vote", cause, "Have the vote cast again on the work as it is now.")


def _open_blockers(facts: CompletionFacts) -> Iterator[Gap]:
    ballots = facts.oracles.ballots
    dissenters = {ballot.voter for ballot in ballots if vote_word(ballot) != "APPROVE"}
    for blocker in facts.blockers:
        # A record that names no oracle may be any of them.
        named = blocker.oracles.intersection(ballot.voter for ballot in ballots)
        waiting = sorted(dissenters & named if named else dissenters)
        if not blocker.resolved:
            fix = "Fix it, say how in a `.resolved.md` file of the same name, and have its oracle vote again."
            yield Gap(QUORUM, blocker.path, "open-blocker", "is an open blocker", fix)
        elif waiting:
            fix = "Name the oracle that raised it in the file, as `oracle-2`, and have that oracle vote again."
            cause = f"is resolved, but oracle {waiting[0]} does not approve"
            yield Gap(QUORUM, blocker.path, "open-blocker", cause, fix)
    for ballot in ballots:
        for entry in ballot.vote.blockers if ballot.vote else ():
            cause = f"raises a blocker: {shorten(entry.text, 120)}"
            fix = "Fix it, and have this oracle vote again."
            yield Gap(QUORUM, ballot.path, "open-blocker", cause, fix, entry.number)
