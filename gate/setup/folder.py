"""One folder of the repository, as `gate init` reads it."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from gate.checks.coverage.scope import Scope
from gate.core import globs
from gate.core.files import read_bytes
from gate.core.text import decode
from gate.repo.checkout import Checkout

_HELPER_FOLDERS = ("scripts/", "script/", "tools/", "ci/", "hack/", "demo/", "demos/", "playground/")


class Folder:
    def __init__(self, checkout: Checkout, path: str) -> None:
        self.checkout, self.root = checkout, checkout.path(path)
        self.prefix = f"{checkout.repo_path(self.root)}/".removeprefix("./")
        self.files = {file.removeprefix(self.prefix) for file in checkout.files.paths if file.startswith(self.prefix)}

    def has(self, *names: str) -> bool:
        return any((self.root / name).exists() for name in names)

    def matching(self, *patterns: str) -> list[str]:
        return sorted(file for file in self.files if any(globs.matches(file, pattern) for pattern in patterns))

    def text(self, *names: str) -> str:
        """Those of these files that exist, one after the other."""
        present = (name for name in names if (self.root / name).is_file())
        return "\n".join(decode(read_bytes(self.root / name, name), "replace") for name in present)

    def toml(self, name: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text(name))
        except tomllib.TOMLDecodeError:
            return {}

    def upwards(self, name: str) -> Iterator[tuple[str, str]]:
        """The repository path and the text of each file of this name, from here up to the root."""
        parts = self.prefix.split("/")[:-1]
        for depth in range(len(parts), -1, -1):
            if self.has(from_here := "../" * (len(parts) - depth) + name):
                yield posixpath.join(*parts[:depth], name), self.text(from_here)

    def sources(self, language: str) -> tuple[list[str], list[str]]:
        """The files and folders here whose code the coverage check expects in a report: the product's, and helpers'."""
        scope = Scope(self.checkout.files.paths, self.checkout.layout)
        own = (language, self.prefix.rstrip("/"))
        in_package = (file for file in self.files if scope.unit(self.prefix + file) == own)
        expected = (file for file in in_package if scope.is_expected(self.prefix + file))
        entries = sorted({"".join(file.partition("/")[:2]) for file in expected})
        helpers = [entry for entry in entries if entry in _HELPER_FOLDERS or re.fullmatch("_.*/", entry)]
        return [entry for entry in entries if entry not in helpers], helpers

    def workflows(self) -> str:
        """What the repository's CI does today."""
        return self.text(*map(str, globs.find_files(".github/workflows/*.y*ml", self.checkout.root)))

    def make_recipe(self) -> str:
        """The commands of the Makefile's `test` target."""
        found = re.search(r"(?m)^test *:.*\n((?:\t.*\n?)+)", self.text("Makefile"))
        return found[1] if found else ""


def table(document: Any, *keys: str) -> dict[str, Any]:
    """The mapping under these keys of a manifest, which is empty if there is none."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}
