"""A package's own test script, run through its own package manager."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gate.core.text import FormatError, parse_json
from gate.runner.adapters import find_adapter
from gate.runner.shell import steps_of
from gate.runner.wrappers import package_script, unwrapped
from gate.setup.folder import Folder, table
from gate.setup.stack import Stack, toolchain

_RUNNERS = ("vitest", "jest")
_SCRIPTS = ("test", "test:unit", "test:ci", "unit")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_LAUNCHERS = ("node", "npx", "pnpm", "yarn")
_BUILDS = r"build|compile|generate"
_WATCHES = r"--watch(?:All)?(?![\w=])"
# It would fail on the files in gate-out.
_FORMATS_EVERYTHING = r"\b(?:prettier|biome|oxfmt)\b[^&;|]*(?: \.(?!\S)|[ '\"]\*\*/)"
_COVERAGE = "gate-out/coverage"


class _Manager(NamedTuple):
    name: str
    install: str
    bootstrap: str = ""  # gets the manager itself

    def script(self, name: str) -> str:
        # pnpm 9 takes the options of `pnpm test` for its own, and `bun test` is another runner.
        return f"{self.name} test" if name == "test" and self.name in ("npm", "yarn") else f"{self.name} run {name}"

    def program(self, call: str) -> str:
        return {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx"}[self.name] + f" {call}"


def detect(folder: Folder) -> list[Stack]:
    try:
        package = table(parse_json(folder.text("package.json").encode()))
    except FormatError:
        return []
    manager, known = _manager(folder, package), table(package, "dependencies") | table(package, "devDependencies")
    is_pinned = table(package, "volta") or re.fullmatch(r"[~^]?[\dx.]+", str(table(package, "engines").get("node")))
    node = toolchain(folder, "node", (".nvmrc", ".node-version"), "lts/*", "package.json" if is_pinned else "")
    install = " && ".join(filter(None, (manager.bootstrap, manager.install)))
    # Plug'n'Play has no node_modules that a temporary checkout could borrow.
    is_pnp = "--immutable" in manager.install and "node-modules" not in folder.text(".yarnrc.yml")
    found: list[Stack] = []
    for command in _commands(folder, manager, table(package, "scripts"), known):
        adapter = find_adapter(command, folder.root)
        stack = Stack(adapter.name if adapter else manager.name, command, node, install, setup=manager.install * is_pnp)
        if found:
            stack = stack._replace(name=f"{stack.name}-{len(found) + 1}")
        elif arguments := _coverage_arguments(folder, stack.name, known):
            needs_dashes = adapter and adapter.step.program == "npm" and "--" not in adapter.step.texts
            command += f"{' --' if needs_dashes else ''} {shlex.join(arguments)}"
            helpers = folder.sources("javascript")[1]
            stack = stack._replace(command=command, coverage=f"{_COVERAGE}/lcov.info", unmeasured=helpers)
        found.append(stack)
    return found


def _manager(folder: Folder, package: Mapping[str, Any]) -> _Manager:
    declared, _, version = str(package.get("packageManager", "")).partition("+")[0].partition("@")
    name = declared or next((name for lock, name in _LOCKS.items() if any(folder.upwards(lock))), "npm")
    if name == "pnpm":
        major = "8" if re.match(r"lockfileVersion: '?6", folder.text("pnpm-lock.yaml")) else "10"
        return _Manager(name, "pnpm install", f"npm install --global {shlex.quote(f'pnpm@{version or major}')}")
    if name == "yarn":
        corepack = "npm install --global --force corepack && corepack enable" if declared else ""  # Node 25 dropped it
        is_modern = "__metadata:" in folder.text("yarn.lock")
        return _Manager(name, f"yarn install {'--immutable' if is_modern else '--frozen-lockfile'}", corepack)
    if name == "bun":
        return _Manager(name, "bun install", "npm install --global bun")
    return _Manager("npm", "npm ci" if "package-lock.json" in folder.files else "npm install")


def _commands(folder: Folder, manager: _Manager, scripts: Mapping[str, Any], known: Mapping[str, Any]) -> list[str]:
    """One for each call of a runner in the test script, so that Gate can add arguments to it."""
    for name in filter(scripts.__contains__, _SCRIPTS):
        if calls := list(_runner_calls(folder, manager, manager.script(name), [])):
            return calls
    if "test" in scripts and "no test specified" not in str(scripts["test"]):
        return [manager.script("test")]
    return [manager.program("vitest run" if name == "vitest" else name) for name in _RUNNERS if name in known][:1]


def _runner_calls(folder: Folder, manager: _Manager, call: str, builds: list[str], depth: int = 4) -> Iterator[str]:
    """A script stays whole if it ends in its only call of a runner. Otherwise its calls and builds are kept."""
    if not (steps := steps_of(call)) or not depth:
        return
    script, whole = package_script(steps[0], folder.root), unwrapped(call, folder.root, lambda _: "")
    is_whole = find_adapter(call, folder.root) and find_adapter(whole, folder.root)
    if is_whole and not script:
        start = steps[0].words[0].start  # after any variables
        own = re.sub(f" {_WATCHES}", "", call[start:])
        yield " && ".join([*builds, call[:start] + (own if steps[0].program in _LAUNCHERS else manager.program(own))])
    elif is_whole and not re.search(f"{_WATCHES}|{_FORMATS_EVERYTHING}", whole):
        yield " && ".join([*builds, call])
    elif script and re.search(_BUILDS, call):
        builds.append(call)
    else:
        for part in script.split("&&"):
            yield from _runner_calls(folder, manager, part.strip(), builds, depth - 1)


def _coverage_arguments(folder: Folder, runner: str, known: Mapping[str, Any]) -> list[str]:
    settings = folder.text("package.json", *folder.matching("jest.config.*", "vite.config.*", "vitest.config.*"))
    # Files that no test loads would be missing from the report.
    entries = folder.sources("javascript")[0]
    sources = [f"{entry}**/*.{{js,jsx,cjs,mjs,ts,tsx}}" if entry.endswith("/") else entry for entry in entries]
    if runner == "jest":
        listed = [f"--collectCoverageFrom={glob}" for glob in sources if "collectCoverageFrom" not in settings]
        return ["--coverage", *listed, "--coverageReporters=lcovonly", f"--coverageDirectory={_COVERAGE}"]
    provider = next((name for name in ("v8", "istanbul") if f"@vitest/coverage-{name}" in known), "")
    if runner != "vitest" or not provider:
        return []
    chosen = {"enabled": "true", "reporter": "lcovonly", "reportsDirectory": _COVERAGE, "reportOnFailure": "true"}
    chosen |= {"provider": provider} if provider != "v8" else {}
    has_own = re.search(r"(?s)coverage: *\{.*\binclude\b", settings)
    listed = [f"--coverage.include={glob}" for glob in sources if not has_own]
    return [*(f"--coverage.{key}={value}" for key, value in chosen.items()), *listed]
