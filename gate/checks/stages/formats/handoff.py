"""A handoff: the design record, the planned files, the spec-compliance table and the required evidence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.checks.stages.formats.front import Front, read_front
from gate.checks.stages.formats.manifest import Entry, read_manifest
from gate.checks.stages.formats.names import LENSES
from gate.checks.stages.formats.plan import planned_files
from gate.checks.stages.formats.rows import SpecRow, has_checklist, read_rows
from gate.checks.stages.formats.status import decisions, open_feedback
from gate.markdown.blocks import Line
from gate.markdown.phrases import is_unfilled, strip_symbols
from gate.markdown.sections import Page, Section, labelled
from gate.markdown.verdicts import UNKNOWN, Statement, read_flag, read_status, speaks_against

DESIGN_ITEMS = {
    "Architecture Complete": "architecture|架构",
    "Components Specified": "components?|组件",
    "Functions Verified": "functions?|函数|功能验证",
    "Data Flow Mapped": "data ?flow|数据流",
}
_DESIGN_ITEM = re.compile("|".join(DESIGN_ITEMS.values()), re.IGNORECASE)
_GATE_2 = r"gate ?2\b(?! ?/)|(?:design|设计)[\w ]{0,30}\(gate ?2\)"
_RESULT = r"gate ?2 ?(?:v\d )?(?:检查)?(?:result|verdict|结果|结论)(?: \(v\d\))?"
_TOLD = re.compile(r"(?i:gate) ?2(?:-R\d)?(?::| is| was| 记)? (?:✅ |dual )?PASS")
_REVIEWED = re.compile(r"(?i)^(?!.*(?:待|未修|pending|\bnot\b|\bopen\b|\bfail))(?=.*(?:gate ?2\b|全部修)).*\d ?个? ?P0")
_TAKEN_UP = re.compile(r"P0.{0,40}(?:已.{0,4}(?:修|整合|闭环)|\ball (?:fixed|resolved|integrated))|修的.{0,8}P0")


class Design(NamedTuple):
    """The record of Gate 2."""

    line: int  # 0 when there is none
    items: Sequence[tuple[str, Statement]] = ()
    results: Sequence[Statement] = ()
    has_prose: bool = False  # with no word against the design


class Handoff(NamedTuple):
    name: str
    front: Front
    design: Design
    files: Sequence[str]
    rows: Sequence[SpecRow]
    rows_line: int
    has_checklist: bool  # the spec-compliance section has a list or a script
    manifest: Sequence[Entry]
    open_feedback: Sequence[Line]
    feedback_line: int  # of `feedback_required: true`, or 0
    decisions: Mapping[str, Line]
    has_requirements: bool
    assignees: Sequence[str]
    epic: str  # the line that names the epic of which it is a phase

    @property
    def kind(self) -> str:
        return self.front.text("task_type").lower()

    @property
    def lenses(self) -> tuple[str, ...]:
        """The reviews that TAD 4 asks for, if this is one of its handoffs. A mistyped trigger spares none."""
        if "risk_triggers" not in self.front.values:
            return ()
        is_mild = {"none", "ui", "platform", "domain"}.issuperset(map(str.lower, self.front.texts("risk_triggers")))
        return LENSES[:2] if is_mild else LENSES

    @property
    def declares_code(self) -> bool:
        return self.kind in ("code", "mixed")

    @property
    def declares_no_code(self) -> bool:
        return self.kind in ("yaml", "research", "doc-only", "deliverable", "e2e")


def read_handoff(page: Page) -> Handoff:
    front = _with_header(read_front(page.document.source), page)
    requirements = page.entries(r"(?:\w+ )?requirements?\b|(?:功能)?需求")
    return Handoff(
        page.name,
        front,
        _design(page),
        planned_files(page),
        *read_rows(page),
        has_checklist(page),
        read_manifest(page),
        _open_findings(page),
        _feedback_line(page, front),
        decisions(page),
        any(not is_unfilled(re.sub(r"^\w+-?\d+: ", "", entry.text)) for entry in requirements),
        [line.text for line in labelled(page.lines, "to")],
        next((line.text for line in labelled(page.lines, "epic")), ""),
    )


def _with_header(front: Front, page: Page) -> Front:
    """These keys may stand among the lines below the title, as in `**e2e_required:** yes`."""
    stated = {
        key: line
        for key in ("task_type", "e2e_required", "research_required")
        for line in labelled(page.lines[:20], key)[:1]
        if key not in front.values
    }
    values = {key: re.split(r"[\s(,]", line.text)[0] for key, line in stated.items()}
    return Front({**front.values, **values}, {**front.lines, **{key: line.number for key, line in stated.items()}})


def _open_findings(page: Page) -> list[Line]:
    """Gate 2 asks that the design's P0 findings are resolved, and lets the others be put off."""
    rows = open_feedback(page.sections(r"expert review|audit trail|专家审查"))
    # A row that starts with a remark in brackets, or awaits its reviewer, says who will review and is no finding.
    return [row for row in rows if not re.match(r"\(|(?!.*\bP0\b).*待双?审|(?:(?!\bP0\b).)*\bP[1-3]\b", row.text)]


def _design(page: Page) -> Design:
    sections = page.sections(_GATE_2)
    # A later section may be about Gate 2 as a topic, and its empty boxes are then a plan.
    records = [list(_design_items(section)) for section in sections]
    items = [
        item for at, record in enumerate(records) for item in record if item[1].text != "[ ]" or not any(records[:at])
    ]
    results = [read_status(line) for line in labelled(page.lines, _RESULT) if line.text]
    # `Gate 2:` also starts prose, so only a status after it is a result.
    results += [status for status in map(read_status, labelled(page.lines, "gate ?2")) if status.word == "PASS"]
    trail = [line for section in page.sections(r".+\(gate ?2\b") for line in section.lines()]
    trail += labelled(page.lines, "status|状态")
    results += [Statement("PASS", line.number, line.text) for line in trail if _TOLD.search(line.text)]
    for section in sections:
        results += [read_status(line) for line in labelled(section.lines(), "result|verdict|结果") if line.text]
        results += [read_status(line) for line in labelled(section.lines()[:1], "status|状态") if line.text]
        stated = re.search(r"[✅⚠❌].*|\b(?:PARTIAL|PASS|FAIL).*", section.heading.text.partition("2")[2])
        if stated and re.search("PASS|FAIL", stated[0]):
            results.append(read_status(Line(section.heading.number, stated[0])))
    # With no section, the lines below the title may tell how the reviews went.
    head = [*page.lines[:20], *(entry for entry in page.whole.entries() if entry.number <= 20)]
    told = [line for line in head if not sections and _REVIEWED.search(line.text)]
    first = [*(section.heading.number for section in sections), *(status.line for status in results)]
    prose = [line.text for section in sections for line in section.lines_and_rows() if not is_unfilled(line.text)]
    # A record of the reviews quotes their objections, and goes on to say that they were met.
    is_answered = any(map(_TAKEN_UP.search, [*prose, *(section.heading.text for section in sections)]))
    has_prose = bool(prose) and (is_answered or not any(map(speaks_against, prose)))
    line = [*first, *(line.number for line in told), 0][0]
    return Design(line, items, list({status.line: status for status in results}.values()), has_prose or bool(told))


def _design_items(section: Section) -> Iterator[tuple[str, Statement]]:
    for table in section.tables():
        status = table.column("status|状态", "result|结果")
        name = table.column("check|item|检查项") or 0
        items = [(strip_symbols(row.text(name)), read_status(row.cell(status))) for row in table.rows]
        # Another table in the section, such as one of review findings, has statuses of its own.
        is_record = status is not None and any(_DESIGN_ITEM.match(item) for item, _ in items)
        yield from (item for item in items if is_record or item[1].word == "FAIL")
    for line in section.lines():
        if box := re.match(r"\[([ xX])\] (.*)", line.text):
            yield box[2], Statement("FAIL" if box[1] == " " else "PASS", line.number, f"[{box[1]}]")
        elif marked := re.match(r"([✅❌]) ?(.+)", line.text):
            yield marked[2], read_status(line._replace(text=marked[1]))
        elif found := re.match(r"([^:]{1,60}): ?(.*)", line.text):
            stated = read_status(line._replace(text=found[2]))
            if stated.word != UNKNOWN and _DESIGN_ITEM.match(found[1]):
                yield found[1], stated


def _feedback_line(page: Page, front: Front) -> int:
    lines = [line for section in page.sections("feedback|反馈") for block in section.walk() for line in block.lines]
    # `true|false` is the template's, which a handoff about feedback may quote.
    values = [value for value in labelled(lines, "feedback[_ ]required") if not value.text.startswith("true|false")]
    asked = [value.number for value in values if read_flag(re.split(r"\W", strip_symbols(value.text))[0])]
    return front.line("feedback_required") if front.flag("feedback_required") else next(iter(asked), 0)
