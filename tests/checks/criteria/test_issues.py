"""Criteria from the issues that a pull request closes."""

import pytest

from support.fake_github import ago
from support.project import pull_request
from support.reports import case, junit

BODY = "## Acceptance criteria\n- [x] Carts are saved\n- [ ] Carts expire\n"


def review(project, github, body, *tests):
    base = project.commit({"tests/test_cart.py": ""})
    project.branch()
    head = project.commit({"cart.py": ""})
    github.pull(7, body, head=head)
    project.write({"junit.xml": junit(*map(case, tests), test_other="pass")})
    return project.action(
        {"tests": "junit.xml", "criteria": "issues"}, "pull_request", pull_request(base, head), github.env
    )


def statuses(run):
    return {f"{item['source']} {item['id']}": item["status"] for item in run.report["checks"]["criteria"]["items"]}


@pytest.mark.parametrize(
    ("test", "covered"),
    [
        ("test_gh12_ac2", ["#12 AC-2"]),
        ("shop.CartTest::testGh12Ac2", ["#12 AC-2"]),
        ("cart.test.js::#12 > AC-2 expires", ["#12 AC-2"]),
        ("expires, AC-2 (#12)", ["#12 AC-2"]),
        ("test_gh12_ac1_ac2_gh120_ac1", ["#12 AC-1", "#12 AC-2", "#120 AC-1"]),
        ("AC-1 (#12), AC-2 (#120)", ["#12 AC-1", "#120 AC-2"]),
        ("tests.test_gh12::test_ac1", ["#12 AC-1"]),
        ("tests.test_gh12::AC-1 of #99", []),
        ("test_cart[gh12-ac2]", []),
        ("test_cart[#12 AC-2]", []),
        ("test_gh12_ac1[- AC-2: a bullet]", ["#12 AC-1"]),
        ("test_parse[Closes #12\\nAC-2]", []),
        ("test_ac2", []),
        ("test_gh1_ac2", []),
        ("other/repo#12 AC-2", []),
    ],
)
def test_an_id_belongs_to_the_issue_that_the_test_names(project, github, test, covered):
    github.issue(12, BODY)
    github.issue(120, BODY)
    run = review(project, github, "Closes #12, closes #120", test)
    assert [name for name, status in statuses(run).items() if status == "covered"] == covered


def test_covers_lines_in_the_body(project, github):
    github.issue(12, BODY)
    body = "Fixes #12\r\n\r\n- covers #12 ac-1: `tests/test_cart.py::test_saved`\r\n\r\n"
    body += "```\nCovers #12 AC-2: test_saved\n```\n"
    run = review(project, github, body + "<!-- Covers #12 AC-2: test_saved -->", "test_saved", "test_carts_expire")
    assert statuses(run) == {"#12 AC-1": "covered", "#12 AC-2": "gap"}
    assert "Covers #12 AC-2: tests/test_cart.py::test_carts_expire" in run.summary
    assert run.summary.index("| AC-2: ") < run.summary.index("| AC-1: ")


def test_what_might_have_been_misread_is_said(project, github):
    github.issue(12, "**Acceptance criteria**\n- [ ] Saved\n\n**Zebra crossing**\n- [ ] Painted\n")
    run = review(project, github, "Closes #12\n\nCovers AC-1: test_saved", "test_saved")
    assert run.codes("warning") == ["criteria-may-continue", "unknown-criterion"]


def test_issues_without_criteria_skip_this_check_alone(project, github):
    github.issue(12, "## Acceptance criteria\n_No response_")
    run = review(project, github, "Closes #12")
    assert (run.verdict, run.report["checks"]["criteria"]["skip_reason"]) == ("PASS", "no-acceptance-criteria")
    assert run.codes("warning") == ["empty-criteria-section"]


def test_an_issue_edited_after_its_pull_request_opened_is_flagged(project, github):
    github.issue(12, BODY, edited_at=ago(minutes=0))
    run = review(project, github, "Closes #12", "test_gh12_ac1_ac2")
    assert (run.verdict, run.codes("warning")) == ("PASS", ["issue-edited"])


def test_issues_that_cannot_be_fetched_are_an_error(project):
    project.commit()
    project.branch()
    project.commit({"cart.py": ""})
    project.write({"junit.xml": junit(test_a="pass")})
    assert project.check("--criteria", "issues", "--base", "main").verdict == "ERROR"


def test_an_issue_whose_criteria_cannot_be_read_is_for_review(project, github):
    github.issue(12, BODY + "\n" + "> " * 500 + "a")
    run = review(project, github, "Closes #12")
    assert (run.code, run.finding("unreadable-document")["review"]) == (0, True)
