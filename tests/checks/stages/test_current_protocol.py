"""TAD 4: reviews by lens, their header, Gate 2 by reviews on disk, and where reports and risk rules are kept."""

import pytest

from support.handoffs import HANDOFF, REPORT, REVIEWS, Task, blocking, codes, statuses

OWN = f"{REVIEWS}/blake/discount"
EPIC = ".tad/evidence/yolo/shop"


def review(verdict="PASS", p0=0, lens="run", body="The rows hold."):
    return f"---\ndispatch_id: d1\nverdict: {verdict}\np0_count: {p0}\nlens: {lens}\n---\n\n# Review\n\n{body}\n"


def with_triggers(task, triggers="none"):
    task.front(f"task_type: code\nrisk_triggers: [{triggers}]")
    task.project.write(
        {f"{REVIEWS}/2026-03-02-{kind}-review-discount.md": None for kind in ("security", "performance")}
    )


@pytest.mark.parametrize(("triggers", "more"), [("none", []), ("ui, money", ["domain"]), ("securty", ["domain"])])
def test_risk_triggers_choose_the_lenses(task, triggers, more):
    with_triggers(task, triggers)
    assert blocking(task.judge(4)) == [("review-missing", lens) for lens in ("consistency", *more, "run")]
    names = ("gate3-verdict", "consistency-review", "domain-review")
    task.project.commit({f"{OWN}/{name}.md": review() for name in names})
    assert blocking(task.judge(4)) == []


def test_a_lens_is_judged_by_its_header_and_its_last_round(task, project):
    with_triggers(task)
    project.commit({f"{OWN}/gate3-verdict.md": review("FAIL", 1), f"{OWN}/consistency-review.md": review(p0=1)})
    assert blocking(task.judge(4)) == [("feedback-open", "consistency"), ("review-not-passed", "run")]
    carried = review("CONDITIONAL", body="### P0-1: The key was logged\n\nGone in this round.")
    project.commit({f"{OWN}/gate3-verdict-r2.md": review(), f"{OWN}/consistency-review-r2.md": carried})
    run = task.judge(4)
    assert (blocking(run), run.finding("review-not-passed")["review"]) == ([], True)
    project.commit({f"{OWN}/gate3-verdict-r3.md": review(body="## Verdict: FAIL")})
    assert blocking(task.judge(4)) == [("review-not-passed", "run")]


@pytest.mark.parametrize("end", ["lens: run\n", "lens: run\n---\n", "# Review\n"])
def test_a_review_that_is_cut_off_after_its_header_blocks(task, project, end):
    with_triggers(task)
    cut = "".join(review().partition(end)[:2])
    project.commit({f"{OWN}/gate3-verdict.md": cut, f"{OWN}/consistency-review.md": review()})
    assert blocking(task.judge(4)) == [("review-not-passed", "run")]


def test_a_phase_keeps_its_report_and_reviews_in_the_epic_s_folder(task, project):
    with_triggers(task)
    task.handoff("# Handoff: discount codes\n", "# Handoff\n\n**Epic:** EPIC-20260301-shop.md (Phase 4b)\n")
    files = {"completion": project.read(REPORT), "gate3-verdict": review(), "impl-review-consistency": review()}
    project.commit({REPORT: None, **{f"{EPIC}/phase4b-{name}.md": text for name, text in files.items()}})
    project.commit({f"{EPIC}/phase4-gate3-verdict.md": review("FAIL", 1)})
    assert blocking(task.judge(4)) == []


def test_a_report_among_the_evidence_is_found_and_is_no_evidence_of_itself(task, project):
    moved = ".tad/evidence/completions/COMPLETION-2026-03-02-discount.md"
    project.commit({REPORT: None, moved: project.read(REPORT) + f"\nE2E evidence: {moved}\n"})
    assert blocking(task.judge(4)) == []
    task.handoff("e2e_required: no", "e2e_required: yes")
    assert codes(task.judge()) == ["missing-file"]


def test_boxes_that_wait_for_the_reviewers_are_for_review(task):
    task.add(REPORT, "\n## Evidence Checklist\n\n- [ ] Gate 3 run verdict: to come\n- [ ] Summary: to come\n")
    assert sorted(one["severity"] for one in task.judge().findings("task-open")) == ["error", "warning"]


def test_two_reviews_of_the_design_stand_for_a_record_that_was_never_updated(task, project):
    first, second = (f"{REVIEWS}/2026-03-01-gate2-review-discount-{lens}" for lens in ("spec", "scope"))
    task.handoff("**Gate 2 Result**: ✅ PASS", "**Gate 2 Result**: ⏳ pending")
    project.write({f"{first}.md": review()})
    assert task.check(2).verdict == "BLOCK"
    project.write({f"{second}.md": review("FAIL", 1)})
    assert task.check(2).verdict == "BLOCK"
    project.write({f"{second}-r2.md": review()})
    run = task.check(2)
    assert (run.verdict, run.finding("design-incomplete")["review"]) == ("PASS", True)
    task.handoff("⏳ pending", "❌ FAIL")
    assert task.check(2).verdict == "BLOCK"


@pytest.mark.parametrize(
    ("record", "verdict"),
    [
        ("**Rev**: Gate 2 两专家，7 个 P0，全部修在本 rev", "PASS"),
        ("**Rev**: Gate 2 found 7 P0, not fixed yet", "BLOCK"),
        ("**血统**: 被两位专家共 12 个 P0 打回，\nrev5 全部修完。", "PASS"),
        ("**Status**: READY (Gate2-R4 dual PASS)", "PASS"),
        ("## Gate 2\n\ncode-reviewer: FAIL. 8 个 P0，已逐条整合", "PASS"),
        ("## Gate 2\n\n**Status:** ✅ PASS\n\nRound 1 did not pass.", "PASS"),
        ("## Gate 2\n\n**Status:** pending\n\nRound 1 had 2 P0, all fixed.", "BLOCK"),
    ],
)
def test_gate_2_told_in_prose(task, project, record, verdict):
    project.write({HANDOFF: f"# Handoff\n\n{record}\n"})
    run = task.check(2)
    assert (run.verdict, run.report["needs_review"]) == (verdict, True)


def test_risk_rules_in_the_quality_config_come_from_the_base(project):
    rules = "fatal_operations:\n  safety_net: {always_review_patterns: ['rm -rf']}\n"
    task = Task(project, {".tad/config-quality.yaml": rules, ".tad/config-cognitive.yaml": "research: {}\n"})
    project.write({".tad/config-quality.yaml": "gates: {}\n", "a.sh": "sudo rm -rf data\n", "b.sh": "sudo ls\n"})
    assert blocking(task.judge()) == [("undecided", "risk:a.sh")]


def test_a_method_may_name_its_form(task):
    task.rows(("command: `echo 1`", "1"), ("[ERE] `echo 1`", "2"), ("fixture: see `echo 1`", "1"))
    assert statuses(task.judge()) == ["PASS", "FAIL", "UNDECIDED"]


def test_rows_under_another_title_need_an_expected_value(task):
    task.handoff("## 9. Acceptance Criteria", "## 9. Goals")
    task.handoff("### 9.1 Spec Compliance Checklist", "## Verification Steps")
    assert statuses(task.judge()) == ["PASS", "PASS"]
    task.handoff("Expected Evidence", "Notes")
    assert codes(task.judge()) == ["no-spec-rows"]
