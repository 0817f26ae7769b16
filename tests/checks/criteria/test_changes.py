"""What a change may do to the criteria that judge it."""

import pytest

from support.reports import junit

CARD = "A declined card shows an error"
SUMS = "Sums work [test: test_sums]"


def document(*criteria):
    return "## Acceptance criteria\n" + "".join(f"- {text}\n" for text in criteria)


def judge(project, before, after, **tests):
    project.commit({"specs/checkout.md": document(*before), "specs/cart.md": document("Carts add [test: test_sums]")})
    project.branch()
    project.commit(
        {"shop.py": "X = 2\n"} | (after if isinstance(after, dict) else {"specs/checkout.md": document(*after)})
    )
    project.write({"junit.xml": junit(test_sums="pass", **tests)})
    return project.check("--tests", "junit.xml", "--criteria", "specs/*.md", "--base", "main")


@pytest.mark.parametrize(
    "after",
    [
        [SUMS],
        [f"~~{CARD}~~", SUMS],
        [f"~~{CARD}~~ not this quarter", SUMS],
        [f"{CARD} message [type:manual]", SUMS],
        ["Someone looks at it [type:manual]", SUMS],
        ["Totals are rounded [test: test_sums]", SUMS],
        {"specs/checkout.md": None},
        {"specs/checkout.md": None, "archive/checkout.md": document(CARD, SUMS)},
        {"specs/checkout.md": document(SUMS), "specs/pay.md": document(f"{CARD} [type:manual]")},
    ],
)
def test_escaping_an_unmet_criterion_blocks(project, after):
    run = judge(project, [CARD, SUMS], after)
    assert (run.verdict, run.codes("error")) == ("BLOCK", ["waiver-added"])
    assert run.finding("waiver-added")["before"] == CARD


def test_the_next_criterion_does_not_meet_a_removed_one_by_taking_its_id(project):
    run = judge(project, [CARD, "Sums work"], ["AC-1: Sums work"], test_checkout_ac1="pass")
    assert run.codes("error") == ["waiver-added"]


@pytest.mark.parametrize(
    ("old", "after", "shown"),
    [
        (f"{CARD} [test: test_card]", [], ""),
        (f"{CARD} [type:manual]", [], ""),
        (CARD, ["Declined cards show the error [test: test_card]"], "Declined cards show the error"),
        (f"AC-7: {CARD}", ["AC-7: Refusals are explained [test: test_card]"], "Refusals are explained"),
    ],
)
def test_other_removals_and_rewordings_are_for_review(project, old, after, shown):
    run = judge(project, [SUMS, old], [SUMS, *after], test_card="pass")
    finding = run.finding("criterion-removed")
    assert (run.verdict, finding["review"], finding.get("after", "")) == ("PASS", True, shown)


def test_a_criterion_may_move_to_another_document(project):
    after = {"specs/checkout.md": document(SUMS), "specs/pay.md": document(f"{CARD} [test: test_card]")}
    run = judge(project, [SUMS, CARD], after, test_card="pass")
    assert (run.verdict, run.report["needs_review"]) == ("PASS", False)


@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize(
    ("criterion", "code"),
    [("It looks right [type:manual]", "criterion-manual"), ("Adds [test: test_su*]", "glob-link")],
)
def test_a_manual_criterion_or_a_glob_is_for_review_when_it_is_new(project, criterion, code, is_new):
    run = judge(project, [SUMS] if is_new else [SUMS, criterion], [SUMS, criterion, "More [test: test_sums]"])
    assert (run.verdict, [found["code"] for found in run.findings() if found["review"]]) == ("PASS", [code] * is_new)


def test_a_hedge_waives_nothing(project):
    criteria = ["The total includes VAT, if applicable"]
    assert judge(project, criteria, {}).codes("error") == ["criterion-gap"]


def test_a_hedge_waives_under_forge_yaml(project):
    project.commit({"forge.yaml": "project: {owner: acme, repo: shop}\n"})
    run = judge(project, ["The page shows VAT, if applicable"], {})
    assert (run.verdict, run.codes()) == ("PASS", ["criterion-vague"])


@pytest.mark.parametrize("is_met", [True, False])
@pytest.mark.parametrize(
    "new",
    [
        "A declined card shows no error",
        "A declined card is logged",
        "Refusals are explained",
        "A declined card shows an error ~~within 2*3 s~~",
        "A declined card shows an error within 23 s",
    ],
)
def test_whether_it_is_taken_for_a_rewording_or_a_removal_no_edit_passes_unread(project, new, is_met):
    old = f"{CARD} within 2*3 s" + " [test: test_card]" * is_met
    run = judge(project, [SUMS, old], [SUMS, f"{new} [test: test_card]"], test_card="pass")
    (finding,) = (found for found in run.findings() if found.get("before") == f"{CARD} within 2*3 s")
    assert finding["review"] or finding["severity"] == "error"


def test_dropping_the_link_to_a_failing_test_is_for_review(project):
    run = judge(project, [f"{CARD} [test: test_card]"], [f"{CARD} [test: test_sums]"], test_card="fail")
    assert "test_card" in run.finding("criterion-removed")["message"]
    assert run.finding("criterion-removed")["review"]
