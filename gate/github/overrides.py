"""Applies the overrides that people have posted. This is the only step that can turn a BLOCK into a PASS."""

from gate.core.model import Finding, GateError, Report, Verdict
from gate.github import waivers
from gate.github.api.address import UNKNOWN_REPOSITORY
from gate.github.remote import Remote
from gate.github.signoffs import discussions, gather_signoffs, signoff_line
from gate.github.statements import Rejection


def _noted(report: Report, code: str, message: str, fix: str, paste: str = "") -> Report:
    return report.with_notes(Finding("override", code, "notice", "", message, fix, paste=paste))


def apply_overrides(report: Report, remote: Remote) -> Report:
    settings = remote.config.section("override")
    if report.verdict is not Verdict.BLOCK or not (remote.is_available and settings.get("enabled", True)):
        return report
    phrase, blockers = settings.get("phrase", waivers.DEFAULT_PHRASE), waivers.blockers(report)
    final = next((finding.code for finding in blockers if not finding.waivable), None)
    try:
        with remote.client.optional(affects_verdict=True):
            signoffs = gather_signoffs(remote, phrase)
    except GateError as error:
        if final or error.code == UNKNOWN_REPOSITORY:
            return report
        return _noted(report, "override-unread", f"overrides were not looked for: {error}", error.fix)
    if final:
        why = f"`{final}` cannot be overridden"
        refused = [Rejection(signoff.login, why, signoff.url) for signoff in signoffs.accepted]
        return waivers.apply(report, (), [*refused, *signoffs.rejected])
    landed = remote.judged_commit if remote.has_landed else None
    granted, rejected = waivers.weigh(signoffs, blockers, landed)
    report = waivers.apply(report, granted, rejected)
    if report.verdict is Verdict.BLOCK:
        return _offer(report, remote, phrase)
    if not (landed or any(waiver.carries for waiver in granted)):
        message = (
            "this override does not list all that it waives, so a merge queue or the push after merging will block"
        )
        line = signoff_line(remote, phrase, waivers.template(blockers))
        return _noted(report, "override-line", message, "If Gate runs there too, post this as well:", line)
    return report


def _offer(report: Report, remote: Remote, phrase: str) -> Report:
    if not (places := discussions(remote)):
        return report
    pull = next((place.pull for place in reversed(places) if place.pull), None)
    # A queue makes a new commit each time, so only a line for the pull request's head can outlast this run.
    commit = next(place.head for place in places if place.pull == pull) if remote.event.name == "merge_group" else ""
    line = signoff_line(remote, phrase, waivers.template(waivers.blockers(report)), commit)
    where = f"#{pull}" if pull else "the commit"
    message = "a person with write permission can ship this anyway"
    fix = f"Post this as a comment on {where}, with the reason filled in, and run this job again:"
    return _noted(report, "override-line", message, fix, line)
