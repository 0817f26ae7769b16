"""What Gate cannot read goes to a person. What is missing, or is stated to have failed, still blocks."""

import pytest

from support.handoffs import HANDOFF, REPORT, REVIEWS, blocking, codes, statuses

SECURITY = f"{REVIEWS}/2026-03-02-security-review-discount.md"


def for_review(run):
    return sorted({finding["code"] for finding in run.findings() if finding.get("review")})


def test_a_row_that_could_not_look_at_the_work_is_undecided(task, project):
    task.handoff("discount.py\ntest_discount.py", "discount.py\ntest_discount.py\nguide.md")
    project.commit({"docs/index.md": "Codes\n", ".tad/archive/epics/EPIC-shop.md": "Done\n"})
    project.write({"README.md": None})
    cases = [
        ("`grep -c TEA ~/absent/notes.md`", "≥ 1", "UNDECIDED"),
        (r"`find ~/absent \( -name '*.md' \) \| wc -l`", "3", "UNDECIDED"),
        ("`diff original.md candidate.md`", "empty", "UNDECIDED"),
        ('`echo "$(wc -l < candidate.md) * 2"`', "4", "UNDECIDED"),
        ("`grep -c TEA <(cat discount.py`", "1", "UNDECIDED"),
        ("`grep -c Done .tad/active/epics/EPIC-shop.md`", "1", "PASS"),
        ("`grep -c TEA guide.md`", "≥ 1", "FAIL"),
        ("`grep -c TEA guide.md ~/absent/notes.md`", "≥ 1", "FAIL"),
        ("`grep -c TEA docs/codes.md`", "≥ 1", "FAIL"),
        ("`grep -c TEA refund.py`", "≥ 1", "FAIL"),
        ("`grep -c shop README.md`", "≥ 1", "FAIL"),
        ("`ls notes.md`", "exists", "FAIL"),
        ("`python3 discount.py && cat total.txt`", "900", "FAIL"),
        ("`grep -q refund discount.py && test -f ~/absent`", "exit 0", "FAIL"),
    ]
    task.rows(*cases)
    assert statuses(task.judge()) == [status for _, _, status in cases]


def test_a_task_that_says_it_is_not_code_needs_only_its_code_review(task, project):
    task.front("task_type: yaml")
    project.write({SECURITY: None})
    run = task.judge(4)
    assert (blocking(run), for_review(run)) == ([], ["review-missing"])
    project.write({f"{REVIEWS}/2026-03-02-code-review-discount.md": None})
    assert ("review-missing", "code") in blocking(task.judge(4))


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("# Security audit\n\nVerdict: PASS\n", []),
        ("# Security audit\n\nVerdict: FAIL\n", ["review-not-passed"]),
        ("# Security audit\n\nTo be done.\n", ["review-missing"]),
        ("# Architecture\n\nVerdict: PASS\n", ["review-missing"]),
    ],
)
def test_a_cited_review_under_another_name_is_read(task, project, text, blocks):
    project.write({SECURITY: None})
    project.commit({f"{REVIEWS}/shop/second.md": text})
    assert codes(task.judge(4)) == ["review-missing"]
    task.report("## Friction", f"Reviews are in `{REVIEWS}/shop/`.\n\n## Friction")
    run = task.judge(4)
    assert codes(run) == blocks
    assert blocks or "review-missing" in for_review(run)


def test_an_overall_pass_below_an_earlier_verdict_is_for_review(task, project):
    project.commit({SECURITY: "# Review\n\n**Overall**: PARTIAL\n\nFixed since.\n\n## Overall Verdict: PASS\n"})
    run = task.judge(4)
    assert (blocking(run), for_review(run)) == ([], ["review-not-passed"])
    project.commit({SECURITY: "# Review\n\n**Overall**: FAIL\n\n## Logging\n\nVerdict: PASS\n"})
    assert codes(task.judge(4)) == ["review-not-passed"]


def test_an_invented_status_with_no_word_against_the_work_is_for_review(task):
    task.report("READY", "WORKED AROUND")
    run = task.judge()
    assert (run.verdict, for_review(run)) == ("PASS", ["unknown-status"])
    task.report("WORKED AROUND", "STILL BLOCKED")
    assert codes(task.judge()) == ["unknown-status"]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("## Gate 2\n\nTwo experts read the design and agreed.", "PASS"),
        ("**Status**: Ready (Gate 2 PASS)", "PASS"),
        ("## Gate 2\n\nThe design is not finished.", "BLOCK"),
        ("## Gate 2\n\nTBD", "BLOCK"),
    ],
)
def test_gate_2_in_prose_is_for_review(task, project, text, verdict):
    project.write({HANDOFF: f"# Handoff\n\n{text}\n"})
    run = task.check(2)
    assert (run.verdict, run.report["needs_review"]) == (verdict, True)


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("Nothing here went beyond what the project already knows about money.", []),
        ("See `.tad/project-knowledge/money.md`, `### Round the discount, not the total - 2026-03-02`.", []),
        ("We learned that the discount must be rounded before the total is.", ["knowledge-unanswered"]),
    ],
)
def test_a_knowledge_answer_in_other_words_is_for_review(task, project, text, blocks):
    report = project.read(REPORT)
    task.report(report[report.index("**New discoveries?** Yes") : report.index("\n## Gate 4")], f"{text}\n")
    run = task.judge()
    assert (codes(run), for_review(run)) == (blocks, [] if blocks else ["knowledge-unanswered"])


def test_a_commit_in_prose_is_for_review_if_its_subject_names_the_task(task, project):
    task.report(f"**Commit**: {task.commit[:9]}", f"Built on {task.base[:9]}.")
    assert codes(task.judge()) == ["commit-unverified"]
    project.git("commit", "--allow-empty", "-m", "feat: implement discount")
    task.report("Built on", f"Landed as {project.git('rev-parse', '--short=9', 'HEAD')}, built on")
    run = task.judge()
    assert (run.verdict, for_review(run)) == ("PASS", ["commit-unverified"])


def test_a_commit_under_another_label_is_for_review(task):
    task.report("**Commit**:", "**Release commit(s)**:")
    run = task.judge()
    assert (run.verdict, for_review(run)) == ("PASS", ["commit-unverified"])


def test_a_table_directly_below_a_quote_is_read(task):
    task.handoff("| # | Acceptance", "> Run these.\n| # | Acceptance")
    task.report("| Friction Point", "> One row each.\n| Friction Point")
    task.report("READY", "BLOCKED")
    run = task.judge()
    assert (statuses(run), codes(run)) == (["PASS", "PASS"], ["friction-blocked"])


def test_boxes_in_a_later_section_about_gate_2_are_a_plan(task):
    task.add(HANDOFF, "\n## 12. Gate 2 as it will be\n\n- [ ] Architecture complete\n")
    assert task.check(2).verdict == "PASS"
    task.add(HANDOFF, "\nResult: FAIL\n")
    assert codes(task.check(2)) == ["design-incomplete"]


def test_a_report_may_name_its_handoff_in_its_first_sentence(task, project):
    text = project.read(REPORT).replace("# Completion: discount codes", "# Report on HANDOFF-20260301-discount.md")
    project.write({REPORT: None, REPORT.replace("discount", "codes"): text})
    task.handoff(f"completion: {REPORT}\n", "")
    assert task.judge().verdict == "PASS"


def test_a_phase_s_review_is_found_by_the_header(task, project):
    project.write({SECURITY: None})
    project.commit({".tad/evidence/yolo/shop/phase2-impl-review-sec.md": "# Review\n\nVerdict: PASS\n"})
    task.front("task_type: code\nepic: EPIC-20260201-shop.md\nphase: 1")
    assert codes(task.judge(4)) == ["review-missing"]
    task.handoff("phase: 1", "phase: 2")
    assert codes(task.judge(4)) == []


def test_an_entry_is_found_by_its_title_and_its_file_s_bare_name(task):
    task.report("`.tad/project-knowledge/money.md`", "money.md")
    task.report("Entry: `### Round the discount, not the total - 2026-03-02`", "Round the discount, not the price")
    assert codes(task.judge()) == ["knowledge-unanswered"]
    task.report("the price", "the total")
    run = task.judge()
    assert (run.verdict, for_review(run)) == ("PASS", ["knowledge-unanswered"])


def test_evidence_under_other_names_is_put_to_a_person(task, project):
    report = ".tad/evidence/acceptance-tests/TASK-7/acceptance-verification-report.md"
    project.commit({"notes/price-research.md": "Shops round down.\n", report: "All PASS\n"})
    task.handoff("research_required: no", "research_required: yes")
    task.handoff("## 3. Requirements", "See `notes/price-research.md`.\n\n## 3. Requirements")
    assert blocking(task.judge()) == [("undecided", "evidence:research")]
    task.rows()
    task.report("## Friction", f"Checked in `{report}`.\n\n## Friction")
    assert ("undecided", "checklist") in blocking(task.judge())


def test_gate_4_s_answer_may_be_in_any_of_its_reports(task, project):
    report = project.read(REPORT)
    task.report(report[report.index("## Gate 4") :], "")
    assert codes(task.judge(4)) == ["knowledge-unanswered"]
    project.commit({".tad/evidence/discount/gate4-verdict.md": "# Gate 4\n\nNew discoveries? No, it was routine.\n"})
    assert codes(task.judge(4)) == []


def test_a_quotation_after_a_tick_is_not_the_status(task):
    task.add(REPORT, '\n## Acceptance Criteria\n\n| AC | Status |\n|---|---|\n| AC1 | ✅ "NO-GO" is shown |\n')
    assert codes(task.judge(4)) == []


def test_neither_a_design_review_nor_a_fixture_is_taken_for_a_review(task, project):
    names = ("yolo/discount/design-review-sec.md", "spikes/discount/fixtures/reviews/security-review.md")
    project.write({SECURITY: None})
    project.commit({f".tad/evidence/{name}": "# Review\n\nVerdict: PASS\n" for name in names})
    assert codes(task.judge(4)) == ["review-missing"]


def test_a_skipped_knowledge_assessment_is_for_review(task, project):
    report = project.read(REPORT)
    task.report(report[report.index("## Knowledge") :], "")
    assert codes(task.judge()) == ["knowledge-unanswered"]
    task.front("task_type: code\nskip_knowledge_assessment: yes")
    run = task.judge()
    assert (run.verdict, for_review(run)) == ("PASS", ["knowledge-unanswered"])


def test_a_folder_may_have_a_part_of_the_slug_that_fits_no_other_task(task, project):
    name = ".tad/active/handoffs/{}-20260301-tea-codes-{}.md"
    project.write({name.format("HANDOFF", "full"): project.read(HANDOFF)})
    project.write({name.format("COMPLETION", "full"): project.read(REPORT)})
    project.commit({f"{REVIEWS}/blake/tea-codes/code-review.md": "# Review\n\nVerdict: PASS\n"})
    assert ("review-missing", "code") not in blocking(task.judge(4, "--task", "tea-codes-full"))
    project.commit({name.format("HANDOFF", "lite"): project.read(HANDOFF)})
    assert ("review-missing", "code") in blocking(task.judge(4, "--task", "tea-codes-full"))


def test_a_denial_is_no_admission(task):
    notes = "EQUIVALENT_SUBSTITUTE | Used `test_discount.py`, which is equivalent；无 self-review"
    task.report("READY | The standard library's", notes)
    task.add(REPORT, "\n## Evidence Checklist\n\n- [ ] Browser log: N/A for a pure function\n")
    assert codes(task.judge(4)) == []
