"""Recorded state: its freshness, merging it from many machines, and cleaning up."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.project import GATE, Project, pull_request
from support.reports import junit
from support.suites import config


def copying(name, tally=None):
    return {
        "name": name,
        "command": f"{tally.step if tally else ''}cp {name}.txt {name}.xml; date > {name}.made",
        "tests": f"{name}.xml",
    }


@pytest.fixture
def recorded(project, tally):
    reports = {"api.txt": junit(test_a="pass"), "web.txt": junit(test_b="pass")}
    project.commit({"gate.yml": config(copying("api", tally), copying("web", tally)), "cart.py": "", **reports})
    return project


def state_file(project, suite="api"):
    return next(project.path.glob(f"gate-out/state/suite-{suite}-*/state.json"))


def test_check_runs_nothing_and_names_the_command(recorded, tally):
    assert recorded.gate("run", "--suite", "api").code == 0
    assert recorded.check().finding("missing-state")["fix"] == "Run `gate run --suite web`, or add `--run`."
    assert [recorded.check("--run").verdict for _ in range(2)] == ["PASS", "PASS"]
    assert (recorded.check().verdict, len(tally.runs())) == ("PASS", 5)
    assert "Did you mean `api`" in recorded.gate("run", "--suite", "apy").stderr


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.commit(),
        lambda project: project.write({"cart.py": "RATE = 2\n"}),
        lambda project: project.write({"cart.py": None}),
        lambda project: project.write({"tests/test_new.py": ""}),
        lambda project: project.write({"rates.csv": "1"}),
        lambda project: project.write({"gate.yml": project.read("gate.yml").replace("date", "true")}),
    ],
)
def test_any_change_makes_state_stale(recorded, change):
    recorded.gate("run")
    change(recorded)
    assert recorded.check().codes("error") == ["stale-state"] * 2
    assert recorded.check("--run").verdict == "PASS"


def test_saving_output_does_not(recorded):
    recorded.gate("run")
    recorded.write({"result.json": "{}", "run.log": "", "cart.py": ""})
    assert recorded.check().verdict == "PASS"


def test_an_edit_during_the_run_was_not_tested(project):
    project.commit({"gate.yml": config({"command": "echo 'RATE = 2' > cart.py"}), "cart.py": ""})
    assert project.check("--run").codes() == ["stale-state"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: state.write_text(state.read_text()[:50]),
        lambda state: state.write_text(state.read_text().replace('"schema_version": 1', '"schema_version": 2')),
        lambda state: state.write_text(state.read_text().replace('"exit_code": 0', '"exit_code": "0"')),
        lambda state: next(state.parent.glob("*.xml")).write_text(junit(test_other="pass")),
        lambda state: next(state.parent.glob("*.xml")).unlink(),
    ],
)
def test_damaged_state_is_refused_and_recorded_again(recorded, damage):
    recorded.gate("run")
    damage(state_file(recorded))
    assert recorded.check().codes() == ["unreadable-state"]
    assert recorded.check("--run").verdict == "PASS"


def test_committed_state_is_not_trusted(recorded):
    recorded.gate("run")
    recorded.git("add", "--force", "gate-out/state")
    assert recorded.check().codes() == ["untrusted-evidence"] * 2


def clone(project, name):
    project.git("clone", "--quiet", ".", str(project.path.with_name(name)))
    return Project(project.path.with_name(name), init=False)


def test_plan_run_and_check_on_separate_machines(recorded):
    plan = recorded.action({"command": "plan"})
    assert (plan.outputs.keys(), plan.outputs["any"]) == ({"matrix", "any"}, "true")
    judge = clone(recorded, "judge")
    for job in json.loads(plan.outputs["matrix"])["include"]:
        assert judge.action().outputs["verdict"] == "ERROR"
        machine = clone(recorded, job["suite"])
        assert machine.action({"command": "run", **job}).outputs == {}
        shutil.copytree(machine.path / "gate-out/state", judge.path / f"gate-out/artifact-{job['suite']}")
    run = judge.action()
    assert (run.outputs["verdict"], run.metrics()["total"]) == ("PASS", 2)


def test_one_red_machine_is_enough(project):
    project.commit({"gate.yml": config({"command": "exit $CODE", "retries": 0})})
    for code in "010":
        project.gate("run", "--out", f"gate-out/{os.urandom(4).hex()}", env={"CODE": code})
    assert project.check().verdict == "BLOCK"


def test_documentation_plans_and_runs_nothing(recorded, tally):
    recorded.branch()
    recorded.commit({"README.md": "new"})
    assert recorded.action({"command": "plan", "base": "main"}).outputs == {"matrix": '{"include": []}', "any": "false"}
    assert (recorded.check("--run", "--base", "main").verdict, tally.runs()) == ("SKIP", [])


def test_state_that_names_the_head_lets_another_checkout_judge(recorded):
    base = recorded.git("rev-parse", "HEAD")
    trusted = clone(recorded, "trusted")
    recorded.branch()
    head = recorded.commit({"api.txt": junit(test_a="fail")})
    recorded.action({"command": "run"}, "pull_request", pull_request(base, head))
    shutil.copytree(recorded.path / "gate-out/state", trusted.path / "gate-out/state")
    payload = {"workflow_run": {"head_sha": head, "pull_requests": []}, "repository": {"default_branch": "main"}}
    run = trusted.action({}, "workflow_run", payload)
    assert (run.verdict, run.report["commit"], run.codes()) == ("BLOCK", head, ["new-failure"])
    payload["workflow_run"]["head_sha"] = recorded.commit()
    assert trusted.action({}, "workflow_run", payload).verdict == "ERROR"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(pid):
    status = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return bool(status) and not status.startswith("Z")


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
@pytest.mark.parametrize("ending", ["timeout", "SIGINT", "SIGTERM", "SIGKILL"])
def test_however_a_run_ends_nothing_is_disturbed_or_left(project, tmp_path, ending):
    pid_file, temporary = tmp_path / "pid", tmp_path / "temporary"
    temporary.mkdir()
    # It fails at the head, and hangs at the base with a child that ignores SIGTERM.
    command = "test -f new.py && exit 1; (trap '' TERM; sleep 300) & "
    command += f"echo $! > {pid_file}.new; mv {pid_file}.new {pid_file}; wait"
    project.commit(
        {"gate.yml": config({"command": command, "timeout": 1 if ending == "timeout" else 200}), "cart.py": ""}
    )
    project.branch()
    project.commit({"new.py": ""})
    project.write({"cart.py": "stashed"})
    project.git("stash")
    project.write({"cart.py": "staged"})
    project.git("add", "cart.py")
    project.write({"cart.py": "edited", "untracked.py": ""})

    def checkout():
        inside = (path for path in project.path.rglob("*") if path.is_file() and "gate-out" not in path.parts)
        return {path: path.read_bytes() for path in inside}

    before, env = checkout(), {"TMPDIR": str(temporary)}
    restore_sigint = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    gate = subprocess.Popen(
        [*GATE, "run", "--base", "main"], cwd=project.path, env=project.env | env, preexec_fn=restore_sigint
    )
    wait_until(pid_file.exists)
    if ending != "timeout":
        gate.send_signal(getattr(signal, ending))
    assert gate.wait(60) == {"timeout": 0, "SIGKILL": -9}.get(ending, 2)
    wait_until(lambda: not is_alive(pid_file.read_text().strip()))
    assert project.check("--base", "main").verdict != "PASS"
    if ending == "SIGKILL":
        assert list(temporary.iterdir())
        project.gate("run", env=env)
    assert (checkout(), list(Path(temporary).iterdir())) == (before, [])


def test_state_is_stale_against_another_base(recorded):
    recorded.commit({"cart.py": "1"})
    recorded.commit({"cart.py": "2"})
    recorded.gate("run", "--base", "HEAD~1")
    assert [recorded.check("--base", base).verdict for base in ("HEAD~1", "HEAD~2")] == ["PASS", "ERROR"]


def test_an_edit_inside_a_submodule_makes_state_stale(recorded, tmp_path):
    Project(tmp_path / "library").commit({"rates.py": "1"})
    recorded.git("-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "library"))
    recorded.commit()
    recorded.write({"library/rates.py": "2"})
    recorded.gate("run")
    assert recorded.check().verdict == "PASS"
    recorded.write({"library/rates.py": "3"})
    assert recorded.check().codes("error") == ["stale-state"] * 2


def test_two_runs_in_one_checkout_wait_for_each_other(project):
    project.commit({"gate.yml": config({"command": "mkdir .git/busy && sleep 0.5 && rmdir .git/busy", "retries": 0})})
    runs = [subprocess.Popen([*GATE, "check", "--run"], cwd=project.path, env=project.env) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
