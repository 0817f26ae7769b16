"""Makes two runs of the same tests name them alike, and finds tests that never ran but look passed."""

import os

from gate.checks.tests.compare import treat_repeats_as_retries
from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import Locator, locator
from gate.config import Config
from gate.core import paths
from gate.repo.checkout import Checkout
from gate.repo.syntax.source import titles


def make_portable(results: Results, places: Locator, label: str) -> Results:
    """Name groups that are absolute paths by their repository path, so that runs on two machines compare."""
    renamed = {}
    for group in results.groups:
        if group.startswith(("/", "file:")) or ("\\" in group and paths.language(group)) or group[1:3] == ":/":
            renamed[group] = places.checkout.files.resolve(group, places.folders(label)) or paths.normalise(group)
    return results.regrouped(renamed)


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
            results.skipped.add_lines(group, results.passed.pop(group))


def settle(results: Results, checkout: Checkout, config: Config, label: str) -> Results:
    """Make either side's results fit to compare."""
    portable = make_portable(results, locator(checkout, config), label)
    if config.section("tests").get("repeats_are_retries"):
        treat_repeats_as_retries(portable)
    return portable
