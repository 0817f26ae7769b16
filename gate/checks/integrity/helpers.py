"""Finds the helpers and fixtures that a test can call, and with them the tests that assert nothing."""

import posixpath
from collections.abc import Iterator
from functools import cache, cached_property

from gate.checks.integrity.assertions import asserts_nothing
from gate.checks.tests.edits import TestEdits
from gate.checks.tests.pairing import Definition, Pair
from gate.core import paths
from gate.repo.checkout import Checkout
from gate.repo.syntax.tree import TreeSource


class HelperIndex:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._defined, self._reachable = cache(self._read), cache(self._find_reachable)

    def __call__(self, file: str, name: str) -> list[Definition]:
        """The file's own definition hides any other."""
        return self._defined(file).get(name) or self._reachable(file).get(name, [])

    def _read(self, file: str) -> dict[str, list[Definition]]:
        source, defined = self._checkout.source(file), dict[str, list[Definition]]()
        for block in source.blocks if isinstance(source, TreeSource) else ():
            for name in (
                block.names if block.kind in ("function", "value") or (block.kind == "test" and block.scope) else ()
            ):
                defined.setdefault(name, []).append(Definition(file, block))
        return defined

    def _find_reachable(self, file: str) -> dict[str, list[Definition]]:
        defined: dict[str, list[Definition]] = {}
        for other in self._related(file):
            for name, definitions in self._defined(other).items():
                defined.setdefault(name, []).extend(definitions)
        return defined

    def _related(self, file: str) -> Iterator[str]:
        """The rest of a Go package, set-up files above it, and the test side's modules that it names."""
        text, folder = self._checkout.source(file).text, posixpath.dirname(file)
        for other in (
            other for other in self._test_side if other != file and paths.language(other) == paths.language(file)
        ):
            place, name = posixpath.split(other)
            is_package_file = name in ("conftest.py", "__init__.py") or name.startswith("index.")
            is_near = (
                f"{folder}/".startswith(f"{place}/".lstrip("/"))
                if is_package_file
                else place == folder and name.endswith(".go")
            )
            if is_near or (posixpath.basename(place) if is_package_file else name.partition(".")[0]) in text:
                yield other

    @cached_property
    def _test_side(self) -> list[str]:
        files, layout = self._checkout.files.paths, self._checkout.layout
        return sorted(file for file in files if layout.is_test(file) and not paths.is_third_party(file))


def empty_tests(checkout: Checkout, edits: TestEdits) -> list[Pair]:
    """New and edited tests with nothing that can fail."""
    helpers = HelperIndex(checkout)
    return [
        pair
        for pair in edits.pairs
        if pair.new and (pair.old is None or pair.is_edited) and asserts_nothing(pair.new, helpers)
    ]
