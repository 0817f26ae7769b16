"""Sign-offs, which settle what a program cannot decide and nothing else."""

import re
from collections.abc import Iterator, Sequence

from gate.checks.stages.facts import UNDECIDED, Attestation, StageFacts, as_severity, finding
from gate.core.model import Finding
from gate.markdown.phrases import is_unfilled

PHRASE = "GATE ATTEST"
_RISK_REASON = "I understand the risk, proceed"


def read_signoff(text: str, slug: str) -> tuple[list[str], str]:
    """`SLUG ITEM, ITEM: reason` as its items and its reason. Another task's has no items."""
    named, _, rest = " ".join(text.split()).partition(" ")
    items, *reason = re.split(r":(?: |$)|：", rest, maxsplit=1)
    if not reason:
        items, *reason = rest.split(" ", 1)
    return re.findall(r"[^\s,`]+", items) if named.strip("`").lower() == slug.lower() else [], "".join(reason).strip()


def has_reason(reason: str) -> bool:
    return not is_unfilled(reason)


def settle(findings: Sequence[Finding], facts: StageFacts) -> Iterator[Finding]:
    signed = {one.item.lower(): one for one in facts.attestations}
    waiting = False
    for one in findings:
        if one.code != UNDECIDED:
            yield one
        elif attestation := signed.get(one.subject.lower()):
            yield _attested(one, attestation)
        else:
            waiting = True
            yield _invitation(one, facts)
    # On a laptop the way to sign off is `gate attest`, which needs no comments.
    if waiting and facts.signoffs_unread and facts.signoff_prefix:
        yield facts.signoffs_unread.finding("stages")
    for rejection in facts.rejected if waiting else ():
        message = f"a sign-off by {rejection.login} does not count: {rejection.why}"
        one = finding(
            "signoff-rejected", rejection.login, message, "Sign it off again, as the finding shows.", None, None
        )
        yield as_severity(one, "notice")._replace(extra={"url": rejection.url})


def _attested(one: Finding, attestation: Attestation) -> Finding:
    message = (
        f"signed off by {attestation.by}{'' if attestation.url else ', locally'}: {attestation.reason} ({one.message})"
    )
    extra = {**one.extra, "by": attestation.by, "reason": attestation.reason, "url": attestation.url or None}
    fix = "Nothing. It holds for this commit only."
    return one._replace(code="attested", severity="notice", message=message, fix=fix, extra=extra)


def _invitation(one: Finding, facts: StageFacts) -> Finding:
    reason = _RISK_REASON if one.subject.startswith("risk:") else "<reason>"
    if facts.signoff_prefix:
        how = "To sign it off, a person with write permission comments this, and runs the job again:"
        paste = f"{facts.signoff_prefix} {facts.slug} {one.subject}: {reason}"
    elif facts.in_ci:
        how, paste = "In CI only a comment on the pull request signs it off, and Gate needs a `token` to read one.", ""
    else:
        how = "A person can sign it off for this commit:"
        task = f" --task {_quoted(facts.slug)}" if facts.handoff else ""
        paste = f"gate attest {_quoted(one.subject)} --stage {facts.stage}{task} --reason {_quoted(reason)}"
    return one._replace(fix=f"{one.fix} {how}".strip(), paste=paste)


def _quoted(word: str) -> str:
    """For a shell: a path in the change may hold anything."""
    return word if re.fullmatch(r"[\w@%:./-]+", word) else "'" + word.replace("'", "'\\''") + "'"
