"""Which files are tests, by each language's conventions and the project's own folders."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property

from gate.core import globs, paths

_CLASS = r"\w*[a-z0-9](?:Tests?|Spec|IT)\.\w+"
_NAMES = {
    "python": r"test_.*|.*_tests?\.py|tests?\.py|conftest\.py",
    "javascript": r".*[._-](?:tests?|cy|test-d)\.\w+|.*(?:\.|e2e-)spec\.\w+|tests?\.\w+",
    "go": r".*_test\.go",
    "rust": r"tests?\.rs|.*_tests?\.rs",
    "ruby": r"test_.*|.*_(?:test|spec)\.rb",
    "lua": r"test_.*|.*[._](?:test|spec)\.\w+",
    "perl": r".*\.t",
    "shell": r"test_.*|.*\.bats|.*_(?:test|spec)\.\w+|.*\.Tests\.ps1",
    "solidity": r".*\.t\.sol",
    **dict.fromkeys(("jvm", "dotnet", "php", "swift", "haskell"), _CLASS),
}
_OTHER_NAMES = r"test[_-].*|tests?\.\w+|.*[._-](?:unit)?tests?\.\w+"
# A tool defines these names, so nothing else is called so.
_RESERVED_FOLDERS = r"__tests__|__mocks__|__snapshots__|__fixtures__|testdata|.*\.\w*Tests?"
_USUAL_FOLDERS = ("test", "tests")
# Products have folders with these names too.
_POSSIBLE_FOLDERS = ("spec", "specs", "e2e", "testing", "cypress")


class Layout:
    def __init__(
        self, files: Collection[str] = (), at_base: Iterable[str] = (), python_names: Sequence[str] = ()
    ) -> None:
        """`python_names` are the project's own patterns for test modules."""
        self._files, self._at_base, self._python_names = files, at_base, python_names
        self.is_test = cache(self._is_test)
        self._is_test_folder = cache(self._in_test_folder)

    def _is_test(self, path: str) -> bool:
        """Whether the file is a test, or a helper, fixture or snapshot in a folder of tests."""
        folder = path.rpartition("/")[0]
        if "/src/main/" in f"/{path}" and paths.language(path) == "jvm":
            return False
        return self._is_test_folder(folder) or self.has_test_name(path)

    def has_test_name(self, path: str) -> bool:
        name, language = path.rpartition("/")[2], paths.language(path)
        if language == "python" and any(globs.matches_name(name, pattern) for pattern in self._python_names):
            return True
        return language is not None and _names(language).fullmatch(name) is not None

    def is_documentation(self, path: str) -> bool:
        """Prose in a folder of tests is a fixture, except where specifications and manuals usually are."""
        is_in_docs = path.startswith(("docs/", "doc/", "spec/", "specs/"))
        return paths.is_prose(path) and (is_in_docs or not self.is_test(path))

    def _in_test_folder(self, folder: str) -> bool:
        parent, _, name = folder.rpartition("/")
        if parent and self._is_test_folder(parent):
            return True
        if name.lower() in _USUAL_FOLDERS:
            # Inside a Python package or a Go module's tree, it can be an ordinary package that the product imports.
            is_package = f"{parent}/__init__.py" in self._files or (parent and folder in self._go_folders)
            return not is_package or folder in self._holding_tests
        if name.lower() in _POSSIBLE_FOLDERS:
            return folder in self._holding_tests and not self._is_tested_package(folder)
        return re.fullmatch(_RESERVED_FOLDERS, name) is not None

    def _is_tested_package(self, folder: str) -> bool:
        """Go keeps tests beside the code, and so do many Python and JavaScript projects."""
        parent = folder.rpartition("/")[0]
        return folder in self._go_folders or f"{parent}/__init__.py" in self._files or "/src/" in f"/{folder}"

    @cached_property
    def _go_folders(self) -> set[str]:
        return {path.rpartition("/")[0] for path in self._files if path.endswith(".go")}

    @cached_property
    def _holding_tests(self) -> set[str]:
        """The base decides for the folders that it has, so a change cannot turn source into tests by adding one."""
        at_base = list(self._at_base)
        known = {folder for path in at_base for folder in _folders(path)}
        earlier = {folder for path in at_base if self.has_test_name(path) for folder in _folders(path)}
        return (
            earlier | {folder for path in self._files if self.has_test_name(path) for folder in _folders(path)} - known
        )


@cache
def _names(language: str) -> re.Pattern[str]:
    return re.compile(_NAMES.get(language, _OTHER_NAMES))


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
