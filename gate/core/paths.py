"""What a repository path says about its file, and how a report's paths map to the repository's."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache

from gate.core.grouping import grouped

LANGUAGES = {
    "python": "py pyx",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "go": "go",
    "rust": "rs",
    "jvm": "java kt scala groovy clj",
    "dotnet": "cs fs vb",
    "c": "c h cc cpp cxx hh hpp hxx m mm",
    "ruby": "rb",
    "php": "php",
    "swift": "swift",
    "dart": "dart",
    "elixir": "ex exs erl",
    "lua": "lua luau",
    "perl": "pl pm t",
    "shell": "sh bash bats ps1",
    "r": "r",
    "haskell": "hs",
    "solidity": "sol",
    "sql": "sql",
}
_LANGUAGE_OF = {ending: language for language, endings in LANGUAGES.items() for ending in endings.split()}

_REMEMBERED_PATHS = 1 << 17
_PROSE_ENDINGS = frozenset({"md", "markdown", "rst", "adoc", "asciidoc"})
_DOCS_FOLDER_ENDINGS = frozenset({"txt", "png", "jpg", "jpeg", "gif", "svg", "webp", "pdf", "html"})
_OUTPUT_ENDINGS = frozenset({"xml", "json", "jsonl", "log", "out", "info", "lcov", "trx", "tap", "html", "md", "pyc"})
_DATA_MANIFESTS = ("package.json", "tsconfig.json", "composer.json", "pom.xml")
_PROGRAM_FOLDERS = frozenset({"src", "lib", "app", "templates", "prompts", "resources"})
_NOTICE_NAMES = frozenset({"license", "licence", "copying", "notice", "authors", "readme", "changelog", "contributors"})
_THIRD_PARTY = re.compile(r"(?:^|/)(?:node_modules|site-packages|dist-packages|vendor|third_party|\.?venv)/")
_TOOL_OUTPUT = re.compile(
    r"(?:^|/)(?:__pycache__|\.\w+_cache|\.hypothesis|\.tox|\.nyc_output|htmlcov|lcov-report|[^/]+\.egg-info)/"
    r"|(?:^|/)(?:prettify|sorter|block-navigation)\.js$"  # the scripts of Istanbul's HTML report
)
_DRIVE_OR_URL = re.compile(r"^(?:file://)?(?:/?[A-Za-z]:(?=/))?")


def ending(path: str) -> str:
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if stem else ""


@lru_cache(maxsize=_REMEMBERED_PATHS)
def language(path: str) -> str | None:
    return _LANGUAGE_OF.get(ending(path))


def is_third_party(path: str) -> bool:
    return _THIRD_PARTY.search(path) is not None


def is_by_product(path: str) -> bool:
    """Something that installing or testing leaves behind in a project that does not ignore it."""
    return is_third_party(path) or _TOOL_OUTPUT.search(path) is not None


def is_output(path: str) -> bool:
    """Whether its name suggests a report or a log."""
    name = path.rpartition("/")[2]
    return name.startswith(".coverage") or (ending(name) in _OUTPUT_ENDINGS and name not in _DATA_MANIFESTS)


def is_notice(path: str) -> bool:
    """A README, a changelog or a licence."""
    return posixpath.basename(path).lower().partition(".")[0] in _NOTICE_NAMES


def is_prose(path: str) -> bool:
    """Prose and its pictures. Manifests and scripts are not, wherever they live."""
    kind, name = ending(path), posixpath.basename(path).lower()
    in_docs = path.startswith(("docs/", "doc/"))
    stem, own_name = name.removesuffix(".txt"), posixpath.basename(path)
    # `bin/changelog` is a script, and `src/prompt.md` is read by the program.
    if stem in _NOTICE_NAMES and ("/" not in path or own_name.removesuffix(".txt").isupper()):
        return True
    if kind in _PROSE_ENDINGS:
        return is_notice(path) or in_docs or _PROGRAM_FOLDERS.isdisjoint(path.split("/")[:-1])
    is_manifest = "requirements" in path or name.startswith(("cmakelists", "constraints"))
    return in_docs and kind in _DOCS_FOLDER_ENDINGS and not is_manifest


def normalise(reported: str) -> str:
    """A path from any machine, with forward slashes and without a drive, a URL scheme or dot segments."""
    return posixpath.normpath(_DRIVE_OR_URL.sub("", reported.strip().replace("\\", "/")))


class RepoFiles:
    """The repository's files, as paths from its root."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = frozenset(paths)
        self._by_tail = cache(self._index_tails)

    def __contains__(self, path: str) -> bool:
        return path in self.paths

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        return grouped((path.rpartition("/")[2], path) for path in sorted(self.paths))

    def ending_with(self, tail: str) -> list[str]:
        """Files whose last whole segments are `tail`."""
        return self._by_tail(tail.rpartition("/")[2]).get(tail, [])

    def _index_tails(self, name: str) -> dict[str, list[str]]:
        """Thousands of files may share a name such as index.test.js, so a search among them would be quadratic."""
        return grouped((tail, path) for path in self.by_name.get(name, ()) for tail in _tails(path))

    def resolve(self, reported: str, folders: Sequence[str] = ()) -> str | None:
        """The one file that a report means, trying `folders` first. None when there is none, or more than one."""
        if reported in self.paths and set(folders) <= {"."}:
            return reported
        path = normalise(reported)
        for folder in (*folders, ""):
            if (joined := posixpath.normpath(posixpath.join(folder, path))) in self.paths:
                return joined
        if below := self.ending_with(path):
            return below[0] if len(below) == 1 else None
        if is_third_party(path) or "/" not in path:
            return None
        # Another machine's checkout: the longest repository path that the reported one ends with.
        return next((tail for tail in _tails(path) if tail in self.paths), None)


def _tails(path: str) -> Iterator[str]:
    """The path, and then each shorter one that it ends with."""
    while path:
        yield path.lstrip("/")
        path = path.lstrip("/").partition("/")[2]
