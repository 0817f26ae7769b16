"""Sign-offs, which resolve only the findings that Gate cannot decide."""

import re
import shlex
from collections.abc import Iterator, Sequence

from gate.checks.stages.facts import UNDECIDED, Attestation, StageFacts, finding
from gate.core.model import Finding
from gate.markdown.phrases import is_unfilled

PHRASE = "GATE ATTEST"
_RISK_REASON = "I understand the risk, proceed"


def read_signoff(text: str, slug: str) -> tuple[list[str], str]:
    """Split `SLUG ITEM, ITEM: reason` into its items and its reason. A sign-off for another task has no items."""
    named, _, rest = " ".join(text.split()).partition(" ")
    items, *reason = re.split(r":(?: |$)|：", rest, maxsplit=1)
    if not reason:
        items, *reason = rest.split(" ", 1)
    return re.findall(r"[^\s,`]+", items) if named.strip("`").lower() == slug.lower() else [], "".join(reason).strip()


def has_reason(reason: str) -> bool:
    return not is_unfilled(reason)


def apply_signoffs(findings: Sequence[Finding], facts: StageFacts) -> Iterator[Finding]:
    signed = {signoff.item.lower(): signoff for signoff in facts.attestations}
    waiting = False
    for result in findings:
        if result.code != UNDECIDED:
            yield result
        elif attestation := signed.get(result.subject.lower()):
            yield _attested(result, attestation)
        else:
            waiting = True
            yield _with_signoff_instructions(result, facts)
    # Locally, the way to sign off is `gate attest`, which needs no comments.
    if waiting and facts.signoffs_unread and facts.signoff_prefix:
        yield facts.signoffs_unread.finding("stages")
    for rejection in facts.rejected if waiting else ():
        message = f"a sign-off by {rejection.login} does not count: {rejection.why}"
        fix = "Sign it off again, as the finding shows."
        result = finding("signoff-rejected", rejection.login, message, fix, None, None)
        yield result._replace(severity="notice", extra={"url": rejection.url})


def _attested(result: Finding, attestation: Attestation) -> Finding:
    where = "" if attestation.url else ", locally"
    message = f"signed off by {attestation.by}{where}: {attestation.reason} ({result.message})"
    extra = {**result.extra, "by": attestation.by, "reason": attestation.reason, "url": attestation.url or None}
    fix = "Nothing needs fixing. The sign-off applies to this commit only."
    return result._replace(code="attested", severity="notice", message=message, fix=fix, extra=extra)


def _with_signoff_instructions(result: Finding, facts: StageFacts) -> Finding:
    reason = _RISK_REASON if result.subject.startswith("risk:") else "<reason>"
    if facts.signoff_prefix:
        how = "To sign it off, a person with write permission comments this, and runs the job again:"
        paste = f"{facts.signoff_prefix} {facts.slug} {result.subject}: {reason}"
    elif facts.in_ci:
        how, paste = "In CI only a comment on the pull request signs it off, and Gate needs a `token` to read one.", ""
    else:
        how = "A person can sign it off for this commit:"
        task = f" --task {shlex.quote(facts.slug)}" if facts.handoff else ""
        paste = f"gate attest {shlex.quote(result.subject)} --stage {facts.stage}{task} --reason {shlex.quote(reason)}"
    return result._replace(fix=f"{result.fix} {how}".strip(), paste=paste)
