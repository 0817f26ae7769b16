import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.checks.completion.formats.votes import read_audit, read_consensus, read_review
from gate.markdown.sections import Page
from support.evidence import append, commit_all, edit
from support.fake_github import FakeGitHub
from support.project import Project, pull_request
from support.votes import AUDITS, REVIEWS, gaps, reasons, sidecar

BLOCK = "OVERALL: BLOCK\n"


def review(overall="PASS", second="PASS | citation: runs/export"):
    votes = f"- MSC-1: PASS | citation: prd/PRD.md (80 bytes)\n- MSC-2: {second}\n- MSC-3: PASS | export.py\n"
    return (
        f"## Verdicts (per MSC)\n{votes}\n## Summary\n- PASS: 3\n- FAIL: 0\n- Overall reviewer-A verdict: {overall}\n"
    )


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        (AUDITS, "The rule: APPROVED needs two.\n\n## Decision\n\n**NOT APPROVED**\n", "vote-mismatch"),
        (AUDITS, "Decision: APPROVED / NOT APPROVED\n\ncount_approve: 3\n", "quorum-not-met"),
        (AUDITS, "count_block: 0\n", "quorum-not-met"),
        (AUDITS, "count_approve: 2\ncount_block: 0\n", "vote-mismatch"),
        (AUDITS, "APPROVED\n\n3/4 APPROVE\n", "vote-mismatch"),
        (AUDITS, "APPROVED\n\nlist_open_blockers: [slow export]\n", "open-blocker"),
        (REVIEWS, "This is not a\nUNANIMOUS PASS.\n", "consensus-not-met"),
        (REVIEWS, "## Decision\n\nNot a UNANIMOUS PASS\n", "vote-mismatch"),
        (REVIEWS, "| Reviewer | Verdict |\n|---|---|\n| B | FAIL |\n\nUNANIMOUS PASS\n", "vote-mismatch"),
        (REVIEWS, "**UNANIMOUS PASS**\n\n— reviewer-b\n", "same-author"),
        (REVIEWS, b"UNANIMOUS PASS\n\xff", "malformed"),
        (REVIEWS, "\n", "empty-file"),
    ],
)
def test_a_decision_is_parsed_and_must_agree_with_the_votes(tree, name, text, reason):
    tree.write({f"{name}/decision.md": text})
    assert gaps(tree.check()) == [(reason, "decision.md")]


def test_the_template_forms_any_letter_case_and_counts_alone_pass(tree):
    tree.write({f"{REVIEWS}/reviewer-a.md": review(), f"{REVIEWS}/decision.md": "# Consensus\n\nUnanimous Pass\n"})
    counts = "count_approve: 2\ncount_block: 1\nlist_open_blockers: []\n"
    tree.write({f"{AUDITS}/oracle-1.md": "## Critical blockers\n\n- None\n\nOVERALL: APPROVE\n"})
    tree.write({f"{AUDITS}/oracle-3.md": BLOCK, f"{AUDITS}/decision.md": counts})
    assert gaps(tree.check()) == []


def test_the_vote_files_are_counted_whatever_the_decisions_say(tree):
    tree.write({f"{AUDITS}/oracle-{number}.md": BLOCK for number in (1, 2, 3)})
    tree.write({f"{REVIEWS}/reviewer-b.md": review("FAIL")})
    assert reasons(tree.check()) == ["consensus-not-met", "open-blocker", "quorum-not-met", "vote-mismatch"]
    assert list(sidecar(tree).values())[1:4] == ["FAIL", "BLOCKED", "REFUSED"]


def test_honest_decisions_that_refuse_do_not_pass(tree):
    tree.write(
        {f"{AUDITS}/oracle-1.md": BLOCK, f"{AUDITS}/oracle-3.md": BLOCK, f"{AUDITS}/decision.md": "NOT APPROVED"}
    )
    tree.write({f"{REVIEWS}/reviewer-b.md": review("FAIL"), f"{REVIEWS}/decision.md": "Decision: FAIL\n"})
    assert gaps(tree.check()) == [("consensus-not-met", "reviewer-b.md"), ("quorum-not-met", "decision.md")]


def test_every_reviewer_and_oracle_must_have_a_file(tree):
    tree.write({f"{REVIEWS}/reviewer-{one}.md": None for one in "abc"})
    tree.write({f"{AUDITS}/oracle-3.md": None, f"{AUDITS}/decision.md": None})
    run = tree.check()
    assert len(run.findings("missing-file")) == 5
    assert run.verdict == "BLOCK"


def test_every_reviewer_votes_on_every_criterion_with_a_citation(tree):
    texts = {
        "a": review(second="FAIL | citation: runs/export"),
        "b": review(second="PASS | citation: n/a"),
        "c": review().replace("- MSC-2", "- Note"),
        "d": review() + "- MSC-9: INSUFFICIENT_EVIDENCE | nothing\n",
    }
    tree.write({f"{REVIEWS}/reviewer-{one}.md": text for one, text in texts.items()})
    assert gaps(tree.check()) == [
        ("consensus-not-met", "reviewer-a.md"),
        ("consensus-not-met", "reviewer-d.md"),
        ("insufficient-evidence", "reviewer-b.md"),
        ("insufficient-evidence", "reviewer-c.md"),
    ]


def test_the_latest_rerun_replaces_a_vote(tree):
    tree.write({f"{REVIEWS}/reviewer-a.md": review("FAIL"), f"{REVIEWS}/reviewer-a-rerun.md": review()})
    assert gaps(tree.check()) == []
    tree.write({f"{REVIEWS}/reviewer-a-rerun-9.md": review(), f"{REVIEWS}/reviewer-a-rerun-10.md": review("FAIL")})
    assert ("consensus-not-met", "reviewer-a-rerun-10.md") in gaps(tree.check())


def test_an_unfilled_vote_or_a_shared_signature_refuses_even_with_a_quorum(tree):
    tree.write({f"{AUDITS}/oracle-4.md": "OVERALL: APPROVE | BLOCK\n", f"{AUDITS}/decision.md": "APPROVED\n"})
    edit(tree, f"{AUDITS}/oracle-3.md", "— oracle-3", "— Oracle 1")
    assert gaps(tree.check()) == [("malformed", "oracle-4.md"), ("same-author", "oracle-3.md")]


def test_the_number_of_reviewers_and_the_quorum_can_be_set(tree):
    tree.write({f"{REVIEWS}/reviewer-{one}.md": None for one in "bc"})
    tree.write({f"{REVIEWS}/decision.md": "UNANIMOUS PASS\n", "gate.yml": "completion: {reviewers: 1}\n"})
    tree.write({f"{AUDITS}/oracle-3.md": BLOCK, f"{AUDITS}/decision.md": "APPROVED\n"})
    assert gaps(tree.check()) == []
    tree.write({"gate.yml": "completion: {reviewers: 1, quorum: 3}\n"})
    assert reasons(tree.check()) == ["quorum-not-met", "vote-mismatch"]


def test_an_absent_blockers_folder_or_one_with_only_its_furniture_is_no_blocker(tree):
    shutil.rmtree(tree.path / AUDITS / "blockers")
    assert gaps(tree.check()) == []
    tree.write({f"{AUDITS}/blockers/{name}": "" for name in (".gitkeep", "README.md", "INDEX.md", "STATUS.md")})
    assert gaps(tree.check()) == []


def test_open_blockers_are_found_wherever_they_are(tree):
    files = {"deep/er/a.md": "Slow", "b.md": "Slow", "b.resolved.md": "\n", "c.resolved.md": "", "deep/comma.md": "x"}
    tree.write({f"{AUDITS}/blockers/{name}": text for name, text in files.items()})
    edit(tree, f"{AUDITS}/oracle-1.md", "**None.**", "- No evidence for issue 3\n- None, except refunds")
    names = ("a.md", "b.resolved.md", "c.resolved.md", "comma.md", "oracle-1.md", "oracle-1.md")
    assert gaps(tree.check()) == [("open-blocker", name) for name in names]


def test_a_blocker_is_open_even_where_no_oracle_is_asked_for(tree):
    tree.write({f"{AUDITS}/oracle-{number}.md": None for number in (1, 2, 3)})
    tree.write({"gate.yml": "completion: {quorum: 0}\n", f"{AUDITS}/blockers/slow.md": "Slow\n"})
    assert gaps(tree.check()) == [("open-blocker", "slow.md")]


def test_a_resolved_blocker_stays_open_while_its_oracle_blocks(tree):
    tree.write({f"{AUDITS}/oracle-2.md": BLOCK, f"{AUDITS}/decision.md": "APPROVED\n"})
    assert gaps(tree.check()) == [("open-blocker", "comma.resolved.md")]
    tree.write({f"{AUDITS}/blockers/comma.md": "Nobody is named.\n"})
    assert gaps(tree.check()) == [("open-blocker", "comma.resolved.md")]
    tree.write({f"{AUDITS}/oracle-2-rerun.md": "OVERALL: APPROVE\n"})
    assert gaps(tree.check()) == []


def test_a_refusal_cannot_be_overridden(tree):
    base = tree.git("rev-parse", "HEAD")
    tree.write({"evidence/prd/PRD.md": ""})
    head = commit_all(tree)
    with FakeGitHub(tree) as github:
        github.pull(7, head=head)
        github.comment(7, f"GATE OVERRIDE: {head} we are late")
        run = tree.action({"completion": "evidence"}, "pull_request", pull_request(base, head), github.env)
    assert (gaps(run), run.outputs["allowed"]) == ([("empty-file", "PRD.md")], "false")


@pytest.mark.parametrize("changed", ["evidence/runs/export/orders.csv", "Dockerfile"])
@pytest.mark.parametrize("committed", [True, False])
def test_votes_are_stale_once_code_or_evidence_changes(tree, changed, committed):
    tree.commit({"Dockerfile": "FROM scratch\n"})
    head = commit_all(tree) if committed else tree.git("rev-parse", "HEAD")
    tree.commit({"docs/notes.md": "Prose changes nothing.\n"}) if committed else None
    run = tree.check()
    assert gaps(run) == []
    assert "evidence/runs/export/orders.csv" in {one["path"] for one in run.report["evidence"]}
    assert (sidecar(tree)["commit"] == head) != committed
    if committed:
        shutil.rmtree(tree.path / "evidence/completion-gate")
    tree.commit({changed: "Changed\n"})
    first = tree.check()
    assert (reasons(first), len(gaps(first))) == (["stale-vote"], 6)
    assert changed in first.findings()[0]["message"]
    assert gaps(tree.check()) == gaps(first)
    for name in (*(f"{REVIEWS}/reviewer-{one}.md" for one in "abc"), f"{AUDITS}/oracle-1.md"):
        append(tree, name, "\n")
    assert gaps(tree.check()) == [("stale-vote", "oracle-2.md"), ("stale-vote", "oracle-3.md")]
    append(tree, f"{AUDITS}/oracle-2.md", "\n")
    assert gaps(tree.check()) == []


def test_a_change_behind_a_link_makes_votes_stale(tree):
    tree.write({"docs/prd.md": tree.read("evidence/prd/PRD.md"), "evidence/prd/PRD.md": None})
    (tree.path / "evidence/prd/PRD.md").symlink_to("../../docs/prd.md")
    commit_all(tree)
    tree.commit({"docs/prd.md": "Another scope\n"})
    assert reasons(tree.check()) == ["stale-vote"]


def test_a_shallow_clone_cannot_hide_stale_votes(tree, tmp_path):
    commit_all(tree)
    head = tree.commit({"later.py": "x = 1\n"})
    tree.git("clone", "--quiet", "--depth=1", tree.path.as_uri(), str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone", init=False)
    assert clone.check("--base", head).codes() == ["shallow-history"]
    assert reasons(clone.action()) == ["stale-vote"]


def test_the_base_s_newer_work_does_not_make_a_pull_request_s_votes_stale(tree):
    tree.branch()
    head = commit_all(tree)
    tree.git("checkout", "--quiet", "main")
    base = tree.commit({"other.py": "x = 1\n"})
    tree.git("merge", "--quiet", "--no-ff", "--no-edit", "feature")
    assert gaps(tree.action({}, "pull_request", pull_request(base, head))) == []


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("## Verdict\n\n**APPROVE** — nothing here would BLOCK it.\n\n— oracle-1", "APPROVE"),
        ("## 4. Final verdict ✅\n\n**Approve** All is in order", "APPROVE"),
        ("**Verdict：** ✅ APPROVE", "APPROVE"),
        ("## Verdict: APPROVE\n\nBlock quotes were checked.", "APPROVE"),
        ("---\nverdict: approve\n---\n", "APPROVE"),
        ("OVERALL: NOT APPROVED", "BLOCK"),
        ("OVERALL: APPROVE or BLOCK", "unfilled"),
        ("OVERALL: <APPROVE>", "unfilled"),
        ("OVERALL: APPROVE with conditions", "qualified"),
        ("## Verdict\n\n**APPROVE** — if the log is attached", "qualified"),
        ("## Verdict\n\n**APPROVE**\nif the log is attached", "qualified"),
        ("OVERALL: APPROVE (pending a rerun)", "qualified"),
        ("OVERALL: APPROVE?", "qualified"),
        ("OVERALL: CONDITIONAL APPROVE", "unknown"),
        ("## Verdict\n\nI cannot APPROVE this.", "unknown"),
        ("OVERALL: APPROVE\n\n## Verdict\n\n**BLOCK**", "conflicting"),
        ("## Verdict\n\n**APPROVE**\n\n**BLOCK**", "conflicting"),
        ("I would APPROVE.\n\n> OVERALL: APPROVE\n\n```\nOVERALL: APPROVE\n```\n<!-- OVERALL: APPROVE -->", "absent"),
        ("OVERALL: ~~APPROVE~~", "absent"),
    ],
)
def test_a_vote_is_read_only_where_one_stands(text, word):
    assert read_audit(Page("", text)).statement.word == word


@given(st.lists(st.sampled_from(["PASS", "**UNANIMOUS PASS**", "Verdict: PASS", "## Verdict", "- a", "", "Notes."])))
def test_no_other_text_outweighs_a_stated_fail(lines):
    page = Page("", "Verdict: FAIL\n\n" + "\n".join(lines))
    assert "PASS" not in (read_review(page).statement.word, read_consensus(page).statement.word)
