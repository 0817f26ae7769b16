"""A command that runs one test and no other, from the repository's root."""

import posixpath
import re
from functools import cached_property
from pathlib import Path

from gate.checks.tests.facts import Place
from gate.checks.tests.formats.results import WHOLE_SUITE, Failure
from gate.checks.tests.gather.places import Locator
from gate.config import Suite
from gate.core import paths
from gate.runner.selection import PLAIN_COMMANDS, in_folder, select_test
lazy from gate.checks.tests.gather.rerun import rerun_command
lazy from gate.runner.adapters.adapter import Target
lazy from gate.runner.adapters.launcher import Launcher, find_launcher

_IN_A_TRACE = {"vitest": r"node_modules[/\\]@?vitest|(?m:^ ❯ )", "jest": r"node_modules[/\\]@?jest"}
_PROJECT_FILES = {"go": "go.mod", "jest": "package.json", "vitest": "package.json"}


class Reproducer:
    """For one label. `suite` is None when its reports come from an earlier step."""

    def __init__(self, places: Locator, label: str, suite: Suite | None) -> None:
        self._places, self._folder = places, places.folders(label)[0]
        self._suite = suite if suite and suite.command else None

    def command(self, failure: Failure, place: Place) -> str:
        """Empty if the runner is not known: a guess would send its reader the wrong way."""
        command = self._from_template(failure, place) or self._for_runner(failure, place)
        if not command and self._suite and failure.name == WHOLE_SUITE and "{shard}" not in self._suite.command:
            command = in_folder(self._folder, self._suite.command.strip())
        return command if command.isprintable() else ""

    def _from_template(self, failure: Failure, place: Place) -> str:
        if not (self._suite and self._suite.rerun) or failure.name == WHOLE_SUITE:
            return ""
        command = rerun_command(self._places, self._suite, [Target(Path(place.file or ""), *failure.id)])
        return in_folder(self._folder, command.strip()) if command else ""

    def _for_runner(self, failure: Failure, place: Place) -> str:
        launcher, file = self._launcher, place.file or ""
        runner = launcher.runner if launcher else _runner_shown(failure, file)
        if not (runner and file) or (name := _name_for(runner, failure, place)) is None:
            return ""
        if launcher:
            start = posixpath.normpath(posixpath.join(self._folder, launcher.moves_to))
            command = f"{launcher.command} {select_test(runner, file, name, start)}"
            return in_folder(self._folder, command if start == self._folder else f"({command})")
        folder = self._project_folder(runner, file, failure.group)
        return in_folder(folder, f"{PLAIN_COMMANDS[runner]} {select_test(runner, file, name, folder)}")

    @cached_property
    def _launcher(self) -> Launcher | None:
        if self._suite is None or "{shard}" in self._suite.command:
            return None
        return find_launcher(self._suite.command, self._places.checkout.root / self._folder)

    def _project_folder(self, runner: str, file: str, group: str) -> str:
        """Where the runner was started. pytest's class names are paths from there."""
        parts = file.split("/")
        if runner == "pytest":
            dotted = [*parts[:-1], parts[-1].removesuffix(".py")]
            starts = (at for at in range(len(parts)) if f"{group}.".startswith(".".join(dotted[at:]) + "."))
            return "/".join(parts[: next(starts, 0)]) or "."
        folders = (parts[:end] for end in range(len(parts) - 1, 0, -1))
        marker, files = _PROJECT_FILES[runner], self._places.checkout.files
        return next(("/".join(folder) for folder in folders if "/".join([*folder, marker]) in files), ".")


def _runner_shown(failure: Failure, file: str) -> str:
    if file.endswith("_test.go"):
        return "go"
    if file.endswith(".py"):
        return "pytest" if "pytest" in failure.variant.split("|") else ""
    known = _IN_A_TRACE.items() if paths.language(file) == "javascript" else ()
    return next((runner for runner, sign in known if re.search(sign, failure.detail)), "")


def _name_for(runner: str, failure: Failure, place: Place) -> str | None:
    """Empty for a file that failed as a whole. None if the runner could not find the test by what is known."""
    if failure.name == WHOLE_SUITE:
        return "" if failure.group else None
    if runner != "pytest":
        # Vitest's JUnit report names a file that did not load after itself.
        return "" if failure.name == failure.group and f"/{place.file}".endswith(f"/{failure.name}") else failure.name
    if not failure.group:  # the module did not load
        return ""
    file, _, name = place.subject.partition("::")
    return name if file == place.file else None
