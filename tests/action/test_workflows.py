"""The example workflows and the host action, run by `act` on this machine."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from support.fake_github import TOKEN, FakeGitHub
from support.project import ENTRYPOINT, ROOT, Project, pull_request
from support.suites import config, pytest_file
from support.tools import need

LOOPBACK = ("--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-")


def composite(script, inputs, outputs=()):
    step = {
        "id": "it",
        "shell": "bash",
        "run": script,
        "env": {f"INPUT_{name.upper()}": f"${{{{ inputs.{name} }}}}" for name in inputs},
    }
    declared = {name: {"description": name, "value": f"${{{{ steps.it.outputs.{name} }}}}"} for name in outputs}
    return json.dumps(
        {
            "name": "stand-in",
            "description": "stand-in",
            "inputs": inputs,
            "outputs": declared,
            "runs": {"using": "composite", "steps": [step]},
        }
    )


@pytest.fixture
def actions(tmp_path):
    """Folders that stand for the actions. Without Docker, a composite twin starts the container's entry point."""
    folder, store = Project(tmp_path / "actions", init=False), tmp_path / "artifacts"
    for name in ("gate", "schemas", "host"):
        shutil.copytree(ROOT / name, folder.path / "gate" / name, ignore=shutil.ignore_patterns("__pycache__"))
    manifest = yaml.safe_load((ROOT / "action.yml").read_text())
    artifact = {name: {"description": name} for name in ("name", "path", "pattern", "overwrite")}
    folder.write(
        {
            **{f"gate/{name}": (ROOT / name).read_bytes() for name in ("entrypoint.py", "requirements.txt")},
            "gate/action.yml": composite(" ".join(ENTRYPOINT), manifest["inputs"], manifest["outputs"]),
            "upload/action.yml": composite(f'mkdir -p {store}; cp -r "$INPUT_PATH" "{store}/$INPUT_NAME"', artifact),
            "download/action.yml": composite(
                f'mkdir -p "$INPUT_PATH"; cp -r {store}/$INPUT_PATTERN "$INPUT_PATH"', artifact
            ),
        }
    )
    uses = {
        "org/gate-action@v1": "gate",
        "actions/upload-artifact@v4": "upload",
        "actions/download-artifact@v4": "download",
    }
    return [f"--local-repository={name}={folder.path / place}" for name, place in uses.items()]


def act(project, actions, workflow, change):
    """Run a workflow for a pull request that makes this change, and return what each job printed."""
    base = project.commit(
        {
            ".github/workflows/gate.yml": workflow,
            "cart.py": "RATE = 1\n",
            "tests/test_cart.py": pytest_file(test_rate="assert cart.RATE == 1"),
        }
    )
    project.branch()
    head = project.commit(change)
    project.git("remote", "add", "origin", str(project.path))
    home = Project(project.path.with_name("home"), init=False)
    with FakeGitHub(project) as github:
        github.pull(7, head=head)
        home.write({"event.json": json.dumps(pull_request(base, head))})
        servers = [f"--env={name}={value}" for name, value in github.env.items() if name.endswith("URL")]
        command = [
            need("act"),
            "pull_request",
            "-e",
            str(home.path / "event.json"),
            "--json",
            "-P",
            "ubuntu-latest=-self-hosted",
        ]
        command += [
            "--action-offline-mode",
            "--no-cache-server",
            *LOOPBACK,
            "-s",
            f"GITHUB_TOKEN={TOKEN}",
            *servers,
            *actions,
        ]
        command += ["--env=GITHUB_REPOSITORY=acme/shop", "--env=NO_COLOR=1"]
        env = project.env | {
            "ACT_DISABLE_VERSION_CHECK": "1",
            "XDG_CACHE_HOME": str(home.path),
            "XDG_CONFIG_HOME": str(home.path),
        }
        done = subprocess.run(
            command, cwd=project.path, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900
        )
    printed = {}
    for entry in (json.loads(line) for line in (done.stdout + done.stderr).splitlines() if line.startswith("{")):
        printed[entry.get("jobID")] = printed.get(entry.get("jobID"), "") + entry["msg"] + "\n"
    return printed


def example(name):
    return (ROOT / "examples/workflows" / name).read_text()


def test_the_matrix_example_with_the_host_action(project, actions):
    project.commit(
        {"gate.yml": config({"retries": 0}, {"name": "python", "command": "command -v python | grep -v /gate-"})}
    )
    printed = act(project, actions, example("matrix.yml"), {"cart.py": "RATE = 2\n"})
    assert "The verdict is BLOCK" in printed.get("report", ""), printed
    assert "1 suite passed, 1 new failure" in printed["gate"]


@pytest.mark.parametrize("rate", [1, 2])
def test_the_pull_request_example_lets_a_later_job_run_only_on_pass(project, actions, rate):
    workflow = example("pull-request.yml").replace("      - run: pip install pytest\n", "")
    printed = act(project, actions, workflow, {"cart.py": f"RATE = {rate}  # changed\n"})
    assert ("PASS  1 test passed" if rate == 1 else "BLOCK  1 new test failure") in printed["gate"], printed
    assert ("Deploy a preview here" in printed.get("preview", "")) == (rate == 1)


def test_the_readme_shows_the_tested_workflow():
    assert re.search(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1] == example(
        "pull-request.yml"
    )
