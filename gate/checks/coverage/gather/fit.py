"""Refuses a report that was made from other code than the checkout holds, or that stops inside a file."""

import re
from collections.abc import Mapping

from gate.checks.coverage.formats.lines import FileLines
from gate.checks.coverage.formats.marks import may_suppress
from gate.checks.coverage.gather.reports import Mapped
from gate.checks.coverage.gather.scope import SourceTree
from gate.core import paths
from gate.core.model import GateError
lazy from gate.repo.syntax import grammar_of
lazy from gate.repo.syntax.grammar import descendants, field
lazy from gate.repo.syntax.tree import TreeSource

_FIX = (
    "Measure and judge the same commit, and let the tool finish. "
    "On a pull request, actions/checkout gives the merge commit unless `ref` is set."
)
# Their compilers number inlined code from beyond the end of the file.
_INLINING = (".kt", ".scala")
# Macros and templates move the lines of other languages, so a line without code proves nothing there.
_SOURCE_MAPPED = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_EXACT = (".py", ".go", ".java", ".rb", *_SOURCE_MAPPED)
_COMMENT_STARTS = ("#", "//", "/*", "*")
# A directive that renumbers lines, and the marks of tools that take blocks out of a profile.
_EDITS_PROFILE = r"(?m)^//line |coverage:ignore|// ?notest"


def require_fit(tree: SourceTree, report: Mapped, counted: Mapping[str, FileLines]) -> None:
    last = report.files[-1][0] if report.files else ""
    misfits = (_misfit(tree, path, lines, path == last) for path, lines in report.files if path in counted)
    if cause := next(filter(None, misfits), None) or _deleted_file(tree, report):
        raise GateError("mismatched-coverage", cause, _FIX, report.name)


def _misfit(tree: SourceTree, path: str, lines: FileLines, ends_report: bool) -> str | None:
    if path.endswith(_INLINING) or not (length := tree.length(path)):
        return None
    if (last := lines.last_line) > length + 1:  # some tools count the end of the file as a line
        return f"made from other code: it lists line {last:,} of `{path}`, which has {length:,}"
    is_changed = tree.checkout.change.touches(path)
    if lines.blocks and path.endswith(".go"):
        if not (is_changed or ends_report) or re.search(_EDITS_PROFILE, tree.text(path)):
            return None
        if line := _go_statement_after(tree, path, last):
            return f"cut short, or made from other code: it stops before the statement on line {line:,} of `{path}`"
    if is_changed and path.endswith(_EXACT) and (line := _line_without_code(tree, path, lines)):
        what = "a comment" if tree.text(path).split("\n")[line - 1].strip() else "blank"
        return f"made from other code: it lists line {line:,} of `{path}`, which is {what}"
    return None


def _go_statement_after(tree: SourceTree, path: str, last: int) -> int | None:
    """A profile has no end mark, but Go puts every statement into a block, in the order of the file."""
    if not any(line.strip(" \t})") for line in tree.text(path).split("\n")[last:]):
        return None
    declarations = TreeSource(tree.text(path), grammar_of(path)).root.named_children
    # Nothing can call a function named `_`, so it has no blocks.
    later = (node for node in declarations if node.end_point.row >= last and field(node, "name") != "_")
    bodies = (node for declaration in later for node in descendants(declaration) if node.type == "statement_list")
    lines = (node.start_point.row + 1 for body in bodies for node in body.named_children if node.type != "comment")
    return min((line for line in lines if line > last), default=None)


def _line_without_code(tree: SourceTree, path: str, lines: FileLines) -> int | None:
    """A line that the tool would not have listed. The file is parsed only to confirm one that looks like it."""
    text = tree.text(path)
    # A compiler maps the comments that it keeps, such as a licence, and V8's tools list every mapped line.
    comment = () if path.endswith(_SOURCE_MAPPED) else _COMMENT_STARTS
    inner = enumerate(map(str.lstrip, text.split("\n")[1:-1]), 2)
    idle = [number for number, line in inner if not line or line.startswith(comment)]
    suspects = _lines_of_code(path, lines, text).intersection(idle) if idle else ()
    # An ignored region cuts a run of lines at any place.
    if not suspects or (may_suppress(text) and not path.endswith(".py")):
        return None
    code = tree.checkout.source(path).without_comments().split("\n")
    return min((line for line in suspects if not code[line - 1].strip()), default=None)


def _lines_of_code(path: str, lines: FileLines, text: str) -> set[int]:
    """Those that must hold code. Many tools list a region with its comments, but it starts and ends on code."""
    if lines.blocks:
        return {line for first, _, last, _ in lines.blocks for line in (first, last)}
    listed = set() if lines.padding else set(lines.executable_lines())
    if path.endswith(".py"):
        return listed
    if len(listed) == max(listed, default=0):  # from the first line on: V8 lists a file whole, or else only code
        return set() if len(listed) > text.strip().count("\n") else listed
    return {line for line in listed if line - 1 not in listed or line + 1 not in listed}


def _deleted_file(tree: SourceTree, report: Mapped) -> str | None:
    if not report.unmatched:
        return None
    deleted = paths.RepoFiles(filter(tree.counts, tree.checkout.change.deleted))
    gone = (deleted.resolve(name) for name in report.unmatched)
    # A file that is still on disk has only left git, and a build now writes it.
    missing = (path for path in gone if path and not (tree.checkout.root / path).exists())
    return next((f"made from other code: it lists `{path}`, which this change removes" for path in missing), None)
