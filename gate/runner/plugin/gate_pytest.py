"""A pytest plugin, loaded by the project's own Python, that runs only some of the tests that the command selects.

Unlike arguments, it keeps the command's own paths and filters, and works behind any wrapper.
"""

from __future__ import annotations

import json
import os
import re
from typing import Any

import pytest
from gate_split import digest, share_of

REQUEST_FILE = os.environ["GATE_PYTEST"]
with open(REQUEST_FILE, encoding="utf-8") as stream:
    REQUEST = json.load(stream)
TARGETS = {(os.path.realpath(file), group, name) for file, group, name in REQUEST.get("targets", ())}
FILES = {file for file, _, _ in TARGETS}


def report_id(item: Any) -> tuple[str, str]:
    """The class and the name that pytest's JUnit report gives a test."""
    path, bracket, parameters = item.nodeid.partition("[")
    parts = path.split("::")
    parts[0] = re.sub(r"\.py$", "", parts[0].replace("/", "."))
    return ".".join(parts[:-1]), parts[-1] + bracket + parameters


def is_target(item: Any) -> bool:
    file, (group, name) = os.path.realpath(item.fspath), report_id(item)
    return not TARGETS.isdisjoint([(file, group, name), (file, "", name.partition("[")[0]), (file, "", "")])


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Any:
    # Tests that start pytest themselves must not be narrowed. xdist's workers get the plugin as an argument.
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace("-p gate_pytest", "")
    if TARGETS:  # partial coverage would replace the suite's own
        early_config.known_args_namespace.cov_source = []
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: Any) -> None:
    if TARGETS:
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True


class SkipOtherFiles:
    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        path = os.path.realpath(collection_path)
        is_needed = (
            path in FILES or path.endswith("__init__.py") or any(file.startswith(path + os.sep) for file in FILES)
        )
        return None if is_needed else True


def pytest_configure(config: Any) -> None:
    if TARGETS and int(pytest.__version__.partition(".")[0]) >= 7:
        config.pluginmanager.register(SkipOtherFiles())


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    if TARGETS:
        items[:] = filter(is_target, items)
    elif "shard" in REQUEST:
        keys = {item: "::".join(report_id(item)) for item in items}
        share = share_of(keys.values(), REQUEST["seconds"], *REQUEST["shard"])
        items[:] = [item for item in items if keys[item] in share]
        with open(REQUEST_FILE + ".listing", "w", encoding="utf-8") as listing:
            listing.write(digest(keys.values()))


def pytest_sessionfinish(session: Any, exitstatus: int) -> None:
    is_empty_shard = exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and "shard" in REQUEST
    if is_empty_shard or (exitstatus == pytest.ExitCode.TESTS_FAILED and REQUEST.get("go_on")):
        session.exitstatus = 0
