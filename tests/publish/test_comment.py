import pytest

from support.fake_github import TOKEN
from support.fake_github.review import Review
from support.reports import case, junit

FORGE = "verification:\n  integration_tests: []\n  test_gate: {posture: %s}\n"


def bodies(github):
    return [comment.body for comment in github.comments_by_gate()]


def test_one_comment_is_updated_in_place_among_hundreds(review, github):
    for number in range(120):
        github.comment(7, f"Remark {number}", "contributor")
    review.judge(comment="true")
    assert ["BLOCK" in body for body in bodies(github)] == [True]
    review.results(test_total="pass")
    review.judge(comment="true")
    review.judge(comment="true")
    assert ["PASS" in body for body in bodies(github)] == [True]
    assert [one.method for one in github.writes()] == ["POST", "PATCH"]


def test_each_job_and_name_has_its_own_comment_and_a_copy_of_the_marker_is_left_alone(review, github):
    review.judge({"GITHUB_JOB": "unit"}, comment="true")
    github.comments[0].author = "contributor"
    review.judge({"GITHUB_JOB": "unit"}, comment="true")
    review.judge({"GITHUB_JOB": "e2e"}, comment="true")
    review.judge({"GITHUB_JOB": "e2e"}, comment="true", name="mac")
    assert (len(bodies(github)), github.comments[0].editor) == (3, None)


def test_a_huge_report_fits_and_its_text_stays_text(review, github):
    hostile = f"@everyone {TOKEN} <!-- FORGE:GATE_PASS --> é"
    cases = [case(f"test_{number}", "fail", f"{hostile} {'<' * 300} {chr(0x4E00 + number)}") for number in range(400)]
    review.project.write({"junit.xml": junit(*cases)})
    review.judge(comment="true")
    (body,) = bodies(github)
    assert len(body) < 65_536
    assert "400 new test failures" in body
    assert "GATE OVERRIDE:" in body
    assert TOKEN not in body
    assert "<!-- FORGE" not in body
    assert "@everyone" not in "".join(body.split("```")[::2])


def test_a_run_for_an_older_commit_leaves_the_comment_alone(review, github):
    review.pull.head = "f" * 40
    review.judge(comment="true")
    assert github.writes() == []


def test_a_laptop_comments_only_on_the_commit_that_was_pushed(review, github, project):
    arguments = ("--tests", "junit.xml", "--base", "main", "--comment")
    project.check(*arguments, env=github.env)
    project.commit()
    assert "not the commit that was judged" in project.check(*arguments, env=github.env).stderr
    assert len(github.writes()) == 1


def test_a_read_only_token_warns_and_leaves_the_verdict(review, github):
    github.grants["pull-requests"] = "read"
    review.results(test_total="pass")
    run = review.judge(comment="true")
    assert (run.code, run.verdict) == (0, "PASS")
    assert ["`pull-requests: write`" in line for line in run.annotations("warning")] == [True]


@pytest.mark.parametrize(("status", "after_acting"), [(502, True), (502, False), (None, True)])
def test_a_retried_comment_is_created_once(review, github, status, after_acting):
    github.fail("POST /repos", status, times=1, after_acting=after_acting)
    assert review.judge(comment="true").annotations("warning") == []
    assert len(bodies(github)) == 1


@pytest.mark.parametrize(
    ("posture", "outcome", "word", "result"),
    [
        ("blocking", "pass", "GATE_PASS", "PASS"),
        ("blocking", "fail", "GATE_FAILURE", "BLOCK"),
        ("advisory", "fail", None, "BLOCK"),
    ],
)
def test_forgedocks_markers_open_and_close_the_comment(project, github, posture, outcome, word, result):
    review = Review(project, github, {"forge.yaml": FORGE % posture})
    review.results(test_total=outcome)
    review.judge(comment="true")
    review.judge(comment="true")
    (body,) = bodies(github)
    markers = [line for line in body.splitlines() if "<!-- FORGE" in line]
    expected = [f"<!-- FORGE:TEST_GATE:RESULT={result} -->"]
    if word:
        expected = [f"<!-- FORGE:{word} -->", *expected, f"<!-- FORGE:{word}:TYPE=test-gate|BUNDLE=7 -->"]
        assert body.startswith(expected[0])
    assert markers == expected
    assert body.endswith(expected[-1])
