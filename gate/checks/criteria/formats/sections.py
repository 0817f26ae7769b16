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
_ID_ONLY = ("requirements", "spec")


class Section(NamedTuple):
    # criteria; implied, by ids or a column; done or goals; requirements or spec, where only ids count;
    # or a blueprint's invariant, constraint or boundary
    role: str
    line: int
    anchor: str  # the headings above it, as a path
    units: list[Unit]


class _Frame:
    """The reach of a title: a section, or an aside that interrupts one."""

    def __init__(self, title: Unit, depth: int, section: Section, aside: str = "") -> None:
        self.rank, self.depth, self.section, self.aside = title.rank, depth, section, aside
        self.fresh = True  # nothing but an introduction so far
        self.grouped = False  # a label came before the first criterion, so labels name groups
        self.numbered = False  # it has numbered labels of its own
        self.is_notes = bool(aside) and titles.fold(title.text) == "notes"
        self.last_item: Unit | None = None

    def goes_on_with(self, unit: Unit) -> bool:
        """Whether this is an item like the section's last."""
        return unit.kind == "item" and self.last_item is not None and unit.is_checkbox == self.last_item.is_checkbox

    def is_lifted_by(self, unit: Unit) -> bool:
        """An aside under a mere label lasts only until the criteria plainly go on."""
        goes_on = leads.is_scenario(unit.text) or (self.is_notes and unit.is_checkbox)
        return goes_on and self.rank >= BOLD and self.aside != "excluded"


class Finder:
    def __init__(self, document: Document, blueprint: bool) -> None:
        self.sections: list[Section] = []
        self.doubtful: list[int] = []
        self._outliner = Outliner(document.source)
        self.units = list(self._outliner.units(document.blocks))
        blueprint = blueprint or any(_is_correctness(unit) for unit in self.units if unit.kind == "title")
        self._excluded = words.NOT_BLUEPRINT_CRITERIA if blueprint else words.NOT_CRITERIA
        self._frames: list[_Frame] = []
        self._headings: list[tuple[int, str]] = []
        self._depth = 0
        self._past_correctness = False
        self._ids: set[str | None] = set()
        self._stated: list[Unit] = []
        self._walk(self.units)

    def _walk(self, units: Sequence[Unit]) -> None:
        remarked = None  # the block that a label such as `Example:` speaks of
        for at, unit in enumerate(units):
            following = units[at + 1] if at + 1 < len(units) else unit
            if unit.kind in ("enter", "leave"):
                self._nest(1 if unit.kind == "enter" else -1, following)
            elif unit.kind == "title":
                if self._is_remark(unit, following):
                    remarked = following.block
                else:
                    self._take_title(unit, following)
            elif unit.kind == "line" and _leads_an_aside(unit, following):
                label = unit.lines[0]._replace(text=unit.lines[0].bold)
                self._take_title(Unit("title", unit.block, [label], BOLD), following)
            elif unit.block is not remarked or leads.starts_criterion(unit.text):
                self._take(unit)

    def _nest(self, step: int, following: Unit) -> None:
        self._depth = max(0, self._depth + step)
        while self._frames and self._frames[-1].depth > self._depth:
            frame = self._frames.pop()
            self._doubt(frame, following, following, frame.rank < BOLD and not frame.aside)

    def _take(self, unit: Unit) -> None:
        frame = self._frames[-1] if self._frames else None
        if frame and frame.aside and frame.is_lifted_by(unit):
            self._frames.pop()
            self._take(unit)
        elif not self._is_reading() and unit.kind == "item" and (inner := list(self._outliner.inside(unit))):
            self._keep(unit)
            self._walk(inner)
        elif not self._is_reading() and unit.table and tables.criteria_column(unit.table) is not None:
            self.sections += [] if self._is_excluded() else [Section("implied", unit.number, self._anchor(), [unit])]
        else:
            self._keep(unit)

    def _keep(self, unit: Unit) -> None:
        frame = self._frames[-1] if self._frames else None
        if frame is None or (frame.aside and (frame.aside == "excluded" or not self._has_new_id(unit))):
            return
        frame.section.units.append(unit)
        self._stated.append(unit)
        if unit.kind == "item":
            frame.last_item = unit
        if frame.fresh and not _is_introduction(unit):
            frame.fresh = False

    def _has_new_id(self, unit: Unit) -> bool:
        """In an aside, a known id is a reference to its criterion, and a new one is a criterion."""
        self._ids.update(leads.split_id(one.text)[0] for one in self._stated)
        self._stated.clear()
        written, rest = leads.split_id(unit.text)
        is_label = unit.text.removesuffix(rest).rstrip().endswith((":", "："))
        return bool(written and is_label and re.match(OWN_ID, written)) and written not in self._ids

    def _is_reading(self) -> bool:
        """Whether any item here is a criterion."""
        return bool(self._frames) and not self._frames[-1].aside and self._frames[-1].section.role not in _ID_ONLY

    def _is_remark(self, title: Unit, following: Unit) -> bool:
        """A label over one paragraph, table or fence, after which the section goes on."""
        if title.rank < BOLD or not self._is_reading() or following.kind not in ("line", "table", "fence"):
            return False
        topic = titles.topic(title.text)
        if topic == "remark" or titles.fold(title.text) == "examples":
            return True
        is_lower = title.rank == PLAIN > self._frames[-1].rank
        return topic in ("other", "ambiguous") and (is_lower or leads.step_of(following.text) == "given")

    def _take_title(self, title: Unit, following: Unit) -> None:
        if title.rank < BOLD:
            still_open = [(rank, text) for rank, text in self._headings if not ends_section(title.rank, rank)]
            self._headings = [*still_open, (title.rank, title.text)]
        self._past_correctness = self._past_correctness or _is_correctness(title)
        while self._frames and self._ends(self._frames[-1], title, following):
            if self._frames[-1].depth < self._depth and not self._role(title):
                self._pause(title, "other")  # what a quote says does not end the section around it
                return
            self._frames.pop()
        role = self._role(title)
        if self._is_reading() and self._is_group(role, title, following):
            frame = self._frames[-1]
            frame.grouped = frame.grouped or (frame.fresh and not _is_lead(title))
            frame.numbered = frame.numbered or _is_numbered(title)
            self._keep(title)
        elif role in titles.ASIDES:
            self._pause(title, role)
        elif role and not self._is_excluded():
            section = Section("criteria" if role == "scenario" else role, title.number, self._anchor(), [])
            self.sections.append(section)
            self._frames.append(_Frame(title, self._depth, section))
            if leads.starts_criterion(title.text):
                self._keep(title)
        else:
            self._keep(title)

    def _pause(self, title: Unit, topic: str) -> None:
        if self._frames and self._frames[-1].aside != "excluded":
            self._frames.append(_Frame(title, self._depth, self._frames[-1].section, topic))

    def _role(self, title: Unit) -> str:
        if self._past_correctness and (title.rank < BOLD or self._under(words.CORRECTNESS)):
            for kind, pattern in words.CORRECTNESS_KINDS.items():
                if re.fullmatch(pattern, titles.fold(title.text)) and (
                    kind == "boundary" or self._under(words.CORRECTNESS)
                ):
                    return kind
        if not leads.starts_criterion(title.text):
            topic = titles.topic(title.text)
            return "" if topic == "group" else topic
        if self._is_reading():
            return ""
        if leads.is_scenario(title.text):
            return "scenario" if self._under("requirement") else ""  # OpenSpec
        return "implied" if title.text[:2].upper() == "AC" and not self._frames else ""

    def _is_group(self, role: str, title: Unit, following: Unit) -> bool:
        """Whether a title inside a section only sorts its criteria."""
        frame = self._frames[-1]
        if role == "ambiguous":
            return following.is_checkbox
        if role == "done":
            return frame.fresh or frame.section.role == "done"
        return role in ("", "goals", *_ID_ONLY, frame.section.role)

    def _ends(self, frame: _Frame, title: Unit, following: Unit) -> bool:
        is_lead = leads.starts_criterion(title.text)
        if frame.aside:
            return ends_section(title.rank, frame.rank) or (
                is_lead and frame.rank >= BOLD and frame.aside != "excluded"
            )
        if not ends_section(title.rank, frame.rank):
            return False
        if frame.rank < BOLD:
            self._doubt(frame, title, following, title.rank == frame.rank and titles.topic(title.text) == "group")
            return title.rank < frame.rank or not is_lead
        return not is_lead and (title.rank < BOLD or self._label_ends(frame, title, following))

    def _label_ends(self, frame: _Frame, label: Unit, following: Unit) -> bool:
        """A label as strong as the one that opened the section may be the next section, or a group in this one."""
        topic = titles.topic(label.text)
        if topic in ("criteria", "implied", "done", *titles.ASIDES):
            return True
        if frame.fresh or frame.grouped or (label.rank == PLAIN and following.kind == "fence"):
            return False
        if frame.numbered and _is_numbered(label):
            return False
        is_case = label.rank == PLAIN and titles.fold(label.text).partition(" ")[0] in words.listed(words.CASES)
        if frame.goes_on_with(following) and (is_case or (topic == "group" and following.is_checkbox)):
            return False
        self._doubt(frame, label, following, topic in ("", "group"))
        return True

    def _doubt(self, frame: _Frame, end: Unit, following: Unit, may_go_on: bool) -> None:
        if may_go_on and frame.section.role == "criteria" and frame.goes_on_with(following):
            self.doubtful.append(end.number)

    def _under(self, word: str) -> bool:
        return any(word in titles.fold(text) for _, text in self._headings)

    def _above(self) -> Iterable[str]:
        return (text[:200] for rank, text in self._headings if rank > 1)

    def _is_excluded(self) -> bool:
        return any(re.fullmatch(self._excluded, titles.fold(text)) for text in self._above())

    def _anchor(self) -> str:
        names = (text.partition(":")[0].lower().split() for text in self._above())
        return "/".join("-".join(filter(str.isalnum, name)) for name in names)


def _is_correctness(title: Unit) -> bool:
    return titles.fold(title.text) == words.CORRECTNESS


def _is_numbered(title: Unit) -> bool:
    return leads.unnumbered(title.text) != title.text


def _is_lead(title: Unit) -> bool:
    return leads.starts_criterion(title.text) or _is_numbered(title)


def _leads_an_aside(unit: Unit, following: Unit) -> bool:
    """As `**Out of scope:** all of these` does, straight above a list."""
    is_above = following.kind == "item" and following.number == unit.number + 1
    return is_above and titles.topic(unit.lines[0].bold) in ("excluded", "other")


def _is_introduction(unit: Unit) -> bool:
    if unit.kind not in ("line", "title") or _is_lead(unit):
        return False
    return unit.kind == "title" or not (is_placeholder(unit.text) or leads.step_of(unit.text) == "given")
