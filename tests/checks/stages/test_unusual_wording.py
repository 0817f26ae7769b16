"""What a handoff, a report or a review says in an unusual way must not be passed over."""

import pytest

from gate.checks.stages.formats.front import with_verdict
from gate.checks.stages.formats.handoff import read_handoff
from gate.checks.stages.formats.report import read_report
from gate.markdown.sections import Page
from support.evidence import commit_all
from support.handoffs import HANDOFF, REPORT, REVIEWS, Task, blocking, codes, statuses


def test_a_row_that_was_not_run_blocks_and_writes_no_verdict(task, project):
    before = project.read(REPORT)
    run = task.check(3, "--write-back")
    assert (run.verdict, run.code, run.report["checks"]["stages"]["gate3_verdict"]) == ("BLOCK", 1, None)
    assert project.read(REPORT) == before
    assert run.report["reason"] == "Gate 3 for discount: row not run (2)"


def test_a_command_s_fallback_or_failure_is_not_what_it_looked_for(task):
    cases = [
        ("`! grep TODO nope.py`", "exit 0", "FAIL"),
        ('`test -z "$(grep TODO nope.py)"`', "exit 0", "FAIL"),
        ("`! grep TODO discount.py`", "exit 0", "PASS"),
        ("`! ls nope.py`", "exit 0", "PASS"),
        (r"`grep refund discount.py \|\| echo none`", "≥ 1 match", "UNDECIDED"),
        ("`echo 0 matches`", "≥ 1 match", "UNDECIDED"),
        ("`awk /refund/ discount.py`", "Present", "FAIL"),
        ("`git log --grep refund`", "exists", "FAIL"),
        ("`false &`", "exit 0", "UNDECIDED"),
        ("`false &`", "all pass", "UNDECIDED"),
        ("`true 2>&1 && true &>/dev/null`", "all pass", "PASS"),
    ]
    task.rows(*cases)
    assert statuses(task.judge()) == [status for _, _, status in cases]


def test_a_second_table_with_other_column_names_is_not_dropped(task):
    task.handoff(
        "\n## 11.", "\nMore:\n\n| # | What | How | Expected |\n|-|-|-|-|\n| AC3 | Late | `false` | 1 |\n\n## 11."
    )
    assert blocking(task.judge()) == [("undecided", "AC3")]


def test_a_fence_that_is_never_closed_cannot_hide_a_blocked_row(task):
    task.add(REPORT, "\n```\nlog\n\n## Friction\n\n| Point | Status |\n|---|---|\n| Keys | BLOCKED |\n")
    assert task.judge().finding("malformed")["file"] == REPORT


@pytest.mark.parametrize(
    ("entry", "conditional"),
    [
        ("a.png (the cart when it is empty)", False),
        ("a log that shows if it retries", False),
        ("a.md (not optional)", False),
        ("a.md (if learned)", True),
        ("a.md — only when the schema changes", True),
        ("a.md (required if run)", True),
        ("a.md (optional)", True),
    ],
)
def test_a_manifest_entry_is_excused_only_by_a_condition(entry, conditional):
    for text in (f"```yaml\nx: {entry}\n```", f"| Path |\n|---|\n| {entry} |"):
        manifest = read_handoff(Page("", f"## Evidence Manifest\n\n{text}\n")).manifest
        assert [one.conditional for one in manifest] == [conditional]


def test_paths_listed_beside_a_manifest_s_fence_count(task):
    task.add(HANDOFF, "\nAlso keep these for the audit.\n\n- `.tad/evidence/nope.log`\n")
    assert codes(task.judge()) == ["missing-file"]


@pytest.mark.parametrize(
    ("after", "has_reason"),
    [
        ("**是否有可复用的工作模式？** ❌ No", False),
        ("**Any reusable pattern?** No", False),
        ("### Next steps", False),
        ("The change follows the existing pattern exactly: one more code.", True),
    ],
)
def test_the_next_question_is_no_reason(after, has_reason):
    page = Page("", f"## Knowledge Assessment\n\n**是否有新发现？** ❌ No\n\n{after}\n")
    assert read_report(page).knowledge.has_reason == has_reason


@pytest.mark.parametrize(
    "text", ["- [x] Git commit: 1a2b3c4", "- [x] Git commit `1a2b3c4` — 2 files", "## Commits\n\n```\n1a2b3c4 Add\n```"]
)
def test_the_commit_as_reports_give_it(text):
    assert [one.text for one in read_report(Page("", text)).commits] == ["1a2b3c4"]


def test_gate_2_may_end_its_heading(task):
    task.handoff("## Gate 2: Design Completeness", "## Design Completeness (Gate 2)")
    assert task.check(2).verdict == "PASS"


def test_a_report_that_admits_failure_does_not_pass(task):
    table = "| Check | Status |\n|---|---|\n| Code Complete | ❌ |\n| Tests Pass | ✅ |\n| Screenshots | No |\n"
    task.report(
        "## Gate 4\n", f"## Gate 3\n\n{table}\n**Gate 3 结果**: ❌ FAIL\n\n## Gate 4\n\n**Gate 4 Result**: FAIL\n"
    )
    assert codes(task.judge()) == ["task-open"] * 2
    assert codes(task.judge(4)) == ["known-blocker", "task-open", "task-open"]


def test_a_criterion_that_is_not_finished_is_not_met():
    unmet = ["NOT_SATISFIED", "⚠️ PARTIAL", "PARTIALLY_SATISFIED", "⏳ Pending", "Deferred", "not run"]
    rows = "".join(f"| AC | {status} |\n" for status in (*unmet, "✅", "⚠️ PASS (slow)", "5/5", "No errors"))
    report = read_report(Page("", f"## Acceptance Criteria\n\n| Id | Status |\n|---|---|\n{rows}"))
    assert [one.text for one in report.unmet] == [f"AC {status}".replace("\ufe0f", "") for status in unmet]


def test_an_approval_that_was_not_given_names_no_approver(task):
    task.report("READY | The standard library's", "DEGRADED_WITH_APPROVAL | Not approved, 2026-03-02. Risk: a. Why: b")
    assert "lacks its approver" in task.judge(4).finding("friction-unexplained")["message"]


def test_a_failing_review_of_any_kind_counts(task, project):
    project.write({f"{REVIEWS}/2026-03-02-architecture-review-discount.md": "## Verdict: FAIL\n"})
    assert blocking(task.judge(4)) == [("review-not-passed", "architecture")]


def test_a_hook_is_work_and_not_paperwork(task, project):
    project.write({".tad/hooks/sync.sh": "git push --force\n", ".tad/evidence/try.sh": "sudo true\n"})
    assert blocking(task.judge()) == [("undecided", "risk:.tad/hooks/sync.sh")]


def test_moving_a_file_out_of_a_reviewed_folder_is_a_risk(project):
    task = Task(project, {"auth/login.py": "x = 1\n"})
    project.git("mv", "auth/login.py", "login.py")
    assert blocking(task.judge()) == [("undecided", "risk:auth/login.py")]


def test_an_older_active_handoff_does_not_stand_in_for_one_that_the_change_archives(task, project):
    project.write({".tad/archive/handoffs/HANDOFF-20260305-refunds.md": "# Refunds\n"})
    commit_all(project)
    assert "`refunds`" in task.check(2).finding("no-handoff")["message"]
    assert task.check(2, "--task", "discount").verdict == "PASS"


def test_source_that_changes_after_a_review_warns(task, project):
    assert not task.judge(4).findings("review-stale")
    task.add("discount.py", "LIMIT = 3\n")
    run = task.judge(4)
    assert (codes(run), run.codes("warning")) == ([], ["review-stale"] * 3)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "gate3_verdict: pass\n"),
        ('"gate3_verdict": fail\n', '"gate3_verdict": pass\n'),
        ("gate3-verdict: fail\n", "gate3-verdict: pass\n"),
        ("gate3_verdict: >\n  fail\na:\n  b: 1\n", "gate3_verdict: pass\na:\n  b: 1\n"),
        ('gate3_verdict: "a # b" # c\n', 'gate3_verdict: "pass" # c\n'),
        ("  gate3_verdict: fail\n  a: 1\n", "  gate3_verdict: pass\n  a: 1\n"),
        ("old:\n  gate3_verdict: fail\n", "old:\n  gate3_verdict: fail\ngate3_verdict: pass\n"),
    ],
)
def test_write_back_keeps_any_front_matter_valid(before, after):
    assert with_verdict(f"---\n{before}---\n# Report\n".encode(), "pass").decode() == f"---\n{after}---\n# Report\n"
