"""What the criteria check is given, and the one model of a judged criterion."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from gate.checks.criteria.formats import Criterion, Extraction
from gate.checks.criteria.formats.covers import Claim
from gate.checks.criteria.formats.review_history import History
from gate.checks.mutation.facts import Mutant
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Failure, Results
from gate.core.model import NOTHING

Outcome = Literal["failed", "passed", "skipped", "unrun"]
SHAPES_FIX = "Put a list under an `Acceptance criteria` heading; `gate inspect FILE` shows how a document is read."


class Stated(NamedTuple):
    """A criterion and the file, or issue, that states it."""

    criterion: Criterion
    source: str


class Origin(NamedTuple):
    """An issue or a feature: the scope in which ids are unique."""

    name: str  # `#12`, or the feature's slug
    title: str
    stated: Sequence[Stated]
    documents: Sequence[str] = ()
    issue: int | None = None
    pulls: Sequence[int] = ()
    at_base: Sequence[Stated] | None = None  # None when unknown
    history_path: str = ""
    history: History | None = None
    base_history: History | None = None
    extractions: Mapping[str, Extraction] = NOTHING  # how each document, or the issue, was read
    unreadable: str = ""  # why an issue's body could not be read
    edited_after: tuple[str, int] | None = None  # when the issue was edited, and the pull request that was open by then

    @property
    def key(self) -> str:
        """Features in different folders may share a name."""
        return self.history_path or self.name


class Group(NamedTuple):
    """The tests of one class or file in one suite."""

    label: str
    name: str
    file: str | None
    prefix: str  # what comes before a test's name in its id
    names: Mapping[Outcome, Sequence[str]]

    @property
    def members(self) -> list[str]:
        return [name for names in self.names.values() for name in names]


class Proof(NamedTuple):
    """A suite's linked tests in files that the change edits, run on the base's code."""

    targets: frozenset[TestId]
    edited: frozenset[TestId]  # those whose own lines changed: only they are expected to fail there
    results: Results | None
    doubt: str


class Function(NamedTuple):
    key: str  # `file#name`
    file: str
    uncovered: Sequence[int]


class Sweep(NamedTuple):
    scope: Sequence[str]
    lines: int
    covered: int
    functions: Sequence[Function]
    left_out: Sequence[str]


class CriteriaFacts(NamedTuple):
    origins: Sequence[Origin] = ()
    require: str = "test"
    hedges_waive: bool = False  # as ForgeDock has it
    groups: Sequence[Group] = ()
    results: Mapping[str, Results] = NOTHING  # by label
    suite_types: Mapping[str, Sequence[str]] = NOTHING
    claims: Sequence[Claim] = ()
    defined: Mapping[str, Any] = NOTHING  # the test titles in each file that a link names
    other_features: Mapping[str, Sequence[str]] = NOTHING  # the ids of those not judged now, which tests may mean
    empty_tests: Collection[TestId] = ()  # new or edited, with nothing that can fail
    proofs: Mapping[str, Proof] = NOTHING
    sweeps: Mapping[str, Sweep] = NOTHING  # by history path
    blank_origins: Sequence[Origin] = ()  # issues with no criteria
    deleted: Sequence[Origin] = ()  # documents that the change takes away; only `at_base` has criteria
    unread_claims: Sequence[str] = ()
    about_bundle: bool = False
    skip_reason: str | None = None
    mutants: Sequence[Mutant] = ()


class LinkedTest(NamedTuple):
    subject: str
    outcome: Outcome
    label: str
    id: TestId
    file: str | None
    failure: Failure | None = None


class Item(NamedTuple):
    """A criterion with its id, and then with what the evidence says of it."""

    origin: Origin
    id: str
    criterion: Criterion
    source: str
    recorded: Mapping[str, Any] = NOTHING  # its entry in the history, if its text is unchanged
    shifted: bool = False  # its id is its position, where the base had another text
    is_new: bool = True  # the base does not have its text, or is not known
    type: str | None = None
    status: str = "gap"
    grade: str | None = None
    tests: Sequence[LinkedTest] = ()
    note: str = ""
    problem: str = ""  # the code of its finding
    regression: bool = False
    suggestions: Sequence[str] = ()
    mutants_reached: int = 0  # by its linked tests
    mutants_caught: int = 0
