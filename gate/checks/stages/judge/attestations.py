"""Sign-offs, which settle what is a matter of reading, and never what ran and failed."""

import re
import shlex
from collections.abc import Iterator, Sequence

from gate.checks.stages.facts import UNDECIDED, Attestation, StageFacts, finding, item_of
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


def is_waiting(result: Finding) -> bool:
    return result.blocks and bool(item_of(result))


def apply_signoffs(findings: Sequence[Finding], facts: StageFacts) -> Iterator[Finding]:
    signed = {signoff.item.lower(): signoff for signoff in facts.attestations}
    waiting = [result for result in findings if is_waiting(result) and item_of(result).lower() not in signed]
    alike: dict[str, list[str]] = {}
    for result in (result for result in waiting if result.code == UNDECIDED and result.cause):
        alike.setdefault(result.cause, []).append(item_of(result))
    for result in findings:
        if not is_waiting(result):
            yield result
        elif attestation := signed.get(item_of(result).lower()):
            yield _attested(result, attestation)
        else:
            yield _with_signoff_instructions(result, alike.get(result.cause) or [item_of(result)], facts)
    # Locally, the way to sign off is `gate attest`, which needs no comments.
    if any(result.code == UNDECIDED for result in waiting) and facts.signoffs_unread and facts.signoff_prefix:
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
    return result._replace(
        code="attested", severity="notice", message=message, fix=fix, extra=extra, paste="", cause=""
    )


def _with_signoff_instructions(result: Finding, items: Sequence[str], facts: StageFacts) -> Finding:
    line = signoff_line(items, facts)
    if result.code != UNDECIDED:  # its `paste` is the line that would fix it
        offer = f" If Gate misreads it, a person can sign it off: `{line}`." if line else ""
        return result._replace(fix=result.fix + offer)
    if facts.signoff_prefix:
        how = "To sign it off, a person with write permission comments this, and runs the job again:"
    elif facts.in_ci:
        how = "In CI only a comment on the pull request signs it off, and Gate needs a `token` to read one."
    else:
        how = "A person can sign it off for this commit:"
    return result._replace(fix=f"{result.fix} {how}".strip(), paste=line)


def signoff_line(items: Sequence[str], facts: StageFacts) -> str:
    """The comment or the command that signs these items off. Empty in CI with no pull request to comment on."""
    items = list(dict.fromkeys(items))
    reason = _RISK_REASON if items[0].startswith("risk:") else "<reason>"
    if facts.signoff_prefix:
        return f"{facts.signoff_prefix} {facts.slug} {', '.join(items)}: {reason}"
    task = f" --task {shlex.quote(facts.slug)}" if facts.handoff else ""
    command = f"gate attest {shlex.join(items)} --stage {facts.stage}{task} --reason {shlex.quote(reason)}"
    return "" if facts.in_ci else command
