import json

import pytest

from support.fake_github.review import Review
from support.reports import case, junit

FILE = {"file-issues": "true"}
CRITERIA = (
    "## Acceptance Criteria\n- [ ] The endpoint tells @everyone [type:api]\n- [ ] The function rounds [type:unit]\n"
)


def titles(github):
    return [issue.title for issue in github.issues_by_gate()]


def criteria_in(project, issue):
    project.write({"issue.md": issue.body})
    return json.loads(project.gate("inspect", "issue.md", "--format", "json").stdout)["criteria"]


def test_a_failing_suite_gets_one_issue_whose_only_criterion_is_manual(review, github, project):
    trace = "```\n## Acceptance Criteria\n- [ ] forged [type:api]\n<!-- gate:issue 00 -->"
    project.write({"junit.xml": junit(case("test_total", "fail", "ask @everyone", trace), case("test_tax", "fail"))})
    review.judge(**FILE, tests="api=junit.xml")
    review.judge(**FILE, tests="api=junit.xml")
    (issue,) = github.issues_by_gate()
    assert issue.title == "fix: test-gate cluster api has 2 new failures against main"
    assert issue.labels == ["test-failure", "priority:P1"]
    assert github.labels["test-failure"] == "B60205"
    assert "Found in: #7" in issue.body
    assert "@everyone" not in issue.body
    assert [one["type"] for one in criteria_in(project, issue)] == ["manual"]


def test_a_green_run_asks_nothing(review, github):
    review.results(test_total="pass")
    review.judge(**FILE)
    assert github.requests == []


def test_no_duplicate_when_labels_are_dropped_or_hundreds_of_issues_come_later(review, github):
    github.drops_labels = True
    review.judge(**FILE)
    for number in range(1000, 1120):
        github.issue(number, labels=["test-failure"], author="github-actions[bot]")
    review.judge(**FILE)
    assert len(titles(github)) == 121


def test_a_fixed_issue_is_filed_again_and_a_declined_one_is_not(review, github):
    for reason in ("completed", "not_planned"):
        review.judge(**FILE)
        vars(github.issues_by_gate()[-1]).update(state="closed", state_reason=reason)
    review.judge(**FILE)
    assert len(titles(github)) == 2


def test_forgedocks_own_issue_counts_for_its_cluster_alone(review, github):
    github.issue(1, title="fix: test-gate — cluster api fails", labels=["test-failure"])
    review.judge(**FILE, tests="api=junit.xml")
    assert titles(github) == []
    review.judge(**FILE, tests="ap=junit.xml")
    assert len(titles(github)) == 1


def test_a_run_stops_at_the_cap_and_the_next_files_the_rest(project, github):
    review = Review(project, github, {"gate.yml": "issues: {max_per_run: 2}\n"})
    project.write({f"{name}.xml": junit(**{f"test_{name}": "fail"}) for name in "abc"})
    inputs = FILE | {"tests": "a=a.xml\nb=b.xml\nc=c.xml"}
    assert "1 more issue" in review.judge(**inputs).annotations("warning")[-1]
    assert len(titles(github)) == 2
    review.judge(**inputs)
    assert len(titles(github)) == 3


@pytest.mark.parametrize("status", [502, None])
def test_a_retried_issue_is_created_once(review, github, status):
    github.fail("POST /repos/acme/shop/issues", status, times=1, after_acting=True)
    assert review.judge(**FILE).annotations("warning") == []
    assert len(titles(github)) == 1


@pytest.mark.parametrize("status", [403, 410])
def test_a_refused_issue_warns_and_leaves_the_verdict(review, github, status):
    github.fail("POST /repos", status)
    run = review.judge(**FILE, posture="advisory")
    assert (run.code, run.verdict) == (0, "BLOCK")
    assert f"cannot file issues: GitHub answered {status}" in run.annotations("warning")[-1]


def test_gaps_get_one_issue_for_their_source_and_a_later_gap_its_own(review, github, project):
    source, review.pull.body = github.issue(12, CRITERIA), "Closes #12"
    review.results(test_total="pass")
    review.judge(**FILE, criteria="issues")
    (issue,) = github.issues_by_gate()
    assert (issue.title, issue.labels) == (
        "fix: test-gap in issue #12: no test for 2 criteria (api, unit)",
        ["test-gap"],
    )
    assert "@everyone" not in issue.body
    assert [one["type"] for one in criteria_in(project, issue)] == ["manual"]
    source.body = CRITERIA.replace("\n", "\n- [ ] The page renders [type:e2e]\n", 1)
    review.judge(**FILE, criteria="issues")
    review.judge(**FILE, criteria="issues")
    assert titles(github)[1:] == ["fix: test-gap in issue #12: no test for 1 criterion (e2e)"]
    review.pull.body = f"Closes #{issue.number}"
    assert review.judge(criteria="issues").verdict == "PASS"
