"""Where a test lives in the repository, from whatever its report offers: a path, a class name or a trace."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property

from gate.checks.tests.facts import Place
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE, Failure, Results
from gate.config import Config, Suite
from gate.core import paths
from gate.core.cache import cached
from gate.core.grouping import grouped
from gate.core.model import GateError
from gate.repo.checkout import Checkout
from gate.repo.syntax.source import titles

_ENDING_AND_LINE = re.compile(r'(\.\w{1,6})(?:(", line )|:line |:|\(| line )(\d{1,7})')
_BEFORE_A_PATH = str.maketrans(dict.fromkeys("(['\"", " "))
_LONGEST_PATH = 400
_NESTED = re.compile(r"[$+(<].*")  # an inner class, or a class's arguments
_CLASS_ENDINGS = ("java", "kt", "scala", "groovy", "cs", "fs", "vb", "php")
_MODULE_ENDINGS = ("py", "rb")
_DOCTEST_ENDINGS = ("rst", "md", "txt")


class Locator:
    def __init__(self, checkout: Checkout, suites: Sequence[Suite], at_base: bool = False) -> None:
        self._files = checkout.base_files if at_base else checkout.files
        self._source = checkout.base_source if at_base else checkout.source
        self.checkout, self._suites = checkout, suites
        self.home, self.definitions = cache(self._find_home), cache(self._read_definitions)
        self._resolve, self._in_trace = cache(self._files.resolve), cache(self._search_trace)
        self._index = cache(self._index_titles)

    def folders(self, label: str) -> tuple[str, ...]:
        """Where a label's relative paths may start."""
        checkout = self.checkout
        own = [suite.working_dir for suite in self._suites if suite.name == label] or [label]
        return tuple(found for folder in (*own, ".") if (found := checkout.repo_path(checkout.path(folder))))

    def place(self, test: TestId, results: Results, folders: tuple[str, ...], failure: Failure | None = None) -> Place:
        group, name = test
        file, prefix = self.home(group, (failure and failure.file) or results.files.get(group, ""), folders)
        subject = prefix if prefix and name in (WHOLE_SUITE, prefix) else "::".join(filter(None, (prefix, name)))
        line = None
        if file is None and name != WHOLE_SUITE:
            file = self._defining(test)
        if failure:
            file, line = self._in_trace(failure.detail, file, folders)
            line = line or failure.line
        if file and not line:
            line = self.line_of(name, file)
        return Place(subject, file, line if file else None)

    def located(self, failure: Failure, results: Results, folders: tuple[str, ...]) -> Failure:
        """With the line of the test's own file that its trace names."""
        if not (failure.detail and (file := self.place(failure.id, results, folders, failure).file)):
            return failure
        return failure._replace(trace_file=file, trace_line=self._in_trace(failure.detail, file, folders)[1])

    def _find_home(self, group: str, hint: str, folders: tuple[str, ...]) -> tuple[str | None, str]:
        """A group's file, and the prefix that its runner puts before a test's name."""
        if paths.language(group) and (file := self._resolve(group, folders)):
            return file, file
        parts = _NESTED.sub("", group).replace("\\", ".").split(".")
        if parts[-1] in _DOCTEST_ENDINGS and (file := self._resolve(f"{'/'.join(parts[:-1])}.{parts[-1]}", folders)):
            return file, file
        for end in range(len(parts), max(len(parts) - 4, 0), -1):
            for ending in _MODULE_ENDINGS:
                if f"{parts[end - 1]}.{ending}" not in self._files.by_name:
                    continue
                if file := self._resolve(f"{'/'.join(parts[:end])}.{ending}", folders):
                    return file, "::".join([file, *parts[end:]])
        if hint and (file := self._resolve(hint, folders)):
            return file, group
        for ending in _CLASS_ENDINGS:
            if f"{parts[-1]}.{ending}" in self._files.by_name:
                package_path = self._resolve(f"{'/'.join(parts)}.{ending}", folders)
                return package_path or self._resolve(f"{parts[-1]}.{ending}", folders), group
        return None, group

    def _search_trace(self, trace: str, file: str | None, folders: tuple[str, ...]) -> tuple[str | None, int | None]:
        """The test's own line in a trace. With no file known, a test file's frame is the best guess."""
        if file:
            near, name = (posixpath.dirname(file), *folders), posixpath.basename(file)
            own = (line for path, line in _frames(trace) if path.endswith(name) and self._resolve(path, near) == file)
            return file, next(own, None)
        known = ((found, line) for path, line in _frames(trace) if (found := self._resolve(path, folders)))
        first = next(known, None)
        if first is None or self.checkout.layout.is_test(first[0]) or not self.test_files:
            return first or (None, None)
        return next((frame for frame in known if self.checkout.layout.is_test(frame[0])), first)

    def _read_definitions(self, file: str) -> dict[str, int]:
        """The line of each test function or title in a file."""
        with suppress(GateError):
            return {test.name: test.line for test in reversed(self._source(file).tests())}
        return {}

    def line_of(self, name: str, file: str) -> int | None:
        defined = self.definitions(file)
        return next((defined[title] for title in titles(name) if title in defined), None)

    @cached_property
    def test_files(self) -> list[str]:
        tests = filter(self.checkout.layout.is_test, self._files.paths)
        return sorted(file for file in tests if paths.language(file) and not paths.is_third_party(file))

    @cached_property
    def _go_tests(self) -> dict[str, list[str]]:
        files = (file for file in self.test_files if file.endswith(".go"))
        return grouped((posixpath.basename(posixpath.dirname(file)), file) for file in files)

    def _index_titles(self, go_folder: str | None) -> dict[str, list[str]]:
        files = self.test_files if go_folder is None else [*self._go_tests[go_folder], *self._go_tests.get("", ())]
        # A Python test always names its module, so it is never looked for by its name.
        return grouped((title, file) for file in files if not file.endswith(".py") for title in self.definitions(file))

    def _defining(self, test: TestId) -> str | None:
        """The file that defines a test whose report names none, as Go's and jest-junit's do not."""
        group, name = test
        if not self.test_files:
            return None
        if not group and (module := self._resolve(f"{name.replace('.', '/')}.py", ())):
            return module  # pytest names a module that failed to import this way
        folder = group.rpartition("/")[2]  # a Go package names its folder, which saves reading the tests of every other
        by_title = self._index(folder if folder in self._go_tests else None)
        files = next((by_title[title] for title in titles(name) if title in by_title), [])
        if len(files) > 1:
            depth = {file: _shared_folders(group, file) for file in files}
            files = [file for file in files if depth[file] == max(depth.values())]
        edited = [file for file in files if self.checkout.change.touches(file)]
        return files[0] if len(files) == 1 else edited[0] if len(edited) == 1 else None


def _frames(trace: str) -> Iterator[tuple[str, int]]:
    """Each path and line in a trace. Finding the end of a path first is far quicker than trying every start."""
    for found in _ENDING_AND_LINE.finditer(trace):
        before = trace[max(found.start() - _LONGEST_PATH, 0) : found.end(1)].rpartition("\n")[2]
        path = before.rpartition('"')[2] if found[2] else before.translate(_BEFORE_A_PATH).rsplit(maxsplit=1)[-1]
        yield path, int(found[3])


def _shared_folders(package: str, file: str) -> int:
    folders = posixpath.dirname(file).split("/")
    return len(posixpath.commonprefix([package.split("/")[::-1], folders[::-1]]))


@cached
def locator(checkout: Checkout, config: Config) -> Locator:
    return Locator(checkout, config.suites)


@cached
def base_locator(checkout: Checkout, config: Config) -> Locator:
    return Locator(checkout, config.suites, at_base=True)
