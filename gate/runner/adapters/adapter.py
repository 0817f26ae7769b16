"""What Gate can ask of a test runner: a report, some of its tests, or one shard of them."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gate.core.model import NOTHING
from gate.runner.shell import Step


class Target(NamedTuple):
    """A test to run, or with no name a whole file."""

    file: Path
    group: str = ""  # empty to take every test of that name in the file, with any parameters
    name: str = ""


class Shard(NamedTuple):
    number: int  # from 1
    of: int
    seconds: Mapping[str, Mapping[str, float]]  # recorded for each test, by group and name


class Call(NamedTuple):
    command: str
    env: Mapping[str, str] = NOTHING
    report: str = ""  # where it writes one, if Gate asked for it
    listing: str = ""  # a digest of all that a shard chose from, on which every shard must agree


class Setting(NamedTuple):
    folder: Path  # where the command starts
    scratch: Path
    env: Mapping[str, str]
    wants_report: bool  # the suite names none
    ask: Callable[[str], str]  # runs a command there and returns its output


class Adapter(ABC):
    name = ""
    skips_the_rest = False  # its report shows the tests that a name filter leaves out as skipped

    def __init__(self, command: str, step: Step, separator: str = "", script: Sequence[str] = ()) -> None:
        """Behind a package script, `script` is the runner's own step and `separator` comes before added arguments."""
        self.command, self.step, self.separator, self.script = command, step, separator, script

    @abstractmethod
    def whole(self, setting: Setting) -> Call: ...

    @abstractmethod
    def narrow(self, targets: Sequence[Target], setting: Setting) -> Call: ...

    @abstractmethod
    def shard(self, shard: Shard, setting: Setting) -> Call: ...

    def with_arguments(self, arguments: Sequence[str], then: str = "") -> str:
        end = self.step.words[-1].end
        added = f" {self.separator}{shlex.join(arguments)}" if arguments else ""
        return self.command[:end] + added + then + self.command[end:]
