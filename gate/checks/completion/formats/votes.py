"""The votes of reviewers and oracles, and the decisions that sum them up."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.checks.evidence.citations import paths_in
from gate.markdown import verdicts
from gate.markdown.blocks import Line
from gate.markdown.phrases import is_unfilled, means_none, normalize, strip_symbols
from gate.markdown.sections import Page, labelled
from gate.markdown.verdicts import UNKNOWN, Statement, Vocabulary, common_verdict, read_verdict, statements

_VOTE_LABEL = r"(?:overall |final )?(?:(?:reviewer|oracle)[ -]\w+ )?(?:verdict|vote)|overall"
_DECISION_LABEL = r"(?:overall |final )?(?:consensus |quorum )?(?:decision|verdict)|overall"
_AUTHOR_LABEL = r"author|auditor|reviewer|signed(?: by)?|synthesi[sz]ed by|decided by"
_CRITERION_VOTE = re.compile(r"([A-Za-z][\w.-]*)(?: \([^()]*\))? ?(?::|[—–]| -) ?(.*)")
_IN_CAPITALS = re.compile(r"(?:NOT[ _](?:A )?)?(?:APPROVED|UNANIMOUS)|BLOCKED|REFUSED|REJECTED")
_TALLY = re.compile(r"(\d{1,6}) ?/ ?(\d{1,6}) approved?\b(?!.*(?:required|needed))", re.IGNORECASE)
_FAILURE_COUNT = re.compile(
    r"\W*(?:fail(?:ed)?|insufficient\w*|true [\w-]+ violations): 0*[1-9]\d*(?!\S)", re.IGNORECASE
)
_FAILURE = re.compile(r"❌|\b(?:FAIL|INSUFFICIENT)\w*+(?!\W{1,3}0\b)|(?i:MSC-\S+ .*\b(?:fail|missing|unmet|not met))")
_UNCHECKED = re.compile(
    r"\b(?:(?:not|n't|never) (?:yet )?(?:been |be )?(?:check|verif|read|review|open|look|run)|un(?:checked|verified)"
    r"|assum|presum|probabl|skipp|pending|trust)|^(?:if|unless|once|provided)\b|\blooks? (?:fine|good|ok)"
    r"|\b(?:could ?n[o']t|cannot|unable|(?<!nothing )(?:is|are) missing)\b",
    re.IGNORECASE,
)
_CLOSED = re.compile(r"^\[x\]|^\W*resolved\b|[(\[]resolved\b|[—–:-] resolved\W*$", re.IGNORECASE)


class CriterionVote(NamedTuple):
    id: str
    statement: Statement
    cites: bool  # a path, or a reason in words


class Vote(NamedTuple):
    statement: Statement
    author: str = ""
    criteria: Sequence[CriterionVote] = ()
    blockers: Sequence[Line] = ()
    failures: Sequence[Line] = ()  # counts above zero in its summary, such as `FAIL: 2`
    mentions_failure: bool = False
    paths: Sequence[str] = ()  # the files that it cites beside its votes on criteria


class Decision(NamedTuple):
    statement: Statement
    author: str = ""
    votes: Sequence[tuple[str, Statement]] = ()  # each voter's vote, as the decision reports it
    counts: Sequence[tuple[str, int, int]] = ()  # APPROVE, BLOCK or ALL; the number; its line
    blockers: Sequence[Line] = ()


def read_review(page: Page) -> Vote:
    # A `Verdict:` under a criterion's own heading is not the overall one, but it must not disagree with a PASS.
    verdict = common_verdict(statements(page, _VOTE_LABEL, verdicts.REVIEWER_VOTE))
    lines = page.whole.lines_and_rows()
    failures = [line for line in lines if _FAILURE_COUNT.match(line.text)]
    mentions = any(_FAILURE.search(line.text) for line in lines)
    criteria = list(_criterion_votes(page))
    passed = {vote.statement.line for vote in criteria if vote.statement.word == "PASS"}
    cited = (path for line in lines if line.number in passed for path in paths_in(line.text))
    paths = [path for path in dict.fromkeys(cited) if re.search(r"/.*\.[A-Za-z]", path)]
    return Vote(verdict, _author(page), criteria, (), failures, mentions, paths)


def read_audit(page: Page) -> Vote:
    label = r"(?:open )?(?:critical |cited )?blockers(?: raised)?"
    sections = page.sections(rf"{label}\b")
    titled = [block.lines[0] for section in sections for block in section.blocks if block.kind == "heading"]
    listed = [*page.listed_under(label), *(page.entries(rf"{label}\b") or titled)]
    listed += [line for line in labelled(page.lines, label) if line.text]
    entries = {entry.number: entry for entry in listed}.values()
    raised = [entry for entry in entries if _is_blocker(entry) and not _CLOSED.search(entry.text)]
    return Vote(common_verdict(statements(page, _VOTE_LABEL, verdicts.ORACLE_VOTE)), _author(page), blockers=raised)


def _is_blocker(entry: Line) -> bool:
    # The vote and the signature often follow the last section with no heading of their own.
    is_closing = labelled([entry], _VOTE_LABEL) or _signature(entry.text)
    return not (is_closing or means_none(entry.text) or entry.text.strip(" .") == "0")


def read_consensus(page: Page) -> Decision:
    votes = list(_reported_votes(page, "reviewer", verdicts.REVIEWER_VOTE))
    return Decision(_read_decision(page, verdicts.CONSENSUS), _author(page), votes)


def read_quorum(page: Page) -> Decision:
    counts = [
        (word, int(found[0]), line.number)
        for word in verdicts.ORACLE_VOTE
        for line in labelled(page.lines, f"count_{word}")
        if (found := re.match(r"\d{1,6}", line.text))
    ]
    for line in [*page.lines, *labelled(page.lines, "result|tally|count|votes")]:
        if tally := _TALLY.match(strip_symbols(line.text)):
            counts += [("APPROVE", int(tally[1]), line.number), ("ALL", int(tally[2]), line.number)]
    listed = [*labelled(page.lines, "(?:list_)?open[ _]blockers"), *page.entries("(?:list_)?open[ _]blockers\\W*$")]
    votes = list(_reported_votes(page, "oracle", verdicts.ORACLE_VOTE))
    blockers = list(filter(_is_blocker, listed))
    return Decision(_read_decision(page, verdicts.QUORUM), _author(page), votes, counts, blockers)


def _read_decision(page: Page, vocabulary: Vocabulary) -> Statement:
    """A decision may also stand alone at the start of a paragraph, or follow a looser label."""
    starts = [block.lines[0] for block in page.whole.walk() if block.kind in ("paragraph", "heading")]
    loose = [line._replace(text=normalize(line.text)) for line in starts]
    loose += labelled(page.lines, "result|status|consensus|quorum|outcome")
    found = [read_verdict(line, vocabulary) for line in loose if not re.search(r": ?\d+$", line.text)]
    stated = [*statements(page, _DECISION_LABEL, vocabulary), *(verdict for verdict in found if not verdict.problem)]
    # Prose may start with the same words, but not in capitals. A refusal counts whatever follows it.
    unclear = [verdict for verdict in found if verdict.problem and verdict.word != UNKNOWN]
    qualified = [verdict for verdict in unclear if _IN_CAPITALS.match(strip_symbols(verdict.text))]
    refusals = [verdict for verdict in qualified if strip_symbols(verdict.text).startswith("NOT")]
    return common_verdict([*stated, *refusals] if stated else qualified)


def _reported_votes(page: Page, role: str, vocabulary: Vocabulary) -> Iterator[tuple[str, Statement]]:
    voter = rf"\W*(?:{role}[ _-]?(?:auditor[ _-]?)?)?([a-z]|\d+)\b"
    for table in page.whole.tables():
        who, verdict = table.column(role), table.column("verdict|vote")
        for row in table.rows if None not in (who, verdict) else ():
            if name := re.match(voter, row.text(who).lower()):
                yield name[1], read_verdict(row.cell(verdict), vocabulary, strict=False)
    for line in page.lines:
        if found := re.match(rf"\W*{role}[ _-]?([a-z]|\d+) ?: ?(.*)", line.text, re.IGNORECASE):
            statement = read_verdict(line._replace(text=found[2]), vocabulary, strict=False)
            yield from [(found[1].lower(), statement)] if statement.word != UNKNOWN else ()


def _criterion_votes(page: Page) -> Iterator[CriterionVote]:
    for table in page.whole.tables():
        name, verdict = table.column("msc|id$|criteri"), table.column("verdict|vote", "result|status")
        cited, why = table.column("cit", ".*path", "evidence"), table.column("reason|notes?|comment|finding")
        for row in table.rows if None not in (name, verdict) else ():
            identifier = re.match(r"[\w.-]*", strip_symbols(row.text(name)))
            cites = _cites(row.text(cited)) or any(map(paths_in, row.texts)) or _is_reason(row.text(why))
            number = identifier[0] if identifier else ""
            number = f"MSC-{number}" if number.isdigit() else number
            yield CriterionVote(number, read_verdict(row.cell(verdict), verdicts.REVIEWER_VOTE), cites)
    for line in page.whole.lines():
        if found := _CRITERION_VOTE.match(strip_symbols(line.text)):
            vote, _, citation = found[2].partition("|")
            lists_choices = read_verdict(Line(1, citation), verdicts.REVIEWER_VOTE).word in verdicts.REVIEWER_VOTE
            statement = read_verdict(Line(line.number, found[2] if lists_choices else vote), verdicts.REVIEWER_VOTE)
            if statement.word != UNKNOWN or "|" in found[2]:
                citation = re.sub(r"(?i)^\s*(?:citation|cite|evidence|path)s? ?:", "", citation)
                has_reason = _is_reason(citation or "".join(re.split(r" [—–-] ", vote, maxsplit=1)[1:]))
                yield CriterionVote(found[1], statement, _cites(citation) or bool(paths_in(vote)) or has_reason)


def _cites(text: str) -> bool:
    text = re.sub(r"\([^()]*\)", "", text).strip()
    if is_unfilled(text) or means_none(text):
        return False
    return bool(paths_in(text)) or re.fullmatch(r"[^\W_]+(?:[-_]+[^\W_]+)+", text) is not None


def _is_reason(text: str) -> bool:
    """Crucible's template for its third reviewer has a sentence where the others have a path."""
    text = text.strip()
    return len(text.split()) >= 3 and not is_unfilled(text) and not _UNCHECKED.search(text)


def _signature(text: str) -> str:
    found = re.fullmatch(r"(?:[—–]|--) ?(\S.{0,60})", text)
    return found[1] if found else ""


def _author(page: Page) -> str:
    """Return the last line's signature, or else the labelled author, without a tool prefix such as `plugin:`."""
    signed = [_signature(line.text) for line in page.lines[-1:]]
    name = next(filter(None, [*signed, *(line.text for line in labelled(page.lines, _AUTHOR_LABEL))]), "")
    return re.sub(r"[\W_]+", "-", re.sub(r"^[\w-]+:| \(.*", "", name).lower()).strip("-")
