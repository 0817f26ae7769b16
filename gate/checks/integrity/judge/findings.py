"""Findings about broken tests, and about edits that no run can vouch for."""

from collections.abc import Collection, Iterator
from typing import Any

from gate.checks.integrity.assertions import only_adds_checks
from gate.checks.integrity.facts import Broken, IntegrityFacts, Missing
from gate.checks.integrity.judge.excerpts import Excerpt, of_file, of_tests, shown
from gate.checks.integrity.judge.inventory import name_of
from gate.core.model import Finding

_IS_IT_MEANT = "Check that this is meant."


def edit_findings(facts: IntegrityFacts, cure: str) -> Iterator[Finding]:
    """At most one finding for a test, the gravest."""
    told: set[object] = set()
    gravest_first = (*_broken(facts), *_silenced(facts), *_removed(facts), *_empty(facts))
    for keys, finding in (*gravest_first, *_unverified(facts, cure), *_weaker(facts)):
        if told.isdisjoint(keys := {*keys, finding.subject} - {None}):
            yield finding
        told.update(keys)


Found = Iterator[tuple[Collection[object], Finding]]


def _warning(code: str, subject: str, message: str, fix: str, excerpt: Excerpt, **more: Any) -> Finding:
    return Finding("integrity", code, "warning", subject, message, fix, **excerpt._asdict(), **more)


def _broken(facts: IntegrityFacts) -> Found:
    findings = [(broken, _about_broken(broken)) for broken in facts.broken]
    for broken, finding in sorted(findings, key=lambda entry: not entry[1].blocks):
        yield [broken.pair, broken.place.subject.partition("[")[0]], finding._replace(detail=broken.detail)


def _about_broken(broken: Broken) -> Finding:
    old, new = broken.pair or (None, None)
    successor = next(filter(None, sorted(broken.successors, key=lambda test: test != new)), None)
    is_own_edit = broken.pair and (broken.pair.is_edited or new is None or successor not in (None, new))
    excerpt = of_tests(old, successor or new) if is_own_edit else of_file(broken.edit) if broken.edit else Excerpt()
    subject, failure = broken.place.subject, broken.message or "failed"
    has_fewer_checks = old and new and len(new.block.assertions) < len(old.block.assertions)
    has_more_detours = old and new and new.block.detours > old.block.detours
    if broken.removed_name and not (has_fewer_checks or has_more_detours):
        what = broken.removed_name if " " in broken.removed_name else f"`{broken.removed_name}`"
        message = f"the base's version uses {what}, which this change removes, alters or deprecates"
        return _warning("api-changed", subject, message, "Check that callers can do without it.", excerpt, cause=what)
    if broken.successors:
        message = f"the base's version fails on this change, which expects something else: {failure}"
        return _warning("behavior-changed", subject, message, "Check that the new behaviour is wanted.", excerpt)
    how = "removes it" if old and not new else "hides that with no test of the new behaviour"
    message = f"the base's version fails on this change ({failure}), and the change {how}"
    fix = (
        "Fix the code so that the base's test passes. Only if the behaviour is meant to change, assert the new "
        "behaviour in its place, which a person will review."
    )
    finding = _warning("test-weakened", subject, message, fix, excerpt, reproduce=broken.reproduce)
    return finding._replace(severity="error")


def _about_missing(missing: Missing, code: str, message: str, fix: str = _IS_IT_MEANT) -> Finding:
    place, pair, label = missing.label.places[missing.loss.test], missing.pair, missing.label.name
    excerpt = of_tests(*pair) if pair and pair.is_edited else Excerpt(file=place.file, line=place.line)
    return _warning(code, place.subject, message, fix, excerpt, cause=message, extra={"label": label} if label else {})


def _silenced(facts: IntegrityFacts) -> Found:
    for missing in facts.silenced:
        is_unchecked = missing.label.name in facts.doubts and missing.loss.in_edited_file
        if missing.is_skipped_anyway or is_unchecked:
            message, fix = "passed at the base, and is skipped now", "Make it run and pass."
            yield [missing.pair], _about_missing(missing, "test-silenced", message, fix)._replace(severity="error")
        else:
            message = "passed at the base, and this change skips it"
            yield [missing.pair], _about_missing(missing, "test-silenced", message)
    for place in facts.new_skipped:
        message, fix = "is new, and was skipped, so it has never run", "Run it somewhere, or check it by reading."
        excerpt = Excerpt(file=place.file, line=place.line)
        yield [], _warning("new-test-skipped", place.subject, message, fix, excerpt, cause=message)


def _removed(facts: IntegrityFacts) -> Found:
    for pair in facts.weaker:
        if pair.old and pair.new is None:
            subject, message = name_of(pair.old), "this change removes the test"
            yield [pair], _warning("test-removed", subject, message, _IS_IT_MEANT, of_tests(*pair), cause=pair.old.file)
    # A removed definition whose assertions live on in another test is no loss.
    for missing in (missing for missing in facts.gone if not missing.pair or missing.pair.new):
        yield [missing.pair], _about_missing(missing, "test-removed", "ran at the base, and is gone")


def _empty(facts: IntegrityFacts) -> Found:
    for pair in facts.empty:
        if pair.new and not (pair.old and not pair.old.block.assertions and pair not in facts.weaker):
            message, fix = "has no assertion that can fail", "Assert what the code should return or do."
            finding = _warning("test-asserts-nothing", name_of(pair.new), message, fix, of_tests(*pair))
            yield [pair], finding._replace(cause="" if pair.old else message)


def _unverified(facts: IntegrityFacts, cure: str) -> Found:
    edits = facts.edits
    if not (facts.doubts and edits.source):
        return
    why = f"and its base version was not run on the new code: {next(iter(facts.doubts.values()))}"

    def unverified(subject: str, excerpt: Excerpt, what: str = "is") -> Finding:
        return _warning("integrity-unverified", subject, f"{what} edited along with the source, {why}", cure, excerpt)

    explained: set[str] = set()
    for pair in edits.pairs:
        is_open = pair not in facts.verified or not facts.was_run or "temporary" in why
        if pair.old and pair.new and pair.is_edited and is_open and not only_adds_checks(pair):
            yield [pair], unverified(name_of(pair.new), of_tests(*pair))
            explained.add(pair.new.file)
    for edit in edits.files:
        # A run that went wrong is always worth a word. With reports alone, each edited test has had its own.
        if edit.reach in ("file", "all") or (edit.reach == "tests" and facts.was_run and edit.path not in explained):
            yield [], unverified(edit.path, of_file(edit))
    for suite in (suite for suite in edits.commands if suite in facts.doubts):
        yield [], unverified(suite, Excerpt(), "its command is")


def _weaker(facts: IntegrityFacts) -> Found:
    for pair, lost in facts.weaker.items():
        if pair.old and pair.new:
            message, excerpt = "no longer checks all that it did", of_tests(*pair)
            if lost != [pair.old.block.text]:
                excerpt = excerpt._replace(before=shown("\n".join(lost).split("\n")))
            yield [pair], _warning("assertion-removed", name_of(pair.new), message, _IS_IT_MEANT, excerpt)
