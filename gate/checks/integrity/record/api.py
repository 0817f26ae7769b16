"""Whether a test fails only because it uses a name, a signature or a call that the change removes or deprecates."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from gate.core import paths
from gate.repo.checkout import Checkout
from gate.repo.syntax.source import Source
from gate.repo.syntax.tree import TreeSource

_MISUSE = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|ReferenceError|NoMethodError|has no attribute|not have the attribute"
    r"|(?:keyword|positional|keyword-only) argument|takes no arguments|multiple values for|abstract (?:class|method)"
    r"|is not a (?:function|constructor)|Cannot find (?:module|package)|does not provide an export"
    r"|Failed to (?:load|resolve)|undefined[:) ]|arguments in call|assignment mismatch|unknown field|cannot use "
    r"|cannot find (?:symbol|function|value)|cannot be applied to|error\[E\d+\]|error (?:CS|TS)\d+"
)
_DEPRECATION = re.compile(r"(?i)deprecat|FutureWarning|RemovedIn")


class ChangedNames:
    def __init__(self, checkout: Checkout, source_files: Sequence[str]) -> None:
        self._checkout, self._files = checkout, [path for path in source_files if paths.language(path)]

    def behind(self, failure: str, test_text: str, deleted_test: str) -> str:
        """The name, if the failure is of that kind, names it, and the test's file does too."""
        is_deprecated = _DEPRECATION.search(failure) and "DID NOT" not in failure and max(self._deprecations) > 0
        if is_deprecated or (_DEPRECATION.search(deleted_test) and min(self._deprecations) < 0):
            return "a deprecated call"
        if not _MISUSE.search(failure) or re.search(r"'NoneType' object|of (?:undefined|null)", failure):
            return ""
        used = set(re.findall(r"\w+", test_text))
        words = reversed(re.findall(r"\w+", failure))
        return next((word for word in words if word in used and word in self._names), "")

    @cached_property
    def _names(self) -> set[str]:
        checkout, names = self._checkout, set[str]()
        for path in (path for path in self._files if checkout.change.status[path] not in "A?"):
            before, after = checkout.base_source(path), checkout.source(path)
            names |= set(re.findall(r"\w+", before.text)) - set(re.findall(r"\w+", after.text)) & _identifiers(before)
            names |= {name for name, _ in set(_declarations(before)) - set(_declarations(after))}
            names |= {posixpath.basename(path).partition(".")[0]} if checkout.change.status[path] == "D" else set()
        return names

    @cached_property
    def _deprecations(self) -> list[int]:
        """How many each file gains."""
        sources = ((self._checkout.base_source(path), self._checkout.source(path)) for path in self._files)
        gains = [len(_DEPRECATION.findall(new.text)) - len(_DEPRECATION.findall(old.text)) for old, new in sources]
        return gains or [0]


def _identifiers(source: Source) -> set[str]:
    if isinstance(source, TreeSource):
        return {word for block in source.blocks for word in block.words}
    return set(re.findall(r"\w+", source.text))


def _declarations(source: Source) -> Iterator[tuple[str, str]]:
    """Each name with its signature. A constructor's goes by its class too."""
    if not isinstance(source, TreeSource):
        lines = source.text.split("\n")
        yield from ((span.name, lines[span.line - 1].strip()) for span in source.functions())
        return
    yield from source.signatures()
    for block in source.blocks:
        yield from ((name, ".".join(block.scope)) for name in block.names)
