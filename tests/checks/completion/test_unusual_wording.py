"""What a plan or a vote says in an unusual place must not be passed over."""

import pytest

from gate.checks.completion.formats.plans import read_plan
from gate.checks.completion.formats.votes import read_audit, read_quorum, read_review
from gate.markdown.sections import Page
from support.evidence import append, commit_all
from support.votes import AUDITS, PLAN, REVIEWS, gaps, reasons, without_votes


@pytest.mark.parametrize(
    ("text", "criteria"),
    [
        ("### MSC 2 — Runs\nEvidence: a.md\n\n### MSC3\nEvidence files: b.md", {"MSC-2": ["a.md"], "MSC-3": ["b.md"]}),
        ("### MSC\u20112 — Runs\nEvidence: a.md", {"MSC-2": ["a.md"]}),
        ("MSC-1.1: Runs\ncite: a.md\n\nMSC-1.2: Ends\ncite: b.md", {"MSC-1.1": ["a.md"], "MSC-1.2": ["b.md"]}),
        ("| # | Id | Required evidence |\n|---|---|---|\n| 1 | MSC-4 | a.md |", {"MSC-4": ["a.md"]}),
        (
            "### MSC-1\ncite: a.md\n\n| Id | Owner |\n|-|-|\n| MSC-1 | x |\n| MSC-2 | x |",
            {"MSC-1": ["a.md"], "MSC-2": []},
        ),
        (
            "### MSC-1\n- Evidence: `a.md`\n  - two runs\n  - screen: `b.png`\n- Owner: `c.py`",
            {"MSC-1": ["a.md", "b.png"]},
        ),
        ("### MSC-1\n**Evidence:**\n- log: `a.log`\n- screen: b.png\n\nOwner: `c.py`", {"MSC-1": ["a.log", "b.png"]}),
        ("### MSC-1\n**Evidence:** `a.log`\n\n#### Evidence\n\n- `b.png`", {"MSC-1": ["a.log", "b.png"]}),
    ],
)
def test_no_criterion_or_citation_of_a_plan_is_dropped(text, criteria):
    assert {one.id: [cited.text for cited in one.citations] for one in read_plan(Page("", text))} == criteria


@pytest.mark.parametrize("opener", ["```", "<!-- draft"])
def test_a_fence_or_comment_that_is_never_closed_cannot_hide_the_rest(tree, opener):
    append(tree, PLAN, f"\n{opener}\n\n### MSC-4 — Refunds\n- **Evidence:** `nope.md`\n")
    run = tree.check()
    assert gaps(run) == [("malformed", "plan.md")]
    assert tree.read(PLAN).split("\n")[run.finding("malformed")["line"] - 1] == opener


def test_a_glob_that_finds_only_an_index_is_empty(tree):
    without_votes(tree)
    tree.write({"evidence/logs/INDEX.md": "# Logs\n", PLAN: "MSC-1: Logs\ncite: `logs/*` + `*/INDEX.md`\n"})
    assert gaps(tree.check()) == [("empty-file", "INDEX.md")]
    tree.write({"evidence/logs/run.log": "ok\n"})
    assert gaps(tree.check()) == []


def test_dissent_under_an_unusual_file_name_is_not_ignored(tree):
    tree.write({f"{REVIEWS}/reviewer-a-notes.md": "Nothing odd.\n", f"{AUDITS}/oracle-1-v2.md": "OVERALL: APPROVE\n"})
    assert gaps(tree.check()) == []
    tree.write({f"{REVIEWS}/reviewer-a-final.md": "Verdict: FAIL\n", f"{AUDITS}/oracle-1-v2.md": "OVERALL: BLOCK\n"})
    assert gaps(tree.check()) == [("vote-mismatch", "oracle-1-v2.md"), ("vote-mismatch", "reviewer-a-final.md")]


@pytest.mark.parametrize(
    "text",
    [
        "NOT APPROVED until the log is attached",
        "Status: APPROVED pending a rerun",
        "APPROVED / NOT APPROVED",
        "APPROVED\n\nStatus: NOT APPROVED until the log is attached",
    ],
)
def test_counts_do_not_stand_in_for_a_decision_that_is_not_clear(text):
    assert read_quorum(Page("", f"{text}\n\ncount_approve: 3\n")).statement.word in ("qualified", "unfilled")


def test_prose_in_a_decision_is_not_a_decision():
    assert read_quorum(Page("", "Blocked runs were repeated.\n\ncount_approve: 3\n")).statement.word == "absent"
    assert read_quorum(Page("", "APPROVED needs two votes.\n\nDecision: APPROVED\n")).statement.word == "APPROVE"


def test_a_blocker_may_be_only_a_heading():
    vote = read_audit(Page("", "## Critical blockers\n\n### Refunds are lost\n\n## Verdict\n\n**APPROVE**\n"))
    assert [one.text for one in vote.blockers] == ["Refunds are lost"]


def test_a_record_that_names_no_real_oracle_waits_for_them_all(tree):
    tree.write({f"{AUDITS}/oracle-2.md": "OVERALL: BLOCK\n", f"{AUDITS}/decision.md": "APPROVED\n"})
    tree.write({f"{AUDITS}/blockers/comma{kind}.md": "Seen on Oracle 19.\n" for kind in ("", ".resolved")})
    assert gaps(tree.check()) == [("open-blocker", "comma.resolved.md")]


def test_a_long_test_name_as_a_citation_is_read():
    (vote,) = read_review(Page("", f"- MSC-1: PASS | {'_'.join('a' * 80)} passes\n")).criteria
    assert not vote.cites


def test_committing_stale_votes_does_not_refresh_them(tree):
    assert gaps(tree.check()) == []
    code = tree.read("export.py")
    tree.write({"refund.py": "x = 1\n"})
    assert reasons(tree.check()) == ["stale-vote"]
    commit_all(tree)
    assert reasons(tree.check()) == ["stale-vote"]
    tree.commit({"refund.py": None, "export.py": code})
    for name in (*tree.path.glob(f"{REVIEWS}/reviewer-*"), *tree.path.glob(f"{AUDITS}/oracle-*")):
        append(tree, str(name), "\n")
    assert gaps(tree.check()) == []


def test_committing_the_work_that_was_voted_on_keeps_the_votes_fresh(tree):
    tree.write({"Dockerfile": "FROM scratch\n", "data.csv": "a\n"})
    assert gaps(tree.check()) == []
    commit_all(tree)
    assert gaps(tree.check()) == gaps(tree.check()) == []


def test_a_workflow_is_code_and_a_tool_s_state_is_not(tree):
    commit_all(tree)
    tree.commit({".crucible/active": "1\n", ".gitignore": "*.log\n"})
    assert gaps(tree.check()) == []
    tree.commit({".github/workflows/deploy.yml": "on: push\n"})
    assert reasons(tree.check()) == ["stale-vote"]


def test_gate_s_own_report_is_not_code_when_the_root_is_the_repository(tree):
    for path in list((tree.path / "evidence").iterdir()):
        path.rename(tree.path / path.name)
    assert gaps(tree.check("--completion", ".")) == []
    commit_all(tree)
    assert gaps(tree.check("--completion", ".")) == gaps(tree.check("--completion", ".")) == []
