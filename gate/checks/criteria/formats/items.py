"""Decides where each of a section's criteria starts and ends."""

from collections.abc import Sequence

from gate.checks.criteria.formats import gherkin, leads, tables
from gate.checks.criteria.formats.outline import Unit
from gate.markdown.blocks import Block, Line
from gate.markdown.sections import PLAIN
from gate.markdown.tables import Table


class _Draft:
    """A criterion that may yet get more lines."""

    def __init__(self, unit: Unit, has_lead: bool) -> None:
        self.lines: list[Line] = []
        self.level = unit.level  # of its title, if it has one
        self.has_lead = has_lead  # it starts with an id or a scenario's title on its own line, and the body follows
        self.has_steps = False
        self.has_then = False
        self.expects_list = False  # its last sentence ended in a colon
        self.paragraph: Block | None = None  # where its prose may go on

    def extend(self, unit: Unit) -> None:
        text = unit.text
        self.lines += [unit.lines[0]._replace(text=text), *unit.lines[1:]]
        step = leads.step_of(text)
        self.has_steps = self.has_steps or step in ("given", "when")
        self.has_then = self.has_then or (self.has_steps and any(leads.has_then(line.text) for line in unit.lines))
        if step or unit.kind != "item":
            self.expects_list = unit.lines[-1].text.endswith((":", "：")) or (bool(step) and " " not in text)
            self.paragraph = unit.block

    def accepts_step(self, step: str) -> bool:
        if self.has_lead:
            # Under an id all steps are one criterion's; under a scenario's title, a second Given starts another.
            return bool(step) and not (step == "given" and self.has_then and leads.is_scenario(self.lines[0].text))
        return self.has_steps and step in (("and", "then") if self.has_then else ("and", "when", "then"))


class Splitter:
    def __init__(self, units: Sequence[Unit]) -> None:
        self.units = units
        self.criteria: list[list[Line]] = []  # the lines of each
        self.open: _Draft | None = None
        self.tentative: _Draft | None = None  # a numbered title, which is a criterion unless it has some under it
        for index, unit in enumerate(units):
            if unit.kind == "item":
                self._handle_item(unit, index)
            elif unit.table:
                self._handle_table(unit.table)
            elif unit.kind == "fence":
                self._handle_fence(unit)
            elif leads.starts_criterion(unit.text) or leads.starts_criterion(unit.lines[0].struck):
                self._handle_lead(unit)
            elif unit.kind == "title":
                self._handle_title(unit)
            else:
                self._handle_line(unit, index)

    def _add(self, lines: list[Line]) -> None:
        if self.tentative:
            self.criteria.pop()
        self.criteria.append(lines)
        self.open = self.tentative = None

    def _start(self, unit: Unit, has_lead: bool = False) -> _Draft:
        draft = _Draft(unit, has_lead)
        draft.extend(unit)
        self._add(draft.lines)
        self.open = draft
        return draft

    def _awaiting_scenario(self) -> _Draft | None:
        """Return the open criterion if it has only a lead line so far, so that the next scenario becomes its body."""
        draft = self.open
        return draft if draft and draft.has_lead and not draft.has_steps else None

    def _handle_lead(self, unit: Unit) -> None:
        draft = self._awaiting_scenario()
        is_below = draft and draft.level and (unit.level or PLAIN) > draft.level
        if draft and is_below and leads.is_scenario(unit.text) and not leads.is_scenario(draft.lines[0].text):
            draft.extend(unit)
            draft.has_steps = True
        else:
            self._start(unit, has_lead=True)

    def _handle_title(self, title: Unit) -> None:
        draft = self.open
        if draft and draft.has_lead and 0 < draft.level < title.level:
            draft.extend(title)
        elif not (self.tentative and self.tentative.level < title.level):
            self.open = self.tentative = None
            if (text := leads.strip_number(title.text)) != title.text:
                self.tentative = self._start(title._replace(lines=[title.lines[0]._replace(text=text)]))
                self.open = None

    def _handle_item(self, item: Unit, index: int) -> None:
        text, draft, following = item.text, self.open, self.units[index + 1 : index + 2]
        step = leads.step_of(text)
        if draft and not leads.starts_criterion(text) and self._continues(draft, item, step):
            draft.extend(item)
        elif step in ("given", "when") and self._is_split_scenario(index):
            self._start(item)
        elif len(item.lines) == 1 and leads.is_scenario(text) and following and leads.step_of(following[0].text):
            self._start(item, has_lead=True)
        else:
            self._add(list(item.lines))

    def _continues(self, draft: _Draft, item: Unit, step: str) -> bool:
        if step and (draft.has_lead or not leads.is_ears(item.text) or step == "then"):
            return draft.accepts_step(step)
        if item.is_checkbox:
            return draft.expects_list or (draft.level > 0 and not draft.has_then)
        return draft.expects_list or (draft.has_lead and (draft.level > 0 or not draft.has_then))

    def _is_split_scenario(self, index: int) -> bool:
        """Return whether this step and the next ones lead to a Then. If not, each is a criterion of its own."""
        first = self.units[index]
        if any(leads.has_then(line.text) or " SHALL " in line.text for line in first.lines):
            return False
        expects_when = leads.step_of(first.text) == "given"
        for later in range(index + 1, len(self.units)):
            text = self.units[later].text
            step = leads.step_of(text)
            if step == "when" and expects_when:
                if leads.has_then(text):
                    return "," not in first.text
                expects_when = False
            elif step != "and":
                return step == "then"
        return False

    def _handle_line(self, unit: Unit, index: int) -> None:
        text, draft = unit.text, self.open
        step = leads.step_of(text)
        is_new = leads.is_ears(text) and not (draft and draft.has_lead)
        if draft and not is_new and draft.accepts_step(step):
            draft.extend(unit)
        elif is_new or self._opens_scenario(step, text, index):
            self._start(unit)
        elif draft and (draft.has_lead or unit.block is draft.paragraph):
            draft.extend(unit)
        elif self.tentative:
            self.tentative.extend(unit)
        else:
            self.open = None

    def _opens_scenario(self, step: str, text: str, index: int) -> bool:
        if step not in ("given", "when"):
            return False
        is_introduction = text.endswith(":") and " " in text
        return (not is_introduction and (step == "given" or leads.has_then(text))) or self._is_split_scenario(index)

    def _handle_table(self, table: Table) -> None:
        draft = self.open
        if draft and (draft.has_lead or draft.expects_list or not draft.has_then) and not tables.lists_criteria(table):
            draft.lines += [cell for row in table.all_rows for cell in row.cells]
            draft.expects_list = False
            return
        for lines in tables.row_criteria(table):
            self._add(lines)

    def _handle_fence(self, fence: Unit) -> None:
        for lines in gherkin.scenarios(fence.lines) if fence.block.info in gherkin.LANGUAGES else ():
            if draft := self._awaiting_scenario():
                draft.lines += lines
                draft.has_steps = draft.has_then = True
            else:
                self._add(lines)
