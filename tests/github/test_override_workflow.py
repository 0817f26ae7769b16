"""The step of examples/workflows/override.yml, run by bash as a runner would."""

import shutil
import subprocess

import pytest
import yaml

from support.fake_github import TOKEN, ago
from support.fake_github.published import require
from support.project import ROOT


@pytest.fixture
def comment_by(review, github):
    require(all(map(shutil.which, ("bash", "curl", "jq"))), "needs bash, curl and jq")
    (step,) = yaml.safe_load((ROOT / "examples/workflows/override.yml").read_bytes())["jobs"]["rerun"]["steps"]

    def run_step(login):
        env = review.project.env | github.env | step["env"] | {"TOKEN": TOKEN, "PULL": "7", "LOGIN": login}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, env=env, capture_output=True, timeout=60).returncode

    return run_step


def test_a_maintainers_comment_reruns_the_heads_last_failed_run_which_then_passes(review, github, comment_by):
    failed = {"workflow": "gate", "conclusion": "failure"}
    runs = [
        github.run(review.head, "pull_request", **failed, created_at=ago(days=1)),
        github.run(review.head, "pull_request", **failed),
        github.run(review.head, "pull_request", **failed | {"workflow": "lint"}),
        github.run(review.base, "pull_request", **failed),
    ]
    review.paste(review.judge())
    assert (comment_by("stranger"), comment_by("maintainer")) == (0, 0)
    assert [run.reruns for run in runs] == [0, 1, 0, 0]
    assert review.judge().code == 0


def test_after_the_merge_it_reruns_the_push(review, github, comment_by):
    review.merge()
    assert comment_by("maintainer") == 0
    run = github.run(review.pull.merge, workflow="gate", conclusion="failure")
    assert (comment_by("maintainer"), run.reruns) == (0, 1)


def test_the_step_fails_when_it_cannot_list_runs(github, comment_by):
    del github.grants["actions"]
    assert comment_by("maintainer") == 1
