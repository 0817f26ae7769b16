"""Which lines of one changed file count in the patch. It is parsed only when its text leaves that open."""

import re
from collections.abc import Sequence
lazy from difflib import SequenceMatcher

from gate.checks.coverage.facts import ChangedFile
from gate.checks.coverage.formats.lines import FileLines
from gate.checks.coverage.formats.marks import generator_of
from gate.checks.coverage.gather import exclusions
from gate.checks.coverage.gather.scope import SourceTree
from gate.core import paths
from gate.repo.checkout import Checkout
from gate.repo.diff import FileDiff
from gate.repo.syntax import has_grammar, may_hold_comment
from gate.repo.syntax.source import Source

# Tools and their usual configs pass over a method such as `__repr__`, and a body that only holds its place.
_STUB = r"^__|\.\.\.\s*$|\b(?:pass|raise|throw|todo|unimplemented)\b"


def changed_file(tree: SourceTree, path: str, lines: FileLines | None, diff: FileDiff | None) -> ChangedFile | None:
    """None for a generated file. A new file has no diff."""
    checkout, text = tree.checkout, tree.text(path)
    generator = generator_of(text)
    if generator is not None and tree.is_generated(path, text):
        return None
    touched = frozenset(diff.lines if diff else range(1, text.count("\n") + 2)) - tree.inline_tests(path)
    edited = touched - _comment_edits(checkout, path, diff) if diff else touched
    listed = lines.executable_lines() if lines else []
    # V8 reports every line, and calls a comment between two functions covered.
    is_v8 = lines and paths.language(path) == "javascript" and lines.total >= text.count("\n")
    is_exact = bool(lines and not lines.is_padded and not is_v8)
    counted, unlisted = set(edited.intersection(listed)), list[str]()
    marks, hidden = exclusions.new_suppressions(checkout, path, text, touched, diff), set[int]()
    if marks or not is_exact or len(counted) < len(edited):
        source = checkout.source(path)
        code = set(source.code_lines()) - tree.inline_tests(path)
        if lines is None:
            counted = code & edited
        else:
            hidden = exclusions.suppressed_lines(source, marks, listed)
            hidden |= edited & exclusions.configured_lines(path, source, exclusions.new_exclusions(checkout), listed)
            hidden = {line for line in hidden & code if not source.continues(line)}
            counted = (counted if is_exact else counted & code) | _statements(source, edited & code, listed) | hidden
            unlisted = _unlisted_functions(source, edited & code, {*listed, *hidden}) if has_grammar(path) else []
    covered = counted.intersection(lines.covered_lines() if lines else ()) - hidden
    is_marked = generator is not None and not tree.is_included(path)
    file = ChangedFile(path, sorted(covered), sorted(counted - covered), touched | counted, omitted=lines is None)
    return file._replace(claims_generated=is_marked, suppressions=marks, unlisted_functions=unlisted)


def _comment_edits(checkout: Checkout, path: str, diff: FileDiff) -> set[int]:
    """The changed lines whose code is as it was."""
    edits = (hunk for hunk in diff.hunks() if hunk.old and hunk.new) if may_hold_comment(path, diff.text) else ()
    if not (hunks := [hunk for hunk in edits if may_hold_comment(path, "\n".join((*hunk.removed, *hunk.added)))]):
        return set()
    before, after = (_code_by_line(source) for source in (checkout.base_source(path), checkout.source(path)))
    same: set[int] = set()
    for hunk in hunks:
        old, new = [before[at] for at in hunk.old if at in before], [at for at in hunk.new if at in after]
        for _, start, size in SequenceMatcher(None, old, [after[at] for at in new]).get_matching_blocks():
            same.update(new[start : start + size])
    return same


def _code_by_line(source: Source) -> dict[int, str]:
    lines = enumerate(source.without_comments().split("\n"), 1)
    return {number: line.rstrip() for number, line in lines if line.strip()}


def _statements(source: Source, edited: frozenset[int], listed: Sequence[int]) -> set[int]:
    """Most tools list a statement under its first line alone, so that line stands for edits to the later ones."""
    known = set(listed)
    firsts = (next(filter(known.__contains__, source.continues(line)), None) for line in edited - known)
    return set(filter(None, firsts))


def _unlisted_functions(source: Source, edited: frozenset[int], listed: set[int]) -> list[str]:
    """New functions that the report lacks: it is older, or the tool passed them over. Nothing can call Go's `_`."""
    names, lines = [], source.text.split("\n")
    for function in source.functions():
        span = range(function.line, function.last + 1)
        if function.line in edited and function.name != "_" and listed.isdisjoint(span):
            statements = [line for line in span[1:] if line in edited and not source.continues(line)]
            is_stub = len(statements) == 1 and re.search(_STUB, f"{function.name} {lines[statements[0] - 1]}")
            names += [function.name] if statements and not is_stub else []
    return names
