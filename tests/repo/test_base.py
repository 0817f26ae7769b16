"""Finding the base from each workflow event, in the depth-1 checkout that Actions makes by default."""

import os
import shutil

import pytest

from support.project import Project, pull_request
from support.reports import junit

INPUTS = {"tests": "junit.xml"}


class Remote:
    """main: root, fork, tip. feature: one, two, from fork. `merge` is GitHub's test merge commit."""

    def __init__(self, project):
        self.project = project
        project.git("config", "uploadpack.allowAnySHA1InWant", "true")
        project.commit({"gate.yml": "posture: blocking\n"})
        self.fork = project.commit({"cart.py": ""})
        project.branch()
        self.one = project.commit({"gate.yml": "posture: advisory\n"})
        self.two = project.commit({"tax.py": ""})
        project.git("checkout", "--quiet", "main")
        self.tip = project.commit({"other.py": ""})
        project.branch("merge")
        project.git("merge", "--quiet", "--no-ff", "feature")
        self.merge = project.git("rev-parse", "HEAD")

    def checkout(self, commit):
        clone = Project(self.project.path.with_name("workspace"))
        clone.git("remote", "add", "origin", f"file://{self.project.path}")
        clone.git("fetch", "--quiet", "--depth=1", "origin", commit)
        clone.git("checkout", "--quiet", commit)
        clone.write({"junit.xml": junit(test_a="fail")})
        return clone


@pytest.fixture
def remote(project):
    return Remote(project)


def test_a_test_merge_commit_is_judged_against_its_first_parent(remote):
    clone = remote.checkout(remote.merge)
    before = clone.git("for-each-ref"), (clone.path / ".git/index").read_bytes()
    run = clone.action(INPUTS, "pull_request", pull_request(remote.fork, remote.two))
    assert (run.code, run.report["base"], run.report["commit"]) == (1, remote.tip, remote.merge)
    assert (clone.git("for-each-ref"), (clone.path / ".git/index").read_bytes()) == before


@pytest.mark.parametrize("event", ["pull_request", "pull_request_target"])
def test_a_checkout_of_the_head_is_deepened_to_the_merge_base(remote, event):
    clone = remote.checkout(remote.two)
    run = clone.action(INPUTS, event, pull_request(remote.tip, remote.two))
    assert (run.code, run.report["base"], clone.git("merge-base", remote.tip, "HEAD")) == (1, remote.tip, remote.fork)


def test_push_and_merge_group(remote):
    clone = remote.checkout(remote.merge)
    group = {"merge_group": {"base_sha": remote.tip, "head_sha": remote.merge}}
    assert clone.action(INPUTS, "merge_group", group).report["base"] == remote.tip
    assert clone.action(INPUTS, "push", {"before": remote.fork, "after": remote.merge}).report["base"] == remote.fork


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("push", {"before": "0" * 40}),
        ("push", {"before": "1" * 40, "forced": True}),
        ("workflow_dispatch", {}),
        ("schedule", {}),
    ],
)
def test_without_a_base_of_its_own_an_event_uses_the_default_branch(remote, event, payload):
    run = remote.checkout(remote.two).action(INPUTS, event, payload | {"repository": {"default_branch": "main"}})
    assert (run.code, run.report["base"]) == (1, remote.tip)


@pytest.mark.parametrize("base", ["main", "origin/main", "HEAD~2"])
def test_a_named_base_is_fetched(remote, base):
    run = remote.checkout(remote.two).action(INPUTS | {"base": base})
    assert run.report["base"] == (remote.fork if "~" in base else remote.tip)


@pytest.mark.parametrize("event", ["pull_request_target", "workflow_run", "issue_comment"])
def test_the_default_branch_cannot_answer_for_a_pull_request(remote, event):
    clone = remote.checkout(remote.tip)
    clone.write({"junit.xml": junit(test_a="pass")})
    payload = pull_request(remote.tip, remote.two) | {"workflow_run": {"head_sha": remote.two, "pull_requests": []}}
    run = clone.action(INPUTS, event, payload)
    assert (run.outputs["verdict"], run.codes("error")) == ("ERROR", ["head-not-checked-out"])


def test_a_commit_made_in_the_job_is_deepened_from_what_the_remote_has(remote):
    clone = remote.checkout(remote.merge)
    local = clone.commit({"sample.py": ""})
    run = clone.action(INPUTS | {"base": "HEAD"}, "pull_request", pull_request(remote.tip, remote.two))
    assert (run.codes("error"), run.report["commit"]) == (["new-failure"], local)


def test_workflow_run_takes_the_pull_request_of_this_repository_and_commit(remote):
    def pull(base, into=1, head=remote.two):
        sides = {"base": {"sha": base, "ref": "main", "repo": {"id": into}}, "head": {"sha": head, "repo": {"id": 1}}}
        return {"number": 7, **sides}

    listed = [pull(remote.one, into=2), pull(remote.one, head=remote.merge), pull(remote.fork)]
    run = {"head_sha": remote.two, "head_repository": {"id": 1}, "pull_requests": listed}
    payload = {"workflow_run": run, "repository": {"id": 1, "default_branch": "main"}}
    clone = remote.checkout(remote.two)
    assert clone.action(INPUTS, "workflow_run", payload).report["base"] == remote.fork
    listed.pop()
    assert clone.action(INPUTS, "workflow_run", payload).report["base"] == remote.tip


def behind_git(tmp_path, script):
    """A PATH on which this shell script runs before every git command."""
    Project(tmp_path, init=False).write({"bin/git": f'#!/bin/bash\n{script}\nexec {shutil.which("git")} "$@"\n'})
    (tmp_path / "bin/git").chmod(0o755)
    return {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def test_another_users_checkout_is_read_by_a_git_that_ignores_safe_directory_as_an_argument(remote, tmp_path):
    env = behind_git(tmp_path, 'set -- "${@/safe.directory/ignored.key}"') | {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert remote.checkout(remote.two).action(INPUTS, env=env).codes("error") == ["new-failure"]


def test_a_git_failure_names_its_command(project, tmp_path):
    project.commit({"gate.yml": "suites: [{name: unit, command: exit 1, retries: 0}]"})
    project.write({"cart.py": ""})
    run = project.check("--run", "--base", "main", env=behind_git(tmp_path, '[[ "$*" = *" checkout "* ]] && exit 1'))
    assert "`git checkout` failed" in run.finding("new-failure")["fix"]


def test_a_commit_that_cannot_be_fetched_says_what_to_add(remote):
    clone = remote.checkout(remote.merge)
    clone.git("remote", "set-url", "origin", str(clone.path / "gone"))
    run = clone.action(INPUTS, "pull_request", pull_request(remote.tip, remote.two))
    assert run.outputs["verdict"] == "ERROR"
    assert "fetch-depth: 0" in run.summary


@pytest.mark.parametrize(
    "payload", ["", "{", "[]", "{}", '{"pull_request": {"base": {"sha": "--upload-pack=x"}, "head": {}}}']
)
def test_a_bad_event_file(project, payload):
    project.write({"junit.xml": junit(test_a="pass")})
    run = project.action(INPUTS, "pull_request", payload or " ")
    assert (run.code, run.outputs["verdict"], run.codes()) == (2, "ERROR", ["bad-event"])
    assert "event_path" in run.summary


def test_a_laptop_uses_the_remotes_default_branch(remote, tmp_path):
    remote.project.git("checkout", "--quiet", "main")
    remote.project.git("clone", "--quiet", ".", str(tmp_path / "laptop"))
    laptop = Project(tmp_path / "laptop", init=False)
    laptop.git("checkout", "--quiet", "feature")
    laptop.write({"junit.xml": junit(test_a="fail")})
    run = laptop.check()
    assert (run.code, run.report["base"], laptop.git("status", "--porcelain")) == (1, remote.tip, "?? junit.xml")


def test_reports_can_be_judged_outside_a_repository(tmp_path):
    folder = Project(tmp_path, init=False)
    folder.write({"junit.xml": junit(test_a="pass")})
    assert (folder.check().verdict, folder.check("--base", "main").codes()) == ("PASS", ["no-repository"])
