"""Refuses a report that was made from other code than the checkout holds."""

from collections.abc import Mapping

from gate.checks.coverage.formats.lines import FileLines
from gate.checks.coverage.gather.reports import Mapped
from gate.checks.coverage.gather.scope import SourceTree
from gate.core import paths
from gate.core.model import GateError

_FIX = (
    "Measure and judge the same commit. On a pull request, actions/checkout gives the merge commit unless `ref` is set."
)
# Their compilers number inlined code from beyond the end of the file.
_INLINING = (".kt", ".scala")


def require_fit(tree: SourceTree, report: Mapped, counted: Mapping[str, FileLines]) -> None:
    misfits = (_misfit(tree, path, lines) for path, lines in report.files if path in counted)
    if cause := next(filter(None, misfits), None) or _deleted_file(tree, report):
        raise GateError("mismatched-coverage", f"made from other code: it lists {cause}", _FIX, report.name)


def _misfit(tree: SourceTree, path: str, lines: FileLines) -> str | None:
    if path.endswith(_INLINING) or not (length := tree.length(path)):
        return None
    if (last := lines.last_line()) > length + 1:  # some tools count the end of the file as a line
        return f"line {last:,} of `{path}`, which has {length:,}"
    # Other languages' tools list blank lines, by design or through source maps.
    if path.endswith(".py") and not lines.is_padded and tree.checkout.change.touches(path):
        blank = [at for at, line in enumerate(tree.text(path).split("\n")[1:-1], 2) if not line.strip()]
        if listed := blank and set(blank).intersection(lines.executable_lines()):
            return f"line {min(listed):,} of `{path}`, which is blank"
    return None


def _deleted_file(tree: SourceTree, report: Mapped) -> str | None:
    if not report.unmatched:
        return None
    deleted = paths.RepoFiles(filter(tree.counts, tree.checkout.change.deleted))
    gone = (deleted.resolve(name) for name in report.unmatched)
    # A file that is still on disk has only left git, and a build now writes it.
    missing = (path for path in gone if path and not (tree.checkout.root / path).exists())
    return next((f"`{path}`, which this change removes" for path in missing), None)
