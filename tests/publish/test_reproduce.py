"""Each failure's command, which these tests execute, and the terminal's last screen."""

import re

import pytest

from support.reports import case, junit
from support.runners import RUNNERS
from support.suites import PYTEST, config, run_change

# Both fail, and one name is the start of the other.
TESTS = {"cart": {"strict": 0, "strict_too": 0}, "tax": {"strict": 0}}
ONE_FAILED = {
    "pytest": r"(?m)^=* ?1 failed in",
    "jest": r"Tests: +1 failed, (1 skipped, 2|1) total",
    "vitest": r"Tests +1 failed( \| 1 skipped)? \(",
    "go": r"\A--- FAIL: Test_strict .*\n.*\nFAIL\n",
}
REPORTS = {
    "pytest": f"{PYTEST} --junitxml=report",
    "jest": "npx jest --json --outputFile=report",
    "vitest": "npx vitest run --reporter=junit --outputFile=report",
    "go": "go test -vet=off -json ./... > report",
}


def fails_alone(project, command, runner="pytest"):
    done = project.sh(f"export NO_COLOR=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1; {command}")
    assert done.returncode == 1, done
    assert re.search(ONE_FAILED[runner], done.stdout + done.stderr), done
    return done.stdout


@pytest.mark.parametrize("has_suite", [True, False], ids=["suite", "reports"])
@pytest.mark.parametrize("name", RUNNERS)
def test_the_command_runs_just_that_test(project, name, has_suite):
    runner = RUNNERS[name]
    files = runner.project(project, {"cart": TESTS["cart"]} if name == "go" else TESTS, retries=0)
    project.commit(files if has_suite else {path: text for path, text in files.items() if path != "gate.yml"})
    if not has_suite:
        project.sh(REPORTS[name])
    run = project.check(*(["--run"] if has_suite else ["--tests", "report"]))
    found = [found for found in run.findings() if found["file"] == runner.tests.format("cart")]
    [command] = (finding["reproduce"] for finding in found if "too" not in finding["subject"])
    fails_alone(project, command, name)


@pytest.mark.parametrize(
    "suite",
    [
        {"command": f"export RATE=1\n{PYTEST} \\\n tests --junitxml out.xml && echo done", "working_dir": "my api"},
        {"command": f"cd 'my api' && RATE=1 {PYTEST} --rootdir . tests/test_*.py --junitxml=out.xml"},
        {"command": "sh run.sh", "rerun": "sh run.sh {tests}", "working_dir": "my api"},
    ],
    ids=["steps", "cd", "template"],
)
def test_the_command_keeps_the_suites_setting_and_quotes_the_name(project, suite):
    name = "a  b'; touch hacked $(touch hacked) `x`"
    source = (
        f"import os, pytest\nos.environ['RATE']\nclass TestA:\n  @pytest.mark.parametrize('x', [{name!r}, 'b'])\n"
        "  def test_a(self, x): assert x == 'b'\n  def test_b(self): pass\n"
    )
    suite = {"retries": 0, "tests": "out.xml" if "working_dir" in suite else "my api/out.xml", **suite}
    script = f'RATE=1 {PYTEST} --junitxml=out.xml "$@"'
    project.commit({"gate.yml": config(suite), "my api/tests/test_a.py": source, "my api/run.sh": script})
    run = project.action({"run": "true"})
    command = run.finding("new-failure")["reproduce"]
    assert (f"Reproduce: {command}\n" in run.stdout, f"\n{command}\n" in run.summary) == (True, True)
    fails_alone(project, command)
    assert not list(project.path.rglob("hacked"))


def test_a_weakened_test_is_run_as_the_base_has_it_and_the_checkout_stays(project):
    runner = RUNNERS["pytest"]
    files = runner.project(project, {"cart": {"strict": 1, "loose": 9}}, retries=0)
    edits = {"cart.py": runner.code(2), "tests/test_cart.py": runner.test_file(strict=5, loose=9)}
    command = run_change(project, files, edits).finding("test-weakened")["reproduce"]
    project.env["TMPDIR"] = str(project.path.parent)
    assert "assert 2 <= 1" in fails_alone(project, command)
    assert project.git("status", "--short") == ""


def test_a_runner_that_the_report_does_not_show_is_not_guessed(project):
    project.commit({"tests/test_cart.py": "def test_a(): pass"})
    project.write({"junit.xml": junit(test_a="fail", suite="unittest")})
    assert "reproduce" not in project.check().finding("new-failure")


def test_the_last_screen_holds_the_verdict_and_what_to_do(project):
    project.commit({"tests/test_cart.py": ""})
    causes = (case(f"test_{index}", "fail", f"cause {index} " + "long " * 50) for index in range(40))
    project.write({"junit.xml": junit(*causes)})
    rows = [row for line in project.check().stdout.splitlines() for row in re.findall(".{1,80}", line) or [""]]
    screen = "\n".join(rows[-23:])
    assert "BLOCK  40 new test failures\n" in screen
    assert "Reproduce: python -m pytest tests/test_cart.py::test_0\n" in screen
    assert re.search(r"Fix: .*Also: 3\d more to fix.*gate-out/report.html$", screen, re.DOTALL)
