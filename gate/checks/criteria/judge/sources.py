"""Findings about where the criteria come from: documents, issues and `Covers` lines."""

from collections.abc import Iterator

from gate.checks.criteria.facts import SHAPES_FIX, CriteriaFacts
from gate.checks.criteria.formats import Extraction
from gate.core.model import Finding


def source_findings(facts: CriteriaFacts) -> Iterator[Finding]:
    for path in facts.deleted_documents:
        message = "this change deletes the document"
        yield Finding("criteria", "criterion-removed", "warning", path, message, "Check that this is meant.")
    for origin in (*facts.origins, *facts.blank_origins):
        for name, extraction in origin.extractions.items():
            yield from _reading_findings(extraction, name, None if origin.issue else name)
        if origin.edited_after:
            message = "was edited at {}, after pull request #{} opened".format(*origin.edited_after)
            fix = "Read its edit history: criteria may have been dropped or renumbered to fit the change."
            yield Finding("criteria", "issue-edited", "warning", origin.name, message, fix)
    for line in facts.unread_claims:
        fix = "Write it as `Covers #12 AC-2: FILE::TEST`."
        yield Finding("criteria", "unknown-criterion", "warning", line, "this line links nothing", fix)


def _reading_findings(extraction: Extraction, subject: str, file: str | None) -> Iterator[Finding]:
    """Where a reader might see criteria that Gate did not."""
    for line in extraction.barren:
        what = "Gate found no list, table or scenario there" if line in extraction.unread else "none are filled in"
        message = f"line {line} announces criteria, but {what}"
        yield Finding(
            "criteria", "empty-criteria-section", "warning", subject, message, SHAPES_FIX, file, line if file else None
        )
    for line in extraction.doubtful:
        message = f"the criteria were taken to end at line {line}, although a list follows"
        fix = "If that list holds criteria, make the titles headings, with this one a level deeper."
        yield Finding(
            "criteria", "criteria-may-continue", "warning", subject, message, fix, file, line if file else None
        )
