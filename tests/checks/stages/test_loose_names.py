"""Evidence under a name, or in words, that only come close to the template's."""

import pytest

from support.handoffs import HANDOFF, REPORT, REVIEWS, blocking, codes, statuses

PASSED, FAILED = "# Review\n\nVerdict: PASS\n", "# Review\n\nVerdict: FAIL\n"
SECURITY = f"{REVIEWS}/2026-03-02-security-review-discount.md"
GATE_4_ANSWER = "**New discoveries?** No, the reviews found nothing new."


def rename(project, slug):
    """Give the task a longer slug, which leaves it with no reviews."""
    texts = {name: project.read(name).partition("## Required Evidence")[0] for name in (HANDOFF, REPORT)}
    project.commit({**dict.fromkeys(texts), **{name.replace("discount", slug): text for name, text in texts.items()}})


def test_a_short_form_of_the_slug_is_for_review_unless_it_fits_another_task(task, project):
    rename(project, "tea-shop-discount-codes")
    names = ("2026-03-02-gate3-code-review-tea-codes", "blake/shop-discount/security-auditor", "tea-cups/perf-review")
    project.commit({f"{REVIEWS}/{name}.md": PASSED for name in names})
    run = task.judge(4)
    assert blocking(run) == [("review-missing", "performance")]
    assert sorted(one["subject"] for one in run.findings("review-missing") if one.get("review")) == ["code", "security"]
    project.write({".tad/archive/handoffs/HANDOFF-20260201-tea-gift-codes.md": "# Another\n"})
    assert blocking(task.judge(4)) == [("review-missing", "code"), ("review-missing", "performance")]


def test_citing_the_folder_of_all_reviews_claims_none(task, project):
    project.commit({SECURITY: None, f"{REVIEWS}/blake/login/security-review.md": PASSED})
    task.add(REPORT, f"\n## Evidence\n\nThe reviews are under {REVIEWS}/ as usual.\n")
    assert blocking(task.judge(4)) == [("review-missing", "security")]


def test_a_round_may_be_named_anywhere_and_replaces_only_its_own_gate(task, project):
    folder = f"{REVIEWS}/alex/discount"
    project.commit({f"{folder}/gate4-code-review.md": FAILED, f"{folder}/gate3-code-review-r2.md": PASSED})
    assert codes(task.judge(4)) == ["review-not-passed"]
    project.commit({f"{folder}/gate4-rerun-code-review.md": PASSED})
    assert codes(task.judge(4)) == []
    project.commit({f"{folder}/gate4-rerun-code-review.md": FAILED, f"{folder}/gate4-repair2-code-review.md": PASSED})
    assert codes(task.judge(4)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{FAILED}\nincremental_verdict (round 2,\nAll closed): PASS\n", []),
        (f"{PASSED}\nincremental_verdict: FAIL\n", ["review-not-passed"]),
        ("# 评审\n\n## 总判定：不通过\n", ["review-not-passed"]),
        (f"{PASSED}\n| Finding | Status |\n|-|-|\n| A loose type | OPEN, non-blocking |\n", []),
        (f"{PASSED}\n| Finding | Status |\n|-|-|\n| P0 Data is lost | OPEN, non-blocking |\n", ["feedback-open"]),
        ("# 评审\n\n## 结论：✅ PASS（无 CONDITIONAL，无 FAIL）\n\n全部复现。\n", []),
        ("# Review\n\n## Critical\n\nP0: 0\n\n## Verdict: CONDITIONAL PASS\n", []),
        ("# Gate 2 review\n\nFix it before Gate 3.\n\nVerdict: FAIL\n", []),
    ],
)
def test_what_a_review_comes_to(task, project, text, expected):
    project.commit({f"{REVIEWS}/blake/discount/code-review.md": text})
    assert codes(task.judge(4)) == expected


def test_a_safety_review_goes_before_a_person(task, project):
    project.commit({SECURITY: None, f"{REVIEWS}/blake/discount/safety-review.md": "# Review\n\nVerdict: sound\n"})
    run = task.judge(4)
    assert (blocking(run), run.finding("review-missing")["review"]) == ([], True)


def test_another_task_s_link_out_of_the_repository_is_not_this_one_s_fault(task, project):
    task.report(GATE_4_ANSWER, "")
    project.write({".tad/evidence/spike/notes.md": "Notes\n"})
    (project.path / ".tad/evidence/spike/auth.json").symlink_to(project.path.parent)
    assert codes(task.judge(4)) == ["knowledge-unanswered"]


@pytest.mark.parametrize(
    "text",
    [
        "- Knowledge: recorded that a discount is rounded before the total, in the file on money",
        "## Knowledge Assessment\n\n| Q | A |\n|-|-|\n| 架构发现？ | 折扣应当先取整再计入总价，此前未记录 |",
    ],
)
def test_gate_4_s_knowledge_in_a_line_of_its_report(task, project, text):
    task.report(f"## Gate 4\n\n### Knowledge Assessment\n\n{GATE_4_ANSWER}", "")
    project.write({f"{REVIEWS}/gate4/discount.md": f"# Acceptance\n\n{text}\n"})
    run = task.judge(4)
    assert (blocking(run), run.finding("knowledge-unanswered")["review"]) == ([], True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("On a branch. Commit {}. Not pushed.", [("warning", True)]),
        ("## Commits of the work\n\n- The cache: {}", [("warning", True)]),
        ("Initial implementation commit: {}", []),
        ("The base commit was {}.", [("error", False)]),
    ],
)
def test_a_commit_in_a_sentence(task, text, expected):
    task.report(f"**Commit**: {task.commit[:9]}", text.format(task.commit[:9]))
    found = task.judge().findings("commit-unverified")
    assert [(one["severity"], bool(one.get("review"))) for one in found] == expected


def test_friction_that_says_where_its_parts_are(task):
    rows = {
        "DEGRADED_WITH_APPROVAL | The handoff allows it": "warning",
        "DEGRADED_WITH_APPROVAL | The handoff allows it, approval pending": "error",
        "DEGRADED_WITH_APPROVAL | See .tad/evidence/approval.md": "error",
        "EQUIVALENT_SUBSTITUTE | Ran the same test by hand. Evidence: §4": "warning",
        "EQUIVALENT_SUBSTITUTE | Ran the same test by hand. Evidence: logs/none.txt": "error",
        "PARTIAL | An addendum is due": "warning",
        "PARTIAL, blocked | An addendum is due": "error",
    }
    task.report(
        "Test runner | READY | The standard library's", " |\n| ".join(f"{at} | {row}" for at, row in enumerate(rows))
    )
    found = {one["subject"]: one["severity"] for one in task.judge(4).findings()}
    assert {row: found[str(at)] for at, row in enumerate(rows)} == rows


def test_a_handoff_s_own_id_and_scripts_are_not_work(task, project):
    task.handoff("expert_reviews:", "handoff_id: HANDOFF-20260301-discount\nexpert_reviews:")
    project.commit({HANDOFF.replace(".md", ".step0.sh"): "git checkout --force\n"})
    assert task.judge().verdict == "PASS"


def test_a_row_that_stands_for_another_command_is_not_run(task):
    task.rows(("`V1`", "0"), ("`git ls-files '<dir>/old/*' | wc -l`", "0"), ("`grep -c '<b>' discount.py`", "0"))
    assert statuses(task.judge()) == ["UNDECIDED", "UNDECIDED", "PASS"]


def test_a_manifest_may_give_the_root_of_its_names(task, project):
    task.handoff("expert_reviews:", "evidence_root: .tad/evidence/run/\nlogs: [a.txt, b.txt]\nexpert_reviews:")
    project.commit({".tad/evidence/run/a.txt": "It ran\n"})
    assert blocking(task.judge()) == [("missing-file", "b.txt")]


def test_a_box_of_the_evidence_checklist_is_no_criterion(task):
    boxes = "- [ ] Scripts\n- [ ] Code review: 待独立会话\n"
    task.add(REPORT, f"\n## Evidence Checklist\n\n### Acceptance Verification Evidence\n\n{boxes}")
    assert codes(task.judge(4)) == ["task-open"]


def test_several_entries_may_be_cited_under_one_title(task):
    task.report("Round the discount, not the total - 2026-03-02", "round the discount 取整; 其他")
    run = task.judge(4)
    assert (blocking(run), run.finding("knowledge-entry-missing")["review"]) == ([], True)
