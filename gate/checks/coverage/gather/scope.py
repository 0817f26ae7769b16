"""The repository as the coverage check sees it: its packages, and the text of its source files."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from gate.checks.coverage.formats.marks import HEADER_LINES, generator_of
from gate.checks.coverage.scope import Scope
from gate.config import Config
from gate.core import paths
from gate.core.cache import cached
from gate.core.text import decode
from gate.repo.checkout import Checkout
from gate.repo.syntax import source_text


class SourceTree(Scope):
    def __init__(self, checkout: Checkout, exclude: Sequence[str], include: Sequence[str]) -> None:
        super().__init__(checkout.files.paths, checkout.layout, exclude, include, checkout.prefix)
        self.checkout = checkout
        self.length = cache(self._length)
        self.text = lru_cache(maxsize=1024)(lambda path: source_text(checkout.content(path)))

    def _length(self, path: str) -> int:
        """How many lines the file has, under any line ending. 0 if it is not checked out."""
        content = self.checkout.content(path)
        breaks = max(content.count(b"\n"), content.count(b"\r") if b"\r" in content else 0)
        return breaks + (content[-1:] not in b"\r\n")

    def read_ahead(self) -> None:
        """Count lines in the change's languages while other processes parse the reports, which will need them."""
        languages = set(map(paths.language, self.checkout.change.present)) - {None}
        for path in self.checkout.files.paths:
            if paths.language(path) in languages and self.counts(path):
                self.length(path)

    def inline_tests(self, path: str) -> set[int]:
        has_some = path.endswith(".rs") and "test" in self.text(path)
        return self.checkout.source(path).inline_test_lines() if has_some else set()

    def statements(self, path: str) -> int:
        """An estimate of the lines that a report would list for the file."""
        source = self.checkout.source(path)
        code = set() if self.is_generated(path, source.text) else set(source.code_lines()) - self.inline_tests(path)
        return sum(not source.continues(line) for line in code) or bool(code)

    def is_generated(self, path: str, text: str) -> bool:
        """Anyone can type the mark, so the base must confirm it: on this file or, for a new one, on another like it."""
        if (generator := generator_of(text)) is None or self.is_included(path):
            return False
        status = self.checkout.change.status.get(path)
        if status is None or (status == "?" and self.checkout.environment.ci):  # unchanged, or from an earlier step
            return True
        if status not in "MR":
            return (paths.language(path), generator) in _generators_at_base(self.checkout)
        return generator_of(decode(self.checkout.at_base(path) or b"", "replace")) is not None


@cached
def source_tree(checkout: Checkout, config: Config) -> SourceTree:
    section = config.section("coverage")
    return SourceTree(checkout, section.get("exclude", ()), section.get("include", ()))


@cached
def _generators_at_base(checkout: Checkout) -> set[tuple[str | None, str | None]]:
    endings = {f"*.{paths.ending(path)}" for path in checkout.change.present if paths.language(path)}
    search = ("grep", "-z", "-n", "-I", "-i", "--no-color", "--no-column", "--no-recurse-submodules", "-e", "generated")
    found = checkout.history.git.attempt("--no-literal-pathspecs", *search, checkout.start, "--", *sorted(endings))
    hits = re.findall(r"(?m)^\w++:([^\0\n]++)\0(\d++)\0(.*)", found.stdout.decode(errors="replace"))
    return {(paths.language(path), generator_of(line)) for path, number, line in hits if int(number) <= HEADER_LINES}
