"""The knowledge assessment: was anything learned, and where was it written down?"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gate.checks.evidence.citations import paths_in
from gate.markdown.blocks import Line
from gate.markdown.phrases import is_unfilled, normalize, strip_symbols
from gate.markdown.sections import Page, Section, labelled
from gate.markdown.verdicts import ANSWER, UNKNOWN, Statement, common_verdict, read_status

_TITLE = r"(?:gate ?\d\W+)?knowledge assessment|知识评估"
_QUESTION = re.compile(
    r"\W*(?:q\d\W*)?(?:(?:本次\w{0,4})?是否有新发现|(?:any )?new discover\w*(?: documented| recorded)?)\s*[?:]*\s*",
    re.IGNORECASE,
)
_REASON = r"(?:if no\W+)?(?:reason|why|原因|理由)"
_ANOTHER_FIELD = re.compile(r"^[^:]{0,30}:|:$|\?|^⚠|^if\b|^如果", re.IGNORECASE)
_ENTRY = re.compile(r"(?:###\s*|[\"“'])([^\n\"”#]{1,200}?) [-–—] ?\(?\d{4}[-/.]\d\d?[-/.]\d\d?")
_DATED = re.compile(r" [-–—] ?\(?\d{4}[-/.]\d\d?[-/.]\d\d?.*")


class Knowledge(NamedTuple):
    file: str
    answer: Statement
    has_reason: bool = False
    paths: Sequence[str] = ()
    titles: Sequence[str] = ()


def read_knowledge(page: Page, wanted: Callable[[int], bool]) -> Knowledge:
    """Read the assessment from the wanted line numbers. It may be given twice, in a table and in a section."""
    sections = [section for section in page.sections(_TITLE) if wanted(section.heading.number)]
    lines = [line for line in page.whole.lines_and_rows() if wanted(line.number)]
    asked = [line._replace(text=line.text[found.end() :]) for line in lines if (found := _QUESTION.match(line.text))]
    details = [line for section in sections for line in section.lines_and_rows() if wanted(line.number)]
    openings = [line for section in sections for line in section.lines()[:1]]
    answers = list(_answers([*asked, *labelled(details, "answer|回答")], lines))
    answers = answers or [answer for answer in _answers(openings, lines) if not answer.problem]
    details += [line for line in asked if line.text]
    headings = {block.line for section in sections for block in section.blocks if block.kind == "heading"}
    prose = [line for line in details if line.number not in headings]
    text = "\n".join(line.text for line in details)
    return Knowledge(
        page.name,
        _answer(answers, sections),
        any(_is_reason(line) for line in _reasons(answers, prose)),
        [path for path in dict.fromkeys(paths_in(text)) if re.search(r"project-knowledge/[^{<\[]+\.md$", path)],
        list(dict.fromkeys(_titles(details))),
    )


def _answer(answers: Sequence[Statement], sections: Sequence[Section]) -> Statement:
    """Combine the answers. If there are none, point at the section that lacks one."""
    answer = common_verdict(answers)
    return answer._replace(line=sections[0].heading.number) if sections and not answers else answer


def _answers(asked: Sequence[Line], lines: Sequence[Line]) -> Iterator[Statement]:
    following = {line.number: after for line, after in pairwise(lines)}
    for line in asked:
        line = line if line.text else following.get(line.number, line)
        # In a table the status column may hold only a mark, with the answer beside it.
        text = re.sub(r"^[✅❌⚠] \| ", "", line.text)
        answer = read_status(line._replace(text=text), ANSWER)
        if answer.word != UNKNOWN or text == line.text:
            yield answer


def _reasons(answers: Sequence[Statement], details: Sequence[Line]) -> Iterator[str]:
    yield from (line.text for line in labelled(details, _REASON))
    for answer in answers:
        leading_no = rf"(?i)^(?:{ANSWER['No']})(?: new discover\w+|新发现)?\W*?(?:{_REASON} ?:)?"
        yield re.sub(leading_no, "", strip_symbols(answer.text))
        after = next((line.text for line in details if line.number > answer.line), "")
        yield "" if _ANOTHER_FIELD.search(after) else after


def _is_reason(text: str) -> bool:
    text = text.strip(" |:—–-,.")
    return not is_unfilled(text) and not re.fullmatch(r"(?i)n/?a|none|无", text)


def _titles(details: Sequence[Line]) -> Iterator[str]:
    for line in details:
        named = [value.text for value in labelled([line], r"(?:entry )?title|entry|标题|条目")]
        written = [*_ENTRY.findall(line.text), *re.findall(r"###\s*([^\"'”|]{1,200})", line.text)[:1]]
        dated = [line.text] if _DATED.search(line.text) and ":" not in line.text and not paths_in(line.text) else []
        titles = (title_of(title) for title in written or named or dated)
        yield from (title for title in titles if not is_unfilled(title))


def title_of(heading: str) -> str:
    """Return an entry's title without its date, normalized for comparison."""
    return " ".join(_DATED.sub("", normalize(heading)).strip("#\"'“” .").lower().split())
