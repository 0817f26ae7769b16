"""Where a comment stops being an override, and where a waiver stops."""

import pytest

from support.fake_github import ago
from support.fake_github.review import Review
from support.project import pull_request
from support.reports import case, junit


def why(run):
    return [one["why"] for one in run.report["overrides"]["rejected"]]


@pytest.mark.parametrize("rest", ["<!--\nSay why here\n-->", "GATE OVERRIDE: {head}"])
def test_hidden_or_repeated_lines_are_no_reason(review, github, rest):
    github.comment(7, f"GATE OVERRIDE: {review.head}\n{rest.format(head=review.head)}")
    run = review.judge()
    assert (run.verdict, why(run)) == ("BLOCK", ["it gives no reason"])


def test_a_commit_later_in_the_line_is_no_reason(review, github):
    github.run(review.head, "pull_request", branch="feature", created_at=ago(hours=5))
    phrase, _, rest = review.judge().finding("override-line")["paste"].partition(f" {review.head}")
    github.comment(7, phrase + rest.replace("<reason>", review.head), created_at=ago(hours=3))
    review.merge()
    run = review.judge_push()
    assert (run.verdict, why(run)) == ("BLOCK", ["it gives no reason"])


def test_a_longer_word_is_not_the_phrase(project, github):
    review = Review(project, github, {"gate.yml": "override: {phrase: PLAN B}\n"})
    github.comment(7, f"PLAN BETA {review.head} is next")
    assert review.judge().verdict == "BLOCK"
    github.comment(7, f"PLAN B {review.head} agreed")
    assert review.judge().report["overridden"]


def test_a_list_on_a_pushed_commit_waives_only_what_it_names(review, github):
    commit = review.squash()
    github.comment(commit, review.judge_push().finding("override-line")["paste"].replace("<reason>", "hotfix"))
    review.results(test_total="fail", test_tax="fail")
    run = review.judge_push()
    assert (run.verdict, len(run.report["overrides"]["accepted"])) == ("BLOCK", 1)


def against(review, event, base, head):
    review.project.write({"base.xml": base, "junit.xml": head})
    payload = {"before": review.base} if event == "push" else pull_request(review.base, review.head)
    return review.project.action({"tests": "junit.xml", "baseline": "base.xml"}, event, payload, review.github.env)


def test_a_warning_on_the_pull_request_is_not_waived_for_when_it_blocks(review):
    head = junit(test_total="fail", test_tax="flaky")
    review.paste(against(review, "pull_request", junit(test_total="pass", test_tax="pass"), head))
    review.merge()
    run = against(review, "push", junit(test_total="pass"), head)
    assert (run.verdict, run.finding("new-failure")["waived"]) == ("BLOCK", True)
    assert "waived" not in run.finding("flaky-test")


def test_a_waiver_of_deleted_tests_does_not_cover_a_run_that_stops_early(review):
    many = [case(f"test_{number}") for number in range(12)]
    review.paste(against(review, "pull_request", junit(*many), junit(many[0])))
    review.merge()
    run = against(review, "push", junit(test_old="fail", test_tax="pass"), junit(test_old="fail"))
    assert (run.verdict, run.codes("error")) == ("BLOCK", ["tests-vanished"])
    assert "names nothing that blocks here" in why(run)[0]
