"""The repository as the coverage check sees it: its packages, and the text of its source files."""

import re

from gate.checks.coverage.formats.source_code import HEADER_LINES, code_lines, generator_of
from gate.checks.coverage.scope import Scope, manifest_kind
from gate.core import paths
from gate.core.files import MIB, read_bytes
from gate.core.text import decode
from gate.session import Session, once

MAX_SOURCE_BYTES = 32 * MIB


@once
def gather_scope(session: Session) -> Scope:
    section = session.config.section("coverage")
    manifests = filter(manifest_kind, session.files.paths)
    return Scope(manifests, section.get("exclude", ()), section.get("include", ()), home_of(session))


def home_of(session: Session) -> str:
    """The working directory as a prefix of repository paths."""
    return f"{session.repo_path(session.cwd)}/".removeprefix("./")


def holds_code(session: Session, path: str) -> bool:
    text = source_text(session, path)
    return not is_generated(session, path, text) and bool(code_lines(text, paths.language(path)))


def is_generated(session: Session, path: str, text: str) -> bool:
    """Anyone can type the mark, so the base must bear it out: on this file or, for a new one, on another like it."""
    if (generator := generator_of(text)) is None or gather_scope(session).is_included(path):
        return False
    status = session.change.status.get(path)
    if status is None or (status == "?" and session.environment.ci):  # unchanged, or written by an earlier step
        return True
    if status not in "MR":
        return (paths.language(path), generator) in _generators_at_base(session)
    before = session.history.git.file_at(_start(session), session.change.renamed_from.get(path, path))
    return generator_of(decode(before or b"", "replace")) is not None


@once
def _generators_at_base(session: Session) -> set[tuple[str | None, str | None]]:
    endings = {f"*.{paths.ending(path)}" for path in session.change.present if paths.language(path)}
    search = ("grep", "-z", "-n", "-I", "-i", "--no-color", "--no-column", "--no-recurse-submodules", "-e", "generated")
    found = session.history.git.attempt("--no-literal-pathspecs", *search, _start(session), "--", *sorted(endings))
    hits = re.findall(r"(?m)^\w++:([^\0\n]++)\0(\d++)\0(.*)", found.stdout.decode(errors="replace"))
    return {(paths.language(path), generator_of(line)) for path, number, line in hits if int(number) <= HEADER_LINES}


def _start(session: Session) -> str:
    return session.commits.merge_base or session.commits.head or ""


def source_text(session: Session, path: str) -> str:
    """Empty for what is no file of its own: a link, a submodule, or a path outside a sparse checkout."""
    if commit := session.commits.absent_head:
        return decode(session.history.git.file_at(commit, path) or b"", "replace")
    file = session.root / path
    return (
        decode(read_bytes(file, path, MAX_SOURCE_BYTES), "replace") if file.is_file() and not file.is_symlink() else ""
    )
