"""Makes a suite in a temporary checkout exercise that checkout's code, and says so when it cannot be sure."""

import os
import re
from contextlib import suppress
from pathlib import Path

from gate.config import Suite
from gate.core import paths
from gate.core.model import GateError
from gate.repo.git import HOOK_VARIABLES
from gate.runner.dependencies import changes_dependencies
from gate.runner.process import child_environment
from gate.runner.shell import with_python_path
from gate.runner.worktree import Worktree

_STARTUP = Path(__file__).parent / "startup"
_PYTHON_COMMAND = re.compile(r"\b(?:python[\d.]*|pytest|tox|nox)\b")
_PYTHON_MANIFEST = re.compile(
    r"(?:^|/)(?:[^/]*requirements[^.]*\.(?:txt|in)|pyproject\.toml|setup\.(?:py|cfg)|(?:uv|poetry|pdm|Pipfile)\.lock)$"
)
_NODE_MANIFEST = re.compile(r"(?:^|/)(?:package(?:-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?)$")
_INSTALLS_NODE_PACKAGES = re.compile(r"\b(?:npm|pnpm|yarn|bun) (?:ci|i|install)\b")
# With these set, uv and Poetry would install the temporary checkout into the user's environment.
_ACTIVE_ENVIRONMENT = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "UV_SYSTEM_PYTHON", "CONDA_PREFIX")
_ADD_SETUP = "give the suite a `setup`, or give Gate a baseline"


def is_manifest(path: str) -> bool:
    return bool(_PYTHON_MANIFEST.search(path) or _NODE_MANIFEST.search(path))


class Isolation:
    def __init__(self, worktree: Worktree, suite: Suite) -> None:
        self.worktree, self.home = worktree, worktree.checkout.root
        self._log, self._packages = worktree.scratch / "imports.log", worktree.root / ".git/gate-packages"
        self._borrows_node_modules = False
        self._own_paths = re.compile(re.escape(str(self.home)) + r"(?![\w.-])[^\s'\":;]*")
        folder = worktree.checkout.path(suite.working_dir)
        if not folder.is_relative_to(self.home):
            raise GateError(
                "bad-config", f"suite `{suite.name}` runs outside the repository, which has no other commits"
            )
        self.suite = suite._replace(
            command=self._command(suite.command),
            setup=self._command(suite.setup),
            rerun=self._command(suite.rerun),
            working_dir=os.path.relpath(folder, worktree.checkout.cwd),
            tests=tuple(map(self._moved, suite.tests)),
            coverage=tuple(map(self._moved, suite.coverage)),
        )
        self.environment = self._environment()

    def _moved(self, text: str) -> str:
        """Point every path into the user's checkout, other than at installed packages, at the temporary one."""

        def move(found: re.Match[str]) -> str:
            path = Path(found[0])
            installed = paths.is_third_party(f"{path.as_posix()}/".removeprefix(self.home.as_posix()))
            if installed or any((folder / "pyvenv.cfg").exists() for folder in (path, *path.parents[:2])):
                return found[0]
            return str(self.worktree.root) + found[0].removeprefix(str(self.home))

        return self._own_paths.sub(move, text)

    def _command(self, command: str) -> str:
        command = with_python_path(self._moved(command), str(_STARTUP), os.pathsep)
        # Unless it makes its own, uv installs into whichever environment it finds on PATH.
        if "uv venv" in command:
            return command
        return command.replace("uv pip install", 'uv pip install --target "$GATE_PACKAGES"')

    def _environment(self) -> dict[str, str]:
        env = {name: self._moved(value) for name, value in child_environment().items()}
        for name in (*_ACTIVE_ENVIRONMENT, *HOOK_VARIABLES):
            env.pop(name, None)
        return env | {
            "PYTHONPATH": os.pathsep.join(filter(None, (str(_STARTUP), str(self._packages), env.get("PYTHONPATH")))),
            "PATH": os.pathsep.join((str(self._packages / "bin"), env.get("PATH", ""))),
            # In a shared target folder, cargo would later take the base's build for the user's.
            **dict.fromkeys(
                ("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"),
                str(self.worktree.cwd / self.suite.working_dir / "target"),
            ),
            "POETRY_VIRTUALENVS_IN_PROJECT": "true",
            "GATE_HOME": str(self.home),
            "GATE_TREE": str(self.worktree.root),
            "GATE_PACKAGES": str(self._packages),
            "GATE_IMPORTS": str(self._log),
        }

    def prepare(self) -> None:
        """With no `setup`, lend the checkout the dependencies that the user has installed."""
        if self.suite.setup:
            return
        with suppress(OSError):  # Windows may refuse links; the suite then fails, and excuses nothing
            for name in (".venv", "venv"):
                folder = self.worktree.checkout.path(self.suite.working_dir) / name
                if (
                    f"{name}/" in self.suite.command
                    and folder.is_dir()
                    and folder.is_relative_to(self.home)
                    and not self._twin(folder).exists()
                ):
                    self._twin(folder).symlink_to(folder)
            if not _INSTALLS_NODE_PACKAGES.search(self.suite.command):
                for manifest in self.worktree.checkout.files.by_name.get("package.json", ()):
                    self._lend((self.home / manifest).with_name("node_modules"))

    def forget_imports(self) -> None:
        self._log.unlink(missing_ok=True)

    def _twin(self, path: Path) -> Path:
        return self.worktree.root / path.relative_to(self.home)

    def _lend(self, modules: Path) -> None:
        """Link each package, so that a workspace's own packages can point at this checkout instead."""
        twin = self._twin(modules)
        if not modules.is_dir() or twin.exists() or not twin.parent.is_dir():
            return
        self._borrows_node_modules = True
        twin.mkdir()
        for entry in modules.iterdir():
            real = entry.resolve()
            if entry.name.startswith("@"):
                self._lend(entry)
            elif entry.name in (".bin", ".pnpm") or not entry.name.startswith("."):
                is_own = real.is_relative_to(self.home) and "node_modules" not in real.relative_to(self.home).parts
                (twin / entry.name).symlink_to(self._twin(real) if is_own else entry)

    def _imported(self) -> list[str] | None:
        return self._log.read_text("utf-8").splitlines() if self._log.exists() else None

    def doubt_about_code(self) -> str:
        """After a run: why it may have run the head's code. Empty when it did not."""
        changed, imported = self.worktree.checkout.change.status, self._imported()
        if leaked := next((file for file in imported or () if self._is_heads_code(file)), None):
            return f"it imported `{Path(leaked).name}` from outside its checkout; {_ADD_SETUP}"
        if imported is None and _PYTHON_COMMAND.search(self.suite.command) and any(p.endswith(".py") for p in changed):
            return "Python ignored PYTHONPATH there, so Gate cannot tell whose code it ran"
        return ""

    def doubt_about_surroundings(self) -> str:
        """After a run: why the head's dependencies or services may be what made it fail."""
        changed, imported = self.worktree.checkout.change.status, self._imported()
        if self.suite.setup:
            return ""
        if self.suite.service:
            return f"it would talk to the head's running service; {_ADD_SETUP}"
        shared = [_PYTHON_MANIFEST] if any("-packages" in file for file in imported or ()) else []
        shared += [_NODE_MANIFEST] if self._borrows_node_modules else []
        edited = (path for path in changed for pattern in shared if pattern.search(path))
        if manifest := next((path for path in edited if changes_dependencies(self.worktree.checkout, path)), None):
            return f"the change edits `{manifest}`, and the run had the head's dependencies; {_ADD_SETUP}"
        return ""

    def _is_heads_code(self, file: str) -> bool:
        checkout, file = self.worktree.checkout, file.replace(os.sep, "/")
        _, installed, tail = file.rpartition("-packages/")
        if not installed:
            own = file.removeprefix(f"{self.home.as_posix()}/")
            return own != file and paths.language(own) == "python" and own in checkout.files
        # A copy of the project that was installed without -e.
        edited = [path for path in checkout.change.status if f"/{path}".endswith(f"/{tail}")]
        return any(_content(self.worktree.root / path) != _content(Path(file)) for path in edited)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
