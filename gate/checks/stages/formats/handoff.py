"""A handoff: the design record, the planned files, the spec-compliance table and the required evidence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.checks.evidence.citations import paths_in
from gate.checks.stages.formats.front import Front, read_front
from gate.checks.stages.formats.manifest import Entry, read_manifest
from gate.checks.stages.formats.rows import SpecRow, read_rows
from gate.checks.stages.formats.status import decisions, open_feedback, unchecked
from gate.markdown.blocks import Line
from gate.markdown.phrases import is_unfilled, means_none, strip_symbols
from gate.markdown.sections import Page, Section, labelled
from gate.markdown.verdicts import UNKNOWN, Statement, read_flag, read_status

DESIGN_ITEMS = {
    "Architecture Complete": "architecture|架构",
    "Components Specified": "components?|组件",
    "Functions Verified": "functions?|函数|功能验证",
    "Data Flow Mapped": "data ?flow|数据流",
}
_DESIGN_ITEM = re.compile("|".join(DESIGN_ITEMS.values()), re.IGNORECASE)
_GATE_2 = r"gate ?2\b(?! ?/)|(?:design|设计)[\w ]{0,30}\(gate ?2\)"
_RESULT = r"gate ?2 ?(?:v\d )?(?:检查)?(?:result|verdict|结果|结论)"
_FILES = (
    r"files? (?:to|structure|changed|affected|list)|(?:new|modified|changed) files"
    r"|(?:修改|新增|新建|涉及)的?文件|文件(?:结构|清单|变更)"
)
_NOT_PLANNED = r"grounded against|files? not|not (?:to )?(?:modif|touch|chang)|do not|out of scope|不修改"
_TASKS = (
    r"(?:implementation |micro[ -]?)?(?:tasks?|steps)(?: list| breakdown| checklist)?\s*(?:$|[(:])"
    r"|(?:实[施现]步骤|任务(?:清单|列表|分解)?)\s*(?:$|\()"
)


class Design(NamedTuple):
    """The record of Gate 2."""

    line: int  # 0 when there is none
    items: Sequence[tuple[str, Statement]] = ()
    results: Sequence[Statement] = ()


class Handoff(NamedTuple):
    name: str
    front: Front
    design: Design
    files: Sequence[str]
    rows: Sequence[SpecRow]
    rows_line: int
    manifest: Sequence[Entry]
    open_tasks: Sequence[Line]
    open_feedback: Sequence[Line]
    feedback_line: int  # of `feedback_required: true`, or 0
    decisions: Mapping[str, Line]
    has_requirements: bool
    assignees: Sequence[str]


def read_handoff(page: Page) -> Handoff:
    front = read_front(page.document.source)
    requirements = page.entries(r"(?:\w+ )?requirements?\b|(?:功能)?需求")
    return Handoff(
        page.name,
        front,
        _design(page),
        list(dict.fromkeys(_files(page))),
        *read_rows(page),
        read_manifest(page),
        unchecked(page.sections(_TASKS)),
        open_feedback(page.sections(r"expert review|audit trail|专家审查")),
        _feedback_line(page, front),
        decisions(page),
        any(not is_unfilled(re.sub(r"^\w+-?\d+: ", "", entry.text)) for entry in requirements),
        [line.text for line in labelled(page.lines, "to")],
    )


def _design(page: Page) -> Design:
    sections = page.sections(_GATE_2)
    items = [item for section in sections for item in _design_items(section)]
    results = [read_status(line) for line in labelled(page.lines, _RESULT) if line.text]
    for section in sections:
        results += [read_status(line) for line in labelled(section.lines(), "result|verdict|结果") if line.text]
        stated = re.search(r"[✅⚠❌].*|\b(?:PARTIAL|PASS|FAIL).*", section.heading.text.partition("2")[2])
        if stated and re.search("PASS|FAIL", stated[0]):
            results.append(read_status(Line(section.heading.number, stated[0])))
    return Design(sections[0].heading.number if sections else 0, items, list(dict.fromkeys(results)))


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
        elif found := re.match(r"([^:]{1,60}): ?(.*)", line.text):
            stated = read_status(line._replace(text=found[2]))
            if stated.word != UNKNOWN and _DESIGN_ITEM.match(found[1]):
                yield found[1], stated


def _files(page: Page) -> Iterator[str]:
    unplanned = page.sections(_NOT_PLANNED)
    for section in page.sections(_FILES):
        fenced = [line for block in section.walk() if block.kind == "fence" for line in block.lines]
        tables = section.tables()
        cells = [row.cell(table.column(".*file|path|文件|路径") or 0) for table in tables for row in table.rows]
        listed = [line for block in section.blocks if block.kind == "item" for line in list(block.all_lines())[:1]]
        for line in (*fenced, *cells, *listed):
            text = re.split(r"(?:^|\s)[#(]| [—–-] ", line.text.strip())[0]
            if not means_none(text) and not any(other.contains(line.number) for other in unplanned):
                for path in paths_in(text) or re.findall(r"^\w+file$", text):
                    yield path.replace("\\", "/").removeprefix("./")


def _feedback_line(page: Page, front: Front) -> int:
    lines = [line for section in page.sections("feedback|反馈") for block in section.walk() for line in block.lines]
    values = labelled(lines, "feedback[_ ]required")
    asked = [value.number for value in values if read_flag(re.split(r"\W", strip_symbols(value.text))[0])]
    return front.line("feedback_required") if front.flag("feedback_required") else next(iter(asked), 0)
