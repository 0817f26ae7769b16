"""`--blame` names the commit and the pull request behind each new failure."""

import json

from support.suites import config, pytest_file


def steps(project):
    return json.loads(next(project.path.glob("gate-out/state/*/state.json")).read_text())["body"]["blame"]["steps"]


def land(project, number, files):
    """Odd pull requests are merged and even ones squashed."""
    if number % 2 == 0:
        return project.commit(files, f"Change something, for #9{number} (#{number})")
    project.branch(f"pr-{number}")
    project.commit(files)
    project.git("checkout", "--quiet", "staging")
    project.git(
        "merge", "--quiet", "--no-ff", f"pr-{number}", "--message", f"Merge pull request #{number} from acme/pr"
    )
    return project.git("rev-parse", "HEAD")


def test_a_release_of_thirty_pull_requests(project):
    every_other_run = "print(file=open('turns.log', 'a'), flush=True); assert len(open('turns.log').read()) % 2 == 0"
    tests = pytest_file(test_rate="assert cart.RATE == 1", test_old="assert False", test_flaky=every_other_run)
    project.commit({"gate.yml": config(), ".gitignore": "*.log", "cart.py": "RATE = 1\n", "tests/test_cart.py": tests})
    project.branch("staging")
    landed = {
        number: land(project, number, {"cart.py": "RATE = 2\n"} if number == 19 else {f"m{number}.py": ""})
        for number in range(1, 31)
    }
    run = project.check("--run", "--blame", "--base", "main")
    failure = run.finding("new-failure")
    assert (run.verdict, failure["subject"]) == ("BLOCK", "tests/test_cart.py::test_rate")
    assert failure["culprit"] == {"commit": landed[19], "pr": 19}
    assert steps(project) <= 5
    project.git("revert", "--no-edit", "--mainline", "1", landed[19])
    run = project.check("--run", "--blame", "--base", "main")
    assert (run.verdict, run.subjects("new-failure")) == ("PASS", [])


def tap_project(project):
    """Each test passes while its file says ok. With the file `broken`, the suite cannot start."""
    command = 'test -f broken && exit 1; for t in a b c; do echo "$(cat $t) - $t"; done > out.tap; echo 1..3 >> out.tap'
    project.commit({"gate.yml": config({"command": command, "tests": "out.tap"}), **dict.fromkeys("abc", "ok")})
    project.branch("staging")


def culprits(project):
    run = project.check("--run", "--blame", "--base", "main")
    return {one["subject"]: one["culprit"] for one in run.findings("new-failure")}, run


def test_failures_share_runs_and_uncommitted_work_is_named(project):
    tap_project(project)
    landed = {n: land(project, n, dict.fromkeys("ab", "not ok") if n == 6 else {f"m{n}.py": ""}) for n in range(1, 16)}
    assert culprits(project)[0] == dict.fromkeys("ab", {"commit": landed[6], "pr": 6})  # noqa: RUF024
    assert steps(project) <= 4
    project.write({"c": "not ok"})
    assert culprits(project)[0]["c"] == {"commit": None, "pr": None}


def test_commits_that_cannot_be_tested_are_reported(project):
    tap_project(project)
    land(project, 2, {"m.py": ""})
    untestable = land(project, 4, {"broken": ""})
    repaired = land(project, 6, {"broken": None, "a": "not ok"})
    land(project, 8, {"n.py": ""})
    found, run = culprits(project)
    assert found["a"] == {"commit": None, "pr": None, "candidates": [untestable, repaired]}
    assert run.finding("blame-incomplete")["commits"] == [untestable]
