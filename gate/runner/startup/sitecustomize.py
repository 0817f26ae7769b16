"""Loaded by the project's own Python, of any version from 3.7, when Gate runs it in a temporary checkout.

It points editable installs at that checkout, keeps pip out of the user's environment, and logs what was imported
from anywhere else, so that Gate can tell whose code really ran.
"""

from __future__ import annotations

import atexit
import importlib.machinery
import importlib.util
import os
import site
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HOME, TREE, PACKAGES, LOG = (os.environ.get("GATE_" + name, "") for name in ("HOME", "TREE", "PACKAGES", "IMPORTS"))


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def moved(path: str) -> str:
    real = os.path.realpath(path)
    is_environment = is_within(real, os.path.realpath(sys.prefix)) and not is_within(HOME, os.path.realpath(sys.prefix))
    if not is_within(real, HOME) or is_within(real, TREE) or is_environment or "site-packages" in real:
        return path
    return TREE + real[len(HOME) :]


class Redirect:
    """Wraps an import hook, which is how setuptools and others make some editable installs."""

    def __init__(self, finder: Any) -> None:
        self.finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.finder, name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = self.finder.find_spec(name, path, target)
        if spec is None or not spec.has_location or moved(spec.origin) == spec.origin:
            return spec
        origin = moved(spec.origin)
        return importlib.util.spec_from_file_location(name, origin) if os.path.exists(origin) else None


def log_imports() -> None:
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    paths = {os.path.realpath(file) for file in files if isinstance(file, str)}
    with open(LOG, "a", encoding="utf-8", errors="replace") as log:
        log.write("".join(path + "\n" for path in paths if not is_within(path, TREE)))


def confine_pip() -> None:
    """`pip install -e .` would otherwise leave the user's environment pointing at a folder that is about to go."""
    arguments = getattr(sys, "orig_argv", sys.argv)
    is_pip = (
        any(os.path.basename(word).split(".")[0] in ("pip", "pip3") for word in arguments[:3]) or sys.argv[0] == "-m"
    )
    chooses = any(word.split("=")[0] in ("--target", "-t", "--prefix") for word in sys.argv)
    if not is_pip or is_within(os.path.realpath(sys.prefix), TREE):
        return
    if "uninstall" in sys.argv:
        sys.argv[1:] = ["--version"]
    elif "install" in sys.argv and not chooses:
        after = sys.argv.index("install") + 1
        sys.argv[after:after] = ["--upgrade", "--target", PACKAGES]


def load_the_shadowed_sitecustomize() -> None:
    others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


def start() -> None:
    sys.path[:] = [moved(entry) if entry else entry for entry in sys.path]
    built_in = ("_frozen_importlib", "_frozen_importlib_external", "_distutils_hack")
    sys.meta_path[:] = [
        finder if finder.__module__ in built_in or not hasattr(finder, "find_spec") else Redirect(finder)
        for finder in sys.meta_path
    ]
    if os.path.isdir(PACKAGES):
        site.addsitedir(PACKAGES)
    confine_pip()
    atexit.register(log_imports)
    load_the_shadowed_sitecustomize()


if HOME and TREE:
    start()
