"""Jest and Vitest, which take files and a pattern for names."""

import os
import re
import shlex
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

from gate.core.model import GateError
from gate.runner.adapters.adapter import Adapter, Call, Setting, Shard, Target
from gate.runner.plugin.gate_split import digest, share_of
from gate.runner.selection import name_pattern


class _JavaScript(Adapter):
    skips_the_rest = True
    by_path: Sequence[str] = ()

    @abstractmethod
    def report_arguments(self, report: str) -> list[str]: ...

    @abstractmethod
    def listing_command(self) -> str: ...

    def whole(self, setting: Setting) -> Call:
        return self._call([], setting)

    def narrow(self, targets: Sequence[Target], setting: Setting) -> Call:
        arguments = [*self.by_path, *dict.fromkeys(str(target.file) for target in targets)]
        if all(target.group for target in targets):
            arguments.append(f"--testNamePattern=^ ?(?:{'|'.join(name_pattern(target.name) for target in targets)})$")
        return self._call(arguments, setting)

    def shard(self, shard: Shard, setting: Setting) -> Call:
        lines = setting.ask(self.listing_command()).splitlines()
        listed = (setting.folder / re.sub(r"^\[.*?\] ", "", line) for line in lines)  # without a project's name
        files = {Path(os.path.relpath(file, setting.folder)).as_posix() for file in listed if os.path.isfile(file)}  # noqa: PTH113
        if not files:
            raise GateError(
                "no-tests-ran", f"{self.name} lists no test file to split into shards", "Check the command."
            )
        seconds: dict[str, float] = {}
        for group, times in shard.seconds.items():  # a report's paths may start at any folder above
            parts = group.split("/")
            seconds |= dict.fromkeys(("/".join(parts[start:]) for start in range(len(parts))), sum(times.values()))
        share = sorted(str(setting.folder / file) for file in share_of(files, seconds, shard.number, shard.of))
        call = self._call([*self.by_path, *share], setting) if share else Call("")
        return call._replace(listing=digest(files))

    def _call(self, arguments: Sequence[str], setting: Setting) -> Call:
        report = (setting.scratch / "report.json").as_posix() if setting.wants_report else ""
        reporting = self.report_arguments(report) if report else []
        return Call(self.with_arguments([*arguments, *reporting]), report=report)


class Jest(_JavaScript):
    name = "jest"
    by_path = ("--runTestsByPath",)

    def report_arguments(self, report: str) -> list[str]:
        return ["--json", f"--outputFile={report}"]

    def listing_command(self) -> str:
        # With these, Jest would write the list into the report.
        return re.sub(r"--json\b|--outputFile[= ]\S+", "", self.with_arguments(["--listTests"], "; exit #"))


class Vitest(_JavaScript):
    name = "vitest"

    def report_arguments(self, report: str) -> list[str]:
        return ["--reporter=default", "--reporter=json", f"--outputFile.json={report}"]

    def listing_command(self) -> str:
        """`list` is a subcommand, so it cannot be added to a package script."""
        words = self.script or self.step.texts
        start = next(at for at, word in enumerate(words) if Path(word).name == "vitest")
        launcher = words[: start + 1] if not self.script else ["npx", "--no-install", "vitest"]
        return shlex.join([*launcher, "list", "--filesOnly", *(word for word in words[start + 1 :] if word != "run")])
