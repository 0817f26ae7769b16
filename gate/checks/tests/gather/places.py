"""Where a test lives in the repository, from whatever its report offers: a path, a class name or a trace."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property

from gate.checks.tests.facts import Place
from gate.checks.tests.formats.names import TestId
from gate.checks.tests.formats.results import WHOLE_SUITE, Failure, Results
from gate.config import Config, Suite
from gate.core import paths
from gate.core.cache import cached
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
        self._homes: dict[tuple[str, str, tuple[str, ...]], tuple[str | None, str]] = {}
        self._resolved: dict[tuple[str, tuple[str, ...]], str | None] = {}
        self._defined: dict[str, dict[str, int]] = {}
        self._in_trace = cache(self._search_trace)
        self._index = cache(self._index_titles)

    def folders(self, label: str) -> tuple[str, ...]:
        """Where a label's relative paths may start."""
        checkout = self.checkout
        own = [suite.working_dir for suite in self._suites if suite.name == label] or [label]
        return tuple(found for folder in (*own, ".") if (found := checkout.repo_path(checkout.path(folder))))

    def home(self, group: str, hint: str, folders: tuple[str, ...]) -> tuple[str | None, str]:
        """A group's file, and the prefix that its runner puts before a test's name."""
        key = (group, hint, folders)
        if key not in self._homes:
            self._homes[key] = self._find_home(group, hint, folders)
        return self._homes[key]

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
        file = self.place(failure.id, results, folders, failure).file if failure.detail else None
        return (
            failure._replace(trace_file=file, trace_line=self._in_trace(failure.detail, file, folders)[1])
            if file
            else failure
        )

    def _resolve(self, reported: str, folders: tuple[str, ...]) -> str | None:
        if (reported, folders) not in self._resolved:
            self._resolved[reported, folders] = self._files.resolve(reported, folders)
        return self._resolved[reported, folders]

    def _find_home(self, group: str, hint: str, folders: tuple[str, ...]) -> tuple[str | None, str]:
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

    def definitions(self, file: str) -> dict[str, int]:
        """The line of each test function or title in a file."""
        if file not in self._defined:
            self._defined[file] = {}
            with suppress(GateError):
                self._defined[file] = {test.name: test.line for test in reversed(self._source(file).tests())}
        return self._defined[file]

    def line_of(self, name: str, file: str) -> int | None:
        defined = self.definitions(file)
        return next((defined[title] for title in titles(name) if title in defined), None)

    @cached_property
    def test_files(self) -> list[str]:
        own = (
            file for file in self._files.paths if self.checkout.layout.is_test(file) and not paths.is_third_party(file)
        )
        return sorted(filter(paths.language, own))

    def _files_by_title(self, group: str) -> Mapping[str, Sequence[str]]:
        """A Go package names its folder, which saves reading the tests of every other."""
        folder = group.rpartition("/")[2]
        return self._index(folder if folder in self._go_tests else None)

    @cached_property
    def _go_tests(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for file in (file for file in self.test_files if file.endswith(".go")):
            by_folder.setdefault(posixpath.basename(posixpath.dirname(file)), []).append(file)
        return by_folder

    def _index_titles(self, go_folder: str | None) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        # A Python test always names its module, so it is never looked for by its name.
        for file in self.test_files if go_folder is None else [*self._go_tests[go_folder], *self._go_tests.get("", ())]:
            for title in () if file.endswith(".py") else self.definitions(file):
                index.setdefault(title, []).append(file)
        return index

    def _defining(self, test: TestId) -> str | None:
        """The file that defines a test whose report names none, as Go's and jest-junit's do not."""
        group, name = test
        if not self.test_files:
            return None
        if not group and (module := self._resolve(f"{name.replace('.', '/')}.py", ())):
            return module  # pytest names a module that failed to import this way
        files: Sequence[str] = next(filter(None, map(self._files_by_title(group).get, titles(name))), [])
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
