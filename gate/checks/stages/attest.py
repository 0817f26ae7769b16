"""`gate attest`: a person's sign-off, recorded on their own machine."""

from collections.abc import Sequence
from datetime import UTC, datetime

from gate.checks.inputs import Inputs
from gate.checks.stages import is_requested
from gate.checks.stages.facts import item_of
from gate.checks.stages.gather import gather
from gate.checks.stages.gather.records import KIND, local_signoffs, signoff_definition, signoff_name
from gate.checks.stages.gather.task import chosen_task, stage_of
from gate.checks.stages.judge import judge
from gate.checks.stages.judge.attestations import has_reason, is_waiting
from gate.core import console
from gate.core.files import locked
from gate.core.model import GateError
from gate.core.words import one_line, suggest
from gate.repo.checkout import Checkout
from gate.repo.freshness import snapshot


def attest(inputs: Inputs, items: Sequence[str], reason: str, by: str) -> int:
    if inputs.checkout.environment.ci:
        raise GateError("bad-option", "a local sign-off does not count in CI", "Comment on the pull request instead.")
    if not is_requested(inputs):
        inputs = inputs.refreshed(inputs.options._replace(stage="1" if "requirements" in items else "4"))
    findings = judge(gather(inputs)).findings
    if not items:
        lines = [f"{item_of(finding)}  {one_line(finding.message)}" for finding in findings if is_waiting(finding)]
        console.write(console.inert("\n".join(lines) or "Nothing awaits a sign-off."))
        return 0
    questions = (item_of(finding) for finding in findings if is_waiting(finding) or finding.code == "attested")
    signable = {item.lower(): item for item in questions}
    if unknown := next((item for item in items if item.lower() not in signable), None):
        fix = suggest(unknown, signable.values()) if signable else "Nothing awaits a sign-off."
        raise GateError("bad-option", f"`{unknown}` is not undecided, and only what is can be signed off", fix)
    if not has_reason(reason):
        raise GateError("bad-option", "a sign-off needs a reason", 'Add `--reason "what you checked"`.')
    if not (signer := by.strip() or _git_user(inputs.checkout)):
        raise GateError("bad-option", "a sign-off needs a name", "Add `--by NAME`, or set git's user.name.")
    signed = [signable[item.lower()] for item in items]
    _record(inputs, signed, one_line(reason), one_line(signer))
    commit = (inputs.checkout.commits.head or "this tree")[:9]
    message = f"{signer} signed off {', '.join(signed)} for {commit}, on this machine only."
    console.write(console.inert(one_line(message)))
    return 0


def _git_user(checkout: Checkout) -> str:
    identity = checkout.git.attempt("var", "GIT_AUTHOR_IDENT").stdout if checkout.git else b""
    return identity.decode(errors="replace").partition(" <")[0].strip()


def _record(inputs: Inputs, items: Sequence[str], reason: str, by: str) -> None:
    task = chosen_task(inputs, stage_of(inputs))
    now = datetime.now(UTC).isoformat(timespec="seconds")
    with locked(inputs.checkout.output("state").parent):
        inputs = inputs.refreshed()  # another sign-off may have been recorded meanwhile
        kept = [entry for entry in local_signoffs(inputs, task) if entry["item"] not in items]
        added = [{"item": item, "by": by, "reason": reason, "at": now} for item in items]
        definition, before = signoff_definition(inputs.checkout, task), snapshot(inputs.checkout)
        inputs.states.save(KIND, signoff_name(task), definition, before, {"signoffs": [*kept, *added]})
