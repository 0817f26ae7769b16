"""The knowledge assessments of Gates 3 and 4."""

from collections.abc import Collection, Iterator

from gate.checks.stages.facts import StageFacts, finding, signable
from gate.checks.stages.formats.knowledge import Knowledge
from gate.core.model import Finding
from gate.core.words import shorten
from gate.markdown.verdicts import ABSENT, CONFLICTING


def knowledge_findings(facts: StageFacts, knowledge: Knowledge, gate: int) -> Iterator[Finding]:
    answer, subject, item = knowledge.answer, f"Gate {gate} knowledge", f"knowledge:{gate}"
    if cause := _unanswered(knowledge, gate):
        message = f"the Gate {gate} knowledge assessment {cause}"
        fix = f"Add this to `{knowledge.file}`, with one of the two answers."
        result = finding("knowledge-unanswered", subject, message, fix, knowledge.file, answer.line)
        yield signable(result, item, _template(facts.slug, gate))
    elif answer.word == "Yes" and (absence := _not_written(facts, knowledge)):
        message, paste = absence
        result = finding("knowledge-entry-missing", subject, message, "Write it there.", knowledge.file, answer.line)
        result = signable(result, item, paste)
        yield result if facts.stage == 4 else result._replace(severity="warning")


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


def _is_among(title: str, written: Collection[str]) -> bool:
    """A long title may be cited by its start."""
    return title in written or (len(title.split()) >= 6 and any(whole.startswith(f"{title} ") for whole in written))


def _not_written(facts: StageFacts, knowledge: Knowledge) -> tuple[str, str] | None:
    """What is cited and not there, with the line that it lacks."""
    if knowledge.journals:
        absent = [path for path in knowledge.journals if path not in facts.work.journals]
        return (f"the journal `{absent[0]}` is missing or blank", "") if absent else None
    written = {title for path in knowledge.paths for title in facts.work.entries.get(path, ())}
    if title := next((title for title in knowledge.titles if not _is_among(title, written)), None):
        return f"`{knowledge.paths[0]}` has no entry titled `{title}`", f"### {title} - <YYYY-MM-DD>"
    return None
