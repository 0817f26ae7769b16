"""Finds the parts of a document that hold criteria."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gate.checks.criteria.formats import leads, tables, titles
from gate.checks.criteria.formats import vocabulary as words
from gate.checks.criteria.formats.criterion import is_placeholder
from gate.checks.criteria.formats.outline import Outliner, Unit
from gate.markdown.blocks import Document
from gate.markdown.sections import BOLD, PLAIN, ends_section

OWN_ID = r"(?i)N?FR|AC"  # ids that mark a criterion even away from its heading
ID_ONLY = ("requirements", "spec")


class Section(NamedTuple):
    # One of: criteria; implied (by ids or a column); done or goals; requirements or spec (where only ids count);
    # or a blueprint's invariant, constraint or boundary
    role: str
    line: int
    anchor: str  # the headings above it, as a path
    units: list[Unit]


class _Scope:
    """The part of a document under one title: a section, or an aside such as `Notes` that interrupts a section."""

    def __init__(self, title: Unit, depth: int, section: Section, aside: str = "") -> None:
        self.level, self.depth, self.section, self.aside = title.level, depth, section, aside
        self.is_empty = True  # it has at most an introduction so far
        self.grouped = False  # a label came before the first criterion, so labels name groups
        self.numbered = False  # it has numbered labels of its own
        self.is_notes = bool(aside) and titles.normalize(title.text) == "notes"
        self.last_item: Unit | None = None

    def is_continued_by(self, unit: Unit) -> bool:
        """Return whether this is an item like the section's last."""
        return unit.kind == "item" and self.last_item is not None and unit.is_checkbox == self.last_item.is_checkbox

    def is_ended_by(self, unit: Unit) -> bool:
        """Return whether the criteria clearly resume here, which ends an aside that has only a label as its title."""
        resumes = leads.is_scenario(unit.text) or (self.is_notes and unit.is_checkbox)
        return resumes and self.level >= BOLD and self.aside != "excluded"


class SectionFinder:
    def __init__(self, document: Document, blueprint: bool) -> None:
        self.sections: list[Section] = []
        self.uncertain_ends: list[int] = []
        self._outliner = Outliner(document.source)
        self.units = list(self._outliner.units(document.blocks))
        blueprint = blueprint or any(_is_correctness(unit) for unit in self.units if unit.kind == "title")
        self._excluded = words.NOT_BLUEPRINT_CRITERIA if blueprint else words.NOT_CRITERIA
        self._scopes: list[_Scope] = []
        self._headings: list[tuple[int, str]] = []
        self._depth = 0
        self._past_correctness = False
        self._ids: set[str | None] = set()
        self._unindexed: list[Unit] = []
        self._walk(self.units)

    def _walk(self, units: Sequence[Unit]) -> None:
        remarked = None  # the block that a label such as `Example:` introduces
        for index, unit in enumerate(units):
            following = units[index + 1] if index + 1 < len(units) else unit
            if unit.kind in ("enter", "leave"):
                self._nest(1 if unit.kind == "enter" else -1, following)
            elif unit.kind == "title":
                if self._is_remark(unit, following):
                    remarked = following.block
                else:
                    self._handle_title(unit, following)
            elif unit.kind == "line" and _starts_aside(unit, following):
                label = unit.lines[0]._replace(text=unit.lines[0].bold)
                self._handle_title(Unit("title", unit.block, [label], BOLD), following)
            elif unit.block is not remarked or leads.starts_criterion(unit.text):
                self._handle(unit)

    def _nest(self, step: int, following: Unit) -> None:
        self._depth = max(0, self._depth + step)
        while self._scopes and self._scopes[-1].depth > self._depth:
            scope = self._scopes.pop()
            self._note_uncertain_end(scope, following, following, scope.level < BOLD and not scope.aside)

    def _handle(self, unit: Unit) -> None:
        scope = self._scopes[-1] if self._scopes else None
        if scope and scope.aside and scope.is_ended_by(unit):
            self._scopes.pop()
            self._handle(unit)
        elif not self._in_criteria() and unit.kind == "item" and (inner := list(self._outliner.inside(unit))):
            self._keep(unit)
            self._walk(inner)
        elif not self._in_criteria() and unit.table and tables.criteria_column(unit.table) is not None:
            self.sections += [] if self._is_excluded() else [Section("implied", unit.number, self._anchor(), [unit])]
        else:
            self._keep(unit)

    def _keep(self, unit: Unit) -> None:
        scope = self._scopes[-1] if self._scopes else None
        if scope is None or (scope.aside and (scope.aside == "excluded" or not self._has_new_id(unit))):
            return
        scope.section.units.append(unit)
        self._unindexed.append(unit)
        if unit.kind == "item":
            scope.last_item = unit
        scope.is_empty = scope.is_empty and _is_introduction(unit)

    def _has_new_id(self, unit: Unit) -> bool:
        """In an aside, a known id is a reference to its criterion, and a new one is a criterion."""
        self._ids.update(leads.split_id(previous.text)[0] for previous in self._unindexed)
        self._unindexed.clear()
        written, rest = leads.split_id(unit.text)
        is_label = unit.text.removesuffix(rest).rstrip().endswith((":", "："))
        return bool(written and is_label and re.match(OWN_ID, written)) and written not in self._ids

    def _in_criteria(self) -> bool:
        """Return whether every item at this point is a criterion."""
        return bool(self._scopes) and not self._scopes[-1].aside and self._scopes[-1].section.role not in ID_ONLY

    def _is_remark(self, title: Unit, following: Unit) -> bool:
        """Return whether the label covers just one paragraph, table or fence, after which the section continues."""
        if title.level < BOLD or not self._in_criteria() or following.kind not in ("line", "table", "fence"):
            return False
        topic = titles.topic(title.text)
        if topic == "remark" or titles.normalize(title.text) == "examples":
            return True
        is_lower = title.level == PLAIN > self._scopes[-1].level
        return topic in ("other", "ambiguous") and (is_lower or leads.step_of(following.text) == "given")

    def _handle_title(self, title: Unit, following: Unit) -> None:
        if title.level < BOLD:
            still_open = [(level, text) for level, text in self._headings if not ends_section(title.level, level)]
            self._headings = [*still_open, (title.level, title.text)]
        self._past_correctness = self._past_correctness or _is_correctness(title)
        while self._scopes and self._ends(self._scopes[-1], title, following):
            if self._scopes[-1].depth < self._depth and not self._role(title):
                self._open_aside(title, "other")  # a title inside a quote does not end the section around it
                return
            self._scopes.pop()
        role = self._role(title)
        if self._in_criteria() and self._is_group(role, following):
            scope = self._scopes[-1]
            scope.grouped = scope.grouped or (scope.is_empty and not _is_lead(title))
            scope.numbered = scope.numbered or _is_numbered(title)
            self._keep(title)
        elif role in titles.ASIDES:
            self._open_aside(title, role)
        elif role and not self._is_excluded():
            section = Section("criteria" if role == "scenario" else role, title.number, self._anchor(), [])
            self.sections.append(section)
            self._scopes.append(_Scope(title, self._depth, section))
            if leads.starts_criterion(title.text):
                self._keep(title)
        else:
            self._keep(title)

    def _open_aside(self, title: Unit, topic: str) -> None:
        if self._scopes and self._scopes[-1].aside != "excluded":
            self._scopes.append(_Scope(title, self._depth, self._scopes[-1].section, topic))

    def _role(self, title: Unit) -> str:
        if self._past_correctness and (title.level < BOLD or self._under(words.CORRECTNESS)):
            for kind, pattern in words.CORRECTNESS_KINDS.items():
                is_in_place = kind == "boundary" or self._under(words.CORRECTNESS)
                if is_in_place and re.fullmatch(pattern, titles.normalize(title.text)):
                    return kind
        if not leads.starts_criterion(title.text):
            topic = titles.topic(title.text)
            return "" if topic == "group" else topic
        if self._in_criteria():
            return ""
        if leads.is_scenario(title.text):
            return "scenario" if self._under("requirement") else ""  # OpenSpec
        return "implied" if title.text[:2].upper() == "AC" and not self._scopes else ""

    def _is_group(self, role: str, following: Unit) -> bool:
        """Return whether a title inside a section only groups its criteria."""
        scope = self._scopes[-1]
        if role == "ambiguous":
            return following.is_checkbox
        if role == "done":
            return scope.is_empty or scope.section.role == "done"
        return role in ("", "goals", *ID_ONLY, scope.section.role)

    def _ends(self, scope: _Scope, title: Unit, following: Unit) -> bool:
        is_lead = leads.starts_criterion(title.text)
        if scope.aside:
            resumes = is_lead and scope.level >= BOLD and scope.aside != "excluded"
            return resumes or ends_section(title.level, scope.level)
        if not ends_section(title.level, scope.level):
            return False
        if scope.level < BOLD:
            may_be_group = title.level == scope.level and titles.topic(title.text) == "group"
            self._note_uncertain_end(scope, title, following, may_be_group)
            return title.level < scope.level or not is_lead
        return not is_lead and (title.level < BOLD or self._label_ends(scope, title, following))

    def _label_ends(self, scope: _Scope, label: Unit, following: Unit) -> bool:
        """A label as strong as the one that opened the section may be the next section, or a group in this one."""
        topic = titles.topic(label.text)
        if topic in ("criteria", "implied", "done", *titles.ASIDES):
            return True
        if scope.is_empty or scope.grouped or (label.level == PLAIN and following.kind == "fence"):
            return False
        if scope.numbered and _is_numbered(label):
            return False
        is_case = label.level == PLAIN and titles.normalize(label.text).partition(" ")[0] in words.listed(words.CASES)
        if scope.is_continued_by(following) and (is_case or (topic == "group" and following.is_checkbox)):
            return False
        self._note_uncertain_end(scope, label, following, topic in ("", "group"))
        return True

    def _note_uncertain_end(self, scope: _Scope, end: Unit, following: Unit, may_continue: bool) -> None:
        if may_continue and scope.section.role == "criteria" and scope.is_continued_by(following):
            self.uncertain_ends.append(end.number)

    def _under(self, word: str) -> bool:
        return any(word in titles.normalize(text) for _, text in self._headings)

    def _parent_titles(self) -> Iterable[str]:
        return (text[:200] for level, text in self._headings if level > 1)

    def _is_excluded(self) -> bool:
        return any(re.fullmatch(self._excluded, titles.normalize(text)) for text in self._parent_titles())

    def _anchor(self) -> str:
        names = (text.partition(":")[0].lower().split() for text in self._parent_titles())
        return "/".join("-".join(filter(str.isalnum, name)) for name in names)


def _is_correctness(title: Unit) -> bool:
    return titles.normalize(title.text) == words.CORRECTNESS


def _is_numbered(title: Unit) -> bool:
    return leads.strip_number(title.text) != title.text


def _is_lead(title: Unit) -> bool:
    return leads.starts_criterion(title.text) or _is_numbered(title)


def _starts_aside(unit: Unit, following: Unit) -> bool:
    """Return whether this is a line such as `**Out of scope:** all of these`, directly above a list."""
    is_above = following.kind == "item" and following.number == unit.number + 1
    return is_above and titles.topic(unit.lines[0].bold) in ("excluded", "other")


def _is_introduction(unit: Unit) -> bool:
    if unit.kind not in ("line", "title") or _is_lead(unit):
        return False
    return unit.kind == "title" or not (is_placeholder(unit.text) or leads.step_of(unit.text) == "given")
