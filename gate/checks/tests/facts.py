"""What the tests check is given."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gate.checks.tests.compare import Comparison
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import Results
from gate.core.model import NOTHING, GateError


class Place(NamedTuple):
    subject: str  # the test as its runner would name it
    file: str | None = None
    line: int | None = None


class LabelFacts(NamedTuple):
    comparison: Comparison
    places: Mapping[TestId, Place]  # of every test that the comparison singles out
    no_base: str = ""  # why there is nothing to compare with
    culprits: Mapping[TestId, Mapping[str, Any]] = {}
    stops_at_failure: bool = False  # its command does not go on after a failed test
    unchecked_services: Sequence[str] = ()
    untestable_commits: Sequence[str] = ()  # in the bisection


class SuiteRun(NamedTuple):
    head: Results
    base: Results | None
    no_base: str  # why the base's run, if there was one, excuses nothing
    culprits: Mapping[TestId, Mapping[str, Any]]
    may_have_stopped: bool
    unchecked_services: Sequence[str]
    untestable_commits: Sequence[str]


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
    edited: frozenset[str] = frozenset()
    edits_tests: bool = False
    base_known: bool = False
    regressions: frozenset[str] = frozenset()  # what earlier pushes broke; empty on other events
    baseline: BaselineSource = BaselineSource()
    missing_labels: Sequence[str] = ()
    errors: Sequence[GateError] = ()
    skip_reason: str | None = None
