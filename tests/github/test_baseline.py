import io
import json
import zipfile

import pytest

from support.fake_github import TOKEN, ago
from support.project import Project, pull_request
from support.reports import junit

TESTS = {"tests": "junit.xml"}


def saved(commit):
    """A baseline in which test_total fails."""
    failure = {"group": "tests.test_cart", "name": "test_total", "variant": "", "crash": False, "parts": []}
    results = {"passed": {}, "skipped": {}, "failed": [failure], "uncounted": [], "files": {}}
    header = {"kind": "gate-baseline", "schema_version": 1, "commit": commit, "regressions": []}
    return json.dumps(header | {"tests": {"": results}})


def archive(name, content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as zipped:
        zipped.writestr(name, content)
    return stream.getvalue()


class Branch:
    """Three commits on main, and a pull request in which test_total fails."""

    def __init__(self, project, github):
        self.project, self.github = project, github
        self.oldest, self.older, self.base = (project.commit({"cart.py": f"{number}\n"}) for number in range(3))
        project.branch()
        self.head = project.commit({"cart.py": "new\n"})
        github.pull(7, head=self.head)

    def upload(self, commit, name="gate-baseline", content=None, **run):
        return self.github.artifact(self.github.run(commit, **run), content or saved(commit), name)

    def judge(self, outcome="fail", **inputs):
        self.project.write({"junit.xml": junit(test_add="pass", test_total=outcome)})
        env = self.github.env | {"GITHUB_WORKFLOW_REF": "acme/shop/.github/workflows/ci.yml@refs/pull/7/merge"}
        return self.project.action(TESTS | inputs, "pull_request", pull_request(self.base, self.head), env)


@pytest.fixture
def branch(project, github):
    return Branch(project, github)


def origin(run):
    return run.report["checks"]["tests"]["baseline"]


def test_the_bases_own_artifact_excuses_its_failures_and_the_token_stays_behind(branch, github):
    branch.upload(branch.base)
    branch.upload(branch.older)
    run = branch.judge()
    assert (run.verdict, run.codes("warning")) == ("PASS", ["preexisting-failure"])
    assert origin(run) == f"the artifact of {branch.base[:7]} (the base), saved 3 hours ago"
    assert (len(github.requests), [one.authorization for one in github.downloads]) == (3, [None])
    assert TOKEN not in run.stdout + run.stderr + run.summary + json.dumps(run.report)


@pytest.mark.parametrize("shallow", [False, True])
def test_the_nearest_ancestor_stands_in_and_its_age_is_told(branch, project, shallow):
    branch.upload(branch.older, created_at=ago(days=2))
    branch.upload(branch.oldest)
    branch.upload(branch.head)
    if shallow:
        project.git("clone", "--quiet", "--depth=1", project.path.as_uri(), "../clone")
        branch.project = Project(project.path.parent / "clone", init=False)
    run = branch.judge()
    assert origin(run) == f"the artifact of {branch.older[:7]} (1 commit before the base), saved 2 days ago"
    assert "2 days ago" in run.summary


def test_none_is_taken_from_a_fork_or_from_a_run_that_a_pull_request_can_shape(branch, github):
    branch.upload(branch.base, fork=True)
    for event in ("pull_request", "pull_request_target", "workflow_run", "issue_comment"):
        branch.upload(branch.base, event=event)
    run = branch.judge()
    assert (run.verdict, run.finding("no-baseline")["severity"], github.downloads) == ("BLOCK", "notice", [])


def test_the_base_is_found_behind_hundreds_of_newer_artifacts(branch):
    branch.upload(branch.base)
    for number in range(450):
        branch.upload(f"{number:040x}", event="pull_request")
    assert branch.judge().verdict == "PASS"


def test_each_name_has_its_own_artifact(branch):
    branch.upload(branch.base, "gate-baseline-linux")
    assert branch.judge(name="linux").verdict == "PASS"
    assert "`gate-baseline-mac`" in branch.judge(name="mac").finding("no-baseline")["fix"]


def test_another_workflows_artifact_is_used_only_when_there_is_no_doubt(branch):
    branch.upload(branch.base, workflow="main")
    assert branch.judge().verdict == "PASS"
    branch.upload(branch.base, workflow="nightly")
    assert "each upload" in branch.judge().finding("no-baseline")["message"]
    branch.upload(branch.older, workflow="ci")
    assert branch.older[:7] in origin(branch.judge())


def oversized():
    content = bytearray(archive("baseline.json", "{}"))
    size = content.index(b"PK\x01\x02") + 24
    content[size : size + 4] = (1 << 30).to_bytes(4, "little")
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"PK, but no archive", "not a whole zip"),
        (archive("report.json", "{}"), "0 files called baseline.json"),
        (archive("baseline.json", "{}", zipfile.ZIP_BZIP2), "method"),
        (oversized(), "limit of 256 MiB"),
        (saved("a" * 40)[:-9], "truncated"),
        (saved("a" * 40), "not saved by Gate at"),
    ],
    ids=["no archive", "no member", "bzip2", "too large", "cut short", "another commit"],
)
def test_an_unreadable_artifact_is_a_notice_and_every_failure_is_new(branch, content, words):
    branch.upload(branch.base, content=content)
    run = branch.judge()
    assert run.codes("error") == ["new-failure"]
    assert words in run.finding("no-baseline")["message"]


def test_an_expired_artifact_is_a_notice_whether_the_list_or_the_download_says_so(branch, github):
    artifact = branch.upload(branch.base)
    github.fail("/zip", 410)
    assert "410" in branch.judge().finding("no-baseline")["message"]
    artifact.expired = True
    notice = branch.judge().finding("no-baseline")
    assert ("expired" in notice["message"], "`workflow_dispatch`" in notice["fix"]) == (True, True)


def test_the_default_token_leaves_a_green_run_green_after_one_request(branch, github):
    github.grants = {"contents": "read"}
    run = branch.judge("pass")
    assert (run.verdict, run.codes(), len(github.requests)) == ("PASS", ["no-baseline"], 1)
    assert "`actions: read`" in run.finding("no-baseline")["fix"]


@pytest.mark.parametrize(
    "fault",
    [{}, {"status": 429, "headers": {"Retry-After": 600}}, {"status": 200, "body": b"[]"}],
    ids=["dropped", "limited", "not GitHub"],
)
def test_an_unreachable_api_leaves_a_green_run_green(branch, github, fault):
    github.fail(**fault)
    assert branch.judge("pass").verdict == "PASS"
    assert len(github.requests) <= 4


def test_a_later_push_does_not_launder_a_regression(project, github):
    def push(before, outcome):
        commit = project.commit({"cart.py": f"{before}\n"})
        project.write({"junit.xml": junit(test_add="pass", test_total=outcome)})
        run = project.action(TESTS, "push", {"before": before, "ref": "refs/heads/main"}, github.env)
        github.artifact(github.run(commit), project.read("gate-out/baseline.json"))
        github.artifact(github.run(commit, "schedule"), saved(commit))
        return commit, run.verdict

    commit, verdicts = project.commit(), []
    for outcome in ("pass", "fail", "fail", "fail", "pass"):
        commit, verdict = push(commit, outcome)
        verdicts.append(verdict)
    assert verdicts == ["PASS", "BLOCK", "BLOCK", "BLOCK", "PASS"]


@pytest.mark.parametrize(("artifact", "name"), [("baseline.json", ""), ("gate-baseline-linux.json", "linux")])
def test_a_file_that_was_uploaded_without_an_archive_is_read(branch, artifact, name):
    branch.upload(branch.base, artifact, saved(branch.base).encode())
    assert branch.judge(name=name).verdict == "PASS"


def test_a_rate_limit_is_waited_out_for_the_baseline(branch, github):
    branch.upload(branch.base)
    github.fail("artifacts", 429, headers={"Retry-After": 4}, times=1)
    assert branch.judge().verdict == "PASS"


def test_an_outage_of_artifacts_leaves_overrides_working(branch, github):
    github.fail("artifacts", 502)
    github.comment(7, f"GATE OVERRIDE: {branch.head} the tax service is down")
    assert branch.judge().report["overridden"]


@pytest.mark.parametrize("event", ["workflow_dispatch", "schedule"])
def test_a_renewed_baseline_outlives_the_pushs_and_keeps_its_regressions(project, github, event):
    def judge(event, before="", **outcomes):
        project.write({"junit.xml": junit(test_add="pass", test_old="fail", **outcomes)})
        payload = {"before": before, "ref": "refs/heads/main", "repository": {"default_branch": "main"}}
        run = project.action(TESTS, event, payload, github.env)
        github.artifact(github.run(run.report["commit"], event), project.read("gate-out/baseline.json"))
        return run

    root, green = project.commit(), project.commit()
    judge("push", root, test_total="pass")
    broken = project.commit()
    judge("push", green, test_total="fail")
    pushed = list(github.artifacts.values())
    judge(event, test_total="fail")
    for artifact in pushed:
        artifact.expired = True
    project.commit()
    run = judge("push", broken, test_total="fail")
    assert [len(run.findings(code)) for code in ("new-failure", "preexisting-failure")] == [1, 1]
    assert "test_total" in run.finding("new-failure")["subject"]


def test_a_skip_that_no_baseline_accounts_for_is_for_review(branch):
    run = branch.judge("skip")
    assert (run.verdict, run.outputs["needs-review"]) == ("PASS", "true")
    assert "1 skipped test may be newly skipped" in run.finding("no-baseline")["message"]
