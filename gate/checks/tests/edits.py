"""What a change does to the test side: test files, their helpers and data, and the runner's settings."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from gate.checks.tests.pairing import Definition, Index, Pair
from gate.core.model import NOTHING

# `none`: it only adds tests, or changes nothing that runs. `tests`: it edits or removes tests. `file`: it also edits
# what they share. `all`: it may affect tests in any file.
Reach = Literal["none", "tests", "file", "all"]
MANIFESTS = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json")  # part of each may be a runner's settings


class FileEdit(NamedTuple):
    path: str
    old_path: str
    before: bytes | None  # as the base's test side has it, with the rest of a mixed file as it is now
    after: bytes | None
    reach: Reach
    ported: bytes | None = None  # for a mixed file: the base's, with the test side as it is now
    is_opaque: bool = False  # the base has something there that Gate cannot read, such as a submodule


class _Edited(NamedTuple):
    files: Sequence[FileEdit] = ()
    pairs: Sequence[Pair] = ()  # of every test in those files
    source: Sequence[str] = ()  # what else the change edits, apart from documentation
    affected: Mapping[str, str] = NOTHING  # the base's test files that an edit may affect, each with the edited path
    commands: Sequence[str] = ()  # the suites whose command the change edits


class TestEdits(_Edited):
    @cached_property
    def shared(self) -> list[FileEdit]:
        return [edit for edit in self.files if edit.reach == "all"]

    def reaches_all_of(self, suite: str) -> bool:
        return bool(self.shared) or suite in self.commands

    def may_explain(self, base_file: str | None, suite: str) -> bool:
        """Whether an edit of the test side may be why a test in that file no longer runs as it did."""
        return self.reaches_all_of(suite) or (base_file in self.affected if base_file else bool(self.affected))

    @cached_property
    def pair_of(self) -> dict[Definition | None, Pair]:
        return {test: pair for pair in self.pairs for test in pair if test}

    @cached_property
    def old(self) -> Index:
        return Index([pair.old for pair in self.pairs if pair.old])

    @cached_property
    def new(self) -> Index:
        return Index([pair.new for pair in self.pairs if pair.new])
