"""How a check describes itself to the pipeline."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple

from gate.checks.inputs import Inputs


class Check(NamedTuple):
    name: str
    is_requested: Callable[[Inputs], object]
    steps: tuple[Literal["prefetch", "read_ahead", "record", "write_back", "publish"], ...] = ()
    reads_suites: bool = False
    reads_checkout: bool = False  # its evidence is the checkout's own files, for which no recorded state can speak

    def module(self, step: str) -> ModuleType:
        return import_module(f"gate.checks.{self.name}.{step}")
