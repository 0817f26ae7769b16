"""A throwaway git repository, and Gate run in it through the CLI or the action's entry point."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

from gate.core import schema
from gate.core.codes import catalogue

ROOT = Path(__file__).parents[2]
GATE = [sys.executable, "-m", "gate"]
ENTRYPOINT = [sys.executable, str(ROOT / "entrypoint.py")]
_OF_THE_HOST = ("GITHUB_", "GH_", "INPUT_", "GIT_", "RUNNER_", "ACTIONS_", "PYTEST_", "COV_CORE_", "FORGE_")


def clean_environment():
    """A laptop's environment, whatever machine the tests are on."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_OF_THE_HOST) and name != "CI"}
    identity = {
        f"GIT_{role}_{part}": "dev@example.com" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
    }
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return kept | identity | {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


@cache
def validator(name):
    return Draft202012Validator(schema.load(name))


@dataclass
class Run:
    """One finished invocation. `report` is report.json, when the command wrote one."""

    code: int
    stdout: str
    stderr: str
    report: dict | None = field(default=None, repr=False)
    outputs: dict = field(default_factory=dict)
    summary: str = field(default="", repr=False)

    @property
    def verdict(self):
        return self.report["verdict"]

    def findings(self, code=None, severity=None):
        found = self.report["findings"]
        return [one for one in found if code in (None, one["code"]) and severity in (None, one["severity"])]

    def finding(self, code):
        """The only finding with this code."""
        found = self.findings(code)
        assert len(found) == 1, f"{len(found)} findings of {code} in:\n{self.stdout}"
        return found[0]

    def codes(self, severity=None):
        return sorted(one["code"] for one in self.findings(severity=severity))

    def subjects(self, code):
        return [one["subject"] for one in self.findings(code)]

    def metrics(self, check="tests"):
        return self.report["checks"][check]["metrics"]

    def annotations(self, level):
        return [line for line in self.stdout.splitlines() if re.match(f"::{level}[ :]", line)]


class Project:
    def __init__(self, path, init=True):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.env = clean_environment()
        if init:
            self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.path, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write each path's text or bytes; None deletes the file."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_text("utf-8")

    def commit(self, files=None, message="Change"):
        """Commit these files and no others, and return the commit."""
        self.write(files or {})
        if files:
            self.git("add", "--force", "--", *files)
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def branch(self, name="feature"):
        self.git("checkout", "--quiet", "-b", name)

    def sh(self, command):
        return subprocess.run(command, shell=True, cwd=self.path, env=self.env, capture_output=True, text=True)

    def gate(self, *args, env=None, cwd="."):
        return self._run([*GATE, *args], env or {}, cwd, "gate-out")

    def check(self, *args, env=None, cwd="."):
        out = args[args.index("--out") + 1] if "--out" in args else "gate-out"
        return self._run([*GATE, "check", *args], env or {}, cwd, f"{cwd}/{out}")

    def action(self, inputs=None, event="workflow_dispatch", payload=None, env=None):
        """Run the entry point as the runner would. `payload` is the event, or its raw text."""
        inputs = inputs or {}
        runner = self.path.parent / f"{self.path.name}-runner"
        runner.mkdir(exist_ok=True)
        files = {name: runner / name.lower() for name in ("OUTPUT", "STEP_SUMMARY", "EVENT_PATH")}
        files["OUTPUT"].write_text("")
        files["STEP_SUMMARY"].write_text("")
        files["EVENT_PATH"].write_text(payload if isinstance(payload, str) else json.dumps(payload or {}))
        github = {"ACTIONS": "true", "EVENT_NAME": event, "WORKSPACE": self.path, "REPOSITORY": "acme/shop", **files}
        variables = {f"GITHUB_{name}": str(value) for name, value in github.items()}
        variables |= {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        out = f"{inputs.get('working-directory', '.')}/{inputs.get('out', 'gate-out')}"
        run = self._run(ENTRYPOINT, variables | (env or {}), ".", out)
        run.outputs = parse_outputs(files["OUTPUT"].read_text("utf-8"))
        run.summary = files["STEP_SUMMARY"].read_text("utf-8")
        return run

    def _run(self, command, env, cwd, out):
        """Whatever a test is about, no run may crash, break the report's schema or use an unexplained code."""
        path = self.path / out / "report.json"
        if path.is_file():
            path.unlink()
        done = subprocess.run(
            command, cwd=self.path / cwd, env=self.env | env, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
        )
        run = Run(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert run.code in (0, 1, 2), run
        assert "internal-error" not in run.stdout + run.stderr, run
        assert "Gate failed with" not in run.stdout + run.stderr, run
        assert not re.search(r"^Traceback", run.stderr, re.MULTILINE), run
        if path.is_file():
            run.report = json.loads(path.read_bytes())
            validator("report").validate(run.report | {"findings": run.report["findings"][:50]})
            assert set(run.codes()) <= set(catalogue())
            assert run.report["exit_code"] == run.code
        return run


def parse_outputs(text):
    entries = re.findall(r"^([\w-]+)<<(\S+)\n(.*?)\n\2$", text, re.MULTILINE | re.DOTALL)
    return {name: value for name, _, value in entries}


def pull_request(base, head, number=7, **fields):
    """The payload of a pull_request event."""
    pull = {"number": number, "base": {"sha": base, "ref": "main"}, "head": {"sha": head, "ref": "feature"}, **fields}
    return {"number": number, "pull_request": pull, "repository": {"default_branch": "main"}}
