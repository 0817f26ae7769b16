"""Handoffs, reports and reviews as TAD's users write them, and what a looser reading must still refuse."""

import pytest

from gate.checks.stages.formats.plan import planned_files
from gate.checks.stages.formats.report import read_report
from gate.checks.stages.formats.reviews import read_review
from gate.markdown.sections import Page
from support.evidence import commit_all
from support.handoffs import HANDOFF, REPORT, REVIEWS, blocking, codes

SECURITY = f"{REVIEWS}/2026-03-02-security-review-discount.md"
GATE_3 = "**New discoveries?** Yes\n\n- File: `.tad/project-knowledge/money.md`\n- Entry: `### Round"
GATE_4 = "**New discoveries?** No, the reviews found nothing new."
ENTRY = "Round the discount, not the total"


@pytest.mark.parametrize(
    ("text", "is_planned"),
    [
        ("## Files to Modify\n- `a.py` — keep the old name as an alias", True),
        ("## Files to Delete\n- a.py", True),
        ("## Files to Read (Input)\n- a.py", False),
        ("## Files to Keep\n- a.py", False),
        ("## Files to Consult\n- a.py", False),
        ("## File Structure\n### Unchanged\n- a.py", False),
        ("## File Structure\n**Reference:**\n- a.py", False),
        ("## File Structure\n```\na.py  # unchanged\n```", False),
        ("## Files to Modify\n- a.py (read-only)", False),
        ("## Files to Modify\n| File | Action |\n|---|---|\n| a.py | READ |", False),
    ],
)
def test_only_a_file_to_change_is_planned(text, is_planned):
    assert planned_files(Page("handoff.md", text)) == (["a.py"] if is_planned else [])


def test_a_file_to_read_does_not_waive_its_risk(task, project):
    task.add(HANDOFF, "\n## Files to Read\n\n- `auth/login.py`\n")
    project.commit({"auth/login.py": "ALLOWED = True\n"})
    assert blocking(task.judge()) == [("undecided", "risk:auth/login.py")]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("## Verdict: PASS (with notes)", "CONDITIONAL PASS"),
        ("## Verdict: CONDITIONAL", "CONDITIONAL PASS"),
        ("## Verdict: CONDITIONAL FAIL", "unknown"),
        ("**Overall: PASS (P0=0, P1=0)**", "PASS"),
        ("## 4. Overall: FAIL\n\nVerdict: PASS", "conflicting"),
        ("Verdict: CONDITIONAL PASS → PASS (both fixed)", "PASS"),
        ("Verdict: CONDITIONAL PASS → PASS once both are fixed", "CONDITIONAL PASS"),
        ("Verdict: FAIL → PASS when the key is rotated", "qualified"),
        ("Verdict: FAIL → PASS → FAIL", "FAIL"),
        ("Verdict: PASS / FAIL", "unfilled"),
        ("Verdict: PASS after you fix the query", "qualified"),
        ("Overall: PASS\n\nFinal verdict: do not ship", "unknown"),
        ("Overall: not acceptable\n\nVerdict: PASS", "unknown"),
        ("## Verdict: 9/9 PASS", "PASS"),
        ("## Verdict: 8/9 PASS", "unknown"),
        ("## Result: PASS", "PASS"),
        ("The linter ran.\n\nResult: PASS", "absent"),
        ("Verdict: harmless here\n\n## Verdict: PASS", "PASS"),
        ("Verdict: not safe to ship\n\n## Verdict: PASS", "unknown"),
        ("Verdict: FAIL\n\nVerdict: PASS (R2)", "PASS"),
        ("Verdict: FAIL\n\nVerdict: PASS", "conflicting"),
        ("Summary: P0=0, P1=3", "absent"),
        ("Verdict: PASS with 0 P0, 2 P1", "CONDITIONAL PASS"),
    ],
)
def test_a_reviews_verdict(text, word):
    assert read_review(Page("review.md", f"# Review\n\n{text}\n"), "code").verdict.word == word


@pytest.mark.parametrize(
    ("findings", "verdict", "is_open"),
    [
        ("## P0\n- The key is logged", "CONDITIONAL PASS", True),
        ("### P0-1: The key is logged\nIt must be fixed.", "CONDITIONAL PASS", True),
        ("| 1 | P0 | The key is logged |\n|-|-|-|\n| 2 | P0 | So is the name |", "PASS (with notes)", True),
        ("## Critical issues\n1. The key is logged", "CONDITIONAL PASS", True),
        ("- P0-1: The key is logged. Not fixed.", "PASS", True),
        ("## P0\nThe fixed-size buffer overflows.", "CONDITIONAL PASS", True),
        ("- P0-1: The key is logged. Partially fixed.", "CONDITIONAL PASS", True),
        ("Read it.", "PASS (P0=1)", True),
        ("Read it.", "CONDITIONAL PASS (2 P0, 1 P1)", True),
        ("Read it.", "CONDITIONAL PASS (P0=0, P1=2)", False),
        ("## P0 (fixed)\n### P0-1: The key is logged", "CONDITIONAL PASS", False),
        ("- P0-1: The key was logged. Fixed.", "CONDITIONAL PASS", False),
        ("## Critical issues\nNone. I checked:\n- the log", "CONDITIONAL PASS", False),
        ("- P0: none\n- P1: 2", "CONDITIONAL PASS", False),
    ],
)
def test_an_open_p0(findings, verdict, is_open):
    page = Page("review.md", f"# Review\n\n{findings}\n\n## Verdict: {verdict}\n")
    review = read_review(page, "code")
    assert bool(review.open_feedback or review.unclosed) == is_open


def test_an_open_p0_blocks_and_a_condition_alone_is_for_review(task, project):
    project.commit({SECURITY: "Rotate the log.\n\n## Verdict: CONDITIONAL PASS\n"})
    assert task.judge(4).finding("review-not-passed")["review"]
    task.add(SECURITY, "\n## P0\n\n- The key is logged\n")
    assert codes(task.judge(4)) == ["feedback-open"]


def test_a_review_of_the_design_neither_blocks_nor_counts(task, project):
    design = f"{REVIEWS}/alex/discount/security-auditor.md"
    project.commit({design: "# Gate 2 review\n\nNo limits.\n\n## Verdict: FAIL\n"})
    assert codes(task.judge(4)) == []
    project.write({SECURITY: None, design: "# Gate 2 review\n\nFine.\n\n## Verdict: PASS\n"})
    assert codes(task.judge(4)) == ["review-missing"]
    project.write({design: "# Gate 4 review\n\nAs at Gate 2, no limits.\n\n## Verdict: FAIL\n"})
    assert codes(task.judge(4)) == ["review-not-passed"]


def test_a_phase_has_its_reviews_in_the_epics_folder(task, project):
    for name in (HANDOFF, REPORT):
        project.write({name.replace("discount", "shop-phase2"): project.read(name), name: None})
    passed = "Read it.\n\n## Verdict: PASS\n"
    names = ("phase2-impl-review-cr", "phase2-design-review-sec", "phase1-impl-review-perf")
    project.write({f".tad/evidence/yolo/shop/{name}.md": passed for name in names})
    assert task.judge(4).subjects("review-missing") == ["security", "performance"]


@pytest.mark.parametrize(
    ("text", "is_open"),
    [
        ("## Tasks\n- [ ] Security review: N/A（未触发）", False),
        ("## Tasks\n- [ ] Load test (not applicable)", False),
        ("## Tasks\n- [ ] Load test (not triggered)", False),
        ("## Tasks\n- [ ] Show N/A for a blank price", True),
        ("## Acceptance Criteria\n| AC | Status |\n|-|-|\n| 1 | ✅ pending orders expire |", False),
        ("## Acceptance Criteria\n| AC | Status |\n|-|-|\n| 1 | ✅ failed logins are counted |", False),
        ("## Acceptance Criteria\n| AC | Status |\n|-|-|\n| 1 | ✅ pending |", True),
        ("## Acceptance Criteria\n| AC | Status |\n|-|-|\n| 1 | ✅ failed 3 of 10 |", True),
        ("## Acceptance Criteria\n| AC | Status |\n|-|-|\n| 1 | ✅ pending >9 days expires |", False),
        ("## Acceptance Criteria\n| AC | Status |\n|-|-|\n| 1 | ✅ pending security review |", True),
        ("## Acceptance Criteria\n| AC | Status |\n|-|-|\n| 1 | ✅ deferred to next release |", True),
        ("## Known Issues\n- The log is noisy, which is not a release blocker", False),
        ("## Known Issues\n- It does not start and is blocking", True),
        ("All done.\n**Blockers:**\n- The key has expired", True),
    ],
)
def test_what_a_report_leaves_open(text, is_open):
    report = read_report(Page("report.md", text))
    assert bool([*report.open_tasks, *report.unmet, *report.blockers]) == is_open


def test_gate_3s_knowledge_may_be_in_the_journal(task, project):
    journal = ".tad/evidence/journal/discount.md"
    task.report(GATE_3, f"Journal entry added: {journal}\n\n`Round")
    assert (codes(task.judge()), codes(task.judge(4))) == ([], ["knowledge-entry-missing"])
    project.write({journal: "Cents are safer.\n"})
    assert codes(task.judge(4)) == []
    task.report(GATE_4, f"**New discoveries?** Yes, in {journal}")
    assert codes(task.judge(4)) == ["knowledge-unanswered"]


@pytest.mark.parametrize(
    ("answer", "found"),
    [
        ("No new entry, since the reviews were clean.", []),
        ("- A (claims): checked\n- C (Alex own): nothing beyond the journal", []),
        (f'- C (Alex own): new entry → money.md "{ENTRY}"', []),
        ('- C (Alex own): new entry → money.md "Never written"', ["knowledge-entry-missing"]),
        ("- C (Alex own): [findings]", ["knowledge-unanswered"]),
        ("A: checked\nC: nothing beyond the journal", []),
        ("- A (claims): checked that the entry which Blake cites is in its file", ["knowledge-unanswered"]),
        ("**C. Alex own discoveries**:\n\n1. Nothing beyond the journal", []),
        (f'- C (Alex own): 1 entry added, "{ENTRY} - 2026-03-02"', []),
        ("skip_knowledge_assessment: yes — No new discoveries. It was routine.", []),
    ],
)
def test_gate_4s_knowledge_in_the_acceptance_report(task, project, answer, found):
    task.report(GATE_4, "")
    report = ".tad/evidence/acceptance-tests/discount/gate4-acceptance-report.md"
    project.write({report: f"# Gate 4\n\n## Step 7 — Knowledge Assessment\n\n{answer}\n"})
    assert codes(task.judge(4)) == found


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("- [x] E2E evidence: `PATH`", []),
        ("The end-to-end run is in `PATH`.", []),
        ("E2E was not run; see `PATH`.", ["undecided"]),
        ("The unit run is in `PATH`.", ["undecided"]),
        ("It all ran.", ["missing-file"]),
    ],
)
def test_e2e_evidence_in_a_folder_of_another_name(task, project, line, found):
    task.handoff("e2e_required: no", "e2e_required: yes")
    task.add(REPORT, f"\n## Notes\n\n{line.replace('PATH', '.tad/evidence/trials/run.log')}\n")
    project.write({".tad/evidence/trials/run.log": "ok\n"})
    assert codes(task.judge()) == found


def test_a_manifest_that_prose_breaks_keeps_its_paths(task):
    task.handoff("must_contain: Verdict\n", 'must_contain: Verdict\n  - notes/gone.md\n  - (see: "this" too)\n')
    assert codes(task.judge()) == ["missing-file", "undecided"]


def test_the_report_may_be_of_a_later_day_than_the_manifest_foresees(task, project):
    project.write({REPORT.replace("0301", "0302"): project.read(REPORT), REPORT: None})
    assert codes(task.judge()) == []


def test_one_row_may_record_several_design_items(task):
    task.handoff("| Components Specified | ✅ | `total` |\n", "")
    task.handoff("Architecture Complete", "Architecture / Components")
    assert task.judge(2).verdict == "PASS"


def test_one_sign_off_settles_every_matter_of_reading_and_no_failure(task):
    task.rows(("`false`", "exit 0"), ("Look at it", "Fine"), ("Look again", "Fine"))
    task.handoff("## Gate 2: Design Completeness", "## Design")
    task.handoff("**Gate 2 Result**: ✅ PASS", "")
    task.add(
        REPORT,
        "\n## Tasks\n\n- [ ] One\n- [ ] Two\n\n## ACs\n\n| AC | Status |\n|-|-|\n| 1 | FAIL |\n| 2 | Deferred |\n",
    )
    run = task.judge(4)
    assert run.findings("undecided")[0]["paste"].startswith("gate attest AC2 AC3 ")
    assert "`gate attest tasks --stage 4" in run.findings("task-open")[0]["fix"]
    assert task.attest("AC1").code == 2
    assert task.attest("AC2", "AC3", "design", "tasks", "criteria", "acceptance").code == 0
    assert codes(task.check(4)) == ["criterion-unmet", "row-failed"]


def test_findings_of_one_cause_are_shown_once_with_the_lines_to_add(task, project):
    project.write({SECURITY: None, SECURITY.replace("security", "performance"): None})
    task.report(GATE_4, "")
    run = task.judge(4)
    assert "review-missing  × 2" in run.stdout
    assert all(f"-{kind}-review-discount.md" in run.stdout for kind in ("security", "performance"))
    heading, answer, _ = run.finding("knowledge-unanswered")["paste"].split("\n")
    task.add(REPORT, f"\n{heading}\n{answer}\n")
    assert task.judge(4).findings("knowledge-unanswered")
    task.report("<reason>", "It was routine.")
    assert not task.judge(4).findings("knowledge-unanswered")


def test_a_review_that_cannot_be_dated_is_for_review(task, project):
    task.add(SECURITY, "\nRead again.\n")
    assert task.judge(4).findings("undated") == []
    task.add("discount.py", "\n# later\n")
    assert task.judge(4).finding("undated")["review"]
    commit_all(project)
    assert task.judge(4).subjects("undated") == [SECURITY]


def test_a_substitute_that_is_said_not_to_be_a_self_review(task):
    notes = "Used another agent, 非 self-review, with the same brief: `.tad/project-knowledge/money.md`"
    task.report("READY | The standard library's", f"EQUIVALENT_SUBSTITUTE | {notes}")
    assert codes(task.judge(4)) == []
