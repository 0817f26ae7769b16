"""The records in handoffs and reports, in other forms than the template's."""

import pytest

from support.handoffs import HANDOFF, REPORT, blocking, codes

ENTRY = "Round the discount, not the total"
FRICTION = "READY | The standard library's"


@pytest.mark.parametrize(
    ("record", "verdict"),
    [
        ("**Gate 2**: ✅ PASS", "PASS"),
        ("**Gate 2 verdict (v2)**: PASS", "PASS"),
        ("## Gate 2\n\n- ✅ Experts have read it", "PASS"),
        ("## Gate 2\n\n- ✅ Experts have read it\n- ❌ The data is mapped", "BLOCK"),
        ("## Gate 2\n\n- [x] Architecture Complete", "BLOCK"),
        ("## Audit Trail (Gate 2 experts)\n\nAll is fixed, so Gate 2 is PASS.", "PASS"),
        ("Gate 2: to follow", "BLOCK"),
    ],
)
def test_a_design_record_without_the_four_items(task, project, record, verdict):
    project.write({HANDOFF: f"# Handoff\n\n{record}\n"})
    run = task.check(2)
    assert run.verdict == verdict
    assert verdict == "BLOCK" or run.finding("design-incomplete")["review"]


@pytest.mark.parametrize("header", ["**e2e_required:** yes (one run)", "To: Blake\n\n---\ne2e_required: yes\n---"])
def test_a_requirement_below_the_title_counts(task, header):
    task.handoff("e2e_required: no\n", "")
    task.handoff("# Handoff: discount codes\n", f"# Handoff: discount codes\n\n{header}\n")
    assert blocking(task.judge()) == [("missing-file", "e2e_required")]


@pytest.mark.parametrize("line", ["Commits: 1\n- SHA the work", "All done. Committed as SHA.", "**Blake Commit:** SHA"])
def test_a_commit_in_other_words(task, line):
    task.report(f"**Commit**: {task.commit[:9]}", line.replace("SHA", task.commit[:9]))
    assert codes(task.judge()) == []


@pytest.mark.parametrize(
    ("cited", "found"),
    [
        (f"- Category: money\n- Entry: {ENTRY}", []),
        ("- Category: money\n- Entry: Never written", ["knowledge-unanswered"]),
        (f"See **{ENTRY}** in `.tad/project-knowledge/money.md`", []),
        (f'One entry in `.tad/project-knowledge/money.md`: (1) "{ENTRY}"', []),
        ("See Money in `.tad/project-knowledge/money.md`", ["knowledge-unanswered"]),
    ],
)
def test_an_entry_that_is_cited_loosely(task, cited, found):
    task.report(f"- File: `.tad/project-knowledge/money.md`\n- Entry: `### {ENTRY} - 2026-03-02`", cited)
    assert codes(task.judge(4)) == found


def test_an_entry_may_be_cited_without_its_subtitle(task, project):
    project.write({".tad/project-knowledge/money.md": f"### {ENTRY}: a lost cent - 2026-03-02\n\nSo.\n"})
    assert codes(task.judge(4)) == []


def test_a_journal_that_is_named_after_the_task_need_not_be_cited(task, project):
    task.report(f"- Entry: `### {ENTRY} - 2026-03-02`", "")
    project.write({".tad/evidence/journal/refunds.md": "Cents\n", ".tad/evidence/journal/discount.md": "\n"})
    assert codes(task.judge()) == ["knowledge-unanswered"]
    project.write({".tad/evidence/journal/discount.md": "Cents are safer.\n"})
    assert codes(task.judge()) == []


def test_gate_4s_knowledge_in_prose_is_for_review(task):
    task.report("**New discoveries?** No, the reviews found nothing new.", "The entry on money already says all of it.")
    run = task.judge(4)
    assert (codes(run), run.finding("knowledge-unanswered")["review"]) == ([], True)


def test_a_criterion_that_is_left_to_gate_4_is_for_review(task):
    rows = "| 1 | ⏳ DEFERRED | Alex Gate 4 |\n| 2 | DEFERRED | Next year |\n| 3 | FAIL | Deferred to Gate 4 |\n"
    task.add(REPORT, f"\n## Acceptance Criteria\n\n| AC | Status | Notes |\n|-|-|-|\n{rows}")
    found = sorted(task.judge(4).findings("criterion-unmet"), key=lambda finding: finding["line"])
    assert [finding["severity"] for finding in found] == ["warning", "error", "error"]
    assert found[0]["review"]


def test_long_friction_notes_are_read_by_a_person_but_need_their_date(task):
    notes = "The owner approved it. " + "The mirror was down all day, and the cached copy is a week old. " * 3
    task.report(FRICTION, f"DEGRADED_WITH_APPROVAL | {notes}DAY")
    assert task.judge(4).finding("friction-unexplained")["message"].endswith("lacks its date")
    task.report("DAY", "2026-03-02")
    run = task.judge(4)
    assert (codes(run), run.finding("friction-claimed")["review"]) == ([], True)


def test_a_substitutes_evidence_may_be_named_without_its_folder(task, project):
    task.report(FRICTION, "EQUIVALENT_SUBSTITUTE | Checked by hand due to a quota: `run.log` |\n| CI | RESOLVED |")
    project.write({".tad/evidence/trials/discount/run.log": "ok\n"})
    assert codes(task.judge(4)) == []


def test_what_a_manifest_describes_is_for_a_person(task):
    extra = "\n  - gate3_verdict: pass|fail|partial\n  - notes/plan.md (仅在失败时)"
    task.handoff("must_contain: Verdict", f"must_contain: the raw output of each run{extra}")
    assert "describes what" in task.judge().finding("undecided")["message"]


def test_the_templates_choice_asks_for_no_feedback(task):
    task.add(HANDOFF, "\n## Feedback\n\n```yaml\nfeedback_required: true|false\n```\n")
    assert codes(task.judge(4)) == []


def test_a_research_task_delivers_its_own_evidence(task, project):
    task.handoff("research_required: no", "research_required: yes")
    task.handoff("test_discount.py", ".tad/evidence/notes/prices.md")
    project.write({".tad/evidence/notes/prices.md": "Tea is dear.\n"})
    assert codes(task.judge()) == ["missing-file"]
    task.front("task_type: research")
    assert codes(task.judge()) == []


def test_an_entry_that_was_reworded_is_for_review(task, project):
    project.write({".tad/project-knowledge/money.md": "### Cents - 2026-03-02\n\nRound a discount, not the total.\n"})
    run = task.judge(4)
    assert (codes(run), run.finding("knowledge-entry-missing")["review"]) == ([], True)
