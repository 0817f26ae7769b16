"""The verdict words and their reader. A verdict is read from a label, a section or a cell, never from prose."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from gate.markdown.blocks import Line
from gate.markdown.phrases import is_unfilled, strip_symbols
from gate.markdown.sections import Page, labelled

# A statement has one of these as its word when it is not a clear verdict.
ABSENT, UNFILLED, UNKNOWN, QUALIFIED, CONFLICTING = "absent", "unfilled", "unknown", "qualified", "conflicting"
_PROBLEMS = {
    ABSENT: "states no verdict",
    UNFILLED: "still has the template's placeholder for its verdict",
    UNKNOWN: "has a verdict that Gate does not know",
    QUALIFIED: "qualifies its verdict",
    CONFLICTING: "states verdicts that conflict",
}
_CONDITION = re.compile(
    r"^with (?!no\b|zero\b|0\b)|(?<!\bno )(?<!without )\b(?:if|unless|provided|pending|conditional(?:ly)?|conditions?"
    r"|subject to|except|but|once|until|assuming|provisional(?:ly)?|tentative(?:ly)?|partial(?:ly)?|reservations?"
    r"|caveats?|contingent|however|withdrawn|withheld|revoked|denied|not yet)\b|^(?:no|not|false)\W*$"
    r"|(?<!无)条件|但|如果|待",
    re.IGNORECASE,
)
_ARROW = r"(?:→|-+>|=>)\s*(?:(?i:(?:v\d )?post-(?:fix|review))[\w ]*: ?)?"
_REVISED = re.compile(rf"(?:-GO)?\s*(?:\([^()]*\)\s*)?{_ARROW}(.*)")
_FORECAST = re.compile(r"\b(?:after|when|upon|will|would|must|needs?|requires?|expected)\b|后", re.IGNORECASE)
# `✅ pending orders expire` and a quotation are about the product, and `✅ pending final review` about the work.
_ABOUT_THE_PRODUCT = re.compile(
    r'[✅✔✓] ?["“]|'
    r"[✅✔✓] ?(?:pending|partial|deferred|skipped|failed|blocked|rejected)(?: (?!(?:a|an|the|to|until|by|for|in|on|at"
    r"|as|due|because|but|with|per|since|final|manual|human|gate|ci|reviews?|approval|verification|confirmation"
    r"|sign|pass|test\w*|run|fix|implementation|coverage|only|next|checks?|support)\b)(?-i:[a-z]+|[<>≥≤]\d+)){2}",
    re.IGNORECASE,
)
NEGATIVE = re.compile(
    r"\b(?:not\b(?! a bug)|no\W*$|no[ -]go|never|fail|(?<!no )(?<!non-)block|reject|must|unsafe|broken|hold|rework)"
    r"|不通过|不能|未通过",
    re.I,
)
_MARKS = "✅✔✓⚠❌✗✘"

Vocabulary = Mapping[str, str]  # a word to the pattern of its spellings; the first that matches wins

# Each meaning is spelled once. A kind of document chooses which meanings it accepts, and what it calls them.
_FAILED = (
    "[❌✗✘]|fail(?:ed)?|not[ _](?:met|satisfied|done|approved?|pass(?:ed)?)|unmet|reject(?:ed)?|block(?:ed)?"
    "|不通过|未通过|未完成|未满足"
)
_SENT_BACK = rf"{_FAILED}|changes[ _]requested|request[ _]changes|needs[ _-]\w+|打回|需修改"
_PARTIAL = "partial(?:ly)?"
_PASSED = "pass(?:ed)?|通过"
_APPROVED = "approved?"
_ACCEPTED = f"{_PASSED}|{_APPROVED}|(?-i:GO|SHIP|ACCEPT(?:ED)?|LGTM)"  # in lower case these start prose
_EVERY = r"(?:(?P<all>[1-9]\d*) ?/ ?(?P=all)|all(?: \d+)?)(?: acs?)?"  # `9/9 PASS`
_TICK = "[✅✔✓]"
_YES, _NO = "yes|是", "no|否"
_UNFINISHED = "partial|pending|deferred|skipped|todo|not[ _](?:run|tested|verified|started|implemented)|部分|待"

STATUS = {
    "FAIL": f"{_FAILED}|{_NO}",
    "WARN": f"⚠|{_PARTIAL}|warn(?:ing)?|conditional|部分",
    "PASS": f"{_TICK}|{_PASSED}|{_YES}|ok|n/a|done|met|satisfied|完成|不适用",
}
REVIEW = {
    "FAIL": f"{_SENT_BACK}|{_PARTIAL}|revise",
    "CONDITIONAL PASS": (
        r"conditional(?:[ _-]pass|(?![ _-]?\w))"
        rf"|(?:{_ACCEPTED})[ -](?:\(|[—–-] )?(?:with[ -](?!no\b)\w+"
        r"|after (?:[\w+-]+ ){0,3}(?:fixes|fix applied|resolution))"
        r"|有?条件通过"
    ),
    "PASS": f"(?:{_EVERY} )?(?:{_ACCEPTED}|satisfied|clean)",
}
REVIEWER_VOTE = {"FAIL": _SENT_BACK, "INSUFFICIENT_EVIDENCE": "insufficient(?:[ _]evidence)?", "PASS": _PASSED}
ORACLE_VOTE = {"BLOCK": _SENT_BACK, "APPROVE": _APPROVED}
# A decision may start any paragraph, so these two accept fewer spellings, which prose is unlikely to start with.
CONSENSUS = {
    "FAIL": "not? (?:a )?(?:unanimous(?: pass)?|consensus)|(?:unanimous )?fail(?:ed)?|refused|split",
    "PASS": r"(?:\d+ ?/ ?\d+\W+)?unanimous[ _]pass",
}
QUORUM = {"BLOCK": "not[ _]approved|blocked|refused|rejected", "APPROVE": "approved"}
RUBRIC = {word: word for word in ("FAIL", "PARTIAL", "PASS")}
RUBRIC_BAND = {"FAIL": "superficial", "PARTIAL": "partial", "PASS": "rigorous"}
CHECKLIST_RESULT = {"FAIL": _FAILED, "PASS": f"{_TICK}|{_PASSED}"}
CHECKLIST_NEED = {
    "optional": f"{_NO}|false|optional|not required|可选|❌",
    "required": f"{_YES}|true|required|必须|必需|✅",
}
ANSWER = {"No": f"none|{_NO}|没有|无", "Yes": f"{_YES}|有"}
FRICTION = {
    name: name.replace("_", "[_ ]")
    for name in ("BLOCKED", "DEGRADED_WITH_APPROVAL", "EQUIVALENT_SUBSTITUTE", "NOT_APPLICABLE_WITH_REASON")
} | {"READY": "ready|resolved"}


class Statement(NamedTuple):
    word: str
    line: int = 1
    text: str = ""

    @property
    def problem(self) -> str:
        """Why this is not a clear verdict, or an empty string if it is."""
        quoted = f" (`{self.text[:80]}`)" if self.text else ""
        return _PROBLEMS[self.word] + quoted if self.word in _PROBLEMS else ""


def _split_verdict(text: str, vocabulary: Vocabulary) -> tuple[str, str]:
    for word, spellings in vocabulary.items():
        # The vocabulary may spell a word as a mark, which `strip_symbols` would remove.
        for start in (strip_symbols(text), text):
            if found := re.match(rf"(?:{spellings})(?:(?<![a-z])|(?![a-z0-9_]))", start, re.IGNORECASE):
                return word, start[found.end() :]
    return UNKNOWN, text


def read_verdict(line: Line, vocabulary: Vocabulary, strict: bool = True) -> Statement:
    """Read the verdict that a line starts with. If `strict`, a condition after it makes it QUALIFIED."""
    text = line.text.strip()
    word, rest = _split_verdict(text, vocabulary)
    revised = _REVISED.match(rest) if word != UNKNOWN and not text.startswith(("[", "<", "{")) else None
    if revised and _split_verdict(revised[1], vocabulary)[0] != UNKNOWN:
        return _last_of_chain(line, vocabulary)
    alternative = re.match(r"\s*(?:[/|,]|or\b|或)\s*(.*)", rest, re.IGNORECASE)
    lists_choices = alternative is not None and _split_verdict(alternative[1], vocabulary)[0] not in (word, UNKNOWN)
    if lists_choices or (word == UNKNOWN and is_unfilled(text)) or text.startswith(("[", "<", "{")):
        word = UNFILLED
    elif word != UNKNOWN and strict and _is_qualified(line, rest):
        word = QUALIFIED
    return Statement(word, line.number, text)


def _last_of_chain(line: Line, vocabulary: Vocabulary) -> Statement:
    """`CONDITIONAL PASS → PASS` is the later verdict, unless that is only foreseen."""
    text = line.text.strip()
    steps = re.split(_ARROW, text)
    last = max(index for index, step in enumerate(steps) if _split_verdict(step.strip(), vocabulary)[0] != UNKNOWN)
    later = " — ".join(steps[last:])
    word = read_verdict(Line(line.number, later), vocabulary).word
    if word != "FAIL" and (word == QUALIFIED or _FORECAST.search(later)):
        earlier = _split_verdict(text, vocabulary)[0]
        word = earlier if earlier == "CONDITIONAL PASS" else QUALIFIED
    return Statement(word, line.number, text)


def _is_qualified(line: Line, rest: str) -> bool:
    ends_in_bold = bool(line.bold) and line.text.endswith(line.bold + rest)
    continues = re.match(r"-\w|\s*\?", rest) or (re.match(r"\s*\w", rest) and not ends_in_bold)
    first_sentence = re.split(r"\. |。", strip_symbols(rest))[0]
    return bool(continues or _CONDITION.search(first_sentence))


def read_status(line: Line, vocabulary: Vocabulary = STATUS) -> Statement:
    """Read a status cell, which may be only a mark. If a mark and a word differ, the vocabulary's order decides."""
    if len({mark for mark in line.text if mark in _MARKS}) > 1 and "/" in line.text:
        return Statement(UNFILLED, line.number, line.text)
    return read_verdict(line, vocabulary, strict=False)


def read_flag(text: str) -> bool | None:
    """Return None if the text is neither yes nor no."""
    if re.fullmatch(f"{_YES}|true|y", text, re.IGNORECASE):
        return True
    return False if re.fullmatch(f"{_NO}|false|n", text, re.IGNORECASE) else None


def is_failure(status: Line) -> bool:
    # `No errors` starts with "no", but is not a failure.
    return read_status(status).word == "FAIL" and not re.match(r"(?i)no \w", strip_symbols(status.text))


def is_unmet(status: Line) -> bool:
    if _ABOUT_THE_PRODUCT.match(status.text):
        return False
    return is_failure(status) or re.match(_UNFINISHED, strip_symbols(status.text), re.IGNORECASE) is not None


def speaks_against(text: str) -> bool:
    """Return whether a status that Gate does not know still has a word or a mark against the work."""
    return bool(NEGATIVE.search(text) or re.search(rf"(?<![a-z])(?:{_FAILED}|{_UNFINISHED})", text, re.IGNORECASE))


def statements(page: Page, label: str, vocabulary: Vocabulary, strict: bool = True) -> Iterator[Statement]:
    """Yield the verdicts that follow `Label:`, and those in a section with that title."""
    for line in labelled(_join_wrapped(page.lines), label):
        if line.text:
            yield read_verdict(line, vocabulary, strict)
    for section in page.sections(rf"(?:{label})\W*$"):
        lines = [line for line in _join_wrapped(section.lines()) if not re.match(r"[—–]|--", line.text)]
        verdicts = [read_verdict(line, vocabulary, strict) for line in lines]
        # A page's title is followed by anything; a verdict's own heading is followed by the verdict.
        yield from verdicts[:1] if section.level > 1 and not labelled(lines[:1], r"[\w -]+") else ()
        yield from (verdict for verdict, line in zip(verdicts, lines, strict=True) if _is_prominent(verdict, line))


def _join_wrapped(lines: Sequence[Line]) -> Iterator[Line]:
    """Join each line to its continuation, because a condition may be wrapped onto the line after its verdict."""
    for line, after in zip_longest(lines, lines[1:]):
        continues = after and after.number == line.number + 1 and after.text[:1].islower() and ":" not in after.text
        yield line._replace(text=f"{line.text} — {after.text}") if continues else line


def _is_prominent(statement: Statement, line: Line) -> bool:
    is_count = re.search(r"[:=] ?\d+(?:$| \()|\bcount: ?\d", line.text)  # a summary's `FAIL: 0`
    is_clear_or_bold = bool(line.bold or not statement.problem)
    return statement.word != UNKNOWN and not is_count and is_clear_or_bold and bool(strip_symbols(line.text))


def common_verdict(verdicts: Iterable[Statement]) -> Statement:
    """Return the verdict that all the statements share, or else one that says what is wrong."""
    found = list(verdicts)
    if unclear := next((verdict for verdict in found if verdict.problem), None):
        return unclear
    if other := next((verdict for verdict in found if verdict.word != found[0].word), None):
        return Statement(CONFLICTING, other.line, f"{found[0].word}, {other.word}")
    return found[0] if found else Statement(ABSENT)
