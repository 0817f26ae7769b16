import pytest

from support.evidence import commit_all
from support.fake_github import FakeGitHub
from support.handoffs import HANDOFF, REPORT, REVIEWS, blocking, codes, statuses
from support.project import Project, pull_request

SECURITY = f"{REVIEWS}/2026-03-02-security-review-discount.md"
PERFORMANCE = f"{REVIEWS}/2026-03-02-performance-review-discount.md"
PASSED, FAILED = "# Review\n\n**Verdict**: PASS\n", "# Review\n\nNo PASS yet.\n\n## Verdict\n\n**FAIL**\n"


def test_gate_4_recomputes_gate_3_whatever_the_report_says(task):
    task.report("gate3_verdict:", "gate3_verdict: pass")
    task.rows(("`echo 0`", "≥ 1"))
    run = task.judge(4)
    assert (codes(run), run.codes("notice")) == (["row-failed"], ["verdict-outdated"])


def test_another_task_s_review_does_not_count(task, project):
    others = ("2026-03-02-security-review-refunds.md", "2026-03-02-security-review-discount-v2.md")
    others += ("blake/refunds/security-auditor.md", "2025-01-01-security-review-discount.md")
    project.write({f"{REVIEWS}/{name}": PASSED for name in others})
    project.write({SECURITY: None, ".tad/archive/handoffs/HANDOFF-20260301-discount-v2.md": "# Other\n"})
    assert blocking(task.judge(4)) == [("review-missing", "security")]
    project.write({f"{REVIEWS}/blake/discount/security-auditor.md": PASSED, f"{REVIEWS}/blake/discount/notes.md": "x"})
    assert blocking(task.judge(4)) == []


def test_an_empty_failing_or_unfilled_review_does_not_count(task, project):
    project.write({SECURITY: "\n", PERFORMANCE: FAILED})
    project.write({f"{REVIEWS}/blake/discount/code-reviewer.md": "## Verdict: PASS / FAIL\n"})
    project.write({f"{REVIEWS}/blake/discount/backend-architect.md": "Verdict: NOT SATISFIED\n"})
    kinds = ("backend-architect", "code", "performance", "security")
    assert blocking(task.judge(4)) == [("review-not-passed", kind) for kind in kinds]


def test_the_newest_review_wins_and_a_conditional_pass_warns(task, project):
    conditional = "## Verdict: CONDITIONAL PASS if the log is rotated\n"
    project.write({SECURITY: FAILED, SECURITY.replace(".md", "-r2.md"): conditional})
    project.write({PERFORMANCE.replace("03-02", "03-03"): FAILED})
    run = task.judge(4)
    assert (blocking(run), run.codes("warning")) == ([("review-not-passed", "performance")], ["review-not-passed"])


@pytest.mark.parametrize("front", ["owner: shop", "task_type: feature"])
def test_a_task_that_changes_source_is_code_if_its_type_is_unknown(task, project, front):
    task.front(front)
    task.handoff("discount.py\ntest_discount.py", "guide.md")
    project.write({SECURITY: None})
    assert blocking(task.judge(4)) == [("review-missing", "security")]


def test_a_task_that_changes_no_source_needs_reviews_only_if_it_says_so(task, project):
    task.handoff("discount.py\ntest_discount.py", "guide.md")
    task.report(task.commit[:9], project.commit({"guide.md": "Codes\n"}))
    project.git("branch", "--force", "main", task.commit)
    project.write({SECURITY: None})
    assert blocking(task.judge(4)) == [("review-missing", "security")]
    task.front("task_type: doc-only")
    assert blocking(task.judge(4)) == []


def test_files_that_are_only_listed_call_for_their_reviews_too(task, project):
    task.front("owner: shop")
    task.handoff("discount.py\ntest_discount.py", "discount.py\ncart.css")
    task.report(task.commit[:9], project.commit({"guide.md": "Codes\n"}))
    project.git("branch", "--force", "main", task.commit)
    project.write({SECURITY: None})
    assert blocking(task.judge(4)) == [("review-missing", "security"), ("review-missing", "ux")]


def test_a_substitute_with_evidence_still_needs_its_reason(task):
    task.report("READY | The standard library's", "EQUIVALENT_SUBSTITUTE | `nope.log`")
    assert "replacement, reason, evidence path" in task.judge(4).finding("friction-unexplained")["message"]


def test_interface_work_needs_a_ux_review(task, project):
    project.commit({"shop/cart.css": "a {}\n"})
    assert blocking(task.judge(4)) == [("review-missing", "ux")]


def test_what_is_still_open_blocks(task):
    table = "\n| ID | Severity | Status |\n|---|---|---|\n| 1 | P0 | Open |\n| 2 | P2 | Open |\n| 3 | P0 | Resolved |\n"
    task.add(SECURITY, "\n## Findings\n" + table)
    task.add(HANDOFF, "\n## 9.2 Expert Review Status\n" + table)
    task.add(
        REPORT, "\n## Acceptance Criteria\n\n- [ ] Any case\n\n| AC | Status |\n|---|---|\n| 1 | ❌ |\n| 2 | ✅ |\n"
    )
    task.add(REPORT, "\n## Known Issues\n\n- ❌ Refunds break\n- A non-blocking typo\n\n## Blockers\n\nNone.\n")
    task.report(
        "READY | The standard library's", "EQUIVALENT_SUBSTITUTE | Used a self-review, the same thing: `discount.py`"
    )
    assert task.judge(3).verdict == "PASS"
    expected = ["criterion-unmet"] * 2 + ["feedback-open"] * 2 + ["friction-unexplained", "known-blocker"]
    assert codes(task.judge(4)) == expected


def test_required_feedback_needs_its_page_and_export_or_a_dated_skip(task, project):
    task.add(HANDOFF, "\n## 8.5 Feedback Collection\n\n```yaml\nfeedback_required: true\n```\n")
    task.add(REPORT, "\n## Notes\n\nFeedback page: `shop-feedback.html`\n\nFeedback was skipped by the agent.\n")
    project.write({"shop-feedback.html": "<p>Cards</p>\n"})
    assert codes(task.judge(4)) == ["feedback-missing"]
    project.write({"shop-feedback.json": '{"verdict": "ok"}\n'})
    assert task.judge(4).codes() == ["undecided"]
    project.write({"shop-feedback.html": None})
    assert codes(task.judge(4)) == ["feedback-missing"]
    task.report("by the agent", "by maintainer on 2026-03-03")
    run = task.judge(4)
    assert (codes(run), run.codes("warning")) == ([], ["feedback-missing"])


def test_knowledge_must_be_in_its_file_and_gate_4_must_answer_too(task, project):
    task.report("**New discoveries?** No, the reviews found nothing new.", "")
    project.write({".tad/project-knowledge/money.md": "# Money\n\nRound the discount, not the total\n"})
    assert task.judge(3).codes("warning") == ["knowledge-entry-missing"]
    assert codes(task.judge(4)) == ["knowledge-entry-missing", "knowledge-unanswered"]
    table = "| Question | Answer |\n|---|---|\n| New discoveries? | ❌ No |\n| If No: reason | Routine |\n"
    project.write({".tad/active/handoffs/GATE4-20260303-discount.md": f"## Knowledge Assessment\n\n{table}"})
    assert codes(task.judge(4)) == ["knowledge-entry-missing"]
    project.write({".tad/active/handoffs/GATE4-20260303-discount.md": None})
    task.front("task_type: code\nskip_knowledge_assessment: yes")
    assert codes(task.judge(4)) == ["knowledge-entry-missing"]


def test_a_departure_from_a_decision_warns(task):
    task.add(REPORT, "\n## Decisions\n\n| Decision | Chosen |\n|---|---|\n| Unit of money | Floats |\n")
    task.add(REPORT, "\n## Deviations from Plan\n\n- The codes are not stored\n")
    run = task.judge(4)
    assert (codes(run), run.codes("warning")) == ([], ["decision-departed"] * 2)


def test_a_local_sign_off_names_a_person_holds_for_one_commit_and_never_counts_in_ci(task, project):
    task.rows(("Read the receipt", "It is clear"), ("`true`", "exit 0"))
    project.write({"NEXT.md": "- [ ] Discounts\n"})
    commit_all(project)
    assert "gate attest AC1 --stage 4 --task discount" in task.judge(4).stdout
    assert [line.split()[0] for line in task.attest().stdout.splitlines()] == ["AC1", "acceptance"]
    assert task.attest("ac1").code == 0
    assert task.check(4).subjects("undecided") == ["acceptance"]
    assert task.attest("acceptance").code == 0
    run = task.check(4)
    assert (run.verdict, statuses(run), run.findings("attested")[0]["by"]) == (
        "PASS",
        ["ATTESTED", "PASS"],
        "maintainer",
    )
    assert run.findings("next-step")
    in_ci = task.judge(4, env={"CI": "true"})
    assert (in_ci.verdict, in_ci.subjects("undecided")) == ("BLOCK", ["AC1", "acceptance"])
    assert task.attest("AC1", env={"CI": "true"}).code == 2
    project.commit()
    assert task.judge(4).subjects("undecided") == ["AC1", "acceptance"]


def test_a_sign_off_needs_a_reason_and_cannot_clear_a_failed_row(task, project):
    task.rows(("`echo $HOME`", "`/nowhere`"))
    task.judge()
    assert "is not undecided" in task.attest("AC1").stderr
    assert "needs a reason" in project.gate("attest", "acceptance", "--reason", "<reason>").stderr


def test_a_comment_signs_off_in_ci(task, project):
    task.rows(("Read the receipt", "It is clear"), ("`false`", "exit 0"))
    head = commit_all(project)
    with FakeGitHub(project) as github:
        pull = github.pull(7, head=head)

        def judge():
            payload = pull_request(task.base, pull.head)
            return project.action({"stage": "4", "run": "true"}, "pull_request", payload, github.env)

        line = judge().findings("undecided")[0]["paste"]
        assert line == f"GATE ATTEST {head} discount AC1: <reason>"
        granted, github.grants = github.grants, {"contents": "read"}
        assert (judge().verdict, "pull-requests: read" in project.read("gate-out/report.json")) == ("ERROR", True)
        github.grants = granted
        github.comment(7, line)
        github.comment(7, line.replace("<reason>", "read it"), "stranger")
        github.comment(7, f"GATE ATTEST {head} refunds AC1: read it")
        run = judge()
        assert (run.subjects("undecided"), len(run.findings("signoff-rejected"))) == (["AC1", "acceptance"], 3)
        github.comment(7, f"GATE ATTEST {head[:7]} discount AC1, AC2, acceptance: read it")
        assert judge().codes("error") == ["row-failed"]
        task.rows(("Read the receipt", "It is clear"))
        pull.head = commit_all(project)
        assert judge().codes("error") == ["undecided", "undecided"]
        github.comment(7, f"GATE ATTEST {pull.head} discount AC1 acceptance: read it")
        run = judge()
        assert (run.verdict, run.outputs["overridden"]) == ("PASS", "false")


def test_a_shallow_clone_is_deepened_to_find_the_commit(task, project, tmp_path):
    commit_all(project)
    head = project.commit()
    project.git("clone", "--quiet", "--depth=1", project.path.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", init=False)
    assert clone.check("--stage", "3", "--run", "--base", head).codes() == ["shallow-history"]
    assert clone.action({"stage": "3", "run": "true"}).verdict == "PASS"


def test_write_back_changes_no_other_byte_and_leaves_records_and_sign_offs_fresh(task, project):
    task.rows(("Read the receipt", "It is clear"), ("`test -f ../ready`", "exit 0"))
    task.report("gate3_verdict:", "# set by Gate\ngate3_verdict:  'PASS'  # not by hand")
    original = ("\ufeff" + project.read(REPORT).replace("\n", "\r\n")).encode()
    project.write({REPORT: original})
    commit_all(project)

    def assert_written(run, verdict):
        assert run.report["checks"]["stages"]["gate3_verdict"] == verdict
        assert (project.path / REPORT).read_bytes() == original.replace(b"'PASS'", f"'{verdict}'".encode())

    task.judge()
    assert project.git("status", "--short") == ""
    assert_written(task.check(3, "--write-back"), "fail")
    project.write({"../ready": ""})
    project.gate("run", "--stage", "3")
    assert_written(task.check(3, "--write-back"), "partial")
    task.attest("AC1", "acceptance")
    assert_written(task.check(4, "--write-back"), "pass")
    assert task.check(4).verdict == "PASS"
    task.add(REPORT, "Edited later.\r\n")
    task.check(4, "--write-back")
    assert task.check(4).codes("error") == ["row-not-run", "undecided", "undecided"]
