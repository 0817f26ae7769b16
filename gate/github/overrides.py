"""What GitHub adds to a judged report: what is shipping, and overrides. Neither can make a verdict worse."""

import re
from collections.abc import Sequence

from gate.core.model import Finding, GateError, Report, Severity, Table, Verdict
from gate.core.words import count
from gate.github import waivers as override
from gate.github.api import connect
from gate.github.api.address import UNKNOWN_REPOSITORY
from gate.github.bundle import gather_bundle, gathered_bundle, requested_pulls
from gate.github.model import Bundle
from gate.github.pulls import has_landed, head_branch, judged_commit
from gate.github.references import pull_number
from gate.github.signoffs import discussions, gather_signoffs, signoff_line
from gate.github.statements import Rejection
from gate.session import Session

_RELEASE_BRANCH = re.compile(r"staging|stage|develop|development|dev|next|releases?([/-].*)?")


def add_review(report: Report, session: Session) -> Report:
    return _with_overrides(_with_shipping(report, session), session)


def _noted(report: Report, code: str, severity: Severity, message: str, fix: str, paste: str = "") -> Report:
    check = "override" if code.startswith("override") else "github"
    return report._replace(notes=[*report.notes, Finding(check, code, severity, "", message, fix, paste=paste)])


def _with_shipping(report: Report, session: Session) -> Report:
    try:
        requested = requested_pulls(session)
    except GateError as error:
        return (
            report if gather_bundle in session.memory else report._replace(notes=[*report.notes, error.finding("gate")])
        )
    # When a check has asked for the bundle, it has reported any failure too.
    if gather_bundle not in session.memory and (requested or _looks_like_release(session)):
        try:
            with connect(session).briefly():
                gather_bundle(session)
        except GateError as error:
            report = _noted(report, "bundle-unknown", "notice", f"what is shipping is not listed: {error}", error.fix)
    bundle = gathered_bundle(session)
    if bundle is None or not (bundle.pulls or bundle.issues):
        return report
    record = {
        "own": bundle.own.number if bundle.own else None,
        "pulls": [
            {"number": one.number, "title": one.title, "author": one.author, "url": one.url} for one in bundle.pulls
        ],
        "issues": [
            {"number": one.number, "title": one.title, "url": one.url, "pulls": one.pulls} for one in bundle.issues
        ],
    }
    return report._replace(tables=[*report.tables, _table(bundle)], extra={**report.extra, "bundle": record})


def _looks_like_release(session: Session) -> bool:
    """Decided from what is at hand, so that an ordinary change costs no request and no fetch."""
    commits = session.commits
    if not (session.git and commits.base and commits.head) or commits.base == commits.head:
        return False
    if session.event.pull_number and _RELEASE_BRANCH.fullmatch(head_branch(session) or ""):
        return True
    log = session.git.attempt("log", "--format=%s", "--max-count=200", f"{commits.base}..{commits.head}", "--").stdout
    return len(set(map(pull_number, log.decode(errors="replace").splitlines())) - {None}) > 1


def _table(bundle: Bundle) -> Table:
    closes: dict[int | None, list[str]] = {}
    listed = {pull.number for pull in bundle.pulls}
    for issue in bundle.issues:
        closers: Sequence[int | None] = [number for number in issue.pulls if number in listed] or [None]
        for number in closers:
            closes.setdefault(number, []).append(f"#{issue.number} {issue.title}")
    rows = [(f"#{one.number}", one.title, one.author, "; ".join(closes.get(one.number, ()))) for one in bundle.pulls]
    rows += [("", "Closed by a commit or the release itself", "", issue) for issue in closes.get(None, ())]
    note = f"{count(len(bundle.pulls), 'pull request')}, closing {count(len(bundle.issues), 'issue')}."
    is_own_alone = list(bundle.pulls) == [bundle.own]
    return Table("What is shipping", ("Pull request", "Title", "Author", "Closes"), rows, note, folded=is_own_alone)


def _with_overrides(report: Report, session: Session) -> Report:
    settings = session.config.section("override")
    # What was noted while gathering counts towards the verdict too.
    report, session.notes = report._replace(notes=[*report.notes, *session.notes]), []
    if report.verdict is not Verdict.BLOCK or not (session.has_github and settings.get("enabled", True)):
        return report
    phrase, blockers = settings.get("phrase", override.DEFAULT_PHRASE), override.blockers(report)
    final = next((finding.code for finding in blockers if not finding.waivable), None)
    try:
        with connect(session).briefly():
            signoffs = gather_signoffs(session, phrase)
    except GateError as error:
        if final or error.code == UNKNOWN_REPOSITORY:
            return report
        return _noted(report, "override-unread", "notice", f"overrides were not looked for: {error}", error.fix)
    if final:
        refused = [Rejection(one.login, f"`{final}` cannot be overridden", one.url) for one in signoffs.accepted]
        return override.apply(report, (), [*refused, *signoffs.rejected])
    landed = judged_commit(session) if has_landed(session) else None
    waivers, rejected = override.weigh(signoffs, blockers, landed)
    report = override.apply(report, waivers, rejected)
    if report.verdict is Verdict.BLOCK:
        return _offer(report, session, phrase)
    if not (landed or any(waiver.carries for waiver in waivers)):
        message = (
            "this override does not list all that it waives, so a merge queue or the push after merging will block"
        )
        line = signoff_line(session, phrase, override.template(blockers))
        return _noted(report, "override-line", "notice", message, "If Gate runs there too, post this as well:", line)
    return report


def _offer(report: Report, session: Session, phrase: str) -> Report:
    if not (places := discussions(session)):
        return report
    pull = next((place.pull for place in reversed(places) if place.pull), None)
    # A queue makes a new commit each time, so only a line for the pull request's head can outlast this run.
    commit = next(place.head for place in places if place.pull == pull) if session.event.name == "merge_group" else ""
    line = signoff_line(session, phrase, override.template(override.blockers(report)), commit)
    where = f"#{pull}" if pull else "the commit"
    message = "a person with write permission can ship this anyway"
    fix = f"Post this as a comment on {where}, with the reason filled in, and run this job again:"
    return _noted(report, "override-line", "notice", message, fix, line)
