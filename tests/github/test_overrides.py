import re

import pytest

from support.fake_github import ago
from support.fake_github.review import Review


def why(run):
    return [one["why"] for one in run.report["overrides"]["rejected"]]


def test_the_printed_line_turns_the_block_into_a_pass_that_says_who_why_and_what(review):
    blocked = review.judge()
    assert blocked.verdict == "BLOCK"
    assert f"GATE OVERRIDE: {review.head} [waives:" in blocked.summary
    review.paste(blocked)
    run = review.judge()
    assert (run.code, run.verdict, run.outputs["overridden"]) == (0, "PASS", "true")
    (entry,) = run.report["overrides"]["accepted"]
    assert (entry["login"], entry["reason"], entry["commit"]) == ("maintainer", "the tax service is down", review.head)
    assert [one["subject"] for one in entry["waived"]] == run.subjects("new-failure")
    assert run.finding("new-failure")["waived"]
    assert "| maintainer | the tax service is down | new-failure <code>" in run.summary.partition("<details>")[0]
    assert not run.findings("override-line")


def test_an_override_does_not_hold_for_the_next_commit(review):
    review.paste(review.judge())
    old = review.head
    review.push_again()
    run = review.judge()
    assert run.verdict == "BLOCK"
    assert why(run) == [f"it names {old[:7]}, and the head is now {review.head[:7]}"]


def test_every_kind_of_rejected_attempt_is_explained(review, github):
    line = f"GATE OVERRIDE: {review.head} urgent"
    github.permissions |= {"triager": "triage", "gone": None, "agent[bot]": "write", "agent": "write"}
    for login in ("stranger", "triager", "gone", "agent[bot]", None):
        github.comment(7, line, login)
    github.comment(7, line, editor="agent[bot]")
    github.comment(7, line, hidden=True)
    github.comment(7, line.lower())
    github.comment(7, f"GATE OVERRIDE: {review.head}\n<!-- why -->\n> quoted mail")
    github.comment(7, f"GATE OVERRIDE: {review.head} [waives:0123456789] <reason>")
    for no_attempt in (f"> {line}", f"Do not write {line}", f"```\n{line}\n```"):
        github.comment(7, no_attempt)
    run = review.judge()
    assert run.verdict == "BLOCK"
    assert why(run) == [
        *["its author has no write permission"] * 3,
        *["it is not from a person's account"] * 2,
        "someone other than its author edited it",
        "it was hidden",
        "it must start with `GATE OVERRIDE:`, in that letter case",
        *["it gives no reason"] * 2,
    ]
    assert "its author has no write permission" in run.summary


def test_an_override_is_found_past_the_first_hundred_comments(review, github):
    github.permissions["lead"] = "maintain"
    for number in range(230):
        github.comment(7, f"Remark {number}", "contributor")
    github.comment(7, f"GATE OVERRIDE: {review.head[:7]} agreed", "lead", editor="lead")
    assert review.judge().report["overridden"]


def test_an_abbreviation_that_two_commits_share_does_not_count(review, github):
    review.pull.commits.add(review.head[:7] + "0" * 33)
    github.comment(7, f"GATE OVERRIDE: {review.head[:7]} agreed")
    assert why(review.judge()) == [f"more than one commit starts with {review.head[:7]}"]


OTHER = "f" * 40


@pytest.mark.parametrize(
    ("runs", "holds"),
    [
        pytest.param([(OTHER, 9, {}), (None, 5, {})], True, id="after the head's run"),
        pytest.param([(OTHER, 9, {}), (None, 1, {})], False, id="before the head was pushed"),
        pytest.param([(None, 9, {}), (OTHER, 5, {}), (None, 1, {})], False, id="between two pushes of the head"),
        pytest.param([(OTHER, 9, {}), (None, 5, {"branch": "side"})], False, id="the head ran on another branch"),
        pytest.param([(OTHER, 9, {}), (None, 5, {"fork": True})], False, id="the head ran on a fork's namesake"),
    ],
)
def test_a_comment_that_names_no_commit_goes_by_the_times_of_runs(review, github, runs, holds):
    for commit, hours, fields in runs:
        github.run(
            commit or review.head, "pull_request", **{"branch": "feature", "created_at": ago(hours=hours)} | fields
        )
    github.comment(7, "GATE OVERRIDE: the tax service is down", created_at=ago(hours=3))
    run = review.judge()
    assert run.report["overridden"] is holds
    assert ("merge queue" in run.finding("override-line")["message"]) is holds


def test_without_run_times_a_comment_must_name_the_commit(review, github):
    del github.grants["actions"]
    github.comment(7, "GATE OVERRIDE: urgent")
    assert "`actions: read`" in why(review.judge())[0]


def test_the_bases_config_can_bar_the_author_and_the_change_cannot_undo_that(project, github):
    review = Review(project, github, {"gate.yml": "override: {allow_author: false, phrase: SHIP IT}\n"})
    review.head = review.pull.head = project.commit({"gate.yml": "override: {allow_author: true, phrase: SHIP IT}\n"})
    github.permissions["contributor"] = "admin"
    github.comment(7, f"SHIP IT {review.head} mine", "contributor")
    assert why(review.judge()) == ["the config bars the pull request's author"]
    github.comment(7, f"SHIP IT: {review.head} seen")
    assert review.judge().report["overridden"]


def test_overrides_can_be_turned_off(project, github):
    review = Review(project, github, {"gate.yml": "override: {enabled: false}\n"})
    github.comment(7, f"GATE OVERRIDE: {review.head} urgent")
    assert (review.judge().codes(), github.requests) == (["new-failure"], [])


def test_an_override_never_lifts_an_error(review, github):
    github.comment(7, f"GATE OVERRIDE: {review.head} urgent")
    review.project.write({"cut.xml": "<testsuites><testsuite"})
    run = review.judge(tests="*.xml")
    assert (run.verdict, run.report["overridden"], github.requests) == ("ERROR", False, [])


def test_nothing_is_waived_while_a_completion_refusal_stands(project, github):
    config = "completion: {root: evidence, criteria: [{id: MSC-1, evidence: [prd.md]}]}\n"
    review = Review(project, github, {"gate.yml": config, "evidence/other.md": "Other\n"})
    github.comment(7, f"GATE OVERRIDE: {review.head} urgent")
    run = review.judge()
    assert (run.verdict, run.findings("override-line")) == ("BLOCK", [])
    assert "waived" not in run.finding("new-failure")
    assert why(run)[0].endswith("cannot be overridden")


def test_comments_that_cannot_be_read_leave_the_block_and_name_the_permission(review, github):
    del github.grants["pull-requests"]
    run = review.judge()
    assert run.verdict == "BLOCK"
    assert "`pull-requests: read`" in run.finding("override-unread")["fix"]


def test_a_green_run_asks_nothing_and_does_not_load_the_client(review, github):
    review.results(test_total="pass")
    run = review.judge({"PYTHONPROFILEIMPORTTIME": "1"})
    assert (run.verdict, run.codes(), github.requests) == ("PASS", [], [])
    assert "gate.github.overrides" in run.stderr
    assert "httpx" not in run.stderr


def test_a_laptop_honours_the_override_until_the_code_differs(review, github, project):
    review.paste(review.judge())
    arguments = ("--tests", "junit.xml", "--base", "main", "--baseline", "none")
    assert project.check(*arguments, env=github.env).report["overridden"]
    project.write({"cart.py": "4\n"})
    review.results(test_total="fail")
    assert why(project.check(*arguments, env=github.env)) == [
        "the checkout has uncommitted work, which nobody signed off"
    ]


def test_the_queue_honours_a_waiver_of_the_same_findings_only(review):
    review.paste(review.judge())
    commit = review.squash()
    assert review.judge_queue(commit).report["overridden"]
    review.results(test_total="fail", test_tax="fail")
    run = review.judge_queue(commit)
    assert run.verdict == "BLOCK"
    assert {one["subject"][-8:]: "waived" in one for one in run.findings("new-failure")} == {
        "test_tax": False,
        "st_total": True,
    }
    assert review.head in run.finding("override-line")["paste"]


def test_the_push_after_the_merge_honours_the_waiver(review):
    review.paste(review.judge())
    review.merge()
    assert review.judge_push().report["overridden"]
    review.results(test_tax="fail")
    assert review.judge_push().verdict == "BLOCK"


def test_a_waiver_of_many_findings_stays_one_short_line_and_carries(review):
    review.results(**{f"test_{number}": "fail" for number in range(300)})
    blocked = review.judge()
    assert re.fullmatch(r"GATE OVERRIDE: \w{40} \[waives:\w{10}\] <reason>", blocked.finding("override-line")["paste"])
    review.paste(blocked)
    review.merge()
    assert review.judge_push().report["overridden"]


def test_an_override_that_lists_nothing_stops_at_the_merge_and_the_push_can_be_overridden_itself(review, github):
    github.comment(7, f"GATE OVERRIDE: {review.head} urgent")
    review.merge()
    run = review.judge_push()
    assert run.verdict == "BLOCK"
    assert "names nothing that blocks here" in why(run)[0]
    review.paste(run)
    assert review.judge_push().report["overridden"]


def test_a_direct_push_is_overridden_by_a_comment_on_its_commit(review, github):
    commit = review.squash()
    assert "on the commit" in review.judge_push().finding("override-line")["fix"]
    github.comment(commit, "GATE OVERRIDE: hotfix")
    assert review.judge_push().report["overrides"]["accepted"][0]["commit"] == commit
