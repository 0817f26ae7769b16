"""Old failures that the base may owe to a build of the head, which lies outside the checkout where Gate cannot look."""

import re
from collections.abc import Mapping
from functools import cache

from gate.checks.tests.compare import Comparison
from gate.checks.tests.facts import Place
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.gather.sources import Sources
from gate.config import Suite
from gate.core import paths

_COMPILED = frozenset({"c", "go", "rust", "swift"})
_STARTS_A_PROGRAM = re.compile(
    rb"subprocess|child_process|execa|tinyexec|os/exec|process::Command|ProcessBuilder|Process\.Start|Open3|proc_open"
)


def may_run_the_head(sources: Sources, comparison: Comparison, places: Mapping[TestId, Place]) -> frozenset[TestId]:
    """A `setup` builds the base's own. Python's imports are watched, also in the programs that a test starts."""
    checkout, suite = sources.checkout, sources.suite
    changed = [path for path in checkout.change.status if not checkout.layout.is_test(path)]
    languages = set(map(paths.language, changed)) - {None, "python", "sql"}
    if suite is None or suite.setup or not languages:
        return frozenset()

    @cache
    def is_suspect(file: str) -> bool:
        language = paths.language(file)
        if (_COMPILED & languages) - {language} or _takes_installed_modules(suite, sources, changed):
            return True
        helpers = (path for path in sources.head.test_files if not checkout.layout.has_test_name(path))
        used = (file, *(path for path in helpers if paths.language(path) == language))
        return any(_STARTS_A_PROGRAM.search(checkout.content(path)) for path in used)

    return frozenset(failure.id for failure in comparison.old if is_suspect(places[failure.id].file or ""))


def _takes_installed_modules(suite: Suite, sources: Sources, changed: list[str]) -> bool:
    """Maven takes the modules that it is not asked to build from the local repository."""
    folder = sources.checkout.path(suite.working_dir)
    is_partial = re.search(r" (?:-pl|--projects)\b", suite.command) and not re.search(r" -(?:am|-also)", suite.command)
    modules = (sources.checkout.root / path for path in changed if paths.language(path) == "jvm")
    return "mvn" in suite.command and any(is_partial or not file.is_relative_to(folder) for file in modules)
