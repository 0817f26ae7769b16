"""Fills a suite's `rerun` template with the tests that failed."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from gate.checks.tests.formats.results import Results
from gate.checks.tests.gather.places import Locator
from gate.config import Suite
from gate.runner.adapters.adapter import Target
from gate.runner.selection import name_pattern

_PLACEHOLDER = re.compile(r"\{(tests|names|files|pattern)\}")


def rerun_command(places: Locator, suite: Suite, targets: Sequence[Target]) -> str | None:
    """None when the template cannot name these tests."""
    folders, results = places.folders(suite.name), Results()
    start = "" if folders[0] == "." else f"{folders[0]}/"
    files = [target.file.as_posix() if target.file.name else "" for target in targets]
    names = [target.name for target in targets]
    ids = [
        places.place((target.group, target.name), results, folders).subject if target.group or not file else file
        for target, file in zip(targets, files, strict=True)
    ]
    # Go runs a subtest through its parent.
    titles = (name.partition("/")[0] if re.match(r"Test\w*/", name) else name for name in names)
    values = {
        "tests": [test.removeprefix(start) for test in ids],
        "names": names,
        "files": [file and posixpath.relpath(file, folders[0]) for file in files],
        "pattern": [f"^({'|'.join(dict.fromkeys(map(name_pattern, titles)))})$" if all(names) else ""],
    }
    used = [value for key in _PLACEHOLDER.findall(suite.rerun) for value in values[key]]
    # An unknown file cannot be named, and a leading dash would be read as an option.
    if any(not value or value.startswith("-") for value in used):
        return None
    # The values come quoted; quotes around a placeholder would undo that.
    template = re.sub(rf"(['\"])({_PLACEHOLDER.pattern})\1", r"\2", suite.rerun)
    if any(_PLACEHOLDER.search(quoted) for quoted in re.findall(r"'[^']*'|\"[^\"]*\"", template)):
        return None
    return _PLACEHOLDER.sub(lambda key: shlex.join(dict.fromkeys(values[key[1]])), template)
