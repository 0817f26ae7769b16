"""Which files count, and which package and language each belongs to."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from gate.core import globs, paths
from gate.core.layout import Layout

MANIFESTS = {
    "python": ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt"),
    "javascript": ("package.json", "deno.json"),
    "go": ("go.mod",),
    "rust": ("Cargo.toml",),
    "jvm": ("pom.xml", "build.gradle", "build.gradle.kts", "build.sbt"),
    "dotnet": ("*.csproj", "*.fsproj", "*.vbproj"),
    "php": ("composer.json",),
    "ruby": ("Gemfile", "*.gemspec"),
    "swift": ("Package.swift",),
    "dart": ("pubspec.yaml",),
    "elixir": ("mix.exs",),
}
_LANGUAGE_OF_MANIFEST = {name: language for language, names in MANIFESTS.items() for name in names}
_MARKUP = frozenset({"", "html", "htm", "css", "scss", "less", "json", "txt", "md", "svg", "xml", "yml", "yaml"})
_GENERATED_FOLDERS = frozenset({"generated", "__generated__", "generated-sources"})
_GENERATED_ENDINGS = (
    "_pb2.py", "_pb2_grpc.py", ".pb.go", ".pb.gw.go", ".pb.cc", ".pb.h", "_pb.js", "_pb.ts", ".gen.go", ".gen.ts",
    "_generated.go", ".generated.ts", ".generated.cs", ".g.cs", ".Designer.cs", ".g.dart", ".freezed.dart",
    ".min.js", ".d.ts", ".d.mts", ".d.cts",
)  # fmt: skip
# Coverage tools rarely see these. Folders are meant directly inside a package.
_TOOLING = (
    r"(?:.*/)?(?:\.[^/]*|[^/]*\.(?:config|conf|setup|stories)\.\w+|[^/]*\.(?:h|hh|hpp|hxx)|[^/]*Config\.\w*js)$"
    r"|(?:setup|noxfile|manage)\.py$|build\.rs$|mix\.exs$|Package\.swift$|(?:gulpfile|Gruntfile)\.\w+$"
    r"|(?:\.[^/]+|_*(?:docs?|examples?|bench(?:es|marks?)?|perf(?:ormance)?[-_]?test(?:s|ing))_*)/"
    r"|(?:.*/)?(?:alembic|migrations?|migrate)/(?:versions/|env\.py$|V?\d[^/]*$)"
    r"|(?:dist|build|out|coverage|storybook-static)/.*\.[cm]?js$"
)
_SPHINX_CONFIG = ("/doc/conf.py", "/docs/conf.py", "/docs/source/conf.py")  # its requirements.txt makes no package

Unit = tuple[str, str]  # a language, and the folder of a package
Patterns = Sequence[str]


def manifest_kind(path: str) -> str:
    """A manifest's name as MANIFESTS has it; empty for any other file."""
    name = path.rpartition("/")[2]
    if name in _LANGUAGE_OF_MANIFEST:
        return name
    return kind if (kind := "*" + name[name.rfind(".") :]) in _LANGUAGE_OF_MANIFEST else ""


def language_of(path: str) -> str | None:
    """A language that Gate does not know goes by its files' ending."""
    return paths.language(path) or (None if (ending := paths.ending(path)) in _MARKUP else f".{ending}")


def package_of(manifest: str) -> Unit:
    return _LANGUAGE_OF_MANIFEST[manifest_kind(manifest)], manifest.rpartition("/")[0]


def unit_of(path: str, packages: Collection[Unit]) -> Unit:
    """The nearest package of the file's language, or else the repository's root."""
    language, folder = language_of(path) or "", path if packages else ""
    while folder and (language, folder) not in packages:
        folder = folder.rpartition("/")[0]
    return language, folder


def _matcher(patterns: Patterns, home: str) -> Callable[[str], bool]:
    matches = globs.gitignore_matcher(patterns)
    return (lambda path: matches(path) or matches(path.removeprefix(home))) if patterns and home else matches


class Scope:
    """Patterns may start at the repository's root or at `home`, the working directory."""

    def __init__(
        self, files: Iterable[str], layout: Layout, exclude: Patterns = (), include: Patterns = (), home: str = ""
    ) -> None:
        self.is_test = layout.is_test
        self.packages = set(map(package_of, filter(manifest_kind, files)))
        self._is_excluded, self.is_included = _matcher(exclude, home), _matcher(include, home)
        self.counts = cache(self._counts)

    def _counts(self, path: str) -> bool:
        """Whether the file's lines count when a report measures them."""
        if self.is_included(path):
            return True
        is_generated = path.endswith(_GENERATED_ENDINGS) or not _GENERATED_FOLDERS.isdisjoint(path.split("/")[:-1])
        return not (is_generated or self.is_test(path) or paths.is_third_party(path) or self._is_excluded(path))

    def is_expected(self, path: str, package: str | None = None) -> bool:
        """Whether a report of the file's package, or of this one around it, is incomplete without it."""
        inside = [path.removeprefix(f"{folder}/") for folder in {self.unit(path)[1], package} if folder is not None]
        is_tooling = f"/{path}".endswith(_SPHINX_CONFIG) or any(re.match(_TOOLING, name) for name in inside)
        return self.is_included(path) or (self.counts(path) and not is_tooling)

    def unit(self, path: str) -> Unit:
        return unit_of(path, self.packages)
