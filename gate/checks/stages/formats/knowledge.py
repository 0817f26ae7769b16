"""The knowledge assessment: was anything learned, and where was it written down?"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gate.checks.evidence.citations import paths_in
from gate.markdown.blocks import Line
from gate.markdown.phrases import is_unfilled, normalize, strip_symbols
from gate.markdown.sections import Page, labelled
from gate.markdown.verdicts import ABSENT, ANSWER, UNFILLED, UNKNOWN, Statement, common_verdict, read_status

ANY_FILE = "project-knowledge/**/*.md"
_TITLE = r"(?:(?:gate|step) ?\d\W+)?knowledge assessment|知识评估|KA$"
_QUESTION = re.compile(
    r"\W*(?:q\d\W*)?(?:(?:本次\w{0,4})?是否有新发现|值得追溯的发现(?=\?)"
    r"|(?:any )?new discover\w*(?: documented| recorded)?)\s*[?:]*\s*",
    re.IGNORECASE,
)
_REASON = r"(?:if no\W+)?(?:reason|rationale|why|summary|原因|理由|(?:一句话)?总结)"
_ANOTHER_FIELD = re.compile(r"^[^:]{0,30}:|:$|\?|^⚠|^if\b|^如果", re.IGNORECASE)
_ENTRY = re.compile(r"(?:###\s*|→ (?![\"“'#])|[\"“'])([^\n\"”#→]{1,200}?) [-–—] ?\(?\d{4}[-/.]\d\d?[-/.]\d\d?")
_DATED = re.compile(r" [-–—] ?\(?\d{4}[-/.]\d\d?[-/.]\d\d?.*")
_QUOTED = re.compile(r'(?:\.md|\(\d\)|\bKA)\W{1,5}["“](?:#+ )?([^"”]{1,200})["”]')  # after a file or an item's number
_RECORDED = re.compile(
    r"\W*(?:knowledge assessment: )?(?:journal(?: entry)? (?:added|captured|written)"
    r"|new (?:[\w-]+ )?(?:entry|discovery) (?:added|recorded))\b",
    re.IGNORECASE,
)
# In TAD's acceptance report, A checks the builder's claims, B recomputes, and C is the reviewer's own answer. Its
# reasons are lettered, and start with `(a) Tool behavior`.
_OWN_PART = r"(?:C|Alex) \([^()]{1,60}\)|C(?:\. [\w' ]{1,40})?|a\) tool behaviou?r"
_KNOWLEDGE_FILE = re.compile(r"project-knowledge/[^{<\[]+\.md$")
_SKIP_NOTE = re.compile(r"^skip_knowledge_assessment: yes(?: \([^()]*\))?(?:\. | [—–-] |$)")
_NOTHING_NEW = re.compile(r"(?:^|[.:] )No new (?:discover|knowledge)\w*(?: entries)?(?:\.|$)")
_DENIAL = re.compile(r"\b(?:no(?:ne|thing)?|n/a|routine)\b|无|没有", re.IGNORECASE)
_JOURNAL = re.compile(r"evidence/journal/[^{<\[*]+\.md$")


class Knowledge(NamedTuple):
    file: str
    answer: Statement
    has_reason: bool = False
    paths: Sequence[str] = ()
    titles: Sequence[str] = ()
    text: str = ""  # in lower case; it may name an entry in any form
    journals: Sequence[str] = ()  # at Gate 3, free notes will do in place of an entry
    has_prose: bool = False  # a sentence, which a reader may take for an answer
    may_deny: bool = False  # it may start with a No in other words


def read_knowledge(page: Page, wanted: Callable[[int], bool], gate: int) -> Knowledge:
    """Read the assessment from the wanted line numbers. It may be given twice, in a table and in a section."""
    sections = [section for section in page.sections(_TITLE) if wanted(section.heading.number)]
    lines = [line for line in page.whole.lines_and_rows() if wanted(line.number)]
    asked = [line._replace(text=line.text[found.end() :]) for line in lines if (found := _QUESTION.match(line.text))]
    recorded = [line for line in lines if _RECORDED.match(line.text) and not _is_denied(line)]
    # `New discovery recorded: FILE` starts like the question.
    asked = [line for line in asked if not (_KNOWLEDGE_FILE.search(line.text.partition(" ")[0]))]
    entries = (entry for section in sections for entry in section.entries() if gate == 4)
    own = labelled((entry._replace(text=entry.text.replace(" C: ", " | C: ")) for entry in entries), _OWN_PART)
    details = [_without_skip_note(line) for section in sections for line in section.lines_and_rows()]
    details = [line for line in details if wanted(line.number) and line.text]
    if own and not asked:
        below = next((line for line in details if line.number > own[0].number), own[0])
        return _own_part(page.name, own[0] if own[0].text else below)
    openings = [_without_skip_note(line) for section in sections for line in section.lines()[:1]]
    answers = list(_answers([*asked, *labelled(details, "answer|回答")], lines))
    answers = answers or [answer for answer in _answers(openings, lines) if not answer.problem]
    answers = answers or [Statement("Yes", line.number, line.text) for line in recorded]
    denials = [Statement("No", line.number, line.text) for line in details if _NOTHING_NEW.search(line.text)]
    answers = denials if denials and all(answer.word == UNKNOWN for answer in answers) else answers
    details += [line for line in (*asked, *recorded) if line.text]
    headings = {block.line for section in sections for block in section.blocks if block.kind == "heading"}
    prose = [line for line in details if line.number not in headings]
    # A full-width colon has no space after it.
    text = "\n".join(line.text for line in details)
    cited = list(dict.fromkeys(paths_in(text.replace(":", ": "))))
    titles = list(dict.fromkeys(_titles(details)))
    return Knowledge(
        page.name,
        common_verdict(answers) if answers or not sections else Statement(ABSENT, sections[0].heading.number),
        any(_is_reason(line) for line in _reasons(answers, prose)),
        _knowledge_files(cited, titles),
        titles,
        text.lower(),
        list(filter(_JOURNAL.search, cited)) if gate == 3 else (),
        any(_is_prose(line.text) for line in prose) or (gate == 4 and _is_told(page, wanted)),
        any(_DENIAL.search(line.text[:80]) for line in prose[:1]),
    )


def _is_told(page: Page, wanted: Callable[[int], bool]) -> bool:
    """An acceptance report may give the assessment one line of its checklist, and no section."""
    lines = (line for line in (*page.whole.entries(), *page.whole.lines_and_rows()) if wanted(line.number))
    return any(
        _is_prose(line.text) for line in labelled(lines, r"knowledge(?: assessment)?(?: complete)?|知识(?:记录|评估)")
    )


def _without_skip_note(line: Line) -> Line:
    return line._replace(text=_SKIP_NOTE.sub("", line.text))


def _knowledge_files(cited: Sequence[str], titles: Sequence[str]) -> list[str]:
    """An entry that is cited without the path of its file is looked for in all of them."""
    has_name = any(path.endswith(".md") and "evidence/" not in path for path in cited)
    return list(filter(_KNOWLEDGE_FILE.search, cited)) or ([ANY_FILE] if titles or has_name else [])


def _is_prose(text: str) -> bool:
    """Parts A and B are about the builder's answer, and brackets hold the template's hints."""
    said = re.sub(r"^(?!Blake)[^?]*\?: ", "", text)  # a row's question
    length = len(said.split()) + len(re.findall(r"[一-鿿]", said)) // 2
    return length >= 8 and not re.match(r"[AB]\b ?[(:.]|.*(?:\[.*\]|\{.*\}|<.*>|\?)", said)


def _is_denied(line: Line) -> bool:
    return read_status(line._replace(text=line.text.partition(":")[2]), ANSWER).word == "No"


def _own_part(file: str, line: Line) -> Knowledge:
    """It has no Yes or No. Either it names the entry that was written, or it says why none was."""
    titles = list(_titles([line]))
    is_written = titles or re.search(r"→ \S+\.md|\b(?:written|wrote|added) (?:to|in) \S+\.md", line.text)
    if is_written or read_status(line, ANSWER).word == "Yes":
        paths = _knowledge_files(paths_in(line.text), titles)
        return Knowledge(file, Statement("Yes", line.number, line.text), False, paths, titles)
    word = UNFILLED if is_unfilled(line.text) else "No"
    return Knowledge(file, Statement(word, line.number, line.text), _is_reason(line.text) and " " in line.text)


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
        titles = (_title_of(title) for title in written or named or _QUOTED.findall(line.text) or dated)
        yield from (title for title in titles if not is_unfilled(title))


def read_entries(page: Page) -> Iterator[tuple[str, str]]:
    """Yield the title and the text of each entry in a file of `project-knowledge/`."""
    headings = page.whole.of_kind("heading")
    for heading, end in zip(headings, [*(block.line for block in headings), page.whole.end][1:], strict=True):
        lines = page.document.source[heading.line - 1 : end - 1] if heading.level > 1 else []  # not the file's preface
        yield _title_of(heading.text), " ".join(lines).lower()


def _title_of(heading: str) -> str:
    """Return an entry's title without its date, normalized for comparison."""
    return " ".join(_DATED.sub("", normalize(heading)).strip("#\"'“” .").lower().split())
