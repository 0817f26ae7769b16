"""The recipe in examples/hooks, driven as an agent's harness drives a stop hook."""

import json
import subprocess

import pytest

from support.project import ROOT
from support.runners import RUNNERS
from support.suites import config

HOOKS = ROOT / "examples/hooks"
PYTHON = RUNNERS["pytest"]
# A suite that starts at once, for the tests that need many rounds.
QUICK = {"command": "grep -q good state", "retries": 0}


@pytest.fixture
def turn(project, tmp_path):
    """Let a scripted agent make its edits, one for each try at stopping. Returns what it and the person were told."""
    [[hook]] = (entry["hooks"] for entry in json.loads((HOOKS / "settings.json").read_text())["hooks"]["Stop"])
    project.commit({".claude/gate_stop.py": (HOOKS / "gate_stop.py").read_text()})

    def run(*edits, **env):
        feedback = []
        env = project.env | {"CLAUDE_PROJECT_DIR": str(project.path), "TMPDIR": str(tmp_path)} | env
        for attempt in range(10):
            project.write(edits[attempt] if edits[attempt:] else {})
            event = {"session_id": "a/1", "cwd": str(tmp_path), "stop_hook_active": attempt > 0}
            done = subprocess.run(
                hook["command"],
                shell=True,
                cwd=tmp_path,
                env=env,
                input=json.dumps(event),
                capture_output=True,
                text=True,
            )
            if done.returncode != 2:
                assert done.returncode == 0, done.stderr
                return feedback, json.loads(done.stdout)["systemMessage"]
            feedback.append(done.stderr)
        pytest.fail("the agent is never allowed to stop")

    return run


def start(project, files):
    project.commit(files)
    project.branch()


def test_an_agent_is_sent_back_until_it_fixes_the_code(project, turn):
    start(project, PYTHON.project(project, {"cart": {"strict": 1}}, retries=0))
    test = PYTHON.tests.format("cart")
    feedback, message = turn(
        {"cart.py": PYTHON.code(2)},
        {test: PYTHON.test_file(strict=9)},
        {"cart.py": PYTHON.code(0), test: PYTHON.test_file(strict=1)},
    )
    failed, weakened = feedback
    assert ("new-failure" in failed, "Reproduce: " in failed, "test-weakened" in weakened) == (True, True, True)
    assert message.startswith("Gate: PASS")


def test_an_agent_that_never_passes_stops_and_the_person_is_told(project, turn):
    start(project, {"gate.yml": config(QUICK, posture="advisory"), "state": "good"})
    feedback, message = turn({"state": "bad"})
    assert (len(feedback), message[:11], "has not passed" in message) == (5, "Gate: BLOCK", True)
    assert len(turn({}, {"state": "good"})[0]) == 1  # the next turn counts afresh


@pytest.mark.parametrize(
    ("command", "env", "cause"),
    [
        ("no-such-runner", {}, "could not start"),
        ("true", {"PATH": "/usr/bin:/bin"}, "gate could not start"),
        ("sleep 60", {"GATE_STOP_SECONDS": "0.05"}, "did not finish"),
    ],
)
def test_an_error_reaches_the_agent_and_the_person(project, turn, command, env, cause):
    start(project, {"gate.yml": config({"command": command})})
    feedback, message = turn({"cart.py": "RATE = 2\n"}, **env)
    assert (cause in feedback[0], cause in message, message[:11]) == (True, True, "Gate: ERROR")
