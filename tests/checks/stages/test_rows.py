import json

from support.evidence import commit_all
from support.handoffs import HANDOFF, Task, blocking, codes, statuses

FILES = {"notes.txt": "alpha\nbeta\ngamma\n", "table.txt": "| AC1 | a |\nprose\n", "other.txt": "delta\n"}


def assert_rows(task, cases):
    task.project.write(FILES)
    task.rows(*cases)
    run = task.judge()
    assert [(*case[:2], status) for case, status in zip(cases, statuses(run), strict=True)] == cases
    wrong = {f"AC{at}" for at, case in enumerate(cases, 1) if case[2] != "PASS"}
    assert {subject for _, subject in blocking(run)} == wrong
    return run


def test_an_escaped_pipe_is_decided_by_its_position_and_the_command_is_shown(task):
    run = assert_rows(
        task,
        [
            (r"`grep -c 'alpha\|beta' notes.txt`", "2", "PASS"),
            (r"`grep -c 'alpha\|beta' notes.txt`", "0", "FAIL"),
            (r"`grep -cE 'alpha\|beta' notes.txt`", "2", "PASS"),
            (r'`grep -c "alpha\|beta" notes.txt -E`', "2", "PASS"),
            (r"`cat notes.txt \| grep 'alpha\|beta' \| wc -l`", "2", "PASS"),
            ("`cat notes.txt | grep -E 'alpha|beta' | wc -l`", "2", "PASS"),
            (r"""`echo "$(grep 'alpha\|beta' notes.txt \| wc -l)"`""", "2", "PASS"),
            (r"""`bash -c 'grep "alpha\|beta" notes.txt \| wc -l'`""", "2", "PASS"),
            (r"`awk '/alpha\|beta/' notes.txt`", "2 lines", "PASS"),
            (r"`test -f nope \|\| echo ABSENT`", "ABSENT", "PASS"),
            (r"`grep -c '^\| AC1 \|' table.txt`", "1", "PASS"),
            (r"`grep -cE '^\| AC9' table.txt`", "≥ 1", "FAIL"),
        ],
    )
    failed = run.findings("row-failed")[0]
    assert (failed["command"], failed["expected"]) == (r"grep -c 'alpha\|beta' notes.txt", "0")
    assert (failed["actual"], failed["file"]) == ("`2`, exit 0", HANDOFF)
    assert failed["command"] in task.project.read(HANDOFF).split("\n")[failed["line"] - 1].replace("`", "")
    assert failed["command"] in run.stdout


def test_each_form_of_expected_value_passes_and_fails(task):
    forms = [
        ("≥3", "echo 3", "echo 2"),
        ("`>= 3`", "echo 4", "echo 2"),
        ("≤ 3", "echo 3", "echo 4"),
        ("> 3", "echo 4", "echo 3"),
        ("< 3", "echo 2", "echo 3"),
        ("**= 3** (was 1)", "echo 3", "echo 4"),
        ("3+ matches", "cat notes.txt", "cat other.txt"),
        ("2-4", "echo 4", "echo 5"),
        ("2–4", "echo 2", "echo 1"),
        ("输出 ３（基线）", "echo 3", "echo 0"),
        ("3 行", "cat notes.txt", "true"),
        ("0", "grep -c zeta notes.txt", "grep -c alpha notes.txt"),
        ("exit 0", "true", "false"),
        ("exit code = 3", "exit 3", "exit 0"),
        ("empty", "grep zeta notes.txt", "echo x"),
        ("无输出", "true", "echo x"),
        ("tests pass", "true", "false"),
        ("File exists", "test -f notes.txt", "test -f nope"),
        ("存在", "find . -name notes.txt", "find . -name nope"),
        ('contains "lph"', "cat notes.txt", "cat other.txt"),
        ("包含 “完成：”", "echo 已完成：3", "echo 未开始"),
        ("`beta`", "cat notes.txt", "cat other.txt"),
        ("EXISTS", "echo EXISTS", "true"),
        ("exit 0, ≥ 2", "echo 2", "echo 1"),
        ("exit 1 且 `no`", "echo no; false", "echo no; test 1"),
    ]
    cases = [(f"`{good}`", cell, "PASS") for cell, good, _ in forms]
    assert_rows(task, [*cases, *((f"`{bad}`", cell, "FAIL") for cell, _, bad in forms)])


def test_a_command_that_could_not_look_does_not_pass_for_finding_nothing(task):
    assert_rows(
        task,
        [
            (r"`grep TODO nope.py \| wc -l`", "0", "FAIL"),
            (r"`grep TODO nope.py \|\| true`", "empty", "FAIL"),
            ("`grep -c TODO nope.py`", "0", "FAIL"),
            ("`echo broken >&2; false`", "empty", "FAIL"),
            ("`echo 2; echo broken >&2; false`", "2", "FAIL"),
            ("`echo 0; exit 2`", "0", "FAIL"),
            ("`echo 2; exit 2`", "2", "FAIL"),
            ("`printf '%300000s' x`", "empty", "FAIL"),
            ("`echo 5; echo 'error: noise' >&2`", "≥ 5", "PASS"),
            ("`echo OK; false`", "OK", "FAIL"),
            ("`no-such-tool`", "looks right", "FAIL"),
            ("`exit 2`", "exit 3 (or so)", "FAIL"),
            ("`echo 'warning: old' >&2; grep -c zeta notes.txt`", "0", "PASS"),
        ],
    )


def test_what_cannot_be_decided_blocks_and_says_how_to_reword_it(task):
    undecided = [
        ("Open the page", "It looks right"),
        ("`true` and look", "exit 0"),
        ("`true` `true`", "exit 0"),
        ("grep -c alpha notes.txt", "1"),
        ("~~`true`~~", "exit 0"),
        ("`true`", ""),
        ("`true`", "exit 0 and all is well"),
        ("`echo 1`", "1; 1"),
        ("`test -f <file>`", "exit 0"),
        ("`ls {slug}`", "exit 0"),
        ("`git diff $BASE_SHA --stat`", "empty"),
        ("`echo many`", "≥ 1"),
        ("`true`", "0"),
        ("`wc notes.txt`", "≤ 2 lines"),
        ("`grep -c zeta notes.txt other.txt`", "≥1 match"),
        (r"`printf '0\n0\n'`", "≥1 match"),
        ("`echo NOT OK`", "OK"),
        ("`echo BROKEN`", "OK"),
        (r"`cat notes.txt other.txt \| wc -l - notes.txt`", "≤ 3 lines"),
        (r"`yes line \| head -n 200000`", "≤ 100000 lines"),
        ("`echo OK; echo MISSING`", "OK"),
        ("`echo 1`", "2 (or 1 if merged)"),
        (r"`false \| cat`", "all pass"),
        ("`false; test 1`", "exists"),
        (r"`false \| tail -1`", "exit 0"),
        ("`false; true; echo $?`", "exit 0"),
        ("`seq 200000`", "≤ 100000 lines"),
        ("`true`", "exit 0 | spills over"),
    ]
    decided = [
        ('`n=2; for x in a; do echo "$n$x${UNSET:-}"; done`', "`2a`"),
        ("`awk '{print $1}' other.txt`", "`delta`"),
        ("`grep -c '<div>' notes.txt`", "0"),
        ("`wc -l < notes.txt`", "3"),
    ]
    run = assert_rows(task, [*((*row, "UNDECIDED") for row in undecided), *((*row, "PASS") for row in decided)])
    assert "one command in one code span" in run.findings("undecided")[0]["fix"]
    assert run.report["checks"]["stages"]["gate3_verdict"] == "partial"


def test_rows_after_a_blank_line_or_a_comment_still_count(task):
    task.handoff(
        "\n## 11.",
        "\n| AC3 | Late | `false` | exit 0 |\n<!-- more -->\n| AC3 | Again | `exit 1` | exit 0 |\n| | | | |\n"
        "| **Group** | | | |\n| AC5 | [criterion] | [command] | [value] |\n\n"
        "```\n| AC6 | Example | `false` | exit 0 |\n```\n\n## 11.",
    )
    run = task.judge()
    assert statuses(run) == ["PASS", "PASS", "FAIL", "FAIL", "FAIL"]
    assert codes(run) == ["row-failed", "row-failed", "unfilled"]
    assert len({subject for _, subject in blocking(run)}) == 3


def test_a_table_that_goes_on_under_another_heading_or_has_a_short_ruler_counts(task):
    header = "| # | Acceptance Criterion | Verification Method | Expected Evidence |\n"
    more = f"\n### 9.1b More\n\n{header}|---|---|\n| AC3 | Late | `false` | exit 0 |\n"
    task.handoff("\n## 11.", more + "\n## 11.")
    assert blocking(task.judge()) == [("row-failed", "AC3")]


def test_an_empty_or_missing_table_blocks(task):
    task.rows()
    assert codes(task.judge()) == ["no-spec-rows"]
    task.rows(("`true`", "exit 0"))
    task.handoff("9.1 Spec Compliance Checklist", "9.1 Rollout")
    assert codes(task.judge()) == []
    task.handoff("9. Acceptance Criteria", "9. Plans")
    assert codes(task.judge()) == ["no-spec-rows"]


def test_shell_test_does_not_meet_the_dev_floor(task):
    assert not task.judge().findings()
    task.rows(("`test -f discount.py`", "exit 0"), ("`grep -c pytest discount.py`", "0"))
    run = task.judge()
    assert (run.verdict, run.codes()) == ("PASS", ["no-test-row"])


def test_judging_runs_nothing_and_a_row_that_was_not_run_blocks(task, project):
    task.rows(("`touch ran.log`", "exit 0"))
    run = task.check()
    assert (run.verdict, codes(run)) == ("BLOCK", ["row-not-run"])
    assert not (project.path / "ran.log").exists()
    assert project.gate("run", "--stage", "3").code == 0
    assert task.check().verdict == "PASS"


def test_a_record_holds_only_for_the_tree_that_was_run(task, project):
    project.write({"guide.md": "Discounts\n", "built/page.txt": "Discounts\n", ".gitignore": "built/\n"})
    task.rows(("`cat *.md built/page.txt`", 'contains "Discounts"'))
    for name in ("guide.md", "built/page.txt", "discount.py"):
        assert task.judge().verdict == "PASS"
        task.add(name, "\n")
        assert codes(task.check()) == ["row-not-run"]
    project.gate("run", "--stage", "3")
    commit_all(project)
    assert codes(task.check()) == ["row-not-run"]


def test_a_missing_tool_in_actions_points_to_the_host_action(task, project):
    task.rows(("`no-such-tool`", "exit 0"))
    assert "host@v1" in project.action({"stage": "3", "run": "true"}).finding("row-failed")["fix"]


def test_run_executes_the_rows_every_time(task, project):
    task.rows(("`echo x >> ../count`", "exit 0"))
    assert [task.judge().verdict, task.judge().verdict] == ["PASS", "PASS"]
    assert (project.path.parent / "count").read_text() == "x\nx\n"


def test_commands_have_a_timeout_and_see_no_secret(project):
    task = Task(project, {"gate.yml": "stages: {timeout: 0.5, pass_env: DB_PASSWORD}\n"})
    task.rows(
        ("`trap 'exit 0' TERM; sleep 60 & wait`", "empty"),
        (r"`env \| grep -c hunter2`", "0"),
        ("`echo $DB_PASSWORD`", "`allowed`"),
    )
    secrets = {"GITHUB_TOKEN": "ghp_hunter2hunter2", "AWS_SECRET_ACCESS_KEY": "hunter2", "DB_PASSWORD": "allowed"}
    assert project.gate("run", "--stage", "3", env=secrets).code == 0
    run = task.check()
    assert statuses(run) == ["FAIL", "PASS", "PASS"]
    assert "timeout" in run.finding("row-failed")["message"]


def test_the_worst_of_several_machines_counts_and_committed_state_is_refused(task, project):
    task.judge()
    (state,) = project.path.glob("gate-out/state/stage-*/state.json")
    document = json.loads(state.read_text())
    document["body"]["rows"]["echo 1"]["stdout"] = "2\n"
    project.write({f"gate-out/windows/{state.parent.name}/state.json": json.dumps(document)})
    assert blocking(task.check()) == [("row-failed", "AC1")]
    project.git("add", "--force", str(state))
    assert task.check().codes() == ["untrusted-evidence"]
