"""Where a link, an id, a green suite or vague wording stops standing in for a passing test."""

import json

import pytest

from support.fake_github import FakeGitHub
from support.project import pull_request
from support.reports import case, junit
from support.suites import config

DOCUMENT, PAGE = "docs/checkout.md", "docs/checkout.review-tests.html"
VAGUE = "Tax is refunded if applicable"


def document(*criteria):
    return "## Acceptance Criteria\n" + "".join(f"- {one}\n" for one in criteria)


def page(**entry):
    data = {"runs": [], "criteria": [{"id": "AC-1", "kind": "functional", **entry}]}
    return f"<script id='review-tests-data'>{json.dumps(data)}</script>"


def judge(project, criteria, *args, **outcomes):
    project.write({DOCUMENT: document(*criteria), "junit.xml": junit(test_other="pass", **outcomes)})
    return project.check("--criteria", DOCUMENT, *args)


def statuses(run):
    return [(item["id"], item["status"]) for item in run.report["checks"]["criteria"]["items"]]


def test_vague_wording_does_not_hide_a_skipped_test(project):
    assert judge(project, [VAGUE], test_ac1="skip").codes("error") == ["criterion-gap"]


def test_vague_wording_does_not_hide_a_link_that_has_shifted(project):
    project.commit({DOCUMENT: document("Saved")})
    project.branch()
    assert judge(project, [VAGUE], "--base", "main", test_ac1="pass").codes("error") == ["criterion-gap"]


@pytest.mark.parametrize("between", [{"test_ac1": "fail"}, {"test_ac1": "pass", "test_ac1_more": "skip"}])
def test_a_regression_is_remembered_through_a_bad_run(project, between):
    project.write({PAGE: page(text=VAGUE, status="testability-change")})
    judge(project, [VAGUE], "--write-back", **between)
    assert judge(project, [VAGUE]).codes("error") == ["criterion-regression"]


def test_a_decision_about_a_coverage_item_excuses_no_criterion(project):
    project.write({PAGE: page(id="COV-1", kind="coverage", text="Saved", status="declined", note="later")})
    assert statuses(judge(project, ["Saved"])) == [("AC-1", "gap")]


def test_numbering_goes_round_written_ids(project):
    run = judge(project, ["Saved", "Taxed", "AC-1: Summed"], test_ac1="pass", test_ac2="pass")
    assert statuses(run) == [("AC-2", "covered"), ("AC-3", "gap"), ("AC-1", "covered")]


def test_a_written_id_is_not_taken_by_the_text_that_once_had_it(project):
    project.write({PAGE: page(text="Saved", status="gap")})
    run = judge(project, ["Saved", "AC-1: Summed"], test_ac1="pass")
    assert statuses(run) == [("AC-2", "gap"), ("AC-1", "covered")]


def test_a_struck_criterion_in_the_middle_keeps_its_tests(project):
    run = judge(project, ["Saved", "~~Summed~~", "Taxed"], test_ac1="pass", test_ac2="pass")
    assert statuses(run) == [("AC-1", "covered"), ("AC-3", "gap")]


@pytest.mark.parametrize(
    ("text", "label", "outcomes"),
    [
        pytest.param("The endpoint lists carts", "api=", {"test_a": "pass", "test_b": "fail"}, id="one failure"),
        pytest.param("The endpoint lists carts", "api=", {"test_a": "skip"}, id="nothing passed"),
        pytest.param("The endpoint lists carts (all of them)", "", {"test_a": "pass"}, id="no label"),
        pytest.param("The endpoint lists carts [type:smoke]", "smoke=", {"test_a": "pass"}, id="no such type"),
    ],
)
def test_a_suite_that_is_not_green_or_does_not_fit_covers_nothing(project, text, label, outcomes):
    project.write({DOCUMENT: document(text), "gate.yml": "criteria: {require: suite}", "a.xml": junit(**outcomes)})
    run = project.check("--tests", f"{label}a.xml", "--criteria", DOCUMENT, "--only", "criteria")
    assert run.codes("error") == ["criterion-gap"]


def review(project, body, before, after, *tests):
    base = project.commit({"gate.yml": config(suites=[], criteria={"from": "docs/*.md"}), **before})
    project.branch()
    head = project.commit({"cart.py": "", **after})
    project.write({"junit.xml": junit(*map(case, tests))})
    with FakeGitHub(project) as github:
        github.pull(7, body, head=head)
        return project.action({"tests": "junit.xml"}, "pull_request", pull_request(base, head), github.env)


@pytest.mark.parametrize("scope", ["checkout", "Checkout", DOCUMENT])
def test_a_covers_line_that_names_a_missing_test_leaves_its_criterion_partial(project, scope):
    run = review(project, f"Covers {scope} AC-1: test_missing", {DOCUMENT: document("Saved")}, {}, "test_ac1")
    assert statuses(run) == [("AC-1", "partial")]


@pytest.mark.parametrize(
    ("scope", "features"), [("guest-cart", ["guest-cart", "guest_cart"]), ("#12", ["12"]), ("поиск", ["корзина"])]
)
def test_a_covers_line_links_only_the_one_feature_that_it_names(project, scope, features):
    documents = {f"docs/{name}.md": document("Saved") for name in features}
    run = review(project, f"Covers {scope} AC-1: test_saved", documents, {}, "test_saved")
    assert statuses(run) == [("AC-1", "gap")] * len(features)


@pytest.mark.parametrize("text", ["Taxed", VAGUE])
def test_a_covers_line_does_not_follow_a_position_to_another_text(project, text):
    before, after = {DOCUMENT: document("Saved")}, {DOCUMENT: document(text)}
    run = review(project, "Covers checkout AC-1: test_saved", before, after, "test_saved")
    assert run.codes("error") == ["criterion-gap"]
