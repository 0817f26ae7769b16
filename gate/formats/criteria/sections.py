"""Finds the parts of a document that hold criteria."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gate.formats.criteria import vocabulary as words
from gate.formats.criteria.outline import BOLD, Unit


class Section(NamedTuple):
    role: str  # criteria, fallback, requirements, or a blueprint's invariant, constraint or boundary
    title: Unit
    anchor: str  # the headings above it, as a path
    units: list[Unit]


def starts_criterion(text: str) -> bool:
    return bool(words.SCENARIO.match(text) or words.WRITTEN_ID.match(text))


def find_sections(units: Sequence[Unit], blueprint: bool) -> list[Section]:
    has_constraints = any(unit.kind == "title" and words.fold(unit.line.text) == words.CORRECTNESS for unit in units)
    finder = _Finder(blueprint or has_constraints)
    for unit in units:
        if unit.kind == "title":
            finder.take_title(unit)
        elif finder.open and not finder.paused:
            finder.open.units.append(unit)
    return finder.sections


class _Finder:
    def __init__(self, blueprint: bool) -> None:
        self.excluded = words.NOT_BLUEPRINT_CRITERIA if blueprint else words.NOT_CRITERIA
        self.sections: list[Section] = []
        self.open: Section | None = None
        self.paused = 0  # the rank of a title, such as Notes, that interrupts the open section
        self.headings: list[tuple[int, str]] = []
        self.past_correctness = False

    def take_title(self, title: Unit) -> None:
        text, folded = title.line.text, words.fold(title.line.text)
        if title.rank < BOLD:
            self.headings = [*(entry for entry in self.headings if entry[0] < title.rank), (title.rank, text)]
        self.past_correctness = self.past_correctness or folded == words.CORRECTNESS
        if self.open and self._ends_section(title, self.open):
            self.open = None
        if self.paused and (title.rank <= self.paused or self.open is None):
            self.paused = 0
        role = self._role(title, folded)
        if self.open is None or (role and role not in (self.open.role, "fallback", "other") and not self.paused):
            self._start(role, title)
        elif role in ("other", "fallback") and role != self.open.role:
            self.paused = self.paused or title.rank
        elif not self.paused:
            self.open.units.append(title)

    def _start(self, role: str, title: Unit) -> None:
        above = [text for rank, text in self.headings if rank > 1]
        if role and role != "other" and not any(self.excluded.fullmatch(words.fold(text)) for text in above):
            self.open = Section("criteria" if role == "scenario" else role, title, _anchor(above), [])
            self.open.units.extend([title] if role == "scenario" else [])
            self.sections.append(self.open)

    def _role(self, title: Unit, folded: str) -> str:
        if self.past_correctness and (title.rank < BOLD or self._under(words.CORRECTNESS)):
            for kind, pattern in words.CORRECTNESS_KINDS:
                if pattern.fullmatch(folded) and (kind == "boundary" or self._under(words.CORRECTNESS)):
                    return kind
        if self.open is None and words.SCENARIO.match(title.line.text) and self._under("requirement"):
            return "scenario"  # OpenSpec
        return "" if starts_criterion(title.line.text) and self.open else words.topic(title.line.text)

    def _under(self, prefix: str) -> bool:
        return any(words.fold(text).startswith(prefix) for _, text in self.headings)

    def _ends_section(self, title: Unit, section: Section) -> bool:
        opener = section.title.rank
        if opener < BOLD:
            return title.rank <= opener and not (title.rank == opener and words.WRITTEN_ID.match(title.line.text))
        if starts_criterion(title.line.text) or title.rank > opener:
            return False
        # Labels straight after the opening one group its criteria; otherwise a label is the next section.
        groups = not section.units or (
            section.units[0].kind == "title" and not starts_criterion(section.units[0].line.text)
        )
        return title.rank < BOLD or not groups or bool(words.topic(title.line.text))


def _anchor(headings: Iterable[str]) -> str:
    titles = (text.partition(":")[0].lower().split() for text in headings)
    return "/".join("-".join(filter(str.isalnum, title)) for title in titles)
