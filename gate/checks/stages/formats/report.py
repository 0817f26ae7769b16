"""A completion report: friction, the commit, knowledge, and what it admits is still open."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from gate.checks.evidence.citations import Citation, paths_in
from gate.checks.stages.formats.front import Front, read_front
from gate.checks.stages.formats.knowledge import Knowledge, read_knowledge
from gate.checks.stages.formats.status import decisions, statuses, unchecked
from gate.markdown.blocks import Line
from gate.markdown.phrases import is_unfilled, means_none, strip_symbols
from gate.markdown.sections import Page, Section, labelled
from gate.markdown.tables import Table
from gate.markdown.verdicts import FRICTION, UNKNOWN, Statement, is_failure, is_unmet, read_status

DATE = (
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?|\d\d?[/.]\d\d?[/.]\d{4}"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? (?:\d\d?,? )?\d{4}"
)
HANDOFF_NAME = re.compile(r"HANDOFF-[\w.-]+", re.IGNORECASE)
_COMMIT_LABEL = (
    r"(?:git[ _]|(?:initial |final )?impl(?:ementation)? |final |blake |fix )?commits?(?:[ _](?:hash|sha|id))?(?:es)?"
    r"|(?:\w+ ){1,2}committed|提交(?:哈希)?"
)
_TOLD = re.compile(rf"(?:(?i:^\[x\] (?:{_COMMIT_LABEL}):? )|(?:^|\. )Committed (?:as |in )?(?=[0-9a-f]{{7}}))(.*)")
_HASH = re.compile(r"(?<![\w-])[0-9a-f]{7,40}(?![\w-])", re.IGNORECASE)
_COMMIT_WORD = r"(?<!base )(?<!baseline )(?<!parent )(?<!基线)(?:\bcommit|提交)"
_ACCEPTANCE = r"acceptance (?:criteri|evidence|verification)|acs?\b|验收标准"
_TASKS = r"evidence checklist|(?:remaining |open )?tasks?\W*$"
_BLOCKS = re.compile(r"^❌|\bblock(?:er|ing)\b|阻塞", re.IGNORECASE)
_DENIED = re.compile(
    r"\b(?:non-?|(?:not|no|none) |not an? (?:[\w-]+ ){0,2})block(?:er|ing)|[不非无]阻塞", re.IGNORECASE
)
_OWN_CHECKS = re.compile(r"code complete|tests? pass|standards met|integration works|user ready", re.IGNORECASE)


class Friction(NamedTuple):
    name: str
    status: Statement
    notes: str = ""


class Report(NamedTuple):
    name: str
    front: Front
    friction: Sequence[Friction]
    commits: Sequence[Line]  # each a hash, or NONE
    commit_line: int
    hashes: Sequence[Line]  # wherever they stand, so any may be of other work
    called_commits: frozenset[Line]  # those of them that follow the word, in their line or their heading
    knowledge: Knowledge
    acceptance_knowledge: Knowledge  # Gate 4's own
    open_tasks: Sequence[Line]
    unmet: Sequence[Line]
    blockers: Sequence[Line]
    failures: frozenset[int]  # those lines of the three lists above that say FAIL, and leave nothing to interpret
    deviations: Sequence[Line]
    decisions: Mapping[str, Line]
    authors: Sequence[str]
    lines: Sequence[Line]  # its prose and table rows
    fenced: Sequence[Line]

    def cited(self, topic: str) -> list[Citation]:
        """Return the paths on lines that mention a topic."""
        found = (line for line in self.lines if re.search(topic, line.text, re.IGNORECASE))
        return [Citation(path, line.number) for line in found for path in paths_in(line.text)]


def read_report(page: Page) -> Report:
    gate_4 = page.sections(r"(?:alex\W+)?gate ?4\b|knowledge assessment(?!.*gate ?3).*gate ?4")
    gate_4_lines = {number for section in gate_4 for number in range(section.heading.number, section.end)}
    lines = sorted({*page.lines, *page.whole.lines_and_rows()})
    fenced = [line for block in page.whole.of_kind("fence") for line in block.lines]
    stated, criteria = _commit_lines(page, lines), page.sections(_ACCEPTANCE)
    unmet = [(row.joined, status) for row, status in statuses(criteria) if is_unmet(status)]
    failed = [line for line, status in unmet if is_failure(status)]
    compliance = statuses(page.sections("decision compliance|决策"))
    deviating = [row.joined for row, status in compliance if is_failure(status)]
    open_tasks = [line for line in unchecked(page.sections(_TASKS)) if not re.search(r"(?i)\(if |如", line.text)]
    gate_3_failures, gate_4_failures = _reported_failures(page, 3), _reported_failures(page, 4)
    return Report(
        name=page.name,
        front=read_front(page.document.source),
        friction=list(_friction(page)),
        commits=list({commit.text: commit for line in stated for commit in _commits(line)}.values()),
        commit_line=stated[0].number if stated else 1,
        hashes=[Line(line.number, sha) for line in (*lines, *fenced) for sha in _HASH.findall(line.text)],
        called_commits=frozenset(_called_commits(page, lines)),
        knowledge=read_knowledge(page, lambda line: line not in gate_4_lines, gate=3),
        acceptance_knowledge=read_knowledge(page, gate_4_lines.__contains__, gate=4),
        open_tasks=[*open_tasks, *gate_3_failures],
        unmet=[*(line for line in unchecked(criteria) if line not in open_tasks), *(line for line, _ in unmet)],
        blockers=[*_blockers(page), *gate_4_failures],
        failures=frozenset(line.number for line in (*failed, *gate_3_failures, *gate_4_failures)),
        deviations=[*deviating, *page.entries(r"deviations?\b|偏离")],
        decisions=decisions(page),
        authors=[line.text for line in labelled(page.lines, "from|implementer|producer|author")],
        lines=lines,
        fenced=fenced,
    )


def named_handoffs(text: str) -> set[str]:
    """Return the handoffs that a report says it is about, in lower case and without `.md`."""
    lines = (line for line in text.split("\n") if re.match(r"(?i)[\W_]*handoff[\w ]{0,6}\W{0,3}[:：|]", line))
    names = [found[0] for line in lines if (found := HANDOFF_NAME.search(line))]
    names = names or HANDOFF_NAME.findall("\n".join(text.split("\n")[:5]))  # in its title or first sentence
    return {name.lower().removesuffix(".").removesuffix(".md") for name in names}


def _friction(page: Page) -> Iterator[Friction]:
    sections = page.sections(r"friction|摩擦")
    own = [table for section in sections for table in section.tables()]
    # The table counts under any heading, so that a retitled section cannot hide a BLOCKED row.
    others = [table for table in page.whole.tables() if table.column("friction|摩擦") is not None and table not in own]
    for table in (*own, *others):
        yield from _friction_rows(table)
    for line in (line for section in sections for line in section.lines()):
        name, *rest = re.split(r": | [—–-] | \| ", line.text.strip("| "), maxsplit=1)
        status = read_status(line._replace(text="".join(rest) or name), FRICTION)
        is_row = bool(own) and line.text.startswith("|")
        if not (status.problem or is_row) and status.word in line.text and (rest or status.word == "BLOCKED"):
            yield Friction(name, status, status.text)


def _friction_rows(table: Table) -> Iterator[Friction]:
    status = table.column("status|状态", ".*status")
    name = next((index for index, title in enumerate(table.header) if index != status and title != "#"), 0)
    for row in table.rows:
        columns = [status] if status is not None else range(1, len(row.cells))
        candidates = [read_status(row.cell(column), FRICTION) for column in columns] or [Statement(UNKNOWN, row.line)]
        first = next((candidate for candidate in candidates if candidate.word != UNKNOWN), candidates[0])
        if not (means_none(row.text(name)) and means_none(first.text)):
            notes = [text for index, text in enumerate(row.texts) if index != name and not is_unfilled(text)]
            yield Friction(row.text(name), first, re.sub(f"(?i){'|'.join(FRICTION.values())}", "", " | ".join(notes)))


def _commit_lines(page: Page, lines: Sequence[Line]) -> list[Line]:
    stated = labelled(lines, _COMMIT_LABEL)
    # The hashes may be listed below the label, as in `Commits: 2`.
    following = ([line for line in lines if line.number > label.number] for label in stated)
    listed = (line for below in following for line in takewhile(lambda line: _HASH.match(line.text), below))
    return [
        *stated,
        *(line._replace(text=line.text.partition(" ")[0]) for line in listed),
        *(line._replace(text=found[1]) for line in lines if (found := _TOLD.search(line.text))),
        *(line for section in page.sections(rf"(?:{_COMMIT_LABEL})\W*$") for line in _first_line(section)),
    ]


def _called_commits(page: Page, lines: Sequence[Line]) -> Iterator[Line]:
    sections = page.sections(rf".{{0,30}}{_COMMIT_WORD}")
    for line in lines:
        is_below = any(section.level > 1 and section.contains(line.number) for section in sections)
        word = re.search(rf"(?i){_COMMIT_WORD}(?:[^:]{{0,20}}:.*|.{{0,60}})", line.text)
        yield from (Line(line.number, sha) for sha in _HASH.findall(line.text if is_below else word[0] if word else ""))


def _first_line(section: Section) -> list[Line]:
    """Return the section's first line, which may be pasted from `git log` into a fence."""
    return [line for block in section.walk() for line in block.lines if line.text][:1]


def _commits(line: Line) -> list[Line]:
    text = line.text.strip()
    if re.match(r"[\W_]*NONE\b", text, re.IGNORECASE) and "[" not in text[:4]:
        return [Line(line.number, "NONE")]
    hashes = _HASH.findall(text)
    # After the first, digits alone are more likely a date, and letters alone a word.
    later = [sha for sha in hashes[1:] if not sha.isdigit() and not sha.isalpha()]
    return [Line(line.number, sha.lower()) for sha in (*hashes[:1], *later)]


def _reported_failures(page: Page, gate: int) -> list[Line]:
    """Return the failures that the report admits. Its claims to have passed are never trusted."""
    rows = statuses(page.sections(rf"gate ?{gate}\b"))
    results = labelled(page.lines, rf"gate ?{gate} ?(?:v\d )?(?:result|结果)")
    return [
        *(row.joined for row, status in rows if _OWN_CHECKS.match(strip_symbols(row.text(0))) and is_failure(status)),
        *(line._replace(text=f"Gate {gate} is recorded as {line.text}") for line in results if is_failure(line)),
    ]


def _blockers(page: Page) -> list[Line]:
    label = r"(?:known |open )?blockers?|(?:已知)?阻塞(?:问题|项)?"
    stated = [line for line in labelled(page.lines, label) if not means_none(line.text) and line.text != "0"]
    issues = page.entries(r"(?:known|open|remaining) issues|(?:已知|遗留)问题")
    blocking = [line for line in issues if _BLOCKS.search(_DENIED.sub("", line.text))]
    listed = (*page.listed_under(label), *stated, *page.entries(rf"(?:{label})\W*$"), *blocking)
    return sorted({line.number: line for line in listed}.values())
