"""Go packages that no report mentions. Go's stream has no end mark, so one cut between two packages looks whole."""

import posixpath
import re
from collections.abc import Collection, Iterable

from gate.repo.checkout import Checkout
from gate.repo.go_modules import go_modules

_LEFT_OUT_BY_GO = re.compile(r"(?:^|/)(?:testdata|vendor)/|(?:^|/)[._]")
_PLATFORM = re.compile(r"_(?:windows|linux|darwin|freebsd|js|wasm|amd64|arm64)_test\.go$")


def unreported_packages(checkout: Checkout, reported: Collection[str], files: Iterable[str]) -> list[str]:
    """The packages of these files that have tests, in each module of which some package is reported."""
    modules = go_modules(checkout)
    names = {_package(file, modules): file for file in checkout.files.paths if file.endswith(".go")}
    tested = {module for module, name in names if name in reported}
    unreported = set()
    for file in (file for file in files if file.endswith("_test.go")):
        module, name = _package(file, modules)
        if module in tested and name not in reported and _is_always_built(checkout, file, module):
            unreported.add(name)
    return sorted(unreported)


def _package(file: str, modules: dict[str, str]) -> tuple[str, str]:
    """Its module's folder, and its import path."""
    module = folder = posixpath.dirname(file)
    while module and module not in modules:
        module = posixpath.dirname(module)
    return module, f"{modules.get(module, '')}/{folder.removeprefix(module).lstrip('/')}".rstrip("/")


def _is_always_built(checkout: Checkout, file: str, module: str) -> bool:
    if _LEFT_OUT_BY_GO.search(file.removeprefix(module)) or _PLATFORM.search(file):
        return False
    return not re.search(rb"(?m)^//(?:go:| *\+)build ", checkout.content(file))
