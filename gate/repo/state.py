"""State that `gate run` records, bound to the commit, the working tree's changes and what was run."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from gate.core import paths, schema
from gate.core.files import MIB, file_digest, read_bytes, write_json
from gate.core.fingerprint import digest_of
from gate.core.model import GateError
from gate.core.text import FormatError, parse_json, reading
from gate.core.words import shorten
from gate.repo.checkout import Checkout
from gate.repo.freshness import Snapshot, differing, snapshot
from gate.repo.reader import Reader

VERSION = 1
MAX_STATE_BYTES = 64 * MIB
NOT_RECORDED = ("missing-state", "stale-state")


class State(NamedTuple):
    path: Path
    document: Mapping[str, Any]

    @property
    def body(self) -> Any:
        return self.document["body"]


class States:
    """The state files of one checkout. What is saved here is read by the next `States`."""

    def __init__(self, checkout: Checkout, reader: Reader) -> None:
        self._checkout, self._reader = checkout, reader

    def folder(self, kind: str, name: str) -> Path:
        """A folder for one state file and the reports that it cites, so that an artifact carries them together."""
        return self._checkout.output("state") / _folder_name(kind, name)

    def save(self, kind: str, name: str, definition: object, before: Snapshot, body: object) -> None:
        """Record a run that began when the working tree was as `before`."""
        checkout = self._checkout
        after = snapshot(checkout)
        # Locally, source that changes during a run is somebody's edit, and the run did not test it.
        written = (path for path in sorted(differing(before, after)) if not self._is_edit(path, before))
        document = {
            "schema_version": VERSION,
            "kind": kind,
            "name": name,
            "definition": digest_of(definition),
            "commit": checkout.commits.head,
            "head": None if checkout.commits.absent_head else checkout.event.head,
            "base": checkout.commits.merge_base,
            "inputs": before,
            "wrote": {path: after.get(path, "") for path in written},
            "body": body,
        }
        write_json(self.folder(kind, name) / "state.json", document)

    def _is_edit(self, path: str, before: Snapshot) -> bool:
        checkout = self._checkout
        is_known = path in before or path in checkout.listing.tracked or checkout.layout.is_test(path)
        return is_known and bool(paths.language(path)) and not checkout.environment.ci

    def fresh(self, kind: str, name: str, definition: object, command: str) -> list[State]:
        """Every fresh record of this run: several machines may each have made one. None is an error."""
        states, broken = self._all
        fix = f"Run `{command}`, or add `--run`."
        for path, error in broken.items():
            if path.parent.name == _folder_name(kind, name):
                raise GateError(error.code, error.message, fix, error.file)
        own = [state for state in states if (state.document["kind"], state.document["name"]) == (kind, name)]
        reasons = [self._why_stale(state, digest_of(definition)) for state in own]
        if fresh := [state for state, reason in zip(own, reasons, strict=True) if reason is None]:
            for state in fresh:
                self._reader.read(state.path, MAX_STATE_BYTES)  # for its digest
            return fresh
        if own:
            raise GateError("stale-state", f"the record of {kind} `{name}` is stale: {reasons[0]}", fix)
        raise GateError("missing-state", f"{kind} `{name}` has not been run for this commit", fix)

    def cited_file(self, state: State, cited: Mapping[str, str]) -> Path:
        """A report that a state file cites, which must be as it was recorded."""
        path = state.path.with_name(cited["file"])
        if file_digest(path) != cited["sha256"]:
            fix, name = "Run `gate run` again, and keep its state folder whole.", self._checkout.name_of(path)
            raise GateError("unreadable-state", "missing, or altered since it was recorded", fix, name)
        return path

    def has(self, kind: str, name: str) -> bool:
        """Whether there is a record of this commit, fresh or not."""
        wanted = (kind, name, self._checkout.commits.head)
        return any(
            (state.document["kind"], state.document["name"], state.document["commit"]) == wanted
            for state in self._all[0]
        )

    def any_is_of(self, commit: str) -> bool:
        return any(commit in (state.document["commit"], state.document["head"]) for state in self._all[0])

    @cached_property
    def _tree(self) -> Snapshot:
        return snapshot(self._checkout)

    @cached_property
    def _all(self) -> tuple[list[State], dict[Path, GateError]]:
        states, broken = [], {}
        # Downloaded artifacts may each sit in a folder of their own.
        for path in sorted(self._checkout.out.glob("**/*-*-*/state.json")):
            name = self._checkout.name_of(path)
            try:
                if name in self._checkout.listing.tracked:
                    cause = "committed state is not trusted; remove it from git"
                    raise GateError("untrusted-evidence", cause, file=name)
                states.append(State(path, read_state(read_bytes(path, name, MAX_STATE_BYTES), name)))
            except GateError as error:
                broken[path] = error
        return states, broken

    def _why_stale(self, state: State, definition: str) -> str | None:
        document, commits = state.document, self._checkout.commits
        wanted = commits.absent_head or commits.head
        if wanted not in ((document["commit"], document["head"]) if commits.absent_head else (document["commit"],)):
            return f"it is of commit {str(document['commit'])[:7]}, not {str(wanted)[:7]}"
        if document["definition"] != definition:
            return "its definition has changed"
        base = document.get("base", commits.merge_base)
        if document["kind"] != "stage" and base != commits.merge_base and not commits.absent_head:
            return f"it was run against {f'the base {base[:7]}' if base else 'no base'}"
        for path in () if commits.absent_head else sorted(differing(document["inputs"], self._tree)):
            written = [other.document["wrote"][path] for other in self._all[0] if path in other.document["wrote"]]
            # What a run wrote may be here as it left it, or be missing on another machine.
            if not (written and (path not in self._tree or self._tree[path] in written)):
                return f"`{path}` has changed since"
        return None


def _folder_name(kind: str, name: str) -> str:
    return f"{kind}-{re.sub(r'[^A-Za-z0-9]+', '-', name)[:40]}-{digest_of(name)[:6]}"


def read_state(data: bytes, name: str) -> Any:
    with reading(name, "unreadable-state", "Run `gate run` again."):
        document = parse_json(data)
        if document["schema_version"] != VERSION:
            raise FormatError(f"state version {document['schema_version']} needs a newer Gate than this one")
        violation = schema.first_violation(document, "state")
        if violation := violation or schema.first_violation(document["body"], f"state-{document['kind']}"):
            raise FormatError(f"not valid state ({shorten(violation.message, 120)})")
    return document
