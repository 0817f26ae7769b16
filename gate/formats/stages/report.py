"""A completion report: friction, the commit, knowledge, and what it admits is still open."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.formats.citations import Citation, paths_in
from gate.formats.markdown import Line
from gate.formats.sections import Grid, Page, bare, is_unfilled, labelled, says_nothing
from gate.formats.stages.front import Front, read_front
from gate.formats.stages.handoff import STATUS, decisions, unchecked
from gate.formats.stages.knowledge import Knowledge, read_knowledge
from gate.formats.verdicts import UNKNOWN, Statement, read_status

FRICTION = {
    name: name.replace("_", "[_ ]")
    for name in ("BLOCKED", "DEGRADED_WITH_APPROVAL", "EQUIVALENT_SUBSTITUTE", "NOT_APPLICABLE_WITH_REASON", "READY")
}
DATE = (
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?|\d\d?[/.]\d\d?[/.]\d{4}"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? (?:\d\d?,? )?\d{4}"
)
HANDOFF_NAME = re.compile(r"HANDOFF-[\w.-]+", re.IGNORECASE)
_COMMIT_LABEL = (
    r"(?:git[ _]|impl(?:ementation)? |final )?commits?(?:[ _](?:hash|sha|id))?(?:es)?|changes committed|提交(?:哈希)?"
)
_HASH = re.compile(r"(?<![\w-])[0-9a-f]{7,40}(?![\w-])", re.IGNORECASE)
_ACCEPTANCE = r"acceptance (?:criteri|evidence|verification)|acs?\b|验收标准"
_OWED = r"evidence checklist|(?:remaining |open )?tasks?\W*$"


class Friction(NamedTuple):
    name: str
    status: Statement
    notes: str = ""


class Commit(NamedTuple):
    text: str  # a hash, or NONE
    line: int


class Report(NamedTuple):
    name: str
    front: Front
    friction: Sequence[Friction]
    commits: Sequence[Commit]
    commit_line: int
    knowledge: Knowledge
    acceptance_knowledge: Knowledge  # Gate 4's own
    open_tasks: Sequence[Line]
    unmet: Sequence[Line]
    blockers: Sequence[Line]
    deviations: Sequence[Line]
    decisions: Mapping[str, Line]
    authors: Sequence[str]
    lines: Sequence[Line]  # its prose and table rows

    def cited(self, topic: str) -> list[Citation]:
        """The paths on lines that speak of a topic."""
        found = (line for line in self.lines if re.search(topic, line.text, re.IGNORECASE))
        return [Citation(path, line.number) for line in found for path in paths_in(line.text)]


def read_report(page: Page) -> Report:
    front, gate_4 = read_front(page.document.source), page.sections(r"gate ?4\b")
    fourth = {number for section in gate_4 for number in range(section.heading.number, section.end)}
    fourth |= {
        n
        for one in page.sections(r"knowledge assessment.*gate ?4")
        for n in range(one.heading.number, one.end)
        if not re.search(r"(?i)gate ?3", one.heading.text)
    }
    rows = [
        Line(row.line, f"{row.text(0)}: {' '.join(row.texts[1:])}") for grid in page.whole.grids() for row in grid.rows
    ]
    lines = [*page.lines, *rows]
    stated = [
        *labelled(lines, _COMMIT_LABEL),
        *(line for one in page.sections(rf"(?:{_COMMIT_LABEL})\W*$") for line in one.lines()[:1]),
    ]
    return Report(
        page.name,
        front,
        list(_friction(page)),
        list({commit.text: commit for line in stated for commit in _commits(line)}.values()),
        stated[0].number if stated else 1,
        read_knowledge(page, lambda line: line not in fourth),
        read_knowledge(page, fourth.__contains__),
        [line for line in unchecked(page.sections(_OWED)) if not re.search(r"(?i)\(if |如", line.text)],
        [*unchecked(page.sections(_ACCEPTANCE)), *_failed_rows(page, _ACCEPTANCE)],
        _blockers(page),
        [*_failed_rows(page, "decision compliance|决策"), *page.entries(r"deviations?\b|偏离")],
        decisions(page),
        [line.text for line in labelled(page.lines, "from|implementer|producer|author")],
        lines,
    )


def named_handoffs(text: str) -> set[str]:
    """The handoff that a report says it is about, in lower case and without `.md`."""
    lines = (line for line in text.split("\n") if re.match(r"(?i)[\W_]*handoff[\w ]{0,6}\W{0,3}[:：|]", line))
    return {
        name.lower().removesuffix(".").removesuffix(".md") for line in lines for name in HANDOFF_NAME.findall(line)[:1]
    }


def _friction(page: Page) -> Iterator[Friction]:
    sections = page.sections(r"friction|摩擦")
    own = [grid for section in sections for grid in section.grids()]
    # The table counts under any heading, so that a retitled section cannot hide a BLOCKED row.
    others = [grid for grid in page.whole.grids() if grid.column("friction|摩擦") is not None and grid not in own]
    for grid in (*own, *others):
        yield from _friction_rows(grid)
    for line in (line for section in sections for line in section.lines()):
        name, *rest = re.split(r": | [—–-] | \| ", line.text.strip("| "), maxsplit=1)
        said = read_status(line._replace(text="".join(rest) or name), FRICTION)
        if (
            said.word != UNKNOWN
            and not said.flaw
            and said.word in line.text
            and not line.text.startswith("|" if own else "\0")
        ):
            yield from [Friction(name, said, said.text)] if rest or said.word == "BLOCKED" else ()


def _friction_rows(grid: Grid) -> Iterator[Friction]:
    status = grid.column("status|状态", ".*status")
    name = next((at for at, title in enumerate(grid.header) if at != status and title != "#"), 0)
    for row in grid.rows:
        said = [
            read_status(row.cell(at), FRICTION) for at in ([status] if status is not None else range(1, len(row.cells)))
        ]
        first = next((one for one in said if one.word != UNKNOWN), said[0] if said else Statement(UNKNOWN, row.line))
        if not (says_nothing(row.text(name)) and says_nothing(first.text)):
            notes = [text for at, text in enumerate(row.texts) if at != name and not is_unfilled(text)]
            yield Friction(row.text(name), first, re.sub(f"(?i){'|'.join(FRICTION.values())}", "", " | ".join(notes)))


def _commits(line: Line) -> list[Commit]:
    text = line.text.strip()
    if re.match(r"[\W_]*NONE\b", text, re.IGNORECASE) and "[" not in text[:4]:
        return [Commit("NONE", line.number)]
    hashes = _HASH.findall(text)
    # After the first, digits alone are more likely a date, and letters alone a word.
    later = [one for one in hashes[1:] if not one.isdigit() and not one.isalpha()]
    return [Commit(one.lower(), line.number) for one in (*hashes[:1], *later)]


def _failed_rows(page: Page, title: str) -> Iterator[Line]:
    for grid in (grid for section in page.sections(title) for grid in section.grids()):
        status = grid.column("status|状态", "verdict|result|结果")
        for row in grid.rows if status is not None else ():
            if read_status(row.cell(status), STATUS).word == "FAIL" and not re.match(
                r"(?i)no \w", bare(row.text(status))
            ):
                yield Line(row.line, " ".join(row.texts))


def _blockers(page: Page) -> list[Line]:
    label = r"(?:known |open )?blockers?|(?:已知)?阻塞(?:问题|项)?"
    stated = [line for line in labelled(page.lines, label) if not says_nothing(line.text) and line.text != "0"]
    issues = page.entries(r"(?:known|open|remaining) issues|(?:已知|遗留)问题")
    grave = [
        line
        for line in issues
        if re.search(r"^❌|(?<!non-)(?<!not a )(?<!not )(?<!no )\bblock(?:er|ing)\b|(?<![不非无])阻塞", line.text, re.I)
    ]
    return sorted({*stated, *page.entries(rf"(?:{label})\W*$"), *grave})
