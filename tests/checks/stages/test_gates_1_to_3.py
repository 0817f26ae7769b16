import pytest

from support.evidence import AS_SAVED, commit_all, walk_through
from support.handoffs import HANDOFF, REPORT, Task, blocking, codes

KNOWLEDGE = """**New discoveries?** Yes

- File: `.tad/project-knowledge/money.md`
- Entry: `### Round the discount, not the total - 2026-03-02`"""
READY = "| Test runner | READY | The standard library's |\n"


def test_the_manual_s_walk_through_passes_all_four_gates(project):
    printed = walk_through(project, "stages.md")
    assert [f"PASS  Gate {gate} for discount" in printed for gate in (1, 2, 3, 4)] == [True] * 4


def test_gate_1_needs_a_person_and_what_the_handoff_lists(project):
    project.commit({"README.md": "A shop\n"})
    assert blocking(project.check("--stage", "1")) == [("undecided", "requirements")]
    assert project.gate("attest", "requirements", "--reason", "Agreed").code == 0
    assert project.check("--stage", "1").verdict == "PASS"
    project.write({HANDOFF: "# Handoff\n\n## Requirements\n\n- FR1: [describe]\n"})
    assert codes(project.check("--stage", "1")) == ["requirements-missing", "requirements-missing", "undecided"]


def test_gate_2_warns_or_blocks_by_status_and_blocks_the_next_gate(task):
    task.handoff("Complete | ✅", "Complete | ⚠️ mostly")
    run = task.check(2)
    assert (run.verdict, run.codes("warning")) == ("PASS", ["design-incomplete"])
    task.handoff("Complete | ⚠️ mostly", "Complete | ✅/⚠️/❌")
    task.handoff("Specified | ✅", "Specified | ❌")
    task.handoff("Functions Verified | ✅", "All P0 resolved | still pending")
    task.handoff("Result**: ✅ PASS", "Result**: ❌ FAIL")
    expected = [
        ("design-incomplete", "Components Specified"),
        ("design-incomplete", "Functions Verified"),
        ("design-incomplete", "Gate 2 result"),
        ("unfilled", "Architecture Complete"),
        ("unknown-status", "All P0 resolved"),
    ]
    assert blocking(task.check(2)) == blocking(task.judge(3)) == expected


def test_a_bare_verdict_is_for_review_and_one_in_a_fence_is_no_record(task, project):
    project.write({HANDOFF: "# Handoff\n\n## 🔴 Gate 2: ✅ PASS\n"})
    run = task.check(2)
    assert (run.verdict, run.finding("design-incomplete")["review"]) == ("PASS", True)
    project.write({HANDOFF: "# Handoff\n\n```\n## Gate 2\n```\n"})
    assert blocking(task.check(2)) == [("design-incomplete", "Gate 2")]


def test_the_task_must_be_clear(task, project):
    project.write({".tad/active/handoffs/HANDOFF-20260305-refunds.md": "# Refunds\n"})
    assert (task.check(2).verdict, task.check(2, "--task", "discount").verdict) == ("ERROR", "PASS")
    assert "Did you mean `discount`" in task.check(2, "--task", "discont").finding("no-handoff")["fix"]


def test_another_task_s_report_does_not_count(task, project):
    text = project.read(REPORT)
    others = ("active/handoffs/COMPLETION-20260301-discount-v2.md", "archive/handoffs/COMPLETION-20250101-discount.md")
    project.write({REPORT: None, **{f".tad/{name}": text for name in others}})
    task.handoff(f"completion: {REPORT}\n", "")
    assert codes(task.judge(4)) == ["completion-report-missing"]
    project.write({".tad/active/handoffs/COMPLETION-20260304-discount.md": text})
    assert task.judge().verdict == "PASS"
    named = text.replace("**Commit**", "**Handoff:** HANDOFF-20260301-discount.md\n**Commit**")
    project.write({".tad/active/handoffs/COMPLETION-20260304-discount.md": None, f".tad/{others[0]}": named})
    assert task.judge().verdict == "PASS"


def test_friction_by_status(task):
    explained = (
        "| Browser | DEGRADED_WITH_APPROVAL | Approved by maintainer, 2026-03-02. Risk: no Safari. Reason: no Mac |\n"
        "| Linter | **EQUIVALENT_SUBSTITUTE** | Used ruff, the same rules: `.tad/project-knowledge/money.md` |\n"
        "| Docker | NOT_APPLICABLE_WITH_REASON (no service) | |\n"
    )
    task.report(READY, explained)
    assert task.judge(4).codes() == ["friction-claimed", "friction-claimed", "undecided"]
    task.report(explained, explained.replace(" 2026-03-02.", "").replace("money.md", "nope.md"))
    run = task.judge()
    assert (run.verdict, run.codes()) == ("PASS", ["friction-unexplained"] * 2)
    assert blocking(task.judge(4)) == [("friction-unexplained", "Browser"), ("friction-unexplained", "Linter")]


def test_blocked_invented_and_unfilled_friction_each_block_with_their_line(task, project):
    task.report(
        READY, "| Keys | ❌ BLOCKED | |\n| CI | CI FAILED | |\n\n| [point] | READY / BLOCKED | |\n\n- VPN: BLOCKED\n"
    )
    run = task.judge()
    assert codes(run) == ["friction-blocked", "friction-blocked", "unfilled", "unknown-status"]
    invented = run.finding("unknown-status")
    assert (invented["file"], project.read(REPORT).split("\n")[invented["line"] - 1]) == (
        REPORT,
        "| CI | CI FAILED | |",
    )


def test_a_missing_friction_table_warns_and_a_retitled_one_counts(task):
    task.report("## Friction Status", "## Obstacles")
    task.report("READY", "BLOCKED")
    assert codes(task.judge()) == ["friction-blocked"]
    task.report("Friction Point", "Topic")
    run = task.judge()
    assert (run.verdict, run.codes()) == ("PASS", ["friction-missing"])


def test_the_commit_must_be_an_ancestor(task, project):
    foreign = project.git("commit-tree", "-m", "Elsewhere", "HEAD^{tree}")
    project.git("branch", "abcdef1")
    task.report(task.commit[:9], f"`{task.commit}`, {foreign}\n**Git Commit:** abcdef1\n**Commit Hash**: NONE")
    assert blocking(task.judge()) == sorted(("commit-unverified", one) for one in (foreign, "abcdef1", "NONE"))
    project.write({REPORT: project.read(REPORT).replace("Commit", "Note")})
    assert blocking(task.judge()) == [("commit-unverified", "discount")]


def test_none_will_do_when_no_files_are_listed(task):
    task.handoff("discount.py\ntest_discount.py", "(none)")
    task.report(task.commit[:9], "NONE")
    assert task.judge().verdict == "PASS"


def test_manifest_entries_are_verified_and_prose_is_reported(task, project):
    project.write(
        {".tad/evidence/blank.txt": "\n", ".tad/evidence/run/a.log": "ok\n", ".tad/evidence/b.md": "<TODO>\n"}
    )
    (project.path / ".tad/evidence/link.txt").symlink_to(project.path.parent)
    task.handoff(
        "expert_reviews:",
        "nested:\n  fine: [.tad/evidence/run/, evidence/run/*.log, discount.py (rewritten)]\n"
        "  bad:\n    - .tad/evidence/nope.md\n    - .tad/evidence/blank.txt\n    - .tad/evidence/link.txt\n"
        "    - .tad/evidence/b.md\n    - {path: discount.py, must_contain: [refund]}\n"
        "    - {path: test_discount.py, min_bytes: 9999}\n    - the raw output, in the report\n"
        "  maybe:\n    - .tad/project-knowledge/ux.md (if learned)\n    - .tad/evidence/blank.txt (if run)\n"
        "expert_reviews:",
    )
    run = task.judge()
    expected = ["empty-file", "empty-file", "malformed", "missing-file", "missing-marker", "missing-marker"]
    assert codes(run) == [*expected, "outside-root", "undecided"]
    assert run.codes("warning") == ["evidence-conditional"]
    assert all(one["file"] and one["line"] for one in run.findings())


def test_a_manifest_that_cites_active_holds_after_archiving(task, project):
    commit_all(project)
    (project.path / ".tad/archive").mkdir()
    project.git("mv", ".tad/active/handoffs", ".tad/archive/handoffs")
    assert task.judge().verdict == "PASS"


def test_what_the_front_matter_and_the_task_list_ask_for(task, project):
    task.handoff("e2e_required: no\nresearch_required: no", "e2e_required: yes\nresearch_required: Yes")
    task.front("task_type: code\ngit_tracked_dirs: [.tad/, assets]\nskip_knowledge_assessment: yes/no")
    task.add(HANDOFF, "\n## 6. Implementation Steps\n\n- [x] Write it\n- [ ] Wire it up\n")
    task.add(REPORT, "\n## Evidence Checklist\n\n- [ ] Summary\n- [ ] Security review (if triggered)\n")
    project.write({".tad/evidence/e2e/refunds/run.log": "ok\n", ".tad/evidence/research/discount/notes.md": "Prices\n"})
    assert blocking(task.judge()) == [
        ("folder-untracked", "assets"),
        ("missing-file", "e2e_required"),
        ("task-open", "discount"),
        ("unknown-status", "skip_knowledge_assessment"),
    ]


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "**是否有新发现？** ✅ Yes / ❌ No",
        "**是否有新发现？** ❌ No\n\n**如果 No：**\n- **原因**: [常规实现 / etc.]\n\n⚠️ 此节留空 = 无效",
        "New discoveries: Yes\n\n- File: `.tad/project-knowledge/money.md`",
        "New discoveries: Yes\n\n- Title: Never written",
        f"{KNOWLEDGE}\n\nNew discoveries: No, routine work",
    ],
)
def test_knowledge_that_is_not_answered_blocks(task, answer):
    task.report(KNOWLEDGE, answer)
    assert blocking(task.judge()) == [("knowledge-unanswered", "Gate 3 knowledge")]


def test_chinese_documents_pass(task, project):
    task.handoff("## Gate 2: Design Completeness", "## 🔴 Gate 2：设计完整性（必填）")
    task.handoff("| Check | Status | Notes |", "| 检查项 | 状态 | 说明 |")
    task.handoff("**Gate 2 Result**: ✅ PASS", "**Gate 2 结果**：✅ 通过")
    task.handoff("Acceptance Criterion | Verification Method | Expected Evidence", "要求 | 验证方法 | 期望")
    task.rows(("`echo 2`", "≥１ 个（至少）"))
    task.report(KNOWLEDGE, "**是否有新发现？** ❌ No\n\n- **原因**：常规实现")
    task.report("**Commit**: ", "**Commit Hash**：")
    project.write({".tad/evidence/reviews/2026-03-02-security-review-discount.md": "# 安全审查\n\n**结论**：✅ 通过\n"})
    assert blocking(task.judge(4)) == []


@pytest.mark.parametrize("save", AS_SAVED)
def test_documents_as_windows_saves_them(task, project, save):
    for path in project.path.glob(".tad/**/*.md"):
        path.write_bytes(AS_SAVED[save](path.read_text("utf-8")))
    assert task.judge(4, "--write-back").codes() == ["undecided"]


def test_an_undecodable_or_linked_out_document_is_a_finding_with_file_and_line(task, project):
    text = project.read(REPORT)
    project.write({REPORT: b"# Report\n\ncaf\xe9\n"})
    run = task.judge()
    assert (run.verdict, run.finding("malformed")["file"], run.finding("malformed")["line"]) == ("ERROR", REPORT, 3)
    project.write({REPORT: None, "../report.md": text})
    (project.path / REPORT).symlink_to(project.path.parent / "report.md")
    run = task.judge()
    assert (run.verdict, run.finding("outside-root")["file"]) == ("ERROR", REPORT)


def test_risks_block_unless_the_handoff_intends_the_path(project):
    task = Task(project, {"old.sh": "sudo true\n"})
    task.handoff("test_discount.py\n```", "test_discount.py\nbilling/tax.py  # new\n**/*.py\n```")
    added = {"auth/log in.py": "x = 1\n", "billing/tax.py": "x = 1\nrun('drop table taxes')\n", "docs/a.md": "sudo\n"}
    project.write({**added, "old.sh": "sudo true\necho pseudo\n"})
    run = task.judge()
    assert blocking(run) == [("undecided", "risk:auth/log%20in.py"), ("undecided", "risk:billing/tax.py")]
    assert [(one["file"], one["line"]) for one in run.findings("undecided")][1] == ("billing/tax.py", 2)
    assert task.attest("risk:auth/log%20in.py", "risk:billing/tax.py", stage=3).code == 0
    assert task.check().verdict == "PASS"


def test_risk_rules_come_from_the_base_and_high_only_warns(project):
    rules = (
        "fatal_operations:\n  safety_net: {always_review_patterns: ['rm -rf']}\n"
        "  project_custom: {help: text, restarts: {severity: high, patterns: [restart]}}\n"
    )
    task = Task(project, {".tad/config-cognitive.yaml": rules})
    project.write({".tad/config-cognitive.yaml": "fatal_operations: {safety_net: {}}\n", "a.sh": "sudo restart\n"})
    run = task.judge()
    assert (run.verdict, run.codes()) == ("PASS", ["high-risk"])
    project.write({"a.sh": "rm -rf data\n"})
    assert codes(task.judge()) == ["undecided"]


def test_the_task_s_commit_is_scanned_even_when_the_change_does_not_hold_it(task, project):
    task.report(task.commit[:9], project.commit({"deploy.sh": "git push --force\n"}))
    commit_all(project)
    for base in ((), ("--base", "HEAD")):
        assert blocking(project.check("--stage", "3", "--run", *base)) == [("undecided", "risk:deploy.sh")]


def test_a_slow_risk_pattern_is_refused(task, project):
    rules = "fatal_operations: {safety_net: {always_review_patterns: ['^(a|aa)+$']}}\n"
    project.write({".tad/config-cognitive.yaml": rules, "data.py": "a" * 200 + "!\n"})
    assert task.judge().codes() == ["input-too-large"]
