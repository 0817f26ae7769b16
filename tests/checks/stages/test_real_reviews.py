"""Reviews whose verdicts and findings take reading: what blocks, and what is left to the person who accepts."""

from pathlib import PurePosixPath

from support.evidence import commit_all
from support.handoffs import HANDOFF, REPORT, REVIEWS, blocking, codes

OPEN_P0 = "### P0-1: The key is logged\n\n## Verdict: CONDITIONAL PASS"


def outcomes(task, texts):
    """Judge each text as a code review, in a folder of its own so that none replaces another."""
    task.project.commit(
        {f"{REVIEWS}/{at}/discount/code-review.md": f"# Review\n\n{text}\n" for at, text in enumerate(texts)}
    )
    found = dict.fromkeys(texts, "pass")
    for finding in sorted(task.judge(4).findings(), key=lambda finding: finding["severity"] == "error"):
        if finding["code"] in ("review-not-passed", "feedback-open"):
            text = list(texts)[int(PurePosixPath(finding["file"]).parts[3])]
            found[text] = "review" if finding.get("review") else "block"
    return found


def test_verdicts_in_the_reviewers_own_words(task):
    expected = {
        "Verdict: GO": "pass",
        "Verdict: NO-GO": "block",
        "Verdict: go and fix it, it is broken": "block",
        "Verdict: SHIP with fixes": "review",
        "Verdict: FAIL\n\nRound 2 verdict: PASS": "pass",
        "Verdict: PASS\n\nPost-fix verdict: FAIL": "block",
        "Verdict: CONDITIONAL PASS → post-fix: PASS": "pass",
        "## Verdict\n\nResult: PASS": "pass",
        "## Verdict\n\n**PASS**\n\nFAIL = 0 (none)": "pass",
        "### The cache\n\nVerdict: must be dropped\n\n## Overall security verdict: PASS": "pass",
        "## Verdict: PASS\n\n## Summary\n\nVerdict: must be reworked": "block",
        "Verdict: PASS — 12 of 13, one pending a log. Nothing is broken.": "review",
        "Verdict: PASS, but do not merge it yet": "block",
        "Verdict: FAIL → PASS when the key is rotated": "block",
        "## Verdict: PASS\n\n## Addendum\n\nVerdict: do not ship": "block",
        "Verdict: sound": "review",
        "The code is clear, and its tests cover it.": "review",
        "The query is built from input. Do not merge this.": "block",
        "TODO": "block",
    }
    assert outcomes(task, expected) == expected


def test_what_closes_a_p0(task):
    task.add(REPORT, "\n## Reviews\n\nThe P0 fixes are for later.\n")
    table = "| ID | Issue | Fix |\n|-|-|-|\n| P0-1 | The key is logged | {} a filter |\n\nVerdict: CONDITIONAL PASS"
    expected = {
        OPEN_P0: "block",
        "### P0-1: The key is logged": "block",
        f"{OPEN_P0}\n\nP0-1 RESOLVED in the next commit": "review",
        f"{OPEN_P0}\n\nP0-2 RESOLVED in the next commit": "block",
        f"{OPEN_P0} (all P0s fixed)": "review",
        "- P0-1: a false positive\n\nVerdict: CONDITIONAL PASS": "review",
        "- P0-1: not a false positive\n\nVerdict: CONDITIONAL PASS": "block",
        table.format("Added"): "review",
        table.format("Add"): "block",
    }
    assert outcomes(task, expected) == expected


def test_a_p0_that_only_the_report_calls_fixed_is_for_review(task):
    task.add(REPORT, "\n## Reviews\n\nThe one P0 is fixed.\n")
    expected = {OPEN_P0: "review", "- P0-1: Not fixed.\n\nVerdict: PASS": "block", "Verdict: FAIL (P0=1)": "block"}
    expected["Verdict: 1 P0 must be fixed first"] = "review"
    assert outcomes(task, expected) == expected
    task.add(REPORT, "\nP0-2 is still open.\n")
    assert codes(task.judge(4)) == ["feedback-open"] * 3 + ["review-not-passed"] * 2


def test_a_later_review_replaces_that_of_the_design(task, project):
    folder = f"{REVIEWS}/blake/discount"
    project.commit(
        {f"{folder}/architect.md": "Verdict: FAIL\n", f"{folder}/architect-blake-impl.md": "Verdict: PASS\n"}
    )
    project.commit({f"{folder}/code-reviewer.md": "Stage: Gate 2\n\nVerdict: FAIL\n"})
    assert codes(task.judge(4)) == []


def test_of_the_designs_findings_only_a_p0_must_be_closed(task):
    task.add(HANDOFF, "\n## Audit Trail\n\n| Issue | Status |\n|-|-|\n| P1 slow | Open |\n| P0 leak, P1 too | Open |\n")
    assert "P0 leak" in task.judge(4).finding("feedback-open")["message"]


def test_another_task_in_the_change_answers_for_its_own_files(task, project):
    project.commit({"shop/cart.css": "a {}\n"})
    project.write({HANDOFF.replace("discount", "cart"): "# Cart\n\n## Files to Create\n\n- shop/cart.css\n"})
    assert blocking(task.judge(4, "--task", "discount")) == [("review-missing", "ux")]
    project.write({REPORT.replace("discount", "cart"): "# Done\n"})
    commit_all(project)
    run = task.judge(4, "--task", "discount")
    assert (codes(run), run.finding("other-tasks")["review"]) == ([], True)


def test_evidence_and_the_installers_backup_call_for_no_review(task, project):
    project.commit({".tad.backup.1/page.html": "<p>\n", ".tad/evidence/shots/page.html": "<p>\n"})
    task.handoff("discount.py\ntest_discount.py", "discount.py\n.tad/evidence/shots/page.html")
    assert codes(task.judge(4)) == []
