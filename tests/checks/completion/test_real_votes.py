"""Votes as Crucible's reviewers and oracles write them, and those that a person should look at."""

import pytest

from support.evidence import commit_all, edit
from support.votes import AUDITS, PLAN, REVIEWS, reasons


def each(text):
    return "".join(f"- MSC-{number}: PASS | {text}\n" for number in (1, 2, 3)) + "\nOverall verdict: PASS\n"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (each("nothing in it is mocked"), []),
        (each("fine"), ["insufficient-evidence"]),
        (each("I did not check this"), ["insufficient-evidence"]),
        (each("could not find the log"), ["insufficient-evidence"]),
        (each("<reason goes here>"), ["insufficient-evidence"]),
        (each("nothing in it is mocked") + "\n- True Iron-Rule violations: 2\n", ["consensus-not-met"]),
        ("## Verdict\n\n**PASS** — the logs are real.\n\n## Summary\n\n- FAIL: 0\n", []),
        ("## Verdict\n\n**PASS**\n\n## Notes\n\nThe export, MSC-2, is a FAIL.\n", ["insufficient-evidence"]),
        ("- MSC-1: PASS | prd/PRD.md\n\nOverall verdict: PASS\n", ["insufficient-evidence"]),
    ],
)
def test_a_vote_in_prose_or_for_the_whole(tree, text, found):
    tree.write({f"{REVIEWS}/reviewer-c.md": text})
    assert reasons(tree.check()) == found


@pytest.mark.parametrize(
    "blockers",
    [
        "**Critical blockers:**\n1. The log is typed.",
        "I read it all.\n**Critical blockers:**\n- The log is typed.",
        "**Critical blockers**\nThe log is typed.",
        "Critical blockers (1):\n\n- The log is typed.",
        "- **Critical blockers:**\n  - The log is typed.",
    ],
)
def test_blockers_under_a_label(tree, blockers):
    tree.write({f"{AUDITS}/oracle-3.md": f"{blockers}\n\nOVERALL: APPROVE\n"})
    assert reasons(tree.check()) == ["open-blocker"]
    edit(tree, f"{AUDITS}/oracle-3.md", "The log is typed.", "None.")
    assert reasons(tree.check()) == []


def test_votes_in_the_works_own_commit_are_for_review(tree):
    commit_all(tree)
    run = tree.check()
    assert (run.verdict, run.report["needs_review"], set(run.codes())) == (
        "PASS",
        True,
        {"undated", "votes-unverified"},
    )


def test_votes_are_for_review_in_the_change_that_brings_them(tree):
    tree.git("add", "--all", "--", ".", f":!{REVIEWS}", f":!{AUDITS}")
    work = tree.commit()
    commit_all(tree)
    for run in (tree.check(), tree.check("--base", work)):
        assert (run.verdict, run.codes(), run.report["needs_review"]) == ("PASS", ["votes-unverified"], True)
    tree.branch()
    tree.commit({"README.md": "A tea shop\n"})
    assert tree.check("--base", "main").report["needs_review"] is False


def test_a_vote_that_cites_a_missing_file_is_for_review(tree):
    edit(tree, f"{REVIEWS}/reviewer-b.md", "runs/export/orders.csv", "runs/import/orders.csv")
    assert tree.check().subjects("votes-unverified") == ["votes", f"{REVIEWS}/reviewer-b.md"]


def test_an_uncommitted_vote_that_is_older_than_the_code_is_for_review(tree):
    tree.write({"export.py": tree.read("export.py") + "# later\n"})
    assert [finding["review"] for finding in tree.check().findings("undated")] == [True] * 6


def test_a_change_that_drops_a_path_from_the_plan_is_for_review(tree):
    commit_all(tree)
    tree.branch()
    edit(tree, PLAN, " + `summary.json`", "")
    finding = tree.check("--base", "main").finding("criterion-removed")
    assert (finding["subject"], finding["review"]) == ("MSC-2", True)
