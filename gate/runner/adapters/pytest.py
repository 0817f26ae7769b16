"""pytest, which is steered through the environment and a plugin."""

import json
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from gate.config.commands import own_pytest_report
from gate.core.files import write_atomic
from gate.runner.adapters.adapter import Adapter, Call, Setting, Shard, Target
from gate.runner.shell import with_python_path

_PLUGIN = Path(__file__).parents[1] / "plugin"
LISTING = "request.json.listing"  # the plugin writes it beside its request


class Pytest(Adapter):
    name = "pytest"

    def whole(self, setting: Setting) -> Call:
        if not setting.wants_report:
            return Call(self.command)
        if own := own_pytest_report(self.command):
            return Call(self.command, report=own)
        report = (setting.scratch / "pytest.xml").as_posix()
        env = _with_option(setting.env, shlex.quote(f"--junitxml={report}"))
        return _with_cheap_report(Call(self.command, env, report), setting)

    def narrow(self, targets: Sequence[Target], setting: Setting) -> Call:
        listed = [(str(target.file), target.group, target.name) for target in targets]
        return with_plugin(self.whole(setting), {"targets": listed}, setting)

    def shard(self, shard: Shard, setting: Setting) -> Call:
        seconds = {f"{group}::{name}": time for group, times in shard.seconds.items() for name, time in times.items()}
        return with_plugin(self.whole(setting), {"shard": [shard.number, shard.of], "seconds": seconds}, setting)


def with_plugin(call: Call, request: Mapping[str, object], setting: Setting) -> Call:
    file, env = setting.scratch / "request.json", {**setting.env, **call.env}
    file.write_text(json.dumps(request), "utf-8")
    return _on_path(call._replace(env=_with_option(env, "-p gate_pytest") | {"GATE_PYTEST": str(file)}), _PLUGIN)


def _with_cheap_report(call: Call, setting: Setting) -> Call:
    """As an installed plugin, since pytest then goes on without it wherever it is not found, as under `python -I`."""
    folder = setting.scratch / "plugin"
    write_atomic(folder / "gate_report-1.dist-info/METADATA", b"Name: gate-report\nVersion: 1\n")
    write_atomic(folder / "gate_report-1.dist-info/entry_points.txt", b"[pytest11]\ngate_report = gate_report\n")
    shutil.copy(_PLUGIN / "gate_report.py", folder)
    return _on_path(call, folder)


def _on_path(call: Call, folder: Path) -> Call:
    path = os.pathsep.join(filter(None, (call.env.get("PYTHONPATH"), str(folder))))
    command = with_python_path(call.command, str(folder), os.pathsep)
    return call._replace(command=command, env={**call.env, "PYTHONPATH": path})


def _with_option(env: Mapping[str, str], option: str) -> dict[str, str]:
    return {**env, "PYTEST_ADDOPTS": f"{env.get('PYTEST_ADDOPTS', '')} {option}".strip()}
