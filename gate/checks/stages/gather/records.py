"""What `gate run` and `gate attest` record for a task, and what each record is bound to."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.stages.facts import Attestation
from gate.checks.stages.formats.front import with_verdict
from gate.checks.stages.gather.task import FOLDER, Task
from gate.checks.stages.judge.attestations import PHRASE, has_reason, read_signoff
from gate.core import paths
from gate.core.files import file_digest, read_bytes
from gate.core.model import GateError
from gate.github.remote import Remote
from gate.github.statements import Rejection
from gate.repo.checkout import Checkout
from gate.repo.state import NOT_RECORDED, State, States
lazy from gate.github.signoffs import gather_signoffs

KIND = "stage"
NO_TASK = "task"  # stands for the slug at Gate 1, before there is a handoff


def rows_definition(checkout: Checkout, task: Task) -> object:
    commands = task.commands.items()
    named = [task.project / folder / word for text, folder in commands for word in re.findall(r"[\w./-]{1,250}", text)]
    is_watched = task.report_path in named or checkout.name_of(task.report_path) in checkout.listing.tracked
    runs = [f"{folder}: {text}" if folder else text for text, folder in commands]
    return [runs, _report_digest(task) if is_watched else None, _unwatched(checkout, task, named)]


def signoff_definition(checkout: Checkout, task: Task | None) -> object:
    return task and [file_digest(task.file.path), _report_digest(task), _unwatched(checkout, task, [])]


def _unwatched(checkout: Checkout, task: Task, named: list[Path]) -> dict[str, str]:
    """Hash untracked prose and ignored files. Recorded state treats them as output, but a row may check them."""
    if checkout.environment.ci:
        return {}
    prose = (name for name in checkout.listing.untracked if paths.is_prose(name) and f"{FOLDER}/" not in name)
    files = {checkout.name_of(path): path for path in (*(checkout.root / name for name in prose), *named)}
    return {
        name: file_digest(path)
        for name, path in files.items()
        if name not in checkout.listing.tracked and path != task.report_path and _is_project_file(checkout, path)
    }


def _is_project_file(checkout: Checkout, path: Path) -> bool:
    with suppress(OSError):
        is_inside = path.is_file() and path.resolve().is_relative_to(checkout.root.resolve())
        return is_inside and not paths.is_by_product(path.as_posix())
    return False


def _report_digest(task: Task) -> str | None:
    """Return a digest of the report that `--write-back` does not change."""
    if task.report is None:
        return None
    return hashlib.sha256(with_verdict(read_bytes(task.report_path, task.report.name), "")).hexdigest()


def recorded(states: States, name: str, definition: object) -> tuple[list[State], str]:
    """The fresh records, or why there are none. A damaged or committed record is an error."""
    try:
        return states.fresh(KIND, name, definition, "gate run --stage 3"), ""
    except GateError as error:
        if error.code not in NOT_RECORDED:
            raise
        stale = error.message.partition("is stale: ")[2]
        stale = stale.replace("its definition", "the table, or a file that it reads,")
        return [], f"the record is stale: {stale}" if stale else "there is no record for this commit"


def local_signoffs(inputs: Inputs, task: Task | None) -> list[Mapping[str, Any]]:
    states, _ = recorded(inputs.states, signoff_name(task), signoff_definition(inputs.checkout, task))
    return [entry for state in states for entry in state.body.get("signoffs", ())]


def signoff_name(task: Task | None) -> str:
    return f"sign-offs {task.slug if task else NO_TASK}"


def gather_attestations(
    inputs: Inputs, task: Task | None
) -> tuple[list[Attestation], list[Rejection], GateError | None]:
    """The sign-offs that count, those that do not, and why the comments could not be read."""
    local = [Attestation(entry["item"], entry["by"], entry["reason"]) for entry in local_signoffs(inputs, task)]
    outcomes: list[Attestation | Rejection] = [*local]
    if inputs.checkout.environment.ci:
        signers = dict.fromkeys(signoff.by for signoff in local)
        outcomes = [Rejection(by, "a local sign-off does not count in CI", "") for by in signers]
    unread = None
    try:
        outcomes += _from_comments(inputs.remote, task.slug if task else NO_TASK) if inputs.remote.is_available else ()
    except GateError as error:  # it matters only if something waits for a sign-off
        unread = error
    rejected = [outcome for outcome in outcomes if isinstance(outcome, Rejection)]
    return [outcome for outcome in outcomes if isinstance(outcome, Attestation)], rejected, unread


def _from_comments(remote: Remote, slug: str) -> Iterator[Attestation | Rejection]:
    signoffs = gather_signoffs(remote, PHRASE)
    yield from signoffs.rejected
    for signoff in signoffs.accepted:
        items, reason = read_signoff(signoff.text, slug)
        if items and has_reason(reason):
            yield from (Attestation(item, signoff.login, reason, signoff.url) for item in items)
        else:
            why = "it gives no reason" if items else f"it does not name the task `{slug}` and an item"
            yield Rejection(signoff.login, why, signoff.url)
