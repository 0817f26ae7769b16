"""What the integrity check is given."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gate.checks.tests.edits import FileEdit, TestEdits
from gate.checks.tests.facts import LabelFacts, Loss, Place
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.pairing import Definition, Pair


class Broken(NamedTuple):
    """One of the base's tests that passes on the base's code and fails on the change's."""

    place: Place  # where the base has it
    message: str
    detail: str
    pair: Pair | None  # None if the change leaves its file alone, or that file cannot be read as tests
    edit: FileEdit | None  # the likeliest to be why it no longer fails
    removed_name: str  # set if it fails for using a name that the change removes, alters or deprecates
    successors: Sequence[Definition | None]  # those that pass now and fail on the base's code
    reproduce: str


class Missing(NamedTuple):
    """A test that an edit of the test side removes or silences."""

    label: LabelFacts
    loss: Loss
    pair: Pair | None
    is_skipped_anyway: bool = False  # its base version is skipped on the change's code too


class Proven(NamedTuple):
    subject: str
    fails_on_base: bool


class IntegrityFacts(NamedTuple):
    edits: TestEdits = TestEdits()
    has_base: bool = True
    was_run: bool = False  # Gate ran the suites, as opposed to reading reports
    doubts: Mapping[str, str] = {}  # for each label whose old tests were not all run on the change's code, why not
    verified: Collection[Pair] = ()  # the old tests that were
    tests_run: int = 0
    broken: Sequence[Broken] = ()
    gone: Sequence[Missing] = ()
    silenced: Sequence[Missing] = ()
    new_skipped: Sequence[Place] = ()
    empty: Sequence[Pair] = ()  # new or edited, with nothing that can fail
    weaker: Mapping[Pair, Sequence[str]] = {}  # edited or removed, with the assertions that no test makes any more
    proven: Sequence[Proven] = ()
    unpaired: Sequence[tuple[str, TestId]] = ()  # `added` or `removed` by the reports, where no source could be read
    seconds: Mapping[Pair | TestId, float] = {}  # of the tests that the change touches
