"""Findings, check results, the report, and the fold that turns them into one verdict."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "notice"]
Tone = Literal["good", "warn", "bad", "muted"]
NOTHING: Mapping[Any, Any] = frozendict()


class Verdict(StrEnum):
    """In order of precedence: the first that any check reaches is the gate's."""

    ERROR = "ERROR"
    BLOCK = "BLOCK"
    PASS = "PASS"
    SKIP = "SKIP"


EXIT_CODES = {Verdict.ERROR: 2, Verdict.BLOCK: 1, Verdict.PASS: 0, Verdict.SKIP: 0}


class Finding(NamedTuple):
    """One thing the user should know. All text is plain; each publisher escapes it."""

    check: str
    code: str
    severity: Severity
    subject: str
    message: str
    fix: str = ""
    file: str | None = None
    line: int | None = None
    end_line: int | None = None
    detail: str = ""  # a trace or a command's output
    paste: str = ""  # text to copy as it is
    reproduce: str = ""  # a shell command, from the repository's root, that shows this failure alone
    context: str = ""  # shown before the subject, where the subject alone would be ambiguous
    cause: str = ""  # findings that share a code and a cause are shown as one group
    fault: bool = False  # the gate could not judge, so the verdict is ERROR
    review: bool = False  # it does not block, and a person should read it before merging
    before: str = ""  # source text that the change replaces, shown beside `after`
    after: str = ""
    waivable: bool = True
    waived: bool = False
    regression: str = ""  # a key that a push records in its baseline, so the next push still blocks
    extra: Mapping[str, Any] = NOTHING  # more fields for report.json

    @property
    def blocks(self) -> bool:
        return self.severity == "error" and not self.waived


class GateError(Exception):
    """The gate cannot judge. The message gives the cause and `fix` the cure."""

    def __init__(self, code: str, message: str, fix: str = "", file: str | None = None, line: int | None = None):
        # Every argument goes to Exception so that the error can be pickled back from a worker.
        super().__init__(code, message, fix, file, line)
        self.code, self.message, self.fix, self.file, self.line = code, message, fix, file, line

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message

    def finding(self, check: str) -> Finding:
        subject = self.file or ""
        return Finding(check, self.code, "error", subject, str(self), self.fix, self.file, self.line, fault=True)


@contextmanager
def collecting(errors: list[GateError]) -> Iterator[None]:
    """Note the error and go on, so that one bad file does not hide what the others show."""
    try:
        yield
    except GateError as error:
        errors.append(error)


class Code(NamedTuple):
    """A cell in a fixed-width font: a path, a test or a command."""

    text: str
    file: str | None = None  # the place that it stands for, to which a page may link
    line: int | None = None


class Bar(NamedTuple):
    """A cell that draws a percentage."""

    percent: float


class Badge(NamedTuple):
    """A cell that holds a status. HTML pages filter rows by its text."""

    text: str
    tone: Tone


Cell = str | Code | Bar | Badge


class Table(NamedTuple):
    """Detail that every publisher can draw. Put the rows that matter first: long tables are cut."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    folded: bool = True  # a folded table is collapsed in the summary and left out of the terminal


class LineRuns(NamedTuple):
    """Which changed lines of a file the tests ran. The others cannot run."""

    ran: Sequence[int] = ()
    missed: Sequence[int] = ()


class CheckResult(NamedTuple):
    """What one check found. A check that verified nothing must give a `skip_reason` or an error finding."""

    name: str
    headline: str  # one line of figures for the check's row
    findings: Sequence[Finding] = ()
    reason: str = ""  # why it blocks, in a few words; the default is its first blocking finding
    skip_reason: str | None = None
    metrics: Mapping[str, Any] = NOTHING
    tables: Sequence[Table] = ()
    extra: Mapping[str, Any] = NOTHING  # more fields for report.json
    baseline: Mapping[str, Any] | None = None  # this check's part of the saved baseline
    listing: Sequence[str] = ()  # lines for the terminal, where other tools expect an exact layout
    is_idle: bool = False  # it had nothing to do, so it has no row and no say in the reason
    about_bundle: bool = False  # it judged what is shipping, so the report lists that
    payload: Any = None  # for the check's own publisher
    line_runs: Mapping[str, LineRuns] = NOTHING  # by path

    @property
    def verdict(self) -> Verdict:
        return _objection(self.findings) or (Verdict.SKIP if self.skip_reason else Verdict.PASS)


class _Conclusions(NamedTuple):
    checks: Sequence[CheckResult] = ()
    notes: Sequence[Finding] = ()  # findings that belong to no check: options, config, policy, overrides
    tables: Sequence[Table] = ()
    commit: str | None = None
    base: str | None = None
    evidence: Mapping[str, str] = NOTHING  # path to SHA-256
    posture: str = "blocking"
    dry_run: bool = False
    extra: Mapping[str, Any] = NOTHING  # more fields for report.json


class Report(_Conclusions):
    """Everything that one run concluded. A subclass, since a tuple alone cannot remember what it has worked out."""

    def with_notes(self, *notes: Finding) -> Report:
        return self._replace(notes=[*self.notes, *notes])

    @cached_property
    def findings(self) -> list[Finding]:
        """Most important first: faults, what blocks, what to read, what was waived, warnings, notices."""
        found = [*self.notes, *(finding for check in self.checks for finding in check.findings)]
        # One cause, such as a missing command, can stop several checks.
        faults = {(finding.code, finding.subject, finding.message): finding for finding in found[::-1] if finding.fault}
        return sorted([*reversed(faults.values()), *(finding for finding in found if not finding.fault)], key=_urgency)

    @property
    def all_tables(self) -> list[Table]:
        return [*(table for check in self.checks for table in check.tables), *self.tables]

    @cached_property
    def verdict(self) -> Verdict:
        reached = {_objection(self.notes), *(check.verdict for check in self.checks)}
        return next((verdict for verdict in Verdict if verdict in reached), Verdict.ERROR)

    @property
    def overridden(self) -> bool:
        return self.verdict in (Verdict.PASS, Verdict.SKIP) and any(finding.waived for finding in self.findings)

    @property
    def needs_review(self) -> bool:
        is_green = self.verdict in (Verdict.PASS, Verdict.SKIP)
        return not is_green or self.overridden or any(finding.review for finding in self.findings)

    @property
    def rows(self) -> list[CheckResult]:
        return [check for check in self.checks if not check.is_idle]

    @property
    def would_exit(self) -> int:
        return EXIT_CODES[self.verdict]

    @property
    def allowed(self) -> bool:
        return self.would_exit == 0 or (self.verdict is Verdict.BLOCK and self.posture == "advisory")

    @property
    def exit_code(self) -> int:
        return 0 if self.allowed or self.dry_run else self.would_exit

    @cached_property
    def reason(self) -> str:
        verdict = self.verdict
        if verdict is Verdict.ERROR:
            return next((finding.message for finding in self.findings if finding.fault), "no check ran")
        if verdict is Verdict.SKIP:
            return ", ".join(dict.fromkeys(check.skip_reason or "" for check in self.rows or self.checks))
        if verdict is Verdict.PASS and not self.overridden:
            *others, last = (check for check in self.checks if check.verdict is Verdict.PASS)
            return f"{', '.join(check.name for check in others)} and {last.name} passed" if others else last.headline
        reasons = [note.message for note in self.notes if _counts_against(note, verdict)]
        for check in self.checks:
            if first := next((finding for finding in check.findings if _counts_against(finding, verdict)), None):
                reasons.append(check.reason or first.message)
        return ("overridden: " if verdict is Verdict.PASS else "") + "; ".join(reasons)


_SEVERITY_ORDER = {"error": 0, "warning": 1, "notice": 2}


def _urgency(finding: Finding) -> tuple[bool, bool, bool, int]:
    return not finding.fault, not finding.blocks, not finding.review, _SEVERITY_ORDER[finding.severity]


def _objection(findings: Iterable[Finding]) -> Verdict | None:
    verdict = None
    for finding in findings:
        if finding.fault:
            return Verdict.ERROR
        if finding.blocks:
            verdict = Verdict.BLOCK
    return verdict


def _counts_against(finding: Finding, verdict: Verdict) -> bool:
    return finding.blocks if verdict is Verdict.BLOCK else finding.waived
