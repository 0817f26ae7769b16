"""Makes two runs of the same tests name them alike, and finds tests that never ran but look passed."""

import os
import posixpath
from collections.abc import Mapping

from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import Locator
from gate.core import paths
from gate.repo.checkout import Checkout
from gate.repo.syntax.source import titles


def make_portable(results: Results, places: Locator, label: str) -> Results:
    """Name groups that are absolute paths by their repository path, so that runs on two machines compare."""
    renamed = {}
    for group in results.groups:
        if group.startswith(("/", "file:")) or ("\\" in group and paths.language(group)) or group[1:3] == ":/":
            renamed[group] = places.checkout.files.resolve(group, places.folders(label)) or paths.normalise(group)
    return _regrouped(results, renamed)


def follow_renames(base: Results, checkout: Checkout) -> Results:
    """Name the base's groups as the head does, where git shows that their file moved."""
    spellings = {}
    for new, old in checkout.change.renamed_from.items():
        if checkout.layout.is_test(new) and paths.language(new):
            before, after = old.split("/"), new.split("/")
            # A report may start its paths, or its dotted names, at any folder that the two share.
            for start in range(len(posixpath.commonprefix([before[:-1], after[:-1]])) + 1):
                tails = "/".join(before[start:]), "/".join(after[start:])
                spellings[tails[0]] = tails[1]
                spellings[_dotted(tails[0])] = _dotted(tails[1])
    renamed = {}
    for group in base.groups if spellings else ():
        parts = group.split(".")
        for end in range(1, len(parts) + 1):
            if moved := spellings.get(".".join(parts[:end])):
                renamed[group] = ".".join([moved, *parts[end:]])
    return _regrouped(base, renamed)


def _dotted(path: str) -> str:
    return posixpath.splitext(path)[0].replace("/", ".")


def _regrouped(results: Results, renamed: Mapping[str, str]) -> Results:
    if not renamed:
        return results
    portable = Results(results.format)
    portable.extend(results, renamed)
    return portable


def skip_todos(results: Results, checkout: Checkout) -> None:
    """jest-junit, which names a class after each test, writes `test.todo` as a pass. Only the source can tell."""
    suspects = [group for group in results.passed.groups if results.passed.text(group) == group]
    if not (suspects and checkout.git and "package.json" in checkout.files.by_name):
        return
    files = os.fsdecode(checkout.git.attempt("grep", "--untracked", "-lzIF", ".todo(").stdout).split("\0")[:-1]
    texts = (text for file in files for text in checkout.source(file).test_texts().items())
    todos = {title for title, lines in texts if ".todo(" in lines[0]}
    for group in suspects if todos else ():
        if not todos.isdisjoint(titles(group.strip())):
            results.skipped.add_text(group, results.passed.pop(group))
