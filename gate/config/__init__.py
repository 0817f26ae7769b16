"""The config as typed values."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gate.core.model import NOTHING

DEFAULT_RETRIES = 2
DEFAULT_TIMEOUT_SECONDS = 1800


class Suite(NamedTuple):
    name: str
    command: str = ""  # without one, the suite's reports come from an earlier step
    tests: tuple[str, ...] = ()  # globs, from `working_dir`
    coverage: tuple[str, ...] = ()
    level: str | None = None
    type: tuple[str, ...] = ()
    working_dir: str = "."
    setup: str = ""
    service: tuple[str, ...] = ()
    rerun: str = ""
    retries: int = DEFAULT_RETRIES
    timeout: float = DEFAULT_TIMEOUT_SECONDS
    paths: tuple[str, ...] = ()  # it runs only if the change touches these
    shards: int = 1


class Config(NamedTuple):
    path: str | None = None
    forge: bool = False  # read from a forge.yaml
    suites: tuple[Suite, ...] = ()
    settings: Mapping[str, Any] = NOTHING  # everything but the suites, valid by config.schema.json
    default_branch: str | None = None
    staging_branch: str | None = None
    repository: str | None = None

    @property
    def posture(self) -> str:
        return str(self.settings.get("posture", "blocking"))

    @property
    def documentation(self) -> list[str] | None:
        return self.settings.get("documentation")

    def names(self, section: str) -> bool:
        return section in self.settings

    def section(self, name: str) -> Mapping[str, Any]:
        return self.settings.get(name) or NOTHING
