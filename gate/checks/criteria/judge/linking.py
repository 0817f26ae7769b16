"""Collects the four kinds of explicit link for each criterion. Similar wording never makes one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gate.checks.criteria.facts import CriteriaFacts, Group, Item, LinkedTest, Outcome
from gate.checks.criteria.judge.identity import key_of, tokens
from gate.checks.criteria.judge.naming import declared_links
from gate.checks.criteria.judge.references import Found, References
from gate.core.model import Finding

_WORST_FIRST: tuple[Outcome, ...] = ("failed", "passed", "skipped", "unrun")


class Links(NamedTuple):
    tests: Sequence[LinkedTest]
    absent: Sequence[str]  # references that match no test
    ambiguous: Sequence[str]
    outdated: bool  # a link by position was dropped, because that position's text has changed


def recorded_references(entry: Mapping[str, Any]) -> list[str]:
    """Tests that a person or an agent wrote into the history. Those that Gate derived are derived afresh."""
    cited = [*(entry.get("coveringTests") or ()), entry.get("testAdded")]
    derived = entry.get("computedTests") or ()
    return [test for test in dict.fromkeys(map(str, filter(None, cited))) if test not in derived]


def link(facts: CriteriaFacts, items: Sequence[Item]) -> tuple[list[Links], list[Finding]]:
    """Each item's links, and a finding for each test or `Covers` line that cites an id which does not exist."""
    claimed, strays = _claimed(facts, items)
    named: list[list[Found]] = [[] for _ in items]
    for mention, group, name in declared_links(facts, items):
        if mention.item is None:
            strays.add((subject_of(group, name), f"cites {mention.id}, which {mention.scope} does not have"))
        else:
            named[mention.item].append((group, name))
    own = [[*item.criterion.tests, *recorded_references(item.recorded)] for item in items]
    references = References(facts.groups, (reference for each in (*own, *claimed) for reference in each), facts.defined)
    outcomes = Outcomes(facts)
    links = []
    for item, written, claims, found in zip(items, own, claimed, named, strict=True):
        outdated = item.shifted and bool(found or claims)
        cited = written if item.shifted else [*written, *claims]
        resolved = {reference: references.resolve(reference) for reference in cited}
        meant = [test for tests, ambiguous in resolved.values() if not ambiguous for test in tests]
        absent = [reference for reference, (tests, _) in resolved.items() if not tests]
        ambiguous = [reference for reference, (_, is_ambiguous) in resolved.items() if is_ambiguous]
        links.append(Links(outcomes.of(meant if item.shifted else meant + found), absent, ambiguous, outdated))
    fix = "Correct the id, or drop it."
    return links, [Finding("criteria", "unknown-criterion", "warning", *stray, fix) for stray in sorted(strays)]


def _claimed(facts: CriteriaFacts, items: Sequence[Item]) -> tuple[list[list[str]], set[tuple[str, str]]]:
    claimed: list[list[str]] = [[] for _ in items]
    strays = set()
    places: dict[tuple[str, Any], list[int]] = {}
    for index, item in enumerate(items if facts.claims else ()):
        for scope in {_scope(item.origin.name), _scope(item.source)}:
            places.setdefault((scope, key_of(item.id)), []).append(index)
    scopes = {scope for scope, _ in places}
    for claim in facts.claims:
        indexes = places.get((_scope(claim.source), key_of(claim.id)), [])
        if len(indexes) == 1:
            claimed[indexes[0]].append(claim.test)
        elif _scope(claim.source) in scopes:
            strays.add(("a `Covers` line", f"cites {claim.id}, which {claim.source} does not have"))
    return claimed, strays


def _scope(name: str) -> str:
    return name if name.startswith("#") else " ".join(tokens(name))


def subject_of(group: Group, name: str) -> str:
    return f"{group.prefix}::{name}" if group.prefix not in ("", name) else name


class Outcomes:
    def __init__(self, facts: CriteriaFacts) -> None:
        self.failures = {(label, failed.id): failed for label, run in facts.results.items() for failed in run.failures}
        self.by_group: dict[tuple[str, str], dict[str, Outcome]] = {}

    def of(self, found: Iterable[Found]) -> list[LinkedTest]:
        """A test that runs in several suites fails if it fails in any, and is not skipped if it passes in one."""
        tests: dict[str, LinkedTest] = {}
        for group, name in found:
            subject, test_id = subject_of(group, name), (group.name, name)
            failure = self.failures.get((group.label, test_id))
            test = LinkedTest(subject, self._outcome(group, name), group.label, test_id, group.file, failure)
            tests[subject] = min(test, tests.get(subject, test), key=lambda run: _WORST_FIRST.index(run.outcome))
        return [tests[subject] for subject in sorted(tests)]

    def _outcome(self, group: Group, name: str) -> Outcome:
        if (key := (group.label, group.name)) not in self.by_group:
            self.by_group[key] = {name: kind for kind in _WORST_FIRST[::-1] for name in group.names.get(kind, ())}
        return self.by_group[key][name]
