"""Finds the helpers and fixtures that a test can call, and with them the tests that assert nothing."""

import posixpath
from collections.abc import Iterator
from functools import cache

from gate.checks.integrity.assertions import asserts_nothing
from gate.checks.tests.edits import TestEdits
from gate.checks.tests.gather.places import Locator
from gate.checks.tests.pairing import Definition, Pair
from gate.core import paths
from gate.core.grouping import grouped
from gate.repo.checkout import Checkout
from gate.repo.syntax.tree import TreeSource


class HelperIndex:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._places = checkout, Locator(checkout, ())
        self._defined, self._reachable = cache(self._read), cache(self._find_reachable)

    def __call__(self, file: str, name: str) -> list[Definition]:
        """The file's own definition hides any other."""
        return self._defined(file).get(name) or self._reachable(file).get(name, [])

    def _read(self, file: str) -> dict[str, list[Definition]]:
        source, defined = self._checkout.source(file), dict[str, list[Definition]]()
        for block in source.blocks if isinstance(source, TreeSource) else ():
            is_helper = block.kind in ("function", "value") or (block.kind == "test" and block.scope)
            for name in block.names if is_helper else ():
                defined.setdefault(name, []).append(Definition(file, block))
        return defined

    def _find_reachable(self, file: str) -> dict[str, list[Definition]]:
        related = map(self._defined, self._related(file))
        return grouped((name, helper) for defined in related for name in defined for helper in defined[name])

    def _related(self, file: str) -> Iterator[str]:
        """The rest of a Go package, set-up files above it, and the test side's modules that it names."""
        text, folder = self._checkout.source(file).text, posixpath.dirname(file)
        same_language = (other for other in self._places.test_files if paths.language(other) == paths.language(file))
        for other in (other for other in same_language if other != file):
            place, name = posixpath.split(other)
            if name in ("conftest.py", "__init__.py") or name.startswith("index."):
                is_near, module = f"{folder}/".startswith(f"{place}/".lstrip("/")), posixpath.basename(place)
            else:
                is_near, module = place == folder and name.endswith(".go"), name.partition(".")[0]
            if is_near or module in text:
                yield other


def empty_tests(checkout: Checkout, edits: TestEdits) -> list[Pair]:
    """New and edited tests with nothing that can fail."""
    helpers = HelperIndex(checkout)
    return [pair for pair in edits.pairs if pair.new and pair.is_written and asserts_nothing(pair.new, helpers)]
