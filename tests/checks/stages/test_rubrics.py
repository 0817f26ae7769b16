import json

import pytest

from support.handoffs import REPORT, REVIEWS, Task, blocking, codes, statuses

EVALUATION = f"{REVIEWS}/2026-03-02-rubric-eval-discount.md"
JUDGE = "Judge: independent sub-agent; producer identity not provided.\n\n"
PACKS = """packs:
  thinking: {rubric_ref: rubric.md, pass_threshold: null, verdict_shape: categorical, status: active}
  audio: {rubric_ref: rubric.md, verdict_shape: checklist}
  essay: {rubric_ref: rubric.md, pass_threshold: 0.9}
  video: {rubric_ref: rubric.md, pass_threshold: 0.5, status: rubric-tbd}
"""


def weighted(verdict, *rows, stated=""):
    table = "".join(f"| Quality {at} | {weight} | {score} |\n" for at, (weight, score) in enumerate(rows))
    return f"{JUDGE}| Dimension | Weight | Score |\n|---|---|---|\n{table}\n{stated}\n\nverdict: {verdict}\n"


def checklist(verdict, *rows):
    table = "".join(f"| Item {at} | {need} | {result} |\n" for at, (need, result) in enumerate(rows))
    return f"{JUDGE}| Item | Required? | Pass/Fail |\n|---|---|---|\n{table}\nverdict: {verdict}\n"


def prepare(task, front):
    task.project.write({"rubric.md": "Be right.\n", ".tad/capability-packs/deliverable-rubrics.yaml": PACKS})
    task.front(front)


def outcomes(task, evaluations):
    """The codes of each evaluation. No folder's replaces another's, so one run judges them all."""
    names = [f"{REVIEWS}/judge-{at}/discount/rubric-eval.md" for at in range(len(evaluations))]
    task.project.write(dict(zip(names, evaluations, strict=True)))
    found = task.judge().findings(severity="error")
    assert all(one["file"] in names for one in found)
    return [" ".join(one["code"].removeprefix("rubric-") for one in found if one["file"] == name) for name in names]


def test_weighted_arithmetic_is_recomputed_and_the_form_is_checked(task):
    prepare(task, "pack: essay\ntask_type: deliverable\npass_threshold: 0.75")
    task.report("**Commit**", "**From:** Blake | **To:** Alex\n**Commit**")
    task.handoff("# Handoff: discount codes\n", "# Handoff: discount codes\n\n**To:** builder\n")
    good = weighted("PASS", ("60%", 0.9), ("40%", 0.7), stated="weighted_score = 0.54 + 0.28 = **0.82** → PASS")
    cases = {
        good: "",
        weighted("PASS", (0.1, 0.75), (0.2, 0.75), (0.7, 0.75)): "",
        weighted("PASS", *[("1/6", "8/10")] * 6): "",
        weighted("PASS", (60, 1), (40, 0.5)): "",
        good.replace("\n\nweighted", "\n| **Total** | 100% | 0.82 |\n\nweighted"): "",
        weighted("PARTIAL", (1, 0.6)): "not-passed",
        weighted("FAIL", (1, 0.59)): "not-passed",
        weighted("PASS", (1, 0.749)): "invalid",
        weighted("PASS", (60, 0.5), (40, 0.5)): "invalid",
        weighted("PASS", *[(0.17, 0.74)] * 6): "invalid",
        weighted("PASS", (0.9, 0.9), (0.9, 0.9)): "invalid",
        weighted("PASS", (0.9, 1)): "invalid",
        weighted("PASS", (0.5, 1.5), (0.5, 0.1)): "invalid",
        weighted("PASS", (1, 1), ("10%", "[score]")): "invalid",
        weighted("PASS"): "invalid",
        good.replace("0.82", "0.85"): "invalid",
        good.replace("verdict: PASS", "verdict: FAIL"): "invalid",
        good.replace("verdict: PASS", "**Verdict**: ✅ PASS"): "invalid",
        good.replace("verdict: PASS", "```\nverdict: PASS\n```"): "invalid",
        good + "verdict: FAIL\n": "invalid",
        good.replace(JUDGE, ""): "invalid",
        good.replace("sub-agent;", "sub-agent (Blake);"): "invalid",
        good.replace("sub-agent;", "sub-agent: builder;"): "invalid",
        "Producer: drafter\n" + good.replace("sub-agent;", "sub-agent, drafter;"): "invalid",
        weighted("PASS", ("most", 1)): "invalid",
        good + "\n### P0-1 Wrong\n": "invalid",
    }
    assert dict(zip(cases, outcomes(task, list(cases)), strict=True)) == cases


def test_a_categorical_pack_needs_no_threshold_and_ignores_the_content_verdict(task):
    prepare(task, "pack: thinking\ntask_type: deliverable")
    cases = {
        "band: rigorous\ncontent_verdict: KILL\nverdict: PASS": "",
        "band: partial\ncontent_verdict: BUILD\nverdict: PARTIAL": "not-passed",
        "band: superficial\ncontent_verdict: BUILD\nverdict: PASS": "invalid",
        "content_verdict: BUILD\nband: rigorous\nverdict: PASS": "invalid",
        "band: rigorous | partial | superficial\nverdict: PASS": "invalid",
    }
    assert outcomes(task, [JUDGE + text for text in cases]) == list(cases.values())


def test_checklists(task):
    prepare(task, "pack: audio\ntask_type: deliverable")
    cases = {
        checklist("PASS", ("REQUIRED", "Pass (≥ 60 s)"), ("No", "✅")): "",
        checklist("PARTIAL", ("Yes", "Pass"), ("Optional", "Fail")): "not-passed",
        checklist("FAIL", ("Yes", "Fail"), ("Optional", "Fail")): "not-passed",
        checklist("PASS", ("Yes", "Fail")): "invalid",
        checklist("PASS", ("No", "Pass")): "invalid",
        checklist("PASS", ("Yes", "Pass/Fail")): "invalid",
        checklist("PASS", ("Yes", "Pass"), ("Maybe", "Fail")): "invalid",
    }
    assert outcomes(task, list(cases)) == list(cases.values())


@pytest.mark.parametrize(
    "front",
    [
        "task_type: deliverable\npack: video",
        "rubric_ref: nope.md\npass_threshold: 0.5",
        "rubric_ref: rubric.md",
        "rubric_ref: rubric.md\npass_threshold: 0.5\nverdict_shape: vibes",
    ],
)
def test_an_unresolved_rubric_blocks(task, front):
    prepare(task, front)
    task.project.write({EVALUATION: weighted("PASS", (1, 1))})
    assert codes(task.judge()) == ["rubric-unresolved"]


def test_a_row_can_call_for_the_rubric_and_only_this_task_s_newest_evaluation_counts(task, project):
    prepare(task, "pack: essay")
    task.rows(("Spawn an independent judge against the rubric", "verdict: PASS"))
    project.write({EVALUATION.replace("discount", "refunds"): weighted("PASS", (1, 1))})
    assert codes(task.judge()) == ["rubric-not-passed"]
    project.write({EVALUATION: weighted("PASS", (1, 1))})
    run = task.judge()
    assert (run.verdict, statuses(run)) == ("PASS", ["PASS"])
    project.write({EVALUATION.replace("03-02", "03-03"): weighted("PARTIAL", (1, 0.8))})
    run = task.judge(3, "--write-back")
    assert (codes(run), statuses(run)) == (["rubric-not-passed"], ["FAIL"])
    assert "gate3_verdict: partial\n" in project.read(REPORT)


def test_code_beside_a_rubric_still_needs_its_reviews(task, project):
    prepare(task, "task_type: mixed\nrubric_ref: rubric.md\npass_threshold: 0.5")
    project.write({EVALUATION: weighted("PASS", (1, 1)), f"{REVIEWS}/2026-03-02-security-review-discount.md": None})
    assert blocking(task.judge(4)) == [("review-missing", "security")]
    task.handoff("discount.py\ntest_discount.py", "guide.md")
    task.report(task.commit[:9], project.commit({"guide.md": "Codes\n"}))
    project.git("branch", "--force", "main", task.commit)
    assert blocking(task.judge(4)) == []


def test_a_configured_judge_is_told_only_paths_and_threshold_and_replaces_the_files(project):
    judge = "cat > ../told.json; env > ../env.txt; cat ../evaluation.md"
    task = Task(project, {"gate.yml": f"stages:\n  judge: {judge}\n"})
    prepare(task, "pack: essay\ntask_type: deliverable\ndeliverable_paths: [brief.md]")
    project.write({"brief.md": "Codes\n", EVALUATION: weighted("PASS", (1, 1))})
    assert ("row-not-run", "judge") in blocking(task.check())
    assert codes(task.judge()) == ["rubric-invalid"]
    project.write({"../evaluation.md": weighted("FAIL", (1, 0.1))})
    assert codes(task.judge()) == ["rubric-not-passed"]
    project.write({"../evaluation.md": weighted("PASS", (1, 0.9))})
    project.gate("run", "--stage", "3", env={"GITHUB_TOKEN": "ghp_hunter2hunter2", "GITHUB_ACTOR": "hunter2"})
    assert task.check().verdict == "PASS"
    assert json.loads(project.read("../told.json")) == {
        "artifacts": ["brief.md"],
        "rubric": "rubric.md",
        "threshold": 0.9,
    }
    assert "hunter2" not in project.read("../env.txt")
    task.add("brief.md", "More\n")
    assert ("row-not-run", "judge") in blocking(task.check())


def test_an_evaluation_does_not_speak_for_a_later_draft(task, project):
    prepare(task, "pack: essay\ntask_type: deliverable\ndeliverable_paths: [brief.md]")
    project.commit(
        {"brief.md": "Codes\n", "rubric.md": project.read("rubric.md"), EVALUATION: weighted("PASS", (1, 1))}
    )
    project.commit({"notes.md": "Not scored\n"})
    assert task.judge().verdict == "PASS"
    project.commit({"brief.md": "Another text\n"})
    run = task.judge()
    assert (run.verdict, codes(run)) == ("ERROR", ["review-stale"])


def test_a_change_to_the_judges_script_is_for_review(project):
    task = Task(project, {"gate.yml": "stages:\n  judge: sh judge.sh\n", "judge.sh": "cat ../evaluation.md\n"})
    prepare(task, "pack: essay\ntask_type: deliverable\ndeliverable_paths: [brief.md]")
    project.write({"brief.md": "Codes\n", "../evaluation.md": weighted("PASS", (1, 1))})
    assert task.judge().findings("judge-unverified") == []
    task.add("judge.sh", "# kinder\n")
    assert task.judge().finding("judge-unverified")["review"]
