"""The example workflows and the host action, run by `act` on this machine."""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from support.fake_github import TOKEN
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
    artifact = {
        name: {"description": name}
        for name in ("name", "path", "pattern", "overwrite", "archive", "run-id", "github-token")
    }
    folder.write(
        {
            **{f"gate/{name}": (ROOT / name).read_bytes() for name in ("entrypoint.py", "requirements.txt")},
            "gate/action.yml": composite(" ".join(ENTRYPOINT), manifest["inputs"], manifest["outputs"]),
            "python/action.yml": composite("true", {"python-version": {"description": "unused"}}),
            "upload/action.yml": composite(f'mkdir -p {store}; cp -r "$INPUT_PATH" "{store}/$INPUT_NAME"', artifact),
            "download/action.yml": composite(
                f'mkdir -p "$INPUT_PATH"; cp -r {store}/$INPUT_PATTERN "$INPUT_PATH"', artifact
            ),
        }
    )
    uses = {
        "org/gate-action@v1": "gate",
        "actions/setup-python@v7": "python",
        "actions/upload-artifact@v7": "upload",
        "actions/download-artifact@v8": "download",
    }
    return [f"--local-repository={name}={folder.path / place}" for name, place in uses.items()]


@pytest.fixture
def act(project, actions, github):
    """Runs the committed workflow for an event, and returns what each job printed."""
    project.git("remote", "add", "origin", str(project.path))
    home = Project(project.path.with_name("home"), init=False)
    folders = dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(home.path))
    env = project.env | folders | {"ACT_DISABLE_VERSION_CHECK": "1"}
    options = ["--json", "-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server", *LOOPBACK]
    options += [f"--env={name}={value}" for name, value in github.env.items() if name.endswith(("URL", "REPOSITORY"))]
    options += ["--env=NO_COLOR=1", "-s", f"GITHUB_TOKEN={TOKEN}", *actions]

    def run(event, payload):
        home.write({"event.json": json.dumps(payload)})
        command = [need("act"), event, "-e", str(home.path / "event.json"), *options]
        done = subprocess.run(
            command, cwd=project.path, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900
        )
        printed = {}
        for entry in (json.loads(line) for line in (done.stdout + done.stderr).splitlines() if line.startswith("{")):
            printed[entry.get("jobID")] = printed.get(entry.get("jobID"), "") + entry["msg"] + "\n"
        return printed

    return run


def propose(project, github, workflow, change, body=""):
    """Commit a project with this workflow, then open pull request 7 with the change."""
    base = project.commit(
        {
            ".github/workflows/gate.yml": workflow,
            "cart.py": "RATE = 1\n",
            "tests/test_cart.py": pytest_file(test_rate="assert cart.RATE == 1"),
        }
    )
    project.branch()
    head = project.commit(change)
    github.pull(7, body, head=head)
    return base, head


def example(name):
    return (ROOT / "examples/workflows" / name).read_text()


def test_the_matrix_example_with_the_host_action(project, github, act):
    project.commit(
        {
            "gate.yml": config(
                {"retries": 0, "shards": 2}, {"name": "python", "command": "command -v python | grep -v /gate-"}
            )
        }
    )
    printed = act(
        "pull_request", pull_request(*propose(project, github, example("matrix.yml"), {"cart.py": "RATE = 2\n"}))
    )
    assert "The verdict is BLOCK" in printed.get("report", ""), printed
    assert "1 suite passed, 1 new failure" in printed["gate"]


@pytest.mark.parametrize("rate", [1, 2])
def test_the_pull_request_example_lets_a_later_job_run_only_on_pass(project, github, act, rate):
    workflow = example("pull-request.yml").replace("      - run: pip install pytest\n", "")
    commits = propose(project, github, workflow, {"cart.py": f"RATE = {rate}  # changed\n"})
    printed = act("pull_request", pull_request(*commits))
    assert ("PASS  1 test passed" if rate == 1 else "BLOCK  1 new test failure") in printed["gate"], printed
    assert ("Deploy a preview here" in printed.get("preview", "")) == (rate == 1)


@pytest.mark.parametrize(
    ("test", "call"), [("cart.RATE == 1", "--auto --squash"), ("cart.RATE == 2", "--disable-auto")]
)
def test_the_auto_merge_example_merges_only_what_needs_no_reader(project, github, act, test, call):
    stand_in = 'shell: bash -c "gh() { echo called gh \\"$@\\"; }; . {0}"\n        run:'
    workflow = example("auto-merge.yml").replace("run: gh", f"{stand_in} gh").replace("run: |", f"{stand_in} |")
    project.commit({"gate.yml": config()})
    change = {
        "cart.py": f"RATE = {test[-1]}  # changed\n",
        "tests/test_cart.py": pytest_file(test_rate=f"assert {test}"),
    }
    payload = pull_request(*propose(project, github, workflow, change))
    payload["pull_request"]["head"]["repo"] = {"full_name": github.env["GITHUB_REPOSITORY"]}
    printed = act("pull_request", payload)
    assert f"called gh pr merge 7 {call}" in printed.get("merge", ""), printed


@pytest.mark.parametrize("test", ["test_rate", "test_unwritten"])
def test_the_release_example_deploys_only_what_meets_its_criteria(project, github, act, test):
    workflow = re.sub(r".*pip install.*\n", "", example("release.yml")).replace("./deploy.sh", "echo Deployed")
    project.commit({"conftest.py": ""})
    base, head = propose(project, github, workflow, {"cart.py": "RATE = 1  # changed\n"})
    github.issue(1, f"## Acceptance criteria\n- The rate is 1 [test: {test}]\n")
    github.pull(7, "Closes #1", head=head, merge=head)
    printed = act("push", {"ref": "refs/heads/main", "before": base, "after": head})
    assert ("PASS  " if test == "test_rate" else "BLOCK  1 of 1 criterion") in printed["gate"], printed
    assert ("Deployed" in printed.get("deploy", "")) == (test == "test_rate")


def test_the_fork_example_comments_from_recorded_state(project, github, act, tmp_path):
    project.commit({"gate.yml": config({"retries": 0})})
    base, head = propose(project, github, example("fork-comment.yml"), {"cart.py": "RATE = 2\n"})
    github.pulls[7].fork = True
    project.action({"command": "run"}, "pull_request", pull_request(base, head))
    shutil.copytree(project.path / "gate-out/state", tmp_path / "artifacts/gate-state-0")
    shutil.rmtree(project.path / "gate-out")
    project.git("checkout", "main")
    source = {"id": 1, "event": "pull_request", "head_sha": head, "head_branch": "feature", "pull_requests": []}
    printed = act("workflow_run", {"workflow_run": source, "repository": {"default_branch": "main"}})
    assert [("BLOCK" in one.body, one.on) for one in github.comments_by_gate()] == [(True, 7)], printed


@pytest.mark.parametrize(("body", "reruns"), [("GATE OVERRIDE: the tax service is down", 1), ("Looks good", 0)])
def test_the_override_example_answers_only_an_override(project, github, act, body, reruns):
    need("jq")
    _, head = propose(project, github, example("override.yml"), {"cart.py": "RATE = 2\n"})
    run = github.run(head, "pull_request", workflow="gate", conclusion="failure")
    comment = {"body": body, "user": {"type": "User", "login": "maintainer"}}
    printed = act("issue_comment", {"issue": {"number": 7, "pull_request": {"url": "7"}}, "comment": comment})
    assert run.reruns == reruns, printed


@pytest.mark.parametrize("path", [*ROOT.glob("examples/workflows/*.yml")], ids=lambda path: path.name)
def test_a_gate_that_waits_for_other_jobs_is_never_skipped(path):
    jobs = yaml.safe_load(path.read_text())["jobs"]
    assert "needs" not in jobs.get("gate", {}) or jobs["gate"]["if"] == "always()"


def test_this_repositorys_host_job_passes_on_a_pull_request(project, tmp_path):
    make, gate, verify = yaml.safe_load((ROOT / ".github/workflows/ci.yml").read_text())["jobs"]["host"]["steps"][2:]
    shutil.copytree(ROOT / "examples/shop", project.path / "examples/shop")
    project.git("add", "examples")
    base = project.commit()
    project.branch()
    head = project.commit({"cart.py": ""})
    project.git("checkout", "--quiet", "-b", "merge", base)
    project.git("merge", "--quiet", "--no-ff", head)
    clone = Project(tmp_path / "workspace", init=False)
    clone.git("clone", "--quiet", "--depth=1", project.path.as_uri(), ".")
    assert clone.sh(re.sub(r".*pip install.*", "set -e", make["run"])).returncode == 0
    inputs = {name: str(value) for name, value in gate["with"].items()}
    outputs = clone.action(inputs, "pull_request", pull_request(base, head)).outputs
    assert f'"{outputs["verdict"]} {outputs["new-failures"]}"' in verify["run"]


def test_the_readme_shows_the_tested_workflow():
    assert re.search(r"```yaml\n(name: .*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1] == example(
        "pull-request.yml"
    )
