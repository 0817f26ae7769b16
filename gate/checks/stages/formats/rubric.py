"""A judge's rubric evaluation, in any of its three shapes."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from gate.markdown import verdicts
from gate.markdown.blocks import Line
from gate.markdown.phrases import strip_symbols
from gate.markdown.sections import Page, labelled
from gate.markdown.verdicts import Statement, common_verdict, read_status, read_verdict

_NUMBER = re.compile(r"(\d{1,9}(?:\.\d{1,12})?|\.\d{1,12}) ?(?:(%)|/ ?([1-9]\d{0,8}(?:\.\d{1,12})?))?(?: ?\(.*)?")
_TOTAL = re.compile(r"(?:total|sum|overall|weighted[ _](?:score|average|total)|合计|总分)\W*$", re.IGNORECASE)


class Dimension(NamedTuple):
    name: str
    weight: Fraction | None
    score: Fraction | None
    line: int


class Item(NamedTuple):
    name: str
    need: Statement
    result: Statement


class Evaluation(NamedTuple):
    name: str
    verdict: Statement
    judge: Line | None
    producers: Sequence[str]
    priority_heading: int  # the line of a heading such as `P0-1`, or 0
    dimensions: Sequence[Dimension]
    stated_scores: Sequence[Line]
    band: Statement
    content_line: int  # of `content_verdict:`, or 0
    items: Sequence[Item]


def number(text: str) -> Fraction | None:
    """Parse `0.17`, `25%` or `1/6`."""
    found = _NUMBER.fullmatch(text.strip())
    return Fraction(found[1]) / Fraction(100 if found[2] else found[3] or 1) if found else None


def read_evaluation(page: Page) -> Evaluation:
    source = page.document.source
    stated = [read_verdict(line, verdicts.RUBRIC) for line in labelled(page.lines, "verdict") if line.text]
    is_bare = any(re.fullmatch(r"verdict: *[A-Z]+", source[verdict.line - 1].strip()) for verdict in stated)
    judges = (line for line in labelled(page.lines, "judge") if re.match(r"(?i)independent sub-?agent", line.text))
    return Evaluation(
        page.name,
        common_verdict(stated if is_bare else ()),
        next(judges, None),
        [line.text for line in labelled(page.lines, "producer")],
        next((block.line for block in page.whole.of_kind("heading") if re.match(r"P\d\b", block.text)), 0),
        list(_dimensions(page)),
        list(_stated_scores(page)),
        common_verdict(read_verdict(line, verdicts.RUBRIC_BAND, strict=False) for line in labelled(page.lines, "band")),
        next((line.number for line in labelled(page.lines, "content_verdict")), 0),
        list(_items(page)),
    )


def _stated_scores(page: Page) -> Iterator[Line]:
    for line in labelled((line for block in page.whole.walk() for line in block.lines), r"weighted[_ ]score *"):
        before_remark = re.split(r"→|->|[≥≤<>—]|(?<=\d) \((?=[A-Za-z])", line.text)[0]
        if score := re.fullmatch(r"\d?\.\d{1,12}|[01]", before_remark.rpartition("=")[2].strip(" .")):
            yield line._replace(text=score[0])


def _dimensions(page: Page) -> Iterator[Dimension]:
    for table in page.whole.tables():
        name = table.column("dimension|维度")
        weight, score = table.column(r"weight\b|权重"), table.column("score|得分|分数")
        for row in table.rows if None not in (name, weight, score) else ():
            if not _TOTAL.match(strip_symbols(row.text(name) or row.text(0))):
                yield Dimension(row.text(name), number(row.text(weight)), number(row.text(score)), row.line)


def _items(page: Page) -> Iterator[Item]:
    for table in page.whole.tables():
        name, need = table.column("item|检查项|条目"), table.column("required|必[需须]")
        result = table.column(r"pass ?/ ?fail", "result|status|结果")
        for row in table.rows if None not in (need, result) else ():
            required = read_status(row.cell(need), verdicts.CHECKLIST_NEED)
            yield Item(row.text(name or 0), required, read_status(row.cell(result), verdicts.CHECKLIST_RESULT))
