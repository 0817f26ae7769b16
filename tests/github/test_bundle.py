import subprocess
import time

import pytest

from support.fake_github import ago
from support.project import Project, pull_request
from support.reports import junit

CRITERION = "## Acceptance Criteria\n- [ ] The total is shown [type:manual]\n"
INPUTS = {"tests": "junit.xml", "baseline": "none", "criteria": "issues"}


class Staging:
    """A staging branch that pull requests are merged into, and its release, pull request 900."""

    def __init__(self, project, github):
        self.project, self.github = project, github
        self.base = self.tip = project.commit({"cart.py": "1\n", ".gitignore": "*.xml\n"})
        project.branch("staging")
        self._script, self._pulls, self._marks, self._ids = [], [], 0, {}

    def commit(self, message, *parents, days_ago=0):
        """Commits are made in one go, by `finish`; until then they are marks."""
        self._marks += 1
        first, *others = parents or [self.tip]
        when = int(time.time()) - days_ago * 86_400
        lines = ["commit refs/heads/made", f"mark :{self._marks}", f"committer Dev <dev@example.com> {when} +0000"]
        lines += ["data <<END", message, "END", f"from {first}", *(f"merge {other}" for other in others)]
        self._script.append("\n".join([*lines, "M 644 inline cart.py", "data <<END", str(self._marks), "END", ""]))
        if not parents:
            self.tip = f":{self._marks}"
        return f":{self._marks}"

    def land(self, number, method, body="", size=1, message="Work", days_ago=0, **fields):
        start = self.tip
        inner = [self.commit(message, days_ago=days_ago) for _ in range(size if method != "squash" else 0)]
        if method == "merge":
            self.tip = self.commit(f"Merge pull request #{number} from acme/work", start, self.tip)
        elif method == "squash":
            self.commit(f"Work (#{number})\n\n{message}")
        self._pulls.append((number, body, self.tip, inner, fields))

    def finish(self, body=""):
        marks = self.project.path.parent / "marks"
        command = ["git", "fast-import", "--quiet", "--force", f"--export-marks={marks}"]
        subprocess.run(
            command, input="\n".join(self._script).encode(), cwd=self.project.path, env=self.project.env, check=True
        )
        self._ids = ids = dict(line.split() for line in marks.read_text().splitlines())
        for number, text, merge, inner, fields in self._pulls:
            self.github.pull(number, text, merge=ids[merge], commits=map(ids.get, inner), base="staging", **fields)
        self.tip = ids[self.tip]
        self.project.git("reset", "--quiet", "--hard", self.tip)
        self.github.pull(900, body, head=self.tip, commits=ids.values(), branch="staging")
        self._script, self._pulls = [], []
        self.project.write({"junit.xml": junit(test_add="pass")})

    def judge(self, project=None, **inputs):
        payload = pull_request(self.base, self.tip, 900)
        payload["pull_request"]["head"]["ref"] = "staging"
        return (project or self.project).action(INPUTS | inputs, "pull_request", payload, self.github.env)


@pytest.fixture
def staging(project, github):
    for number in range(1, 10):
        github.issue(number, CRITERION)
    return Staging(project, github)


def pulls(run):
    return [pull["number"] for pull in run.report["bundle"]["pulls"]]


def issues(run):
    return {issue["number"]: issue["pulls"] for issue in run.report["bundle"]["issues"]}


def test_a_release_holds_merged_squashed_and_rebased_pull_requests_and_what_they_close(staging, github):
    staging.land(11, "merge", "Closes #1, closes other/repo#7, fixes #12", size=2, title="Add <b>@totals")
    staging.land(12, "squash", linked=[2, ("other/repo", 8)])
    staging.land(13, "rebase", size=3, message="Work\n\nFixes #3")
    staging.commit("Hotfix (#9)\n\nResolves #4")
    staging.finish("Closes #5")
    github.pull(14, "Closes #6", merge="e" * 40)
    run = staging.judge()
    assert (pulls(run), run.report["bundle"]["own"]) == ([11, 12, 13], 900)
    assert issues(run) == {1: [11], 2: [12], 3: [13], 4: [], 5: [900]}
    assert "3 pull requests, closing 5 issues" in run.summary
    assert "Add &lt;b&gt;@\u2060totals" in run.summary


def test_an_ordinary_pull_request_is_its_own_bundle_with_its_live_description(staging):
    staging.commit("Work\n\nFixes #2")
    staging.finish("Closes #1")
    run = staging.judge()
    assert (pulls(run), issues(run)) == ([900], {1: [900], 2: [900]})


@pytest.mark.parametrize("back_merged", [False, True])
@pytest.mark.parametrize("shallow", [False, True])
def test_what_an_earlier_squashed_release_shipped_is_left_out(staging, github, project, back_merged, shallow):
    staging.land(11, "squash", "Closes #1")
    staging.commit("Direct\n\nFixes #2")
    staging.finish()
    release = project.git("commit-tree", "-p", staging.base, "-m", "Release (#800)", "HEAD^{tree}")
    github.pull(800, head=staging.tip, merge=release, branch="staging")
    project.git("branch", "--force", "main", release)
    staging.base = release
    if back_merged:
        staging.tip = staging.commit("Merge main", staging.tip, release)
    staging.land(12, "squash", "Closes #3")
    staging.finish()
    if shallow:
        project.git("clone", "--quiet", "--depth=1", "--branch=staging", project.path.as_uri(), "../clone")
        project = Project(project.path.parent / "clone", init=False)
        project.write({"junit.xml": junit(test_add="pass")})
    run = staging.judge(project)
    assert (pulls(run), issues(run)) == ([12], {3: [12]})


@pytest.mark.parametrize(("method", "size"), [("squash", 1), ("merge", 5), ("rebase", 5)])
def test_two_hundred_pull_requests_and_issues_cost_at_most_twelve_requests(staging, github, method, size):
    for number in range(1001, 1201):
        github.issue(number + 1000, CRITERION)
        staging.land(number, method, f"Closes #{number + 1000}", size)
    staging.finish()
    for number in range(3000, 5000):
        github.pull(number, merge=f"{number:040x}", updated_at=ago(days=30))
    run = staging.judge()
    assert issues(run) == {number + 1000: [number] for number in range(1001, 1201)}
    assert pulls(run) == list(range(1001, 1201))
    assert len(github.requests) <= 12


def test_an_old_pull_request_is_found_in_a_repository_too_busy_to_list(staging, github):
    staging.land(11, "rebase", size=250, days_ago=20, updated_at=ago(days=19))
    staging.finish()
    for number in range(3000, 3500):
        github.pull(number, merge=f"{number:040x}")
    assert pulls(staging.judge()) == [11]


def test_more_than_a_hundred_links_and_pull_requests_of_one_commit(staging, github):
    staging.land(11, "rebase", linked=[github.issue(number).number for number in range(2000, 2130)])
    staging.finish()
    github.pulls = {number: github.pull(number, head=staging.tip) for number in range(300, 420)} | github.pulls
    run = staging.judge()
    assert (pulls(run), len(issues(run))) == ([11], 130)


def test_a_cherry_picked_pull_request_ships_and_one_that_the_base_has_does_not(staging, github):
    github.pull(11, "Closes #1", merge="e" * 40, base="develop")
    github.pull(12, "Closes #2", merge=staging.base)
    staging.commit("Work (#11)")
    staging.commit("Answer the review (#12)")
    staging.finish()
    assert issues(staging.judge()) == {1: [11]}


@pytest.mark.parametrize("scope", ["issues", "pull-requests"])
def test_a_missing_permission_is_an_error_that_names_it_when_the_verdict_needs_the_bundle(staging, github, scope):
    staging.land(11, "squash", linked=[1])
    staging.finish()
    del github.grants[scope]
    run = staging.judge()
    assert run.verdict == "ERROR"
    assert f"`{scope}: read`" in run.finding("github-refused")["message"]
    unneeded = staging.judge(criteria="")
    assert (unneeded.verdict, unneeded.codes()) == ("PASS", ["bundle-unknown"])


def test_an_outage_is_an_error_only_when_the_verdict_needs_the_bundle(staging, github):
    staging.land(11, "squash", "Closes #1")
    staging.finish()
    github.fail("issueOrPullRequest", 502)
    assert staging.judge().codes("error") == ["github-unavailable"]
    assert staging.judge(criteria="").verdict == "PASS"


def test_without_a_token_the_bundle_is_an_error_and_not_empty(staging, project):
    staging.land(11, "squash", "Closes #1")
    staging.finish()
    run = project.check("--tests", "junit.xml", "--criteria", "issues", "--base", "main")
    assert run.codes("error") == ["github-no-token"]


def test_prs_replaces_the_commits(staging):
    staging.land(11, "squash", "Closes #1")
    staging.land(12, "squash", "Closes #2", messages=["Work"] * 110 + ["Fixes #3"])
    staging.finish()
    assert issues(staging.judge(prs="#12,12")) == {2: [12], 3: [12]}
    assert "#77" in staging.judge(prs="12 77").finding("github-not-found")["message"]
    for criteria in ("issues", ""):
        assert staging.judge(prs="12-15", criteria=criteria).codes("error") == ["bad-option"]


def test_a_laptop_finds_the_pull_request_of_its_branch_even_ahead_of_what_was_pushed(staging, project, github):
    staging.commit("Work")
    staging.finish("Closes #1")
    github.pull(5, "Closes #2", branch="staging", fork=True)
    project.commit(message="More")
    run = project.check("--tests", "junit.xml", "--criteria", "issues", "--base", "main", env=github.env)
    assert issues(run) == {1: [900]}


def test_a_push_and_a_queue_find_their_pull_request(staging, project, github):
    staging.land(11, "rebase", "Closes #1", size=2, message="Follow up (#12)")
    staging.finish()
    github.pull(12, "Closes #2", merge=staging.base)
    push = {"before": staging.base, "ref": "refs/heads/staging"}
    assert issues(project.action(INPUTS, "push", push, github.env)) == {1: [11]}
    github.pull(11, "Closes #3")
    group = {
        "base_sha": staging.base,
        "head_sha": staging.tip,
        "head_ref": f"gh-readonly-queue/main/pr-11-{staging.base}",
    }
    assert issues(project.action(INPUTS, "merge_group", {"merge_group": group}, github.env)) == {3: [11]}


def test_blame_names_a_rebased_pull_request_that_no_subject_shows(project, github):
    suite = "suites: [{name: unit, command: 'grep -q good cart.py', retries: 0}]\n"
    project.commit({"gate.yml": suite, "cart.py": "good\n"})
    project.branch("staging")
    culprit, head = project.commit({"cart.py": "bad\n"}), project.commit({"tax.py": "1\n"})
    github.pull(900, head=head, commits=[culprit], branch="staging")
    github.pull(11, merge=head, commits=[culprit], base="staging")
    run = project.check("--run", "--blame", "--base", "main", env=github.env)
    assert run.finding("new-failure")["culprit"] == {"commit": culprit, "pr": 11}


def test_a_workflow_run_finds_a_forks_pull_request_by_its_commit(staging, project, github):
    staging.commit("Work")
    staging.finish("Closes #1")
    github.pulls[900].fork = True
    github.pull(5, "Closes #2", branch="staging")
    payload = {"workflow_run": {"head_sha": staging.tip, "head_branch": "staging", "pull_requests": []}}
    assert issues(project.action(INPUTS | {"base": "main"}, "workflow_run", payload, github.env)) == {1: [900]}


def revert(staging, commit, files=None):
    """With `files`, the commit has the message of a revert and those edits."""
    if files is None:
        staging.project.git("revert", "--no-commit", "--mainline=1", commit)
    staging.tip = staging.project.commit(files, f'Revert "Fixes #2"\n\nThis reverts commit {commit}.')
    staging.project.write({"junit.xml": junit(test_add="pass")})
    return staging.judge()


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_a_reverted_pull_request_leaves_the_bundle_until_its_revert_is_reverted(staging, method):
    staging.land(12, "squash", "Closes #3")
    staging.land(11, method, "Closes #1", message="Fixes #2")
    staging.finish()
    run = revert(staging, staging.tip)
    assert (pulls(run), issues(run), run.findings("revert-inexact")) == ([12], {3: [12]}, [])
    assert issues(revert(staging, staging.tip)) == {1: [11], 2: [11], 3: [12]}


@pytest.mark.parametrize("files", [{}, {"other.py": "1\n"}])
def test_a_revert_in_name_only_takes_nothing_out(staging, files):
    staging.land(12, "squash")
    staging.land(11, "squash", "Closes #1", message="Fixes #2")
    staging.commit("Hotfix\n\nFixes #3")
    staging.finish()
    hotfix = staging.tip
    revert(staging, staging.project.git("rev-parse", "HEAD^"), files)
    assert issues(revert(staging, hotfix, {})) == {1: [11], 2: [11], 3: [900]}


def test_a_revert_that_is_not_the_exact_inverse_is_for_review(staging):
    staging.land(12, "squash")
    staging.land(11, "squash", "Closes #1")
    staging.finish()
    run = revert(staging, staging.tip, {"cart.py": "resolved\n"})
    assert (pulls(run), run.subjects("revert-inexact"), run.report["needs_review"]) == ([12], ["#11"], True)


def test_a_pull_request_that_is_partly_reverted_stays(staging):
    staging.land(12, "squash")
    staging.land(11, "rebase", "Closes #1", size=2, messages=["Work"] * 2)
    staging.finish()
    assert issues(revert(staging, staging.tip)) == {1: [11]}


@pytest.mark.parametrize(("cart", "shipping"), [("1\n", [12]), (None, [11, 12])])
def test_the_revert_button_is_known_by_its_description_and_its_diff(staging, github, cart, shipping):
    staging.land(11, "rebase", "Closes #1", size=2, message="Fixes #2", messages=["Fixes #2"] * 2)
    staging.finish()
    staging.tip = staging.project.commit(cart and {"cart.py": cart}, "Undo it (#12)")
    github.pull(12, "Reverts acme/shop#11", merge=staging.tip, base="staging")
    staging.project.write({"junit.xml": junit(test_add="pass")})
    run = staging.judge()
    assert (pulls(run), list(issues(run))) == (shipping, [] if cart else [1, 2])


def test_an_issue_in_another_repository_of_the_owner_is_for_review(staging):
    staging.land(11, "squash", "Closes acme/tracker#4. The release notes say: fixes vendor/library#5")
    staging.finish()
    run = staging.judge()
    assert (run.subjects("issue-elsewhere"), run.report["needs_review"]) == (["acme/tracker#4"], True)
    assert not staging.judge(criteria="").findings("issue-elsewhere")
