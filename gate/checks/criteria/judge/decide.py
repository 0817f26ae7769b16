"""Gives one criterion its status and grade, from its links and the record of earlier decisions."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from gate.checks.criteria.facts import CriteriaFacts, Item, LinkedTest, Proof
from gate.checks.criteria.formats.review_history import decision_of, status_of
from gate.checks.criteria.judge.identity import entries, text_key, text_key_of, tokens
from gate.checks.criteria.judge.linking import Links
from gate.checks.criteria.judge.wording import TYPES, inferred_type, vague_phrase
from gate.checks.tests.formats.results import Failure
from gate.core.words import some

COVERED = ("covered", "test-added", "testability-change")
_PROBLEM_OF_DECISION = {
    "declined": "",
    "open-question": "criterion-undecided",
    "doc-disagreement": "criterion-undecided",
    "partial": "criterion-partial",
}
ProofResult = Literal["fails", "does-not-build", "passes", "unknown"]

_BUILD_ERROR = re.compile(
    r"NameError|ReferenceError|"
    r"ImportError|ModuleNotFoundError|(?:module|type object) '[^']*' has no attribute|Cannot find (?:module|package)"
    r"|does not provide an export|Failed to (?:load url|resolve import)|is not a (?:function|constructor)|undefined: "
    r"|cannot find symbol|COMPILATION ERROR|Compilation failed|error\[E\d+\]|error (?:CS|TS)\d+|\[build failed\]"
)

# A temporary checkout lacks ignored files, so these would be red on any code.
_ENVIRONMENT_ERROR = re.compile(r"FileNotFoundError|ENOENT|[Nn]o such file|failed on setup")


def decide(item: Item, links: Links, facts: CriteriaFacts) -> Item:
    tagged = item.criterion.type if item.criterion.type in TYPES else None
    item = item._replace(tests=links.tests, type=tagged or inferred_type(item.criterion.text))
    decided = _by_failure(item) or _by_decision(item) or _by_tests(item, links, facts)
    item = decided or _without_tests(item, links, facts)
    if _was_covered(item) and item.status in ("gap", "behavior-gap", "partial") and item.problem:
        return item._replace(regression=True, problem=item.problem if item.status != "gap" else "criterion-regression")
    return item


def _was_covered(item: Item) -> bool:
    return status_of(item.recorded) in COVERED or bool(item.recorded.get("regression"))


def _by_failure(item: Item) -> Item | None:
    if not (failed := next((test for test in item.tests if test.outcome == "failed"), None)):
        return None
    reason = failed.failure.message if failed.failure else ""
    note = f"`{failed.subject}` fails" + (f": {reason}" if reason else "")
    return item._replace(status="behavior-gap", grade="test-verified", note=note, problem="criterion-failing")


def _by_decision(item: Item) -> Item | None:
    recorded = item.recorded
    if (status := decision_of(recorded)) not in _PROBLEM_OF_DECISION:
        return None
    note = (recorded.get("note") or "").strip()
    if status == "declined" and not note:
        return item._replace(note="it is recorded as declined, but with no note to say why", problem="criterion-gap")
    grade = recorded.get("evidenceGrade")
    return item._replace(status=status, grade=grade, note=note, problem=_PROBLEM_OF_DECISION[status])


def _by_tests(item: Item, links: Links, facts: CriteriaFacts) -> Item | None:
    unmet = [f"`{test.subject}` was skipped" for test in item.tests if test.outcome == "skipped"]
    unmet += [f"no test that ran matches `{reference}`" for reference in links.absent]
    unmet += [f"`{reference}` names several tests; add the file" for reference in links.ambiguous]
    passed = [test for test in item.tests if test.outcome == "passed" and test.id not in facts.empty_tests]
    if passed and unmet:
        return item._replace(status="partial", grade="test-verified", note=some(unmet, 3), problem="criterion-partial")
    if passed:
        return _graded(item._replace(status="covered", grade="test-verified"), passed, facts)
    unmet += [f"`{test.subject}` asserts nothing" for test in item.tests if test.outcome == "passed"]
    if any(test.outcome == "unrun" for test in item.tests):
        note = "its test exists, but no test results were given"
        return item._replace(status="covered", grade="reasoning-only", note=note, problem="criterion-unverified")
    if unmet and item.type != "manual" and status_of(item.recorded) != "untestable":
        return item._replace(note=some(unmet, 3), problem="criterion-gap")
    return None


def _graded(item: Item, passed: Sequence[LinkedTest], facts: CriteriaFacts) -> Item:
    on_base = {_result_on_base(test, facts.proofs): test for test in passed} if facts.proofs else {}
    if "fails" in on_base:
        return item._replace(grade="proven")
    if "does-not-build" in on_base:
        note = f"`{on_base['does-not-build'].subject}` is red on the base only through an import or build error"
        return item._replace(grade="proven", note=note, problem="weak-proof")
    if "passes" in on_base:
        note = f"`{on_base['passes'].subject}` passes on the base's code too"
        return item._replace(note=note, problem="test-proves-nothing")
    if _was_proven_at_base(item):
        return item._replace(grade="proven", note="proven by an earlier change")
    if facts.require != "proven":
        return item
    doubts = [proof.doubt for test in passed if (proof := facts.proofs.get(test.label)) and proof.doubt]
    note = doubts[0] if doubts else "no new or edited linked test was seen to fail on the base's code"
    return item._replace(note=note, problem="criterion-unproven")


def _was_proven_at_base(item: Item) -> bool:
    """Once merged, a test passes on every later base, so the base's own record has to speak for it."""
    if item.recorded.get("proven") is not True:
        return False
    same = (entry for entry in entries(item.origin.base_history) if entry["id"] == item.id and entry.get("proven"))
    proofs = (entry.get("provenTests") or () for entry in same if text_key_of(entry) == text_key(item.criterion.text))
    return any(test.subject in proven for proven in proofs for test in item.tests)


def _without_tests(item: Item, links: Links, facts: CriteriaFacts) -> Item:
    recorded, tagged = item.recorded, item.criterion.type in TYPES
    if item.type == "manual":
        attested = recorded.get("attestedBy")
        is_settled = attested and not (item.is_new and item.origin.at_base is not None)
        note = f"attested by {attested}" if attested else ""
        return item._replace(status="manual", note=note, problem="" if is_settled else "criterion-manual")
    if links.outdated:
        note = f"tests cite {item.id} by position, but the text at that position has changed"
        return item._replace(note=note, problem="criterion-gap")
    if status_of(recorded) == "untestable":
        tried = recorded.get("evidenceGrade") == "test-verified" and recorded.get("reachAttempt")
        grade = "test-verified" if tried else "reasoning-only"
        note = str(tried).partition("\n")[0] if tried else "no attempt to reach it has run"
        return item._replace(status="untestable", grade=grade, note=note, problem="criterion-untestable")
    if _was_covered(item):  # it had a test, so it can have one whatever its wording
        return _by_suite(item, facts)
    if facts.hedges_waive and not tagged and (phrase := vague_phrase(item.criterion.text)):
        return item._replace(status="untestable-as-written", note=f"it says `{phrase}`", problem="criterion-vague")
    if facts.require == "suite" and item.type is None:
        return item._replace(status="manual", note="no type was found in its words", problem="criterion-manual")
    return _by_suite(item, facts)


def _by_suite(item: Item, facts: CriteriaFacts) -> Item:
    fitting = {label: how for label in facts.results if label and (how := _fit(item, label, facts))}
    for label, how in fitting.items():
        results = facts.results[label]
        if not results.failures and results.passed:
            item = item._replace(grade="suite-only", note=f"the suite `{label}` passed ({how})")
            is_enough = facts.require == "suite"
            return item._replace(status="covered") if is_enough else item._replace(problem="criterion-gap")
    note = ""
    if facts.require == "suite":
        red = f"the suite `{next(iter(fitting), '')}` is not green, and even an old failure keeps it from counting"
        note = red if fitting else f"no suite has the type `{item.type}`"
    return item._replace(note=note, problem="criterion-gap")


def _fit(item: Item, label: str, facts: CriteriaFacts) -> str:
    if declared := facts.suite_types.get(label):
        return "declared type" if item.type in declared else ""
    in_name = item.type and (item.type in tokens(label) or item.type in re.split(r"[\W_]+", label.lower()))
    in_text = re.search(rf"(?<!\w){re.escape(label.lower())}(?!\w)", item.criterion.text.lower())
    return "inferred from its name" if in_name or in_text else ""


def _result_on_base(test: LinkedTest, proofs: Mapping[str, Proof]) -> ProofResult:
    """Return what running a linked test on the base's code showed."""
    proof = proofs.get(test.label)
    if not (proof and proof.results and test.id in proof.targets):
        return "unknown"
    group, name = test.id
    if name in proof.results.passed.of(group):
        return "passes" if test.id in proof.edited and not proof.doubt else "unknown"
    for failure in proof.results.failures:
        if failure.id == test.id:
            if _BUILD_ERROR.search(failure.message):
                return "does-not-build"
            return "unknown" if _ENVIRONMENT_ERROR.search(failure.message) else "fails"
    crashes = (failure for failure in proof.results.failures if failure.crash and _concerns(failure, group))
    return "does-not-build" if any(_BUILD_ERROR.search(crash.detail) for crash in crashes) else "unknown"


def _concerns(crash: Failure, group: str) -> bool:
    # pytest names the module that it could not import; a failed build names nothing.
    place = crash.group or ("" if crash.parts else crash.name)
    return not place or f"{group}.".startswith(f"{place}.")
