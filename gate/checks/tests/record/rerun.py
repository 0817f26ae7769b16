"""Fills a suite's `rerun` template with the tests that failed."""

import posixpath
import re
import shlex

from gate.checks.tests.formats.results import WHOLE_SUITE, Results
from gate.checks.tests.gather.places import Locator
from gate.config import Suite

_LONGEST_COMMAND = 30_000  # Windows allows little more
_PLACEHOLDER = re.compile(r"\{(tests|names|files|pattern)\}")


def rerun_command(places: Locator, suite: Suite, results: Results) -> str | None:
    """None when the whole suite must run again."""
    failures = results.failures
    if not suite.rerun or any(one.crash or one.name == WHOLE_SUITE for one in failures):
        return None
    folders = places.folders(suite.name)
    found = [places.place(one.id, results, folders) for one in failures]
    start = "" if folders[0] == "." else f"{folders[0]}/"
    names = [one.name for one in failures]
    # Go runs a subtest through its parent; Jest joins titles with spaces.
    titles = (name.partition("/")[0] if re.match(r"Test\w*/", name) else name.replace(" > ", " ") for name in names)
    values = {
        "tests": [place.subject.removeprefix(start) for place in found],
        "names": names,
        "files": [posixpath.relpath(place.file, folders[0]) if place.file else "" for place in found],
        "pattern": [f"^({'|'.join(dict.fromkeys(map(_literal, titles)))})$"],
    }
    used = [value for key in _PLACEHOLDER.findall(suite.rerun) for value in values[key]]
    # An unknown file cannot be named, and a leading dash would be read as an option.
    if any(not value or value.startswith("-") for value in used):
        return None
    # The values come quoted; quotes around a placeholder would undo that.
    template = re.sub(rf"(['\"])({_PLACEHOLDER.pattern})\1", r"\2", suite.rerun)
    if _is_quoted(template):
        return None
    command = _PLACEHOLDER.sub(lambda key: shlex.join(dict.fromkeys(values[key[1]])), template)
    return command if len(command) <= _LONGEST_COMMAND else None


def _is_quoted(template: str) -> bool:
    return any(_PLACEHOLDER.search(quoted) for quoted in re.findall(r"'[^']*'|\"[^\"]*\"", template))


def _literal(name: str) -> str:
    # Not re.escape: Go and JavaScript reject its escaped spaces.
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", name)
