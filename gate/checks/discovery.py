"""Finds untracked reports in the usual places, for a run that names none."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gate.core.cache import cached
from gate.core.text import decode
from gate.repo.checkout import Checkout
from gate.repo.workspace import DEFAULT_OUT

_MAX_DEPTH = 8
_SKIPPED_FOLDERS = frozenset(
    {".git", "node_modules", "site-packages", "vendor", "__pycache__", "fixtures", "__fixtures__", "testdata",
     ".mypy_cache", ".cache", ".gradle", "classes", "test-classes", "resources", "deps", "incremental", DEFAULT_OUT}
)  # fmt: skip
_ENDINGS = (".xml", ".trx", ".tap", ".json", ".jsonl", ".out", ".info", ".lcov", ".txt")
# A file with one of these names is a test report even when it is empty or broken, so that a crash cannot hide it.
_TEST_NAME = re.compile(
    r"(?:^|/)(?:(?:[^/]*[-_.])?(?:junit|ctrf)(?!-platform)[^/]*\.(?:xml|json)|TEST-[^/]+\.xml|[^/]+\.(?:trx|tap)"
    r"|(?:test[-_]?(?:results?|report)|pytest)[^/]*\.xml)$"
)
_TEST_CONTENT = re.compile(
    r'<(?:testsuites?|TestRun|test-run|assemblies)[\s>]|"numTotalTests"|"numFailedTest|"Action": ?"|"reportFormat"'
    r'|"results"\s*:\s*\{\s*"(?:tool|summary)"|^TAP version',
    re.MULTILINE,
)
_COVERAGE_NAME = re.compile(
    r"(?:^|/)(?:[^/]*(?:coverage|cobertura|jacoco|clover)[^/]*\.(?:xml|json|out|txt)|(?:cover|c)\.out"
    r"|[^/]*lcov[^/]*\.info|[^/]+\.lcov|jacoco/[^/]+\.xml|kover/report\.xml|\.resultset\.json)$",
    re.IGNORECASE,
)
_BASE_COPY = re.compile(r"(?:^|[/_.-])(?:base|baseline)(?:[/_.-])")


class Discovered(NamedTuple):
    tests: list[Path]
    coverage: list[Path]


@cached
def discover_reports(checkout: Checkout) -> Discovered:
    found = Discovered([], [])
    for path in sorted(_candidates(checkout)):
        name = path.relative_to(checkout.cwd).as_posix()
        if checkout.repo_path(path) in checkout.listing.tracked or _is_base_copy(checkout, name):
            continue
        if _holds_tests(path, name):
            found.tests.append(path)
        elif _COVERAGE_NAME.search(name):
            found.coverage.append(path)
    return found


def _is_base_copy(checkout: Checkout, name: str) -> bool:
    """A copy kept for comparison is not this run's evidence. A module called `base` has tracked files."""
    if not _BASE_COPY.match(name):
        return False
    top = f"{checkout.repo_path(checkout.path(name.partition('/')[0]))}/"
    return not any(path.startswith(top) for path in checkout.listing.tracked)


def _candidates(checkout: Checkout) -> Iterator[Path]:
    for parent, folders, names in os.walk(checkout.cwd):
        folder = Path(parent)
        is_foreign = folder != checkout.cwd and ("pyvenv.cfg" in names or ".git" in names or ".git" in folders)
        if is_foreign or (folder == checkout.out != checkout.cwd):
            folders.clear()
            continue
        too_deep = len(folder.parts) - len(checkout.cwd.parts) >= _MAX_DEPTH
        folders[:] = [] if too_deep else [name for name in folders if name not in _SKIPPED_FOLDERS]
        yield from (folder / name for name in names if name.endswith(_ENDINGS))


def _holds_tests(path: Path, name: str) -> bool:
    if not path.is_file():
        return False
    if _TEST_NAME.search(name) and not _COVERAGE_NAME.search(name):
        return True
    if name.endswith((".txt", ".info", ".lcov")) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream:
        return _TEST_CONTENT.search(decode(stream.read(2048), "replace")) is not None
