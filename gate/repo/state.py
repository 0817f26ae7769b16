"""State that `gate run` records, bound to the commit, the working tree's changes and what was run."""

import hashlib
import json
import re
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gate.core import paths, schema
from gate.core.files import MIB, read_bytes, write_json
from gate.core.model import GateError
from gate.core.text import FormatError, parse_json, reading
from gate.core.words import shorten
from gate.repo.change import list_files, read_change
from gate.session import Session, once

VERSION = 1
MAX_STATE_BYTES = 64 * MIB
_GATES_OWN = re.compile(r"review-tests\.html$|(?:^|/)(?:\.vibe-test/state|docs/vibe-test|completion-gate)/")
_ABSENT = "absent"

Snapshot = dict[str, str]  # a digest for each file that differs from HEAD


class State(NamedTuple):
    path: Path
    document: Mapping[str, Any]

    @property
    def body(self) -> Any:
        return self.document["body"]


def digest_of(definition: object) -> str:
    return hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()


def state_folder(session: Session, kind: str, name: str) -> Path:
    """A folder for one state file and the reports that it cites, so that an artifact carries them together."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", name)[:40]
    return session.output("state") / f"{kind}-{readable}-{digest_of(name)[:6]}"


def snapshot(session: Session) -> Snapshot:
    """The uncommitted work as it is right now."""
    own = f"{session.repo_path(session.out)}/"
    untracked = list_files(session.root, session.git).untracked
    changed = {path for path in untracked if paths.may_affect_tests(path, session.environment.ci)}
    if session.git and session.commits.head:
        changed.update(read_change(session.git, session.commits.head, None, frozenset()).status)
    return {
        path: _fingerprint(session.root / path)
        for path in sorted(changed)
        if not (path.startswith(own) or _GATES_OWN.search(path))
    }


def _fingerprint(path: Path) -> str:
    return file_digest(path) + ("+x" if path.is_file() and path.stat().st_mode & stat.S_IXUSR else "")


def file_digest(path: Path) -> str:
    if not path.is_file():
        return _ABSENT
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def save_state(session: Session, kind: str, name: str, definition: object, before: Snapshot, body: object) -> None:
    """Record a run that began when the working tree was as `before`."""
    after = snapshot(session)
    # On a laptop, source that changes during a run is somebody's edit, and the run did not test it.
    wrote = {
        path: after.get(path, "")
        for path in sorted({*before, *after})
        if before.get(path) != after.get(path) and (session.environment.ci or not _is_edit(session, path, before))
    }
    document = {
        "schema_version": VERSION,
        "kind": kind,
        "name": name,
        "definition": digest_of(definition),
        "commit": session.commits.head,
        "head": None if session.commits.absent_head else session.event.head,
        "inputs": before,
        "wrote": wrote,
        "body": body,
    }
    write_json(state_folder(session, kind, name) / "state.json", document)
    session.forget(_all_states, _current_tree)


def _is_edit(session: Session, path: str, before: Snapshot) -> bool:
    return bool(paths.language(path)) and (path in before or path in session.listing.tracked or paths.is_test(path))


def fresh_states(session: Session, kind: str, name: str, definition: object, command: str) -> list[State]:
    """Every fresh record of this run: several machines may each have made one. None is an error."""
    states, broken = _all_states(session)
    own = [state for state in states if (state.document["kind"], state.document["name"]) == (kind, name)]
    objections = [_objection(session, state, digest_of(definition), states) for state in own]
    fix = f"Run `{command}`, or add `--run`."
    for path, error in broken.items():
        if path.parent.name == state_folder(session, kind, name).name:
            raise GateError(error.code, error.message, fix, error.file)
    if fresh := [state for state, objection in zip(own, objections, strict=True) if objection is None]:
        for state in fresh:
            session.reader.parse(_read_state, state.path)  # for its digest
        return fresh
    if own:
        raise GateError("stale-state", f"the record of {kind} `{name}` is stale: {objections[0]}", fix)
    raise GateError("missing-state", f"{kind} `{name}` has not been run for this commit", fix)


def cited_file(session: Session, state: State, cited: Mapping[str, str]) -> Path:
    """A report that a state file cites, which must be as it was recorded."""
    path = state.path.with_name(cited["file"])
    if file_digest(path) != cited["sha256"]:
        fix = "Run `gate run` again, and keep its state folder whole."
        raise GateError("unreadable-state", "missing, or altered since it was recorded", fix, session.name_of(path))
    return path


def any_state_names(session: Session, commit: str) -> bool:
    return any(commit in (state.document["commit"], state.document["head"]) for state in _all_states(session)[0])


@once
def _current_tree(session: Session) -> Snapshot:
    return snapshot(session)


@once
def _all_states(session: Session) -> tuple[list[State], dict[Path, GateError]]:
    states, broken = [], {}
    # Downloaded artifacts may each sit in a folder of their own.
    for path in sorted(session.out.glob("**/*-*-*/state.json")):
        name = session.name_of(path)
        try:
            if name in session.listing.tracked:
                raise GateError("untrusted-evidence", "committed state is not trusted; remove it from git", file=name)
            states.append(State(path, _read_state(read_bytes(path, name, MAX_STATE_BYTES), name)))
        except GateError as error:
            broken[path] = error
    return states, broken


def _read_state(data: bytes, name: str) -> Any:
    with reading(name, "unreadable-state", "Run `gate run` again."):
        document = parse_json(data)
        if document["schema_version"] != VERSION:
            raise FormatError(f"state version {document['schema_version']} needs a newer Gate than this one")
        violation = schema.first_violation(document, "state")
        if violation := violation or schema.first_violation(document["body"], f"state-{document['kind']}"):
            raise FormatError(f"not valid state ({shorten(violation.message, 120)})")
    return document


def _objection(session: Session, state: State, definition: str, others: Sequence[State]) -> str | None:
    document, commits = state.document, session.commits
    wanted = commits.absent_head or commits.head
    if wanted not in ((document["commit"], document["head"]) if commits.absent_head else (document["commit"],)):
        return f"it is of commit {str(document['commit'])[:7]}, not {str(wanted)[:7]}"
    if document["definition"] != definition:
        return "its definition has changed"
    if commits.absent_head:
        return None
    now, then = _current_tree(session), document["inputs"]
    for path in sorted({*now, *then}):
        written = [other.document["wrote"][path] for other in others if path in other.document["wrote"]]
        # What a run wrote may be here as it left it, or be missing on another machine.
        if now.get(path) != then.get(path) and now.get(path, "") not in written and not (written and path not in now):
            return f"`{path}` has changed since"
    return None
