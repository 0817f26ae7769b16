"""The knowledge assessments of Gates 3 and 4."""

import re
from collections.abc import Iterator, Mapping, Set

from gate.checks.stages.facts import StageFacts, finding, warning
from gate.checks.stages.formats.knowledge import ANY_FILE, Knowledge
from gate.core.model import Finding
from gate.core.words import shorten
from gate.markdown.verdicts import ABSENT, CONFLICTING, UNKNOWN


def knowledge_findings(facts: StageFacts, knowledge: Knowledge, gate: int) -> Iterator[Finding]:
    answer, subject, item = knowledge.answer, f"Gate {gate} knowledge", f"knowledge:{gate}"
    place = (knowledge.file, answer.line)
    written = {title: text for path in knowledge.paths for title, text in facts.work.entries.get(path, {}).items()}
    # A short heading, such as `Patterns`, may be in the text by chance.
    named = [title for title in written if title.count(" ") > 2 and title in knowledge.text]
    is_guess = bool(named) and not knowledge.titles and ANY_FILE in knowledge.paths
    knowledge = knowledge._replace(titles=knowledge.titles or named)
    is_found = any(_is_among(title, written) or _likely_entry(title, written) for title in knowledge.titles)
    # Gate 3 only warns of an absent entry, so there only finding it makes up for a file that is not named.
    if gate == 3 and ANY_FILE in knowledge.paths and not is_found:
        knowledge = knowledge._replace(titles=())
    if gate == 3 and not (knowledge.journals or knowledge.titles):
        knowledge = knowledge._replace(journals=sorted(facts.work.journals))
    is_recorded = is_found or not facts.work.journals.isdisjoint(knowledge.journals)
    # Findings that are listed and recorded nowhere are a Yes with no entry, which Gate 3 refuses.
    may_answer = is_recorded or (knowledge.has_prose and (gate == 4 or knowledge.may_deny))
    is_excused = answer.word == ABSENT and facts.handoff and facts.handoff.front.flag("skip_knowledge_assessment")
    if is_excused:  # TAD's gate asks for an answer, and its designer's protocol says that none is due
        message, fix = "the handoff skips the knowledge assessment", "Check that the task taught nothing."
        yield warning("knowledge-unanswered", subject, message, fix, *place)
    elif answer.word in (ABSENT, UNKNOWN) and may_answer:
        message, fix = f"the Gate {gate} knowledge assessment has no Yes or No", "Check that it gives an answer."
        yield warning("knowledge-unanswered", subject, message, fix, *place)
    elif cause := _unanswered(knowledge, gate):
        message = f"the Gate {gate} knowledge assessment {cause}"
        fix = f"Add this to `{knowledge.file}`, with one of the two answers."
        yield finding(
            "knowledge-unanswered", subject, message, fix, *place, item=item, paste=_template(facts.slug, gate)
        )
    elif answer.word == "Yes" and is_guess and not knowledge.journals:
        message = f"the Gate {gate} knowledge assessment cites no entry, but mentions `{named[0]}`"
        yield warning("knowledge-unanswered", subject, message, "Check that it records what was learned.", *place)
    elif answer.word == "Yes":
        for message, paste, likely in _not_written(knowledge, facts.work.journals, written):
            fix = f"Check that `{likely}` is that entry." if likely else "Write it there."
            result = finding("knowledge-entry-missing", subject, message, fix, *place, item=item, paste=paste)
            yield (
                result if facts.stage == 4 and not likely else result._replace(severity="warning", review=bool(likely))
            )


def _unanswered(knowledge: Knowledge, gate: int) -> str:
    answer = knowledge.answer
    if answer.problem:
        causes = {ABSENT: "is not answered", CONFLICTING: "is answered both Yes and No"}
        return causes.get(answer.word, f"is not answered: `{shorten(answer.text, 80)}`")
    if answer.word == "No":
        return "" if knowledge.has_reason else "is answered No without a reason"
    if knowledge.journals or (knowledge.paths and knowledge.titles):
        return ""
    return f"is answered Yes without {'a journal, or ' if gate == 3 else ''}both a file and an entry's title"


def _template(slug: str, gate: int) -> str:
    journal = f"Journal entry added: .tad/evidence/journal/{slug}-<YYYY-MM-DD>.md"
    entry = '.tad/project-knowledge/<category>.md "### <title> - <YYYY-MM-DD>"'
    heading = "## Knowledge Assessment" if gate == 3 else "## Gate 4 Knowledge Assessment"
    return f"{heading}\nNew discoveries: No. <reason>\nNew discoveries: Yes. {journal if gate == 3 else entry}"


def _not_written(
    knowledge: Knowledge, journals: Set[str], written: Mapping[str, str]
) -> Iterator[tuple[str, str, str]]:
    """Yield what is cited and is not there, with the line that it lacks and the entry that may be meant."""
    yield from (
        (f"the journal `{path}` is missing or blank", "", "") for path in knowledge.journals if path not in journals
    )
    for title in () if knowledge.journals else knowledge.titles:
        if not _is_among(title, written):
            message = f"`{knowledge.paths[0]}` has no entry titled `{title}`"
            yield message, f"### {title} - <YYYY-MM-DD>", _likely_entry(title, written)


def _is_among(title: str, written: Mapping[str, str]) -> bool:
    """A title may be cited without its subtitle, and a long one by its start."""
    ends = (" ", ":") if len(title.split()) >= 6 else (":", " —", " (")
    return title in written or any(whole.startswith(title + end) for whole in written for end in ends)


def _likely_entry(title: str, written: Mapping[str, str]) -> str:
    """An entry is often reworded, or merged into another, after it is cited."""
    if ";" in title:  # several entries, summed up
        return next(filter(None, (_likely_entry(part, written) for part in title.split(";"))), "")
    words = set(re.findall(r"\w+", title))
    shared = {other: len(words.intersection(re.findall(r"\w+", text))) for other, text in written.items()}
    best = max(shared, key=lambda other: shared[other], default="")
    return best if best and shared[best] >= max(3, len(words) * 2 / 3) else ""
