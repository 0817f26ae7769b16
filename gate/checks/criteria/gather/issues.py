"""Criteria from the issues that a change closes, and the `Covers` lines of its pull requests."""

from contextlib import suppress

from gate.checks.criteria.facts import Origin, Stated
from gate.checks.criteria.formats import Extraction
from gate.checks.criteria.gather.documents import read_document
from gate.core.model import GateError
from gate.github.bundle import gather_bundle
from gate.github.remote import Remote


def issue_origins(remote: Remote) -> list[Origin] | None:
    """None when no pull request is shipping."""
    try:
        bundle = gather_bundle(remote)
    except GateError as error:
        if error.code in ("github-no-token", "unknown-base"):
            # A new error, since the cached one is raised again for each step that asks.
            fix = f"{error.fix} To judge the tests alone, without the issues' criteria, add `--only tests`."
            raise GateError(error.code, error.message, fix) from error
        raise
    opened = {pull.number: pull.created_at for pull in bundle.all_pulls}
    if not (opened or bundle.issues):
        return None
    origins = []
    for issue in bundle.issues:
        name = f"#{issue.number}"
        try:
            extraction, unreadable = read_document(issue.body.encode(errors="replace"), name), ""
        except GateError as error:
            extraction, unreadable = Extraction(()), error.message
        first = min(((opened[number], number) for number in issue.pulls if number in opened), default=None)
        edited = (issue.edited_at, first[1]) if issue.edited_at and first and issue.edited_at > first[0] else None
        stated = [Stated(criterion, name) for criterion in extraction.criteria]
        origin = Origin(name, issue.title, stated, issue=issue.number, pulls=issue.pulls)
        origins.append(origin._replace(extractions={name: extraction}, unreadable=unreadable, edited_after=edited))
    return origins


def pull_bodies(remote: Remote) -> list[str]:
    """A link that cannot be fetched can only leave a gap, so the event's copy of the body may stand in."""
    if remote.is_available:
        with suppress(GateError):
            return [pull.body for pull in gather_bundle(remote).all_pulls]
    pull = remote.event.pull_number and remote.event.payload.get("pull_request")
    return [str(pull.get("body") or "")] if pull else []
