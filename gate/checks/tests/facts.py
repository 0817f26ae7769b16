"""What the tests check is given."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gate.checks.tests.compare import Comparison
from gate.checks.tests.formats.names import TestId
from gate.core.model import NOTHING, Finding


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


class TestFacts(NamedTuple):
    labels: Sequence[LabelFacts] = ()
    policy: Mapping[str, Any] = NOTHING
    edited: frozenset[str] = frozenset()
    base_known: bool = False
    regressions: frozenset[str] = frozenset()  # what earlier pushes broke; empty on other events
    baseline_origin: str = ""
    findings: Sequence[Finding] = ()  # met while gathering
    skip_reason: str | None = None
