"""Facts for the integrity check: the edits of the test side, beside what the runs recorded."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.integrity.facts import Broken, IntegrityFacts, Missing, Proven
from gate.checks.tests.edits import FileEdit, TestEdits
from gate.checks.tests.facts import LabelFacts, Loss, Place
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE, Failure, Results
from gate.checks.tests.gather import gather as gather_tests
from gate.checks.tests.gather.runs import with_durations
from gate.checks.tests.gather.side import gather_edits
from gate.checks.tests.gather.sources import Sources
from gate.checks.tests.judge.environment import environment_fault
from gate.checks.tests.judge.losses import really_gone
from gate.checks.tests.pairing import Definition, Pair
from gate.config import Suite
from gate.config.policy import Policy
from gate.core import paths
from gate.core.model import GateError
from gate.repo.checkout import Checkout
from gate.repo.syntax.source import titles
lazy from gate.checks.integrity.assertions import lost_assertions
lazy from gate.checks.integrity.helpers import HelperIndex, empty_tests
lazy from gate.checks.integrity.reproduce import base_test_command

KIND = "integrity"
REPORTS_ALONE = "Gate was given reports alone"


def wants_proof(inputs: Inputs) -> bool:
    """With criteria, that check proves their linked tests instead."""
    return inputs.options.prove and not (inputs.options.criteria or inputs.config.names("criteria"))


def state_definition(policy: Policy, suite: Suite) -> object:
    return [suite.command, suite.setup, suite.working_dir, (policy.at_base(suite) or suite).command]


def files_to_run(edits: TestEdits, suite: Suite) -> list[str] | None:
    """The base's test files that must run on the change's code. None is all of them."""
    if not edits.source:
        return []  # it is the base's code, on which they have nothing new to say
    if edits.reaches_all_of(suite.name):
        return None
    # Inline tests and those of an unknown runner cannot be asked for by their file.
    affected = sorted(edits.affected)
    is_nameable = all(paths.language(file) in ("python", "javascript", "go") for file in affected)
    return affected if is_nameable else None


def gather(inputs: Inputs) -> IntegrityFacts:
    checkout, edits = inputs.checkout, gather_edits(inputs.checkout, inputs.policy)
    try:
        judged = gather_tests(inputs)
    except GateError:
        return IntegrityFacts()  # the tests check reports it
    if judged.errors or not judged.labels:
        return IntegrityFacts()
    labels = [_Label(inputs, label) for label in judged.labels]
    facts = IntegrityFacts(
        edits,
        has_base=checkout.commits.base is not None,
        was_run=any(label.facts.run for label in labels),
        doubts={label.sources.label: label.doubt for label in labels if label.doubt},
        verified={label.old[tuple(key)] for label in labels for key in label.body.get("verified", ())},
        tests_run=sum(label.body.get("tests", 0) for label in labels),
        broken=[broken for label in labels for broken in label.broken()],
        gone=[missing for label in labels for missing in label.gone(really_gone(label.facts, judged))],
        silenced=[missing for label in labels for missing in label.silenced()],
        new_skipped=_new_skipped(labels),
        proven=[Proven(*entry) for label in labels for entry in label.body.get("proven", ())],
    )
    facts = _with_inventory(facts, inputs, labels) if edits.files else facts
    return _with_assertions(facts, checkout) if edits.pairs else facts


def _with_inventory(facts: IntegrityFacts, inputs: Inputs, labels: Sequence[_Label]) -> IntegrityFacts:
    pairs, unpaired = set(facts.edits.pairs), list[tuple[str, TestId]]()
    seconds: dict[Pair | TestId, float] = {}
    for label in labels:
        added, removed = ((), ()) if pairs else (label.facts.comparison.added, label.facts.comparison.removed)
        unpaired += [*(("added", test) for test in added), *(("removed", test) for test in removed)]
        if not (pairs or added):
            continue
        times = with_durations(inputs, label.sources.label, label.head).seconds_by_test()
        timed = {(group, name): time for group, names in times.items() for name, time in names.items()}
        seconds |= {test: timed[test] for test in added if test in timed}
        for test, pair in _defined_by(label.sources, label.head, timed, pairs).items():
            seconds[pair] = seconds.get(pair, 0) + timed[test]  # all of its cases
    return facts._replace(unpaired=unpaired, seconds=seconds)


def _with_assertions(facts: IntegrityFacts, checkout: Checkout) -> IntegrityFacts:
    pairs, helpers = facts.edits.pairs, HelperIndex(checkout)
    written = [pair.new for pair in pairs if pair.new and pair.is_written]
    losses = {pair: lost_assertions(pair, written, helpers) for pair in pairs if pair.new is None or pair.is_edited}
    weaker = {pair: lost for pair, lost in losses.items() if lost}
    return facts._replace(empty=empty_tests(checkout, facts.edits), weaker=weaker)


def empty_test_ids(checkout: Checkout, policy: Policy, results: Mapping[str, Results]) -> set[TestId]:
    """The passing tests that the change adds or edits, and that have nothing that can fail."""
    edits = gather_edits(checkout, policy)
    if not edits.pairs:
        return set()
    empty = set(empty_tests(checkout, edits))
    runs = ((Sources(checkout, policy, label), head) for label, head in results.items() if empty)
    return {test for sources, head in runs for test in _defined_by(sources, head, head.passed, empty)}


def _defined_by(sources: Sources, head: Results, tests: Iterable[TestId], pairs: set[Pair]) -> dict[TestId, Pair]:
    names = {pair.new.block.name for pair in pairs if pair.new}
    has_templates = any("%" in name or "$" in name for name in names)
    likely = (test for test in tests if has_templates or not names.isdisjoint(titles(test[1])))
    return {test: pair for test in likely if (pair := sources.pair_now(test, head)) and pair in pairs}


def _recorded(inputs: Inputs, sources: Sources, label: LabelFacts) -> Mapping[str, Any]:
    suite, edits = sources.suite, sources.edits
    if not (suite and label.run):
        return {"doubt": REPORTS_ALONE}
    is_needed = files_to_run(edits, suite) != []
    if not (is_needed or (wants_proof(inputs) and edits.files)):
        return {}
    command = f"gate run --suite {shlex.quote(suite.name)}"
    try:
        states = inputs.states.fresh(KIND, suite.name, state_definition(inputs.policy, suite), command)
    except GateError as error:
        # Version 1.0 recorded suites without this check, and without their base.
        if error.code != "missing-state" or label.run.knows_its_base:
            raise
        return {"doubt": "the suite was recorded by an earlier version of Gate"}
    body: Mapping[str, Any] = max(states, key=lambda state: len(state.body.get("broken", ()))).body
    return body


def _new_skipped(labels: Sequence[_Label]) -> list[Place]:
    """New tests of which no case passed in any suite."""
    skipped = {key: place for label in labels for key, place in label.new_skipped()}
    return [place for key, place in skipped.items() if not any(label.passes(key) for label in labels)]


class _Label:
    def __init__(self, inputs: Inputs, facts: LabelFacts) -> None:
        self.sources, self.policy = Sources(inputs.checkout, inputs.policy, facts.name), inputs.policy
        self.facts, self.body, self.head = facts, _recorded(inputs, self.sources, facts), facts.comparison.head
        pairs = self.sources.edits.pairs
        self.old = {(pair.old.file, pair.old.block.span.line): pair for pair in pairs if pair.old}
        self.new = {(pair.new.file, pair.new.block.span.line): pair for pair in pairs if pair.new}

    @cached_property
    def doubt(self) -> str:
        for group, name, message in self.body.get("unsettled", ()):
            if not group or self.passes((group, name)):
                cause = f": {message}" if message else ""
                return f"tests that pass in your checkout fail on both commits in a temporary one{cause}"
        for entry in self.body.get("broken", ()):
            group, name = entry["test"]
            if (group and name == WHOLE_SUITE) or (not group and entry["file"]):
                return f"`{entry['subject']}` as the base has it does not load on the change's code"
        return str(self.body.get("doubt", ""))

    @cached_property
    def _passing_pairs(self) -> set[Pair]:
        return set(_defined_by(self.sources, self.head, self.head.passed, set(self.sources.edits.pairs)).values())

    def passes(self, test: TestId | Pair) -> bool:
        return test in self._passing_pairs if isinstance(test, Pair) else test[1] in self.head.passed.of(test[0])

    def broken(self) -> Iterator[Broken]:
        """Without those that are red at the head too, which the tests check blocks."""
        new = self.facts.comparison.new
        red = {key for failure in new for key in (failure.id, self.sources.pair_now(failure.id, self.head)) if key}
        # A head that could not run its tests shows no successor, and is a finding already.
        is_cut_off = any(failure.crash for failure in new) or environment_fault(self.facts)
        for entry in () if is_cut_off else self.body.get("broken", ()):
            pair = self.old.get(tuple(entry["definition"] or ()))
            if red.isdisjoint([pair, tuple(entry["test"])]):
                place = Place(entry["subject"] or self.sources.label, entry["file"], entry["line"])
                edit, live = self._edit_behind(entry["file"]), list(self._live(entry["successors"]))
                command = self._command(Failure(*entry["test"]), place)
                yield Broken(place, entry["message"], entry["detail"], pair, edit, entry["removed_name"], live, command)

    def _command(self, failure: Failure, place: Place) -> str:
        suite = self.sources.suite
        return base_test_command(self.sources, suite and (self.policy.at_base(suite) or suite), failure, place)

    def _live(self, successors: Sequence[Mapping[str, Any]]) -> Iterator[Definition | None]:
        for entry in successors:
            pair = self.new.get(tuple(entry["definition"] or ()))
            test = tuple(entry["test"]) if entry["test"] else pair
            if test is None or self.passes(test):
                yield pair and pair.new

    def _edit_behind(self, file: str | None) -> FileEdit | None:
        edits = self.sources.edits
        reaching = (edit for edit in edits.files if edit.path == edits.affected.get(file or ""))
        return next(iter([*reaching, *edits.shared, *(edit for edit in edits.files if edit.reach != "none")]), None)

    def gone(self, losses: Sequence[Loss]) -> Iterator[Missing]:
        base = self.facts.comparison.base or Results()
        for loss in (loss for loss in losses if loss.is_explained):
            yield Missing(self.facts, loss, self.sources.pair_before(loss.test, base))

    def silenced(self) -> Iterator[Missing]:
        skipped = set(map(tuple, self.body.get("skipped", ())))
        for loss in (loss for loss in self.facts.silenced if loss.is_explained and self.facts.run):
            yield Missing(self.facts, loss, self.sources.pair_now(loss.test, self.head), loss.test in skipped)

    def new_skipped(self) -> Iterator[tuple[TestId | Pair, Place]]:
        sources, added = self.sources, set(self.facts.comparison.added)
        status = sources.checkout.change.status
        for test in self.head.skipped if sources.edits.files else ():
            pair, place = sources.pair_now(test, self.head), sources.head.place(test, self.head, sources.folders)
            is_in_new_file = status.get(place.file or "") in ("A", "?")
            if pair.old is None if pair else is_in_new_file or (test in added and place.file in status):
                yield pair or test, place
