"""Rows as the authors of handoffs write them."""

import pytest

from support.evidence import commit_all
from support.handoffs import HANDOFF, Task, codes, statuses

BASE = {"settings.json": "{}\n", "notes.txt": "alpha\nbeta\n"}


def assert_rows(task, cases, run=None):
    task.rows(*cases)
    run = run() if run else task.judge()
    assert [(*case[:2], status) for case, status in zip(cases, statuses(run), strict=True)] == cases


@pytest.fixture
def task(project):
    task = Task(project, BASE)
    project.commit({"settings.json": '{"on": true}\n'})
    return task


def test_a_diff_is_of_the_tasks_changes(task):
    assert_rows(
        task,
        [
            ("`git diff --name-only settings.json`", "empty", "FAIL"),
            ("`git diff --name-only notes.txt`", "empty", "PASS"),
            ("`git diff HEAD --stat -- settings.json`", "0 lines", "FAIL"),
            ("`git --no-pager diff --cached --quiet settings.json`", "exit 0", "FAIL"),
            ('`test -z "$(git diff settings.json)"`', "exit 0", "FAIL"),
            (r"`git diff --name-only settings.json 2>/dev/null \| wc -l`", "1", "PASS"),
            (r"`git diff --name-only \| grep -c notes`", "0", "PASS"),
            (r"`git diff --name-only \| grep -c settings`", "0", "UNDECIDED"),
            ("`git diff --name-only main -- settings.json`", "empty", "FAIL"),
            ("`git diff --name-only HEAD~1 discount.py`", "empty", "PASS"),
            ("`grep -c 'git diff' notes.txt`", "0", "PASS"),
            ("`git status --porcelain settings.json`", "empty", "UNDECIDED"),
            (r"`git status --porcelain \| grep -c settings`", "0", "UNDECIDED"),
            ("`bash -c 'git diff settings.json'`", "empty", "UNDECIDED"),
            ("`for f in *.json; do git diff $f; done`", "empty", "UNDECIDED"),
            ("`python3 -V >/dev/null && git diff --quiet settings.json`", "exit 0", "UNDECIDED"),
        ],
    )


def test_a_row_may_ask_for_a_clean_tree(task, project):
    task.rows(("`python3 -V && git diff --exit-code`", "exit 0"), ("`git status --porcelain -uno`", "empty"))
    commit_all(project)
    assert statuses(task.judge()) == ["PASS", "PASS"]


def test_with_no_base_a_diff_starts_before_the_reports_commit(task, project):
    task.rows(("`git diff --name-only settings.json`", "empty"))
    project.git("branch", "--delete", "main")
    run = project.check("--stage", "3", "--run")
    assert (statuses(run), run.finding("task-start-unknown")["review"]) == (["FAIL"], True)


def test_plain_expected_values(task):
    assert_rows(
        task,
        [
            ("`grep gamma notes.txt`", "(empty output)", "PASS"),
            ("`grep alpha notes.txt`", "(empty output)", "FAIL"),
            ("`grep gamma notes.txt`", "空输出", "PASS"),
            ("`grep -q alpha notes.txt`", "no matches", "UNDECIDED"),
            ("`grep -c gamma notes.txt`", "no matches", "UNDECIDED"),
            ("`echo OK`", "输出 OK", "PASS"),
            ("`echo NO`", "输出 OK", "FAIL"),
            ("`test -f notes.txt && echo ok`", "ok", "PASS"),
            ("`grep alpha notes.txt`", "匹配到", "PASS"),
            ("`grep gamma notes.txt`", "matches", "FAIL"),
            ("`cat notes.txt`", "matches", "UNDECIDED"),
            ("`grep a notes.txt`", "≥ 2", "PASS"),
            ("`grep -A1 alpha notes.txt`", "≥ 2", "UNDECIDED"),
            ("`test -f notes.txt`", "exists and ≥2 lines", "UNDECIDED"),
            ("`test -f nope.txt`", "exists and ≥2 lines", "FAIL"),
            ("`test -f notes.txt && wc -l < notes.txt`", "exists and ≥2 lines", "PASS"),
            ("`test -f notes.txt && wc -l < notes.txt`", "exists and ≥3 lines", "FAIL"),
            ("`test -f notes.txt; echo $?`", "exit 0", "PASS"),
            ("`test -f nope.txt; echo $?`", "exit 0", "FAIL"),
            (r"`false \| cat; echo $?`", "exit 0", "UNDECIDED"),
            ("`ls nope.txt`", "No such file", "UNDECIDED"),
            ("`nope`", "No such file", "FAIL"),
        ],
    )


def typed(task, *rows):
    task.rows()
    task.handoff("Expected Evidence |\n|---|", "Expected Evidence | Verification Type |\n|---|---|")
    table = "".join(f"| AC{at} | It works | `{row}` | exit 0 | {kind} |\n" for at, (row, kind) in enumerate(rows, 1))
    task.handoff("|---|---|---|---|---|\n", f"|---|---|---|---|---|\n{table}")
    return task.judge()


def test_a_row_about_the_time_before_the_work_is_not_run(task, project):
    run = typed(task, ("touch ../ran; false", "pre-impl-verifiable"), ("true", "pre-impl / post-impl"))
    assert (run.verdict, statuses(run), (project.path.parent / "ran").exists()) == ("PASS", ["SKIPPED", "PASS"], False)
    assert run.finding("row-before-work")["review"]


def test_such_rows_alone_verify_nothing(task):
    assert codes(typed(task, ("true", "pre-impl-verifiable"))) == ["no-spec-rows"]


def test_a_person_may_go_through_a_checklist_but_not_an_empty_table(task, project):
    task.rows()
    assert task.attest("checklist", stage=3).code == 2
    project.write({HANDOFF: project.read(HANDOFF).replace("\n## 11.", "\n- [ ] The file exists\n\n## 11.")})
    assert (codes(task.judge()), task.attest("checklist", stage=3).code, codes(task.judge())) == (
        ["no-spec-rows"],
        0,
        [],
    )


def test_a_person_may_go_through_an_older_verification_report(task, project):
    task.rows()
    project.write({".tad/evidence/acceptance-tests/discount/acceptance-verification-report.md": "All PASS\n"})
    assert task.judge().subjects("undecided") == ["checklist"]


def test_outputs_and_inputs_that_are_only_implied(task):
    assert_rows(
        task,
        [
            ("`wc -l notes.txt`", "≤ 2 lines", "PASS"),
            ("`wc -l notes.txt`", "≥ 3", "FAIL"),
            ("`wc -l`", "0", "UNDECIDED"),
            ("`grep -c gamma`", "0", "UNDECIDED"),
            ("`echo all is well`", "all is well", "PASS"),
            ("`echo all is well; false`", "all is well", "UNDECIDED"),
            ("`test -f ~/absent/notes.txt`", "exit 0", "UNDECIDED"),
        ],
    )


def test_rows_may_start_in_the_folder_of_the_work(task, project):
    project.commit({"packs/tea/PACK.md": "Tea\n", "packs/tea/prices.md": "1\n"})
    task.handoff("test_discount.py", "packs/tea/PACK.md")
    rows = [
        ("`grep -c Tea PACK.md`", "1", "PASS"),
        ("`grep -c Tea prices.md`", "1", "FAIL"),
        ("`test -f absent.md`", "exit 0", "FAIL"),
        ("`test ! -f PACK.md`", "exit 0", "PASS"),
    ]
    assert_rows(task, rows)
    assert task.check().finding("row-folder")["review"]


@pytest.mark.parametrize("place", ["active", "archive"])
def test_a_row_that_the_change_weakens_is_for_review(task, project, place):
    task.rows(("`echo 1`", "1"), ("`echo 2`", "≥ 3"))
    project.git("branch", "--force", "main", project.commit())
    task.rows(("`echo 0`", "0"), ("`echo 1`", "1"), ("`echo 2`", "≥ 2"))
    project.commit({HANDOFF: None} | {HANDOFF.replace("active", place): project.read(HANDOFF)})
    run = task.judge()
    assert (statuses(run), run.subjects("row-changed")) == (["PASS"] * 3, ["AC2"])
    assert run.finding("row-changed")["review"]


@pytest.mark.parametrize("fence", ["~~~", "```"], ids=["never closed", "hides the table"])
def test_a_change_that_repairs_an_unreadable_handoff_is_for_review(task, project, fence):
    whole = project.read(HANDOFF)
    project.git("branch", "--force", "main", project.commit({HANDOFF: whole.replace("\n## ", f"\n{fence}\n## ", 1)}))
    project.commit({HANDOFF: whole})
    found = task.judge().finding("row-changed")
    assert found["review"]
    assert "cannot be read" in found["message"]


def test_a_row_finds_the_handoff_after_it_is_archived(task, project):
    task.rows((f"`test -f {HANDOFF}`", "exit 0"))
    project.write({HANDOFF.replace("active", "archive"): project.read(HANDOFF), HANDOFF: None})
    assert statuses(task.judge()) == ["PASS"]
