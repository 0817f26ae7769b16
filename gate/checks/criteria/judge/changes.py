"""What the change does to the criteria themselves: it may reword or drop one, but not to escape it."""

from collections.abc import Iterator, Sequence

from gate.checks.criteria.facts import CriteriaFacts, Item, Origin
from gate.checks.criteria.formats.review_history import status_of
from gate.checks.criteria.judge.decide import decide
from gate.checks.criteria.judge.findings import label
from gate.checks.criteria.judge.identity import entries, identify, key_of, text_key, text_key_of
from gate.checks.criteria.judge.linking import link, recorded_references
from gate.checks.criteria.judge.references import is_open_ended
from gate.checks.criteria.judge.wording import likeness
from gate.core.model import Finding
from gate.core.words import shorten, some_quoted

_LEAST_LIKENESS = 0.45
_CHECK = "Check that this is meant."
_KEEP_TESTS = " To keep its tests for a reworded criterion, start that with `{}:`."
_OVERRIDE = "A change cannot excuse itself. Meet the criterion, or have a maintainer read the reason and override."


def change_findings(facts: CriteriaFacts, by_origin: Sequence[Sequence[Item]]) -> Iterator[Finding]:
    earlier, items = _at_base(facts), [item for own in by_origin for item in own]
    old_texts = {(old.origin.name, _text(old)) for old in earlier}
    edited = {old.origin.name for old in earlier} | {origin.name for origin in facts.origins if origin.at_base == []}
    added = [item for item in items if item.origin.name in edited and (item.origin.name, _text(item)) not in old_texts]
    by_text = {(item.origin.name, _text(item)): item for item in items}
    by_id = {(item.origin.name, key_of(item.id)): item for item in items}
    for old in earlier:
        successor = by_text.get((old.origin.name, _text(old))) or _successor(old, added)
        heir = by_id.get((old.origin.name, key_of(old.id)))
        # Tests that cite an id speak for the criterion that has it now.
        is_met = old.status == "covered" and (heir is None or heir is successor or bool(old.criterion.tests))
        yield from _edit_findings(old, successor, is_met and old.grade != "reasoning-only")
    for origin, present in zip(facts.origins, by_origin, strict=True):
        yield from _forgotten(origin, present, old_texts)
        yield from _recorded_waivers(origin, present) if origin.at_base is not None else ()
        yield from _glob_links(origin, present)
    for claim in (claim for claim in facts.claims if is_open_ended(claim.test)):
        yield _glob_link(f"{claim.source} {claim.id}", [claim.test])


def _text(item: Item) -> str:
    return text_key(item.criterion.text)


def _quoted(text: str) -> str:
    return f"“{shorten(text, 160)}”"


def _at_base(facts: CriteriaFacts) -> list[Item]:
    """The base's criteria of each edited or deleted document, judged by the change's tests."""
    edited = {origin.name for origin in facts.origins if origin.at_base and origin.at_base != origin.stated}
    edited |= {origin.name for origin in facts.deleted}
    if not edited:
        return []
    origins = [
        origin._replace(stated=origin.at_base or (), at_base=None, history=origin.base_history)
        for origin in (*facts.origins, *facts.deleted)
    ]
    items = [item for origin in origins for item in identify(origin)]
    linked = zip(items, link(facts, items)[0], strict=True)
    return [decide(item, links, facts) for item, links in linked if item.origin.name in edited]


def _successor(old: Item, added: Sequence[Item]) -> Item | None:
    """The new criterion that is this one in other words or in another document."""

    def rank(new: Item) -> tuple[float, bool]:
        has_its_id = new.origin.name == old.origin.name and key_of(new.id) == key_of(old.id)
        is_same = _text(new) == _text(old)
        score = 2 if is_same else likeness(old.criterion.text, new.criterion.text)
        # Writing the old id says so. A gap in its place blocks anyway, and its fix is to write that id.
        is_claimed = has_its_id and (new.criterion.id is not None or new.status == "gap")
        return max(score, _LEAST_LIKENESS * is_claimed), has_its_id

    best = max(added, key=rank, default=None)
    return best if best and rank(best)[0] >= _LEAST_LIKENESS else None


def _is_waived(item: Item) -> bool:
    is_untestable = item.status == "untestable" and item.grade == "test-verified"
    return is_untestable or item.status in ("manual", "untestable-as-written", "declined")


def _edit_findings(old: Item, new: Item | None, is_met: bool) -> Iterator[Finding]:
    # Ids survive a change of case or of stars, which may still change the meaning.
    quoted, is_reworded = _quoted(old.criterion.text), new is not None and new.criterion.text != old.criterion.text
    finding = Finding("criteria", "criterion-removed", "warning", label(old), "", _CHECK)
    finding = finding._replace(file=(new or old).source, line=new.criterion.line if new else None, review=True)
    finding = finding._replace(before=_as_written(old), after=_as_written(new) if new else "")
    waiver = finding._replace(code="waiver-added", severity="error", fix=_OVERRIDE, review=False)
    is_owed = not (is_met or _is_waived(old))
    if new is None and is_owed:
        message = f"this change removes or strikes out {quoted}, and does not meet it"
        yield waiver._replace(message=message, fix=f"{_OVERRIDE} If it is only reworded, start it with `{old.id}:`.")
    elif new is None:
        yield finding._replace(message=f"{quoted} was removed")
    # Waivers in the history have their own finding.
    elif new.status in ("manual", "untestable-as-written") and (is_owed or not (is_reworded or _is_waived(old))):
        what = "rewords" if is_reworded else "keeps"
        yield waiver._replace(message=f"this change {what} {quoted} and makes it {new.status}, so it needs no test")
    elif is_reworded:
        hint = _KEEP_TESTS.format(old.id) if key_of(new.id) != key_of(old.id) else ""
        yield finding._replace(message=f"{quoted} was reworded", fix=_CHECK + hint)
    elif new.status == "covered" and (failing := [test.subject for test in old.tests if test.outcome == "failed"]):
        yield finding._replace(message=f"{quoted} is no longer linked to `{failing[0]}`, which fails")


def _as_written(item: Item) -> str:
    criterion = item.criterion
    return f"{criterion.text} [type:{criterion.type}]" if criterion.type else criterion.text


def _forgotten(origin: Origin, items: Sequence[Item], reported: set[tuple[str, str]]) -> Iterator[Finding]:
    """Texts that only the history still has. If the base lacks them too, an earlier change answered for that."""
    texts = set(map(_text, items))
    for entry in (entry for entry in entries(origin.history) if not entry.get("removed")):
        if text_key_of(entry) not in texts and (origin.name, text_key_of(entry)) not in reported:
            is_in_use = any(key_of(item.id) == key_of(entry["id"]) for item in items)
            message = f"{_quoted(entry.get('text') or '')} was {'reworded' if is_in_use else 'removed or reworded'}"
            fix = _CHECK if is_in_use else _CHECK + _KEEP_TESTS.format(entry["id"])
            finding = Finding("criteria", "criterion-removed", "warning", f"{origin.name} {entry['id']}", message, fix)
            yield finding._replace(file=origin.documents[0], review=origin.at_base is None)


def _recorded_waivers(origin: Origin, items: Sequence[Item]) -> Iterator[Finding]:
    granted = {(text_key_of(entry), status_of(entry)) for entry in entries(origin.base_history)}
    for item in items:
        if item.status in ("declined", "untestable") and _is_waived(item) and (_text(item), item.status) not in granted:
            message = f"this change records {_quoted(item.criterion.text)} as {item.status}: {item.note}".rstrip(": ")
            yield Finding("criteria", "waiver-added", "error", label(item), message, _OVERRIDE, origin.history_path)


def _glob_links(origin: Origin, items: Sequence[Item]) -> Iterator[Finding]:
    known = {(text_key(old.text), test) for old, _ in origin.at_base or () for test in old.tests}
    known |= {(text_key_of(old), test) for old in entries(origin.base_history) for test in recorded_references(old)}
    for item in items:
        globs = filter(is_open_ended, (*item.criterion.tests, *recorded_references(item.recorded)))
        if added := [glob for glob in globs if (_text(item), glob) not in known]:
            finding = _glob_link(label(item), added)
            yield finding if origin.issue else finding._replace(file=item.source, line=item.criterion.line)


def _glob_link(subject: str, globs: Sequence[str]) -> Finding:
    message = f"is linked to every test that matches {some_quoted(globs)}"
    fix = "Check that one of them tests the criterion, or name that test."
    return Finding("criteria", "glob-link", "warning", subject, message, fix)
