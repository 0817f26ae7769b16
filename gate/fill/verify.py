"""The rules that an agent's claims and edits must meet."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gate.checks.criteria.facts import CriteriaFacts, LinkedTest, Origin
from gate.checks.criteria.judge import trace
from gate.checks.criteria.judge.linking import Outcomes
from gate.checks.criteria.judge.references import References, readings
from gate.checks.tests.compare import compare
from gate.checks.tests.formats.results import Failure
from gate.core import paths
from gate.core.layout import Layout
from gate.fill.tasks import Task
from gate.fill.workbench import Edit, RejectedError, Trial, Workbench
from gate.repo.checkout import Checkout
from gate.repo.syntax import read_source
from gate.repo.syntax.source import titles

_TOKEN = re.compile(r"\w+|[<>=!]=|\S")
_SHARED_SETUP = re.compile(r"(?:^|/)conftest\.py$")  # it can change what any test runs
_ATTEMPT = re.compile(r"(?<![.\w])(?!(?:pytest\.)?fail\b|t\.(?:Fatal|Error|Fail)|\w*Error\()[A-Za-z_]\w*[.(]")
_FRAME = re.compile(r"([^\s\"'():]+)(?::|\", line )\d+")
_CALLED = re.compile(r"\b(\w+)\(")
_OWN_MISTAKE = re.compile(
    r"\b(?:Name|UnboundLocal|Import|ModuleNotFound|Attribute|Syntax|Type|Reference|Key|Index|FileNotFound)Error\b"
    r"|failed on setup|is not (?:defined|a function)|[Cc]annot (?:find module|read propert)"
)


class Attempt(NamedTuple):
    """An agent's edits, the run of the suites with them, and the new tests that it names."""

    edits: Sequence[Edit]
    trial: Trial
    tests: Sequence[LinkedTest]

    @property
    def failure(self) -> Failure | None:
        return next((test.failure for test in self.tests if test.failure), None)


def try_edits(bench: Workbench, reference: str, may_edit_source: bool = False) -> Attempt:
    edits = bench.edits()
    _check_edits(edits, bench.layout, may_edit_source)
    trial = bench.try_out(edits)
    tests = cited_tests(reference, trial.facts)
    _check_effects(bench.accepted.facts, trial.facts, tests)
    return Attempt(edits, trial, tests)


def cited_tests(reference: str, facts: CriteriaFacts) -> list[LinkedTest]:
    """The tests that an agent names, which must have run."""
    file = reference.partition(":")[0]
    # Where reports name no files, the test's name has to do.
    defined = {file: {reference.rpartition(":")[2]}}
    found, ambiguous = References(facts.groups, [reference], defined).resolve(reference)
    if ambiguous or not found or any(mark in readings(reference)[0].name for mark in "*?"):
        raise RejectedError(f"it cites `{reference}`, which is {'not one test' if found else 'not a test that ran'}")
    tests = Outcomes(facts).of(found)
    if any(test.outcome == "skipped" for test in tests):
        raise RejectedError(f"it cites `{reference}`, which is skipped")
    if any(test.outcome == "passed" and test.id in facts.empty_tests for test in tests):
        raise RejectedError(f"it cites `{reference}`, which asserts nothing")
    return tests


def _check_edits(edits: Sequence[Edit], layout: Layout, may_edit_source: bool) -> None:
    if not edits:
        raise RejectedError("it wrote no test")
    for edit in edits:
        if edit.after is None:
            raise RejectedError(f"it deleted `{edit.path}`")
        is_code = paths.language(edit.path)
        is_new_fixture = edit.before is None and not layout.is_documentation(edit.path)
        allowed = (is_code or is_new_fixture) if layout.is_test(edit.path) else (is_code and may_edit_source)
        if not allowed or _SHARED_SETUP.search(edit.path):
            raise RejectedError(f"it edited `{edit.path}`, which is not a test")
        before, after = (read_source(edit.path, content or b"") for content in (edit.before, edit.after))
        bodies = after.test_texts()
        if altered := next((name for name, body in before.test_texts().items() if bodies.get(name) != body), None):
            raise RejectedError(f"it edited or removed the existing `{altered}`")
        remaining = iter(_TOKEN.findall(after.text))
        if not all(token in remaining for token in _TOKEN.findall(before.text)):
            raise RejectedError(f"it changed what was in `{edit.path}`, where it may only add")


def probe_source(edits: Sequence[Edit], test: LinkedTest) -> str:
    """Return the probe's source. Reject a probe that fails without calling anything."""
    sources = (read_source(edit.path, edit.after or b"") for edit in edits)
    bodies = {name: body for source in sources for name, body in source.test_texts().items()}
    lines = next((bodies[title] for title in titles(test.id[1]) if title in bodies), [])
    if lines[1:] and not _ATTEMPT.search("\n".join(lines[1:])):
        raise RejectedError(f"`{test.subject}` fails without trying anything")
    return "\n".join(lines)


def check_probe_ran(checkout: Checkout, test: LinkedTest, failure: Failure, source: str) -> None:
    """A probe that fails by its own mistake, or without calling the project, shows nothing about the code."""
    code = [path for path in checkout.files.paths if paths.language(path) and not checkout.layout.is_test(path)]
    frames = {"/" + frame.replace("\\", "/") for frame in _FRAME.findall(failure.detail)}
    if any(frame.endswith(f"/{path}") for path in code for frame in frames):
        return
    if mistake := _OWN_MISTAKE.search(failure.message or failure.detail):
        raise RejectedError(f"`{test.subject}` fails in the probe itself ({mistake[0]}), before it gets to the code")
    called = set(_CALLED.findall(source.partition("\n")[2] or source))
    if not any(function.name in called for path in code for function in checkout.source(path).functions()):
        raise RejectedError(f"`{test.subject}` fails without calling any of the project's functions")


def _check_effects(before: CriteriaFacts, after: CriteriaFacts, cited: Sequence[LinkedTest]) -> None:
    """The cited tests are new, and every other test does as it did."""
    own = {test.id for test in cited}
    added = set[tuple[str, str]]()
    for label, results in after.results.items():
        change = compare(label, results, before.results[label])
        added.update(change.added)
        effects = {
            "removed": change.removed,
            "skipped": change.silenced,
            "broke": [failure.id for failure in change.new if failure.id not in own],
            "turned green": change.fixed,
            "wrote the flaky": [failure.id for failure in change.flaky if failure.id in change.added],
        }
        for verb, tests in effects.items():
            if tests:
                raise RejectedError(f"it {verb} `{'::'.join(filter(None, tests[0]))}`")
    if not own <= added:
        raise RejectedError(f"`{cited[0].subject}` is not a new test")


def check_target(task: Task, origin: Origin, before: CriteriaFacts, attempt: Attempt) -> None:
    """A criterion's test links to it, and a function's test runs more of it."""
    after, cited = attempt.trial.facts, attempt.tests
    if task.function:
        if _uncovered(after, origin, task) >= _uncovered(before, origin, task):
            raise RejectedError(f"`{cited[0].subject}` runs no more of {task.function}")
        return
    items = (item for feature in trace(after)[0] if feature.origin is origin for item in feature.items)
    linked = {test.subject for item in items if item.id == task.id for test in item.tests}
    if not linked.issuperset(test.subject for test in cited):
        raise RejectedError(f"`{cited[0].subject}` is not named so that it links; `{task.test_name}` would be")


def _uncovered(facts: CriteriaFacts, origin: Origin, task: Task) -> float:
    sweep = facts.sweeps.get(origin.history_path)
    functions = sweep.functions if sweep else ()
    counts = (len(function.uncovered) for function in functions if function.key == task.function)
    return next(counts, float("inf"))
