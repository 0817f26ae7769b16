"""The repository as the coverage check sees it: its packages, and the text of its source files."""

from gate import paths
from gate.checks.coverage.scope import Scope, manifest_kind
from gate.files import MIB, read_bytes
from gate.formats.source_code import code_lines, generated_mark
from gate.formats.text import decode
from gate.session import Session, once

MAX_SOURCE_BYTES = 32 * MIB


@once
def gather_scope(session: Session) -> Scope:
    section = session.config.section("coverage")
    return Scope(filter(manifest_kind, session.files.paths), section.get("exclude", ()), section.get("include", ()))


def holds_code(session: Session, path: str) -> bool:
    text = source_text(session, path)
    return generated_mark(text) is None and bool(code_lines(text, paths.language(path)))


def source_text(session: Session, path: str) -> str:
    """Empty for what is no file of its own: a link, a submodule, or a path outside a sparse checkout."""
    if commit := session.commits.absent_head:
        return decode(session.history.git.file_at(commit, path) or b"", "replace")
    file = session.root / path
    return (
        decode(read_bytes(file, path, MAX_SOURCE_BYTES), "replace") if file.is_file() and not file.is_symlink() else ""
    )
