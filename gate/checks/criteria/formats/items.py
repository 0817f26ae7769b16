"""Decides where each of a section's criteria starts and ends."""

from collections.abc import Sequence

from gate.checks.criteria.formats import gherkin, leads, tables
from gate.checks.criteria.formats.outline import Unit
from gate.markdown.blocks import Block, Line
from gate.markdown.sections import PLAIN
from gate.markdown.tables import Table


def drafts(units: Sequence[Unit]) -> list[list[Line]]:
    """The lines of each criterion."""
    return _Drafter(units).all


class _Draft:
    """A criterion that may yet get more lines."""

    def __init__(self, unit: Unit, led: bool) -> None:
        self.lines: list[Line] = []
        self.rank = unit.rank  # of its title, if it has one
        self.led = led  # by an id or a scenario's title on a line of its own, so that what follows is its body
        self.stepping = False  # it has steps
        self.concluded = False  # and its Then
        self.listing = False  # its last sentence ended in a colon
        self.paragraph: Block | None = None  # where its prose may go on

    def extend(self, unit: Unit) -> None:
        text = unit.text
        self.lines += [unit.lines[0]._replace(text=text), *unit.lines[1:]]
        step = leads.step_of(text)
        self.stepping = self.stepping or step in ("given", "when")
        self.concluded = self.concluded or (self.stepping and any(leads.concludes(one.text) for one in unit.lines))
        if step or unit.kind != "item":
            self.listing = unit.lines[-1].text.endswith((":", "：")) or (bool(step) and " " not in text)
            self.paragraph = unit.block

    def takes_step(self, step: str) -> bool:
        if self.led:
            # Under an id all steps are one criterion's; under a scenario's title, a second Given starts another.
            return bool(step) and not (step == "given" and self.concluded and leads.is_scenario(self.lines[0].text))
        return self.stepping and step in (("and", "then") if self.concluded else ("and", "when", "then"))


class _Drafter:
    def __init__(self, units: Sequence[Unit]) -> None:
        self.units = units
        self.all: list[list[Line]] = []
        self.open: _Draft | None = None
        self.tentative: _Draft | None = None  # a numbered title, which is a criterion unless it has some under it
        for at, unit in enumerate(units):
            if unit.kind == "item":
                self._take_item(unit, at)
            elif unit.table:
                self._take_table(unit.table)
            elif unit.kind == "fence":
                self._take_fence(unit)
            elif self._is_lead(unit):
                self._take_lead(unit)
            elif unit.kind == "title":
                self._take_title(unit)
            else:
                self._take_line(unit, at)

    def _add(self, lines: list[Line]) -> None:
        if self.tentative:
            self.all.pop()
        self.all.append(lines)
        self.open = self.tentative = None

    def _start(self, unit: Unit, led: bool = False) -> _Draft:
        draft = _Draft(unit, led)
        draft.extend(unit)
        self._add(draft.lines)
        self.open = draft
        return draft

    def _is_lead(self, unit: Unit) -> bool:
        return leads.starts_criterion(unit.text) or leads.starts_criterion(unit.lines[0].struck)

    def _awaiting_scenario(self) -> _Draft | None:
        """An id's title, whose first scenario is its body."""
        draft = self.open
        return draft if draft and draft.led and not draft.stepping else None

    def _take_lead(self, unit: Unit) -> None:
        draft = self._awaiting_scenario()
        is_below = draft and draft.rank and (unit.rank or PLAIN) > draft.rank
        if draft and is_below and leads.is_scenario(unit.text) and not leads.is_scenario(draft.lines[0].text):
            draft.extend(unit)
            draft.stepping = True
        else:
            self._start(unit, led=True)

    def _take_title(self, title: Unit) -> None:
        draft = self.open
        if draft and draft.led and 0 < draft.rank < title.rank:
            draft.extend(title)
        elif not (self.tentative and self.tentative.rank < title.rank):
            self.open = self.tentative = None
            if (text := leads.unnumbered(title.text)) != title.text:
                self.tentative = self._start(title._replace(lines=[title.lines[0]._replace(text=text)]))
                self.open = None

    def _take_item(self, item: Unit, at: int) -> None:
        text, draft = item.text, self.open
        step = leads.step_of(text)
        if draft and not leads.starts_criterion(text) and self._continues(draft, item, step):
            draft.extend(item)
        elif step in ("given", "when") and self._is_split_scenario(at):
            self._start(item)
        elif len(item.lines) == 1 and leads.is_scenario(text) and self._step_at(at + 1):
            self._start(item, led=True)
        else:
            self._add(list(item.lines))

    def _step_at(self, at: int) -> str:
        return leads.step_of(self.units[at].text) if at < len(self.units) else ""

    def _continues(self, draft: _Draft, item: Unit, step: str) -> bool:
        if step and (draft.led or not leads.is_ears(item.text) or step == "then"):
            return draft.takes_step(step)
        if item.is_checkbox:
            return draft.listing or (draft.rank > 0 and not draft.concluded)
        return draft.listing or (draft.led and (draft.rank > 0 or not draft.concluded))

    def _is_split_scenario(self, at: int) -> bool:
        """Whether this step and the next ones lead to a Then. If not, each is a statement of its own."""
        first = self.units[at]
        if any(leads.concludes(line.text) or " SHALL " in line.text for line in first.lines):
            return False
        may_ask = leads.step_of(first.text) == "given"
        for later in range(at + 1, len(self.units)):
            text = self.units[later].text
            step = leads.step_of(text)
            if step == "when" and may_ask:
                if leads.concludes(text):
                    return "," not in first.text
                may_ask = False
            elif step != "and":
                return step == "then"
        return False

    def _take_line(self, unit: Unit, at: int) -> None:
        text, draft = unit.text, self.open
        step = leads.step_of(text)
        is_new = leads.is_ears(text) and not (draft and draft.led)
        if draft and not is_new and draft.takes_step(step):
            draft.extend(unit)
        elif is_new or self._opens_scenario(step, text, at):
            self._start(unit)
        elif draft and (draft.led or unit.block is draft.paragraph):
            draft.extend(unit)
        elif self.tentative:
            self.tentative.extend(unit)
        else:
            self.open = None

    def _opens_scenario(self, step: str, text: str, at: int) -> bool:
        if step not in ("given", "when"):
            return False
        is_introduction = text.endswith(":") and " " in text
        return (not is_introduction and (step == "given" or leads.concludes(text))) or self._is_split_scenario(at)

    def _take_table(self, table: Table) -> None:
        draft = self.open
        if draft and (draft.led or draft.listing or not draft.concluded) and not tables.lists_criteria(table):
            draft.lines += [cell for row in table.all_rows for cell in row.cells]
            draft.listing = False
            return
        for lines in tables.row_drafts(table):
            self._add(lines)

    def _take_fence(self, fence: Unit) -> None:
        for lines in gherkin.scenarios(fence.lines) if fence.block.info in gherkin.LANGUAGES else ():
            if draft := self._awaiting_scenario():
                draft.lines += lines
                draft.stepping = draft.concluded = True
            else:
                self._add(lines)
