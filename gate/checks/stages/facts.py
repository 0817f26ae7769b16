"""What the stage gates judge, and the findings that they make."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gate.checks.evidence.citations import Evidence
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.formats.knowledge import Knowledge
from gate.checks.stages.formats.manifest import Entry
from gate.checks.stages.formats.report import Report
from gate.checks.stages.formats.reviews import Review
from gate.checks.stages.formats.rows import SpecRow
from gate.checks.stages.formats.rubric import Evaluation
from gate.core.model import NOTHING, Finding, GateError
from gate.github.statements import Rejection

UNDECIDED = "undecided"
NOT_RUN = "row-not-run"


class Run(NamedTuple):
    """One recorded execution of a row's command."""

    exit_code: int = 0
    stdout: str = ""
    stderr: str = ""
    timed_out: bool = False
    cut: bool = False
    unset: Sequence[str] = ()  # missing variables, which kept it from starting


class Rubric(NamedTuple):
    path: str = ""
    shape: str = "weighted"
    threshold: str = ""
    partial: str = "0.60"
    problem: str = ""  # why it cannot be applied
    evaluations: Sequence[Evaluation] = ()
    not_run: str = ""  # why the configured judge has no record
    failures: Sequence[tuple[str, str]] = ()  # an evaluation that the judge failed to write, and how
    outdated: Sequence[tuple[str, str]] = ()  # an evaluation, and a file that changed after it
    undated: Sequence[tuple[str, Sequence[str]]] = ()  # an evaluation, and the files that may have
    by_command: bool = False  # the configured judge wrote the evaluations
    edited_judge: Sequence[str] = ()  # files that its command names and that the change touches


class Risk(NamedTuple):
    path: str
    line: int | None  # None when the path itself matches
    rule: str
    critical: bool
    match: str  # the line, or the path as a handoff would list it


class Attestation(NamedTuple):
    item: str
    by: str
    reason: str
    url: str = ""  # empty for a local one


class Work(NamedTuple):
    """What Gate 3 needs beside the two documents."""

    runs: Mapping[str, Sequence[Run]] = NOTHING  # by command; several machines may each have run it
    not_run: str = ""  # why there are no runs
    lost_rows: Sequence[SpecRow] | None = ()  # of the base's handoff; None if that cannot be read
    rubric: Rubric | None = None
    changed: Sequence[str] = ()
    of_other_tasks: Sequence[str] = ()  # changed too, for another task in the same commits
    tests_and_docs: frozenset[str] = frozenset()  # among the changed and the planned files
    top_names: frozenset[str] = frozenset()  # in the project's folder, and in the paths that the task changes
    has_toolchain: bool = False
    has_verification_report: bool = False  # what TAD asked for before it had the spec-compliance table
    has_next: bool = False  # the project keeps a NEXT.md
    risks: Sequence[Risk] = ()
    commits: Mapping[str, str] = NOTHING  # each cited commit: `ancestor`, `foreign` or `unknown`
    may_start_earlier: bool = False  # with no base, commits before the cited ones may be the task's too
    manifest: Sequence[tuple[Entry, Sequence[Evidence]]] = ()
    required_evidence: Mapping[str, bool] = NOTHING  # for `e2e` and `research`, if required: whether it is there
    other_evidence: Sequence[str] = ()  # cited files that may be what seems to be absent
    untracked_dirs: Sequence[str] = ()
    substitutes: frozenset[int] = frozenset()  # lines of the friction rows whose evidence path is in order
    entries: Mapping[str, Mapping[str, str]] = NOTHING  # for each cited knowledge file, its texts by title
    journals: frozenset[str] = frozenset()  # the cited ones that are in order


class Acceptance(NamedTuple):
    """What Gate 4 needs in addition to Gate 3's facts."""

    reviews: Sequence[Review] = ()
    knowledge: Knowledge | None = None
    feedback: frozenset[str] = frozenset()  # which of `html` and `json` are in order


class StageFacts(NamedTuple):
    stage: int
    slug: str
    handoff: Handoff | None = None
    criteria: Sequence[str] = ()
    design_reviews: Sequence[Review] = ()
    report: Report | None = None
    report_name: str = ""  # where it is, or should be
    work: Work = Work()
    acceptance: Acceptance = Acceptance()
    attestations: Sequence[Attestation] = ()
    rejected: Sequence[Rejection] = ()
    signoffs_unread: GateError | None = None
    signoff_prefix: str = ""  # of a pull request comment; empty where there is no pull request
    in_ci: bool = False


class WriteBack(NamedTuple):
    report: str
    verdict: str


def finding(
    code: str,
    subject: str,
    message: str,
    fix: str,
    file: str | None,
    line: int | None = 1,
    *,
    item: str = "",
    paste: str = "",
) -> Finding:
    """With an `item`, it rests on how Gate reads a document, and a person's sign-off of that item settles it."""
    extra = {"item": item} if item else {}
    return Finding("stages", code, "error", subject, message, fix, file, line, paste=paste, extra=extra)


def warning(code: str, subject: str, message: str, fix: str, file: str, line: int = 1, paste: str = "") -> Finding:
    return Finding("stages", code, "warning", subject, message, fix, file, line, paste=paste)


def question(item: str, message: str, fix: str, file: str | None, line: int | None = 1) -> Finding:
    """Something that only a person can decide. It blocks until one signs `item` off."""
    return finding(UNDECIDED, item, message, fix, file, line, item=item)


def not_run(subject: str, message: str, slug: str, file: str, line: int = 1) -> Finding:
    return finding(NOT_RUN, subject, message, f"Run `gate run --stage 3 --task {slug}`, or add `--run`.", file, line)


def item_of(result: Finding) -> str:
    """The name under which a finding can be signed off, or an empty string if it cannot."""
    return str(result.extra.get("item", ""))
