"""Programs that only some tests need. Without one they skip, unless GATE_REQUIRE_TOOLS makes that a failure."""

import os
import shutil

import pytest

from support.project import clean_environment


def need(name):
    if found := shutil.which(name, path=clean_environment()["PATH"]):
        return found
    if os.environ.get("GATE_REQUIRE_TOOLS"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"needs {name}")
