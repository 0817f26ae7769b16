"""What the completion gate judges, and what it writes to completion-gate/."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gate.checks.completion.formats.plans import Criterion
from gate.checks.completion.formats.votes import Decision, Vote
from gate.checks.evidence.citations import Evidence
from gate.core.model import Finding, GateError

CONSENSUS, QUORUM = "reviewer_consensus", "oracle_quorum"


class Gap(NamedTuple):
    """One reason to refuse."""

    subject: str  # a criterion's id, CONSENSUS or QUORUM
    path: str
    reason: str  # the finding's code
    message: str
    fix: str
    line: int | None = None
    file: str = ""  # where to look, when that is not `path`

    @classmethod
    def of(cls, subject: str, error: GateError) -> Gap:
        return cls(subject, error.file or "", error.code, error.message, error.fix, error.line)

    def finding(self) -> Finding:
        message = f"`{self.path}` {self.message}" if self.path else self.message
        file = self.file or self.path or None
        line = self.line or (1 if file else None)
        return Finding("completion", self.reason, "error", self.subject, message, self.fix, file, line, waivable=False)


class Ballot(NamedTuple):
    voter: str  # `a` or `1`
    path: str
    vote: Vote | None  # None when the file is missing or unreadable
    changed: Sequence[str] = ()  # code and evidence that changed after it was cast
    undated: Sequence[str] = ()  # those that may have
    absent: Sequence[str] = ()  # files that it cites and that do not exist


class Panel(NamedTuple):
    """The reviewers or the oracles."""

    ballots: Sequence[Ballot]
    decision_path: str
    decision: Decision | None
    gaps: Sequence[Gap] = ()


class Blocker(NamedTuple):
    path: str
    resolved: bool  # a record of its remediation exists and has content
    oracles: frozenset[str]  # that its files name


class CompletionFacts(NamedTuple):
    root: str
    source: str = ""  # the file that defines the criteria
    criteria: Sequence[tuple[Criterion, Sequence[Evidence]]] = ()
    reviewers: Panel = Panel((), "", None)
    oracles: Panel = Panel((), "", None)
    quorum: int = 2
    blockers: Sequence[Blocker] = ()
    gaps: Sequence[Gap] = ()
    seal: Mapping[str, Any] | None = None  # hashes of what was voted on, saved if the votes pass
    weakened: Sequence[str] = ()  # criteria that the change drops from the plan, or drops a path from
    has_new_votes: bool = False  # the change brings them, or there is no base to show that it does not


class Outcome(NamedTuple):
    summary: Mapping[str, Any]  # completion-gate/report.json
    refusals: Sequence[str]
    seal: Mapping[str, Any] | None
