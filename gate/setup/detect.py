"""Recognises test runners from a repository's manifests, and the files of the tools whose evidence Gate reads."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from gate.config.policy import is_config
from gate.core.files import read_bytes
from gate.core.text import FormatError, decode, parse_json
from gate.repo.checkout import Checkout

_PYTHON = (
    "- uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",
    "  with:",
    '    python-version: "3.13"',
)
_NOT_PROJECTS = ("example", "examples", "docs", "doc", "test", "tests", "benchmarks", "scripts", "tools", "website")
_TEST_GROUPS = ("test", "tests", "testing", "dev")


class Stack(NamedTuple):
    name: str
    command: str
    tests: str = ""
    install: str = ""
    toolchain: tuple[str, ...] = ()  # workflow steps, for what hosted runners lack
    folder: str = "."


class _Folder:
    def __init__(self, checkout: Checkout, path: str) -> None:
        self.root, self.layout = checkout.path(path), checkout.layout
        prefix = f"{checkout.repo_path(self.root)}/".removeprefix("./")
        self.files = {file.removeprefix(prefix) for file in checkout.files.paths if file.startswith(prefix)}

    def has(self, *names: str) -> bool:
        return any((self.root / name).exists() for name in names)

    def text(self, name: str) -> str:
        return decode(read_bytes(self.root / name, name), "replace") if (self.root / name).is_file() else ""


def _python(folder: _Folder) -> Stack | None:
    has_tests = any(file.endswith(".py") and folder.layout.is_test(file) for file in folder.files)
    manifests = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini", "conftest.py")
    shallow_tests = any(re.fullmatch(r"(?:tests?/)?test_\w+\.py", file) for file in folder.files)
    if not (has_tests and (folder.has(*manifests) or shallow_tests)):
        return None
    if folder.has("uv.lock"):
        return Stack("pytest", "uv run pytest", "", "pipx install uv && uv sync", _PYTHON)
    if folder.has("poetry.lock"):
        return Stack("pytest", "poetry run pytest", "", "pipx install poetry && poetry install", _PYTHON)
    return Stack("pytest", "python -m pytest", "", " ".join(["pip install pytest", *_pip_arguments(folder)]), _PYTHON)


def _pip_arguments(folder: _Folder) -> Iterator[str]:
    project = {}
    with suppress(tomllib.TOMLDecodeError):
        project = tomllib.loads(folder.text("pyproject.toml"))
    if "project" in project or "build-system" in project or folder.has("setup.py"):
        extra = next(
            (name for name in _TEST_GROUPS if name in project.get("project", {}).get("optional-dependencies", {})), ""
        )
        yield f"-e '.[{extra}]'" if extra else "-e ."
    yield from [f"--group {name}" for name in _TEST_GROUPS if name in project.get("dependency-groups", {})][:1]
    wanted = re.compile(r"(?:(?:tests?|dev)[-_/])?requirements(?:[-_/.](?:tests?|dev))?\.txt")
    yield from (f"-r {file}" for file in sorted(folder.files) if wanted.fullmatch(file))


def _javascript(folder: _Folder) -> Stack | None:
    try:
        package = parse_json(folder.text("package.json").encode())
    except FormatError:
        return None
    known = {**package.get("dependencies", {}), **package.get("devDependencies", {})}
    script = str(package.get("scripts", {}).get("test", ""))
    managers = {"pnpm-lock.yaml": "corepack enable && pnpm install", "yarn.lock": "corepack enable && yarn install"}
    install = next((command for lock, command in managers.items() if lock in folder.files), "")
    install = install or ("npm ci" if "package-lock.json" in folder.files else "npm install")
    if "vitest" in known:
        command = "npx vitest run --reporter=default --reporter=json --outputFile=gate-out/vitest.json"
        return Stack("vitest", command, "gate-out/vitest.json", install)
    if "jest" in known or "jest" in script:
        # The project's own script keeps its flags, unless it chains other commands.
        runner = "npm test --" if "jest" in script and not re.search(r"[&|;]|--watch", script) else "npx jest"
        return Stack(
            "jest",
            f"mkdir -p gate-out && {runner} --json --outputFile=gate-out/jest.json",
            "gate-out/jest.json",
            install,
        )
    return Stack("npm", "npm test", "", install) if script and "no test specified" not in script else None


def _by_manifest(pattern: str, make: Callable[[_Folder], Stack]) -> Callable[[_Folder], Stack | None]:
    return lambda folder: make(folder) if any(re.fullmatch(pattern, file) for file in folder.files) else None


def _maven(folder: _Folder) -> Stack:
    tool = "./mvnw" if folder.has("mvnw") else "mvn"
    return Stack("maven", f"{tool} -B test -Dmaven.test.failure.ignore", "**/target/surefire-reports/TEST-*.xml")


def _gradle(folder: _Folder) -> Stack:
    tool = "./gradlew" if folder.has("gradlew") else "gradle"
    return Stack("gradle", f"{tool} cleanTest test --continue --no-build-cache", "**/build/test-results/test/*.xml")


_GO = Stack("go", "mkdir -p gate-out && go test -json ./... > gate-out/go.json", "gate-out/go.json")
_DOTNET = Stack("dotnet", "dotnet test --logger trx --results-directory gate-out/trx", "gate-out/trx/*.trx")
_DETECTORS = (
    _python,
    _javascript,
    _by_manifest(r"go\.mod", lambda _: _GO),
    _by_manifest(r"pom\.xml", _maven),
    _by_manifest(r"(?:build|settings)\.gradle(?:\.kts)?", _gradle),
    _by_manifest(r"Cargo\.toml", lambda _: Stack("cargo", "cargo test --no-fail-fast")),
    _by_manifest(r"[^/]+\.(?:slnx?|csproj|fsproj)", lambda _: _DOTNET),
)


def stacks(checkout: Checkout) -> list[Stack]:
    """Each kind of project at the top, else in the folders just below it."""
    top = _Folder(checkout, ".")
    names = sorted({file.partition("/")[0] for file in top.files if "/" in file})
    below = {name: _Folder(checkout, name) for name in names if name not in _NOT_PROJECTS and name[0] != "."}
    found = []
    for detect in _DETECTORS:
        if stack := detect(top):
            found.append(stack)
        else:
            found += [stack._replace(folder=name) for name, folder in below.items() if (stack := detect(folder))]
    return found


def evidence_settings(checkout: Checkout) -> Iterator[tuple[str, str]]:
    """What was found, and the config lines that use it."""
    top = _Folder(checkout, ".")
    if top.has(".vibe-test"):
        yield "Vibe Test's state", "coverage: {}  # tier and figures come from .vibe-test/state"
    if is_config(checkout.path("forge.yaml")):
        yield "ForgeDock's forge.yaml, which Gate reads as it is", ""
    if folders := sorted({posixpath.dirname(file) for file in top.files if file.endswith("/blueprint.md")}):
        globs = dict.fromkeys(posixpath.join(posixpath.dirname(folder), "*/blueprint.md") for folder in folders)
        yield "feature blueprints", f"criteria:\n  from: {json.dumps(list(globs))}"
    if top.has(".tad"):
        is_active = any(file.startswith(".tad/active/handoffs/HANDOFF-") for file in top.files)
        yield "TAD's folder", "stages: {stage: 3}" if is_active else "# stages: {stage: 3}  # once a handoff is active"
    if top.has(".crucible", "evidence/reviewer-consensus"):
        yield "Crucible's evidence", "completion: {root: evidence}"
