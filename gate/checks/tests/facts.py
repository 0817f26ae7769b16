"""What the tests check is given."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from gate.checks.tests.compare import Comparison
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.checks.tests.history import History
from gate.core.model import NOTHING, GateError
lazy from gate.checks.tests.attempts import Attempt


class Place(NamedTuple):
    subject: str  # the test as its runner would name it
    file: str | None = None
    line: int | None = None


type _Attempts = Sequence[Attempt]  # a NamedTuple evaluates the types of its fields, which would load that module
# Why a test that passed only on a retry is, or is not, excused. See docs/flakes.md.
FlakeVerdict = Literal["known", "old", "once", "unchecked", "unstable", "new"]


class SuiteRun(NamedTuple):
    head: Results
    base_attempts: _Attempts
    no_base: str  # why the base's run, if there was one, excuses no failure
    culprits: Mapping[TestId, Mapping[str, Any]]
    flakes: Mapping[TestId, FlakeVerdict]
    stops_early: bool  # its command does not go on after a failed test
    unchecked_services: Sequence[str]
    untestable_commits: Sequence[str]  # in the bisection
    knows_its_base: bool = True


class Loss(NamedTuple):
    """A test that passed or ran at the base, and is skipped or gone."""

    test: TestId
    in_edited_file: bool
    is_explained: bool  # an edit of the test side may be the cause, so the integrity check judges it
    is_confirmed: bool = False  # it passed in a run of the base on this same machine


class LabelFacts(NamedTuple):
    comparison: Comparison
    places: Mapping[TestId, Place]  # of every test that the comparison singles out
    run: SuiteRun | None = None  # None for reports that an earlier step wrote
    gone: Sequence[Loss] = ()
    silenced: Sequence[Loss] = ()
    history: History = NOTHING
    has_base: bool = False  # a base commit is known
    commands: Mapping[TestId, str] = NOTHING  # what runs each failed test alone
    may_run_the_head: frozenset[TestId] = frozenset()  # old failures whose run of the base may have used its build

    @property
    def name(self) -> str:
        return self.comparison.label


class BaselineSource(NamedTuple):
    origin: str = ""  # in words
    artifact: str = ""  # its name, if one was looked for
    commits_behind: int = 0
    error: GateError | None = None  # why no artifact could be used
    is_outage: bool = False
    elsewhere: Sequence[tuple[str, str, str]] = ()  # a file, the commit that it was saved at, and the base


class TestFacts(NamedTuple):
    labels: Sequence[LabelFacts] = ()
    policy: Mapping[str, Any] = NOTHING
    outcome: str = ""  # of the step that wrote the reports
    carried: Mapping[str, tuple[Results, History]] = NOTHING  # the baseline of each suite that was not needed
    remembers: bool = False  # this run adds to the history
    regressions: frozenset[str] = frozenset()  # what earlier pushes broke; empty on other events
    baseline: BaselineSource = BaselineSource()
    missing_labels: Sequence[str] = ()
    unreported: Sequence[str] = ()  # Go packages with tests
    errors: Sequence[GateError] = ()
    skip_reason: str | None = None
