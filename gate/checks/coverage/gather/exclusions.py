"""What the change itself hides from the coverage tool, with a comment or in the tool's config."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from posixpath import dirname

from gate.checks.coverage.facts import NewExclusion
from gate.checks.coverage.formats.marks import is_suppression, may_suppress, suppressed_span
from gate.core import paths
from gate.core.cache import cached
from gate.core.text import FormatError
from gate.repo.checkout import Checkout
from gate.repo.diff import FileDiff
from gate.repo.syntax.source import Source
lazy from gate.checks.coverage.formats.exclusions import is_tool_config, read_exclusions

_CONFIG_NAMES = r"rc$|cov|\.(?:toml|cfg|ini|json|runsettings|gradle|kts)$|^pom\.xml$|\.config\.|_helper\.rb$"


@cached
def new_exclusions(checkout: Checkout) -> list[NewExclusion]:
    """One that only moves to another config file is not new."""
    names = {path: path.rpartition("/")[2] for path in checkout.change.status}
    if not (candidates := [path for path, name in names.items() if re.search(_CONFIG_NAMES, name)]):
        return []
    known: set[tuple[str, str]] = set()
    after: list[NewExclusion] = []
    for path in sorted(path for path in candidates if is_tool_config(names[path])):
        with suppress(ValueError, FormatError, RecursionError):
            known |= {(dirname(path), old.value) for old in read_exclusions(names[path], checkout.base_source(path))}
        with suppress(ValueError, FormatError, RecursionError):
            after += [(path, new) for new in sorted(read_exclusions(names[path], checkout.source(path)))]
    return [(path, new) for path, new in after if (dirname(path), new.value) not in known]


def new_suppressions(
    checkout: Checkout, path: str, text: str, edited: frozenset[int], diff: FileDiff | None
) -> list[int]:
    """The lines on which the change adds a mark such as `pragma: no cover`. Moving or editing one adds none."""
    if not may_suppress(diff.text if diff else text):
        return []
    lines, code = text.split("\n"), checkout.source(path).without_comments().split("\n")
    marked = {at for at, line in enumerate(lines, 1) if at in edited and is_suppression(line, code[at - 1])}
    moved: list[str] = []
    for hunk in diff.hunks() if diff else ():
        old = [line.strip() for line in hunk.removed if may_suppress(line)]
        replacing = [line for line in hunk.new if line in marked][: len(old)]
        marked.difference_update(replacing)
        moved += old[len(replacing) :]
    added = []
    for line in sorted(marked):
        if lines[line - 1].strip() in moved:
            moved.remove(lines[line - 1].strip())
        else:
            added.append(line)
    return added


def suppressed_lines(source: Source, marks: Sequence[int], listed: Sequence[int]) -> set[int]:
    """The lines under these marks. Most tools drop them from the report, but V8's call them covered."""
    lines, hidden = source.text.split("\n"), set[int]()
    for mark in marks:
        first = min(source.continues(mark), default=mark)
        hidden.update(suppressed_span(lines, mark), _unlisted_from(first, listed, len(lines)))
        if re.search(r"ignore (?:if|else)\b", lines[mark - 1]):  # the `if` itself is still listed
            start = min(_unlisted_from(mark, listed, len(lines)).stop, len(lines))
            hidden |= set(range(start, source.statement_end(start) + 1)).difference(listed)
    return hidden


def configured_lines(path: str, source: Source, exclusions: Sequence[NewExclusion], listed: Sequence[int]) -> set[int]:
    """The lines of this file that new settings of the tool may have dropped from the report."""
    language, hidden = paths.language(path) or "", set[int]()
    length = source.text.count("\n") + 1
    for _, exclusion in exclusions:
        if exclusion.hides_lines_of(language):
            return set(range(1, length + 1)).difference(listed)
        if pattern := exclusion.pattern_in(language):
            with suppress(re.error):
                for found in re.finditer(pattern, source.text, re.MULTILINE):
                    line = source.text.count("\n", 0, found.start()) + 1
                    hidden.update(_unlisted_from(min(source.continues(line), default=line), listed, length))
    return hidden


def _unlisted_from(line: int, listed: Sequence[int], last: int) -> range:
    following = bisect_left(listed, line)
    return range(line, listed[following] if following < len(listed) else last + 1)
