"""Criteria from the issues that a change closes, and the `Covers` lines of its pull requests."""

from contextlib import suppress

from gate.checks.criteria.facts import Origin, Stated
from gate.checks.criteria.formats.covers import Claim, parse_covers, unread_covers
from gate.checks.criteria.gather.documents import read_document, reading_findings
from gate.core.model import Finding, GateError
from gate.github.model import Bundle, Issue, PullRequest
from gate.session import Session


def _pulls(bundle: Bundle) -> list[PullRequest]:
    return list({pull.number: pull for pull in (*bundle.pulls, bundle.own) if pull}.values())


def issue_origins(session: Session, findings: list[Finding]) -> list[Origin] | None:
    """None when no pull request is shipping."""
    from gate.github.bundle import gather_bundle

    bundle = gather_bundle(session)
    opened = {pull.number: pull.created_at for pull in _pulls(bundle)}
    if not (opened or bundle.issues):
        return None
    origins = []
    for issue in bundle.issues:
        name = f"#{issue.number}"
        extraction = read_document(issue.body.encode(errors="replace"), name)
        findings += reading_findings(extraction, name, None)
        findings += _edited(issue, [(opened[number], number) for number in issue.pulls if number in opened])
        stated = [Stated(criterion, name) for criterion in extraction.criteria]
        origins.append(Origin(name, issue.title, stated, issue=issue.number, pulls=issue.pulls))
    return origins


def _edited(issue: Issue, openings: list[tuple[str, int]]) -> list[Finding]:
    if not (issue.edited_at and openings and issue.edited_at > min(openings)[0]):
        return []
    message = f"was edited at {issue.edited_at}, after pull request #{min(openings)[1]} opened"
    fix = "Read its edit history: criteria may have been dropped or renumbered to fit the change."
    return [Finding("criteria", "issue-edited", "warning", f"#{issue.number}", message, fix)]


def claims(session: Session, findings: list[Finding]) -> list[Claim]:
    """A link that cannot be fetched can only leave a gap, so the event's copy of the body may stand in."""
    bodies: list[str] = []
    if session.event.pull_number and (pull := session.event.payload.get("pull_request")):
        bodies = [str(pull.get("body") or "")]
    if session.has_github:
        from gate.github.bundle import gather_bundle

        with suppress(GateError):
            bodies = [pull.body for pull in _pulls(gather_bundle(session))]
    fix = "Write it as `Covers #12 AC-2: FILE::TEST`."
    unread = (line for body in bodies for line in unread_covers(body))
    findings += [
        Finding("criteria", "unknown-criterion", "warning", line, "this line links nothing", fix) for line in unread
    ]
    return [claim for body in bodies for claim in parse_covers(body)]
