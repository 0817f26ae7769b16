"""A depth-1 checkout of a private repository that kept no credentials."""

import os
import shutil

import pytest

from support.coverage_reports import lcov, source
from support.fake_github import TOKEN
from support.fake_github.git_host import CREDENTIAL, git_host
from support.project import Project, pull_request
from support.suites import config

MAIN = {"ref": "refs/heads/main", "repository": {"default_branch": "main"}}


class Private:
    """A forced push has replaced `before` with `head`, whose new file no test covers."""

    def __init__(self, project, host, github):
        self.host = host
        self.api = {name: value for name, value in github.env.items() if name.endswith("URL")}
        self.root = project.commit({"cart.py": source(1)})
        self.before = project.commit({"notes.md": ""})
        project.git("reset", "--quiet", "--hard", self.root)
        self.head = project.commit({"tax.py": source(2, start=5)})
        project.git("clone", "--quiet", "--depth=1", project.path.as_uri(), "../workspace")
        self.clone = Project(project.path.with_name("workspace"), init=False)
        self.clone.git("remote", "set-url", "origin", f"{host.url}/acme/shop")
        self.clone.write({"lcov.info": lcov({"cart.py": "+", "tax.py": "--"})})

    def judge(self, event="push", payload=None, env=None, **inputs):
        inputs = {"coverage": "lcov.info", "patch": "90", "only": "coverage", "token": TOKEN} | inputs
        payload = payload or {"before": self.before, "forced": True, **MAIN}
        env = {"GITHUB_SERVER_URL": self.host.url, "no_proxy": "127.0.0.1", **self.api} | (env or {})
        return self.clone.action(inputs, event, payload, env)


@pytest.fixture
def private(project, github):
    with git_host(project) as host:
        yield Private(project, host, github)


def test_a_forced_push_is_judged_against_the_commit_that_it_replaced(private):
    run = private.judge()
    assert (run.report["base"], run.codes("error")) == (private.before, ["patch-coverage"])


def test_a_base_that_would_fall_back_to_the_push_itself_is_an_error(private):
    run = private.judge(token="")
    assert (run.verdict, run.codes()) == ("ERROR", ["unknown-base"])
    assert private.judge(base=private.root).codes("error") == ["patch-coverage"]


def test_the_push_that_creates_the_default_branch_has_no_base_but_a_new_tag_has(private):
    created = {"before": "0" * 40, **MAIN}
    run = private.judge(payload=created)
    assert (run.verdict, run.report["base"]) == ("ERROR", None)
    assert private.judge(payload=created | {"ref": "refs/tags/v1"}).report["base"] == private.head


def test_a_named_branch_is_fetched_and_leaves_no_ref(private, project):
    project.git("branch", "stable", private.before)
    refs = private.clone.git("for-each-ref")
    assert private.judge("workflow_dispatch", MAIN, base="stable").report["base"] == private.before
    assert private.clone.git("for-each-ref") == refs


def test_only_git_fetch_is_given_the_token_and_nothing_keeps_it(private, project, tmp_path):
    project.git("branch", "stable", private.before)
    spy = f'#!/bin/sh\necho "$* $(env | grep -c -e {CREDENTIAL[:-4]} -e {TOKEN[:-4]})" >> {tmp_path}/calls\n'
    hook = ".git/hooks/reference-transaction"
    Project(tmp_path, init=False).write({"bin/git": f'{spy}exec {shutil.which("git")} "$@"\n'})
    private.clone.write({hook: spy, "gate.yml": config({"command": "env > seen; cat .git/config >> seen"})})
    for program in (tmp_path / "bin/git", private.clone.path / hook):
        program.chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{project.env['PATH']}", "GIT_TRACE_REDACT": "0"}
    env["GIT_TRACE_CURL"] = str(private.clone.path / "trace")
    run = private.judge("workflow_dispatch", MAIN, env, base="stable", run="true", only="tests")
    calls = (tmp_path / "calls").read_text().splitlines()
    assert {" fetch " in call for call in calls if not call.endswith(" 0")} == {True}
    files = "".join(path.read_text("latin-1") for path in private.clone.path.rglob("*") if path.is_file())
    written = "".join((*calls, files, run.stdout, run.stderr, run.summary))
    assert (run.verdict, TOKEN in written, CREDENTIAL in written) == ("PASS", False, False)


def test_the_token_goes_to_no_other_host_even_by_a_redirect(private, project):
    with git_host(project) as other:
        private.host.moved_to = other.url
        assert private.judge().verdict == "ERROR"
        private.clone.git("remote", "set-url", "origin", f"{other.url}/acme/shop")
        assert private.judge().verdict == "ERROR"
    assert other.credentials == []


@pytest.mark.parametrize(("kept", "token"), [(CREDENTIAL, "another-token"), ("ZXhwaXJlZA==", TOKEN)])
def test_credentials_that_the_checkout_kept_come_first_and_are_never_sent_with_the_token(private, kept, token):
    private.clone.git("config", f"http.{private.host.url}/.extraheader", f"AUTHORIZATION: basic {kept}")
    assert private.judge(token=token).report["base"] == private.before


def test_the_state_of_a_forks_commit_is_judged_from_the_default_branch(private, project):
    base = project.commit({"gate.yml": config({"command": "true"})})
    private.clone.git("fetch", "--quiet", "--depth=1", project.path.as_uri(), "+main:refs/remotes/origin/main")
    private.clone.git("checkout", "--quiet", base)
    project.branch()
    head = [project.commit({"cart.py": source(lines)}) for lines in (2, 3)][-1]
    project.action({"command": "run"}, "pull_request", pull_request(base, head))
    shutil.copytree(project.path / "gate-out/state", private.clone.path / "gate-out/state")
    payload = MAIN | {"workflow_run": {"head_sha": head, "pull_requests": []}}
    run = private.judge("workflow_run", payload, coverage="", patch="", only="tests")
    assert (run.verdict, run.report["commit"]) == ("PASS", head)
