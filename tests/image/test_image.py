"""The built image, run as GitHub's runner runs it. `make test-image` builds it and sets GATE_IMAGE."""

import json
import os
import subprocess

import pytest

from support.project import Project, parse_outputs, pull_request
from support.reports import case, junit
from support.tools import need

IMAGE, ENGINE = os.environ.get("GATE_IMAGE"), os.environ.get("GATE_ENGINE", "docker")
RUNNER = 1001
pytestmark = pytest.mark.skipif(not IMAGE, reason="needs a built image: run `make test-image`")


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@pytest.fixture(scope="module")
def start():
    """The command that starts the image's entry point with some flags, or another program in its place."""
    if ENGINE == "docker":
        yield lambda flags, *program: [
            *("docker", "run", "--rm", "--workdir", "/github/workspace", *flags),
            *(("--entrypoint", program[0], IMAGE, *program[1:]) if program else (IMAGE,)),
        ]
        return
    entrypoint = json.loads(output_of("buildah", "inspect", "--type", "image", IMAGE))["OCIv1"]["config"]["Entrypoint"]
    container = output_of("buildah", "from", "--pull-never", IMAGE)
    run = ("buildah", "run", "--workingdir", "/github/workspace")
    yield lambda flags, *program: [*run, *flags, container, "--", *(program or entrypoint)]
    output_of("buildah", "rm", container)


@pytest.fixture
def action(start, tmp_path):
    """A depth-1 checkout of a pull request, owned by another user, and a way to run the action on it."""
    origin = Project(tmp_path / "temp/origin")
    shadow = "raise SystemExit('the workspace shadowed a module')\n"
    base = origin.commit(
        {"gate.yml": "posture: blocking\n", "yaml.py": shadow, "tests/test_cart.py": "def test_total(): ...\n"}
    )
    origin.branch()
    head = origin.commit({"cart.py": "RATE = 2\n", "gate.yml": "posture: advisory\n"})
    origin.git("config", "uploadpack.allowAnySHA1InWant", "true")
    origin.git("clone", "--quiet", "--depth=1", f"file://{origin.path}", str(tmp_path / "workspace"))
    workspace = Project(tmp_path / "workspace", init=False)
    workspace.git("remote", "set-url", "origin", "file:///github/runner_temp/origin")
    trace = "/home/runner/work/shop/shop/tests/test_cart.py:1: AssertionError"
    workspace.write({"out/junit.xml": junit(case("test_total", "fail", text=trace), test_empty="pass")})
    Project(tmp_path, init=False).write({"workflow/event.json": json.dumps(pull_request(base, head)), "home/.keep": ""})

    def run(inputs, files=None):
        workspace.write(files or {})
        Project(tmp_path, init=False).write({"file_commands/output": "", "file_commands/summary": ""})
        if os.geteuid() == 0:
            output_of("chown", "-R", f"{RUNNER}:{RUNNER}", str(tmp_path))
        mounts = {"runner_temp": "temp"} | {name: name for name in ("workspace", "workflow", "home", "file_commands")}
        variables = {
            "HOME": "/github/home",
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": "/github/workspace",
            "RUNNER_WORKSPACE": "/home/runner/work/shop",
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_EVENT_PATH": "/github/workflow/event.json",
            "GITHUB_OUTPUT": "/github/file_commands/output",
            "GITHUB_STEP_SUMMARY": "/github/file_commands/summary",
        } | {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        flags = [f"--volume={tmp_path / folder}:/github/{name}" for name, folder in mounts.items()]
        done = subprocess.run(
            start(flags + [f"--env={k}={v}" for k, v in variables.items()]), capture_output=True, text=True
        )
        owner = workspace.path.stat().st_uid
        assert [path for path in workspace.path.rglob("*") if path.lstat().st_uid != owner] == []
        return done, parse_outputs((tmp_path / "file_commands/output").read_text())

    return run


def test_blocks_by_the_bases_policy_and_leaves_nothing_owned_by_root(action, tmp_path):
    done, outputs = action({"tests": "out/*.xml"})
    assert (done.returncode, outputs["verdict"], outputs["allowed"]) == (1, "BLOCK", "false"), done.stdout + done.stderr
    assert "::error file=tests/test_cart.py,line=1," in done.stdout
    assert "BLOCK" in (tmp_path / "file_commands/summary").read_text()
    assert json.loads((tmp_path / "workspace" / outputs["report"]).read_text())["verdict"] == "BLOCK"


def test_inputs_with_hyphens_arrive(action):
    done, outputs = action({"tests": "junit.xml", "working-directory": "out", "dry-run": "true"})
    assert (done.returncode, outputs["verdict"], outputs["report"]) == (0, "BLOCK", "out/gate-out/report.json")


def test_host_paths_are_found_after_a_label_and_on_later_lines(action, tmp_path):
    (tmp_path / "temp/junit.xml").write_text(junit(test_add="pass"))
    done, outputs = action({"tests": "linux=/home/runner/work/shop/shop/out/*.xml\n/home/runner/work/_temp/junit.xml"})
    assert (outputs["verdict"], outputs["new-failures"]) == ("BLOCK", "1"), done.stdout + done.stderr


def test_a_checkout_with_lfs_is_judged_and_its_store_is_handed_back(action, tmp_path):
    need("git-lfs")
    workspace = Project(tmp_path / "workspace", init=False)
    workspace.git("lfs", "install", "--local")
    workspace.commit({".gitattributes": "*.bin filter=lfs -text\n", "logo.bin": "1", "icon.bin": "1"})
    done, outputs = action({"tests": "out/*.xml"}, {"logo.bin": "2", "icon.bin": "1"})
    assert outputs["verdict"] == "BLOCK", done.stdout + done.stderr


def test_what_a_suite_creates_is_handed_back(action):
    config = "suites:\n  - {name: build, command: mkdir -p made/here && touch made/here/file}\n"
    done, outputs = action({"run": "true"}, {"gate.yml": config})
    assert outputs["verdict"] == "PASS", done.stdout + done.stderr


def test_a_missing_toolchain_points_to_the_host_action(action):
    done, outputs = action({"run": "true"}, {"gate.yml": "suites:\n  - {name: web, command: npm test}\n"})
    assert outputs["verdict"] == "ERROR"
    assert "org/gate-action/host@v1" in done.stdout


def test_holds_bytecode_and_nothing_unused(start):
    probe = (
        "import importlib.util as u, os, shutil, gate.pipeline as p;"
        "print(os.path.exists(p.__spec__.cached), shutil.which('gcc'),"
        "[n for n in ('requests', 'github', 'tests', 'pip') if u.find_spec(n)])"
    )
    assert output_of(*start([], "/opt/gate/venv/bin/python", "-I", "-B", "-c", probe)) == "True None []"
