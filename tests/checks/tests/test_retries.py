"""What a retry, or a run of the base, can and cannot excuse."""

import shlex

import pytest

from gate.checks.tests.attempts import Attempt, fold
from gate.checks.tests.formats.results import Results
from support.reports import case, junit
from support.suites import PYTEST, config, pytest_file, run_change

PLAY = "echo >> turns.log; . ./attempt-$(($(wc -l < turns.log))).sh"
CRASH = '<testcase classname="" name="tests.test_tax"><error message="collection failure"/></testcase>'
RED = {"test_a": "fail", "test_b": "pass"}


def attempt(*cases, then="exit 1", **outcomes):
    return f"echo {shlex.quote(junit(*cases, **outcomes))} > junit.xml\n{then}\n"


def suite(*attempts):
    """The files of a suite whose attempts are these scripts, in turn."""
    files = {f"attempt-{number}.sh": script for number, script in enumerate(attempts, 1)}
    settings = config({"command": PLAY, "tests": "junit.xml", "retries": len(attempts) - 1})
    return files | {"gate.yml": settings, ".gitignore": "*.log\n*.xml\n"}


def judge(project, before, after=None, *args):
    project.commit(before)
    project.branch()
    project.commit({"cart.py": "", **(after or {})})
    return project.check("--run", "--base", "main", *args)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param(attempt(**RED), attempt(case("test_a"), **RED), id="red and green"),
        pytest.param(attempt(**RED), attempt(test_b="pass", then="exit 0"), id="the red test is not run"),
        pytest.param(attempt(**RED), attempt(test_a="pass", test_b="pass"), id="green, but the command fails"),
        pytest.param(attempt(test_a="fail", test_b="skip"), attempt(test_a="pass", test_b="fail"), id="skip, then red"),
        pytest.param(attempt(CRASH, test_b="pass"), attempt(then="exit 0"), id="a crash, then nothing runs"),
    ],
)
def test_a_retry_that_is_not_plainly_green_clears_nothing(project, first, second):
    project.commit(suite(first, second))
    assert "new-failure" in project.check("--run").codes("error")


def test_a_new_test_that_fails_only_on_the_retry_is_flaky(project):
    project.write({"base.xml": junit(test_a="pass")})
    files = suite(attempt(**RED), attempt(test_a="pass", test_b="fail"))
    run = judge(project, files, None, "--baseline", "base.xml")
    assert [one["subject"] for one in run.findings("flaky-test", "error")] == ["tests.test_cart::test_b"]


def test_a_skip_that_only_the_retry_reaches_silences_its_test(project):
    project.write({"base.xml": junit(test_a="pass", test_b="pass")})
    files = suite(attempt(test_a="fail"), attempt(test_a="pass", test_b="skip", then="exit 0"))
    run = judge(project, files, {"tests/test_cart.py": ""}, "--baseline", "base.xml")
    assert [one["subject"] for one in run.findings("test-silenced", "error")] == ["tests/test_cart.py::test_b"]


def test_files_and_tags_are_kept_from_every_attempt():
    def reporting(group):
        results = Results()
        results.skipped.add(group, "saves")
        results.files[group] = f"{group}.rb"
        results.add_tags(group, "saves", ["AC-1"])
        return Attempt(1, "", "digest", expects_report=True, partial=False, results=results)

    results = fold([reporting("cart"), reporting("tax")])
    assert results.files == {"cart": "cart.rb", "tax": "tax.rb"}
    assert results.tags == {("cart", "saves"): ["AC-1"], ("tax", "saves"): ["AC-1"]}


def test_a_green_command_whose_tests_all_skip_has_not_passed(project):
    project.commit(suite(attempt(test_a="skip", then="exit 0")))
    assert project.check("--run").codes() == ["no-tests-ran"]


@pytest.mark.parametrize(
    ("ending", "blocking"),
    [
        ("exit 1", []),
        ("exit 134", ["new-failure"]),
        ("exit 137", ["new-failure"]),
        ("exit 139", ["new-failure"]),
        ("kill -KILL $$", ["new-failure"]),
        ("echo '     Errors  1 error'; exit 1", ["new-failure"]),
    ],
)
def test_an_old_failure_does_not_account_for_a_crash(project, ending, blocking):
    assert judge(project, suite(attempt(**RED)), suite(attempt(**RED, then=ending))).codes("error") == blocking


def test_a_run_that_is_killed_on_both_commits_is_cut_short(project):
    assert judge(project, suite(attempt(**RED, then="exit 137"))).codes("error") == ["tests-vanished"]


def test_writing_no_report_is_never_old_though_a_retry_writes_one(project):
    assert judge(project, suite("exit 1", attempt(test_a="pass"))).codes("error") == ["new-failure"]


def test_output_too_long_to_compare_is_never_old(project):
    files = {
        "gate.yml": config(
            {"command": "head -c 5000000 /dev/zero | tr '\\0' x; echo ' 9 passed'; exit 1", "retries": 0}
        )
    }
    assert judge(project, files).codes("error") == ["new-failure"]


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("ModuleNotFoundError: No module named 'generated'", "ModuleNotFoundError: No module named 'cart'"),
        ("ImportError: cannot import name 'version'", "ImportError: cannot import name 'total'"),
        ("FileNotFoundError: .env", "FileNotFoundError: rates.csv"),
        ("ENOENT: .env", "ENOENT: rates.csv"),
        ("Cannot find module './dist'", "Cannot find module './cart'"),
        ("open .env: no such file or directory", "got 1, want 2"),
        ("KeyError: 'DATABASE_URL'", "TypeError: bad operand"),
    ],
)
def test_a_base_that_fails_for_another_cause_excuses_nothing(project, before, now):
    base, head = (suite(attempt(case("test_a", "fail", message), test_b="pass")) for message in (before, now))
    assert judge(project, base, head).codes("error") == ["new-failure"]


def test_a_doctest_in_a_document_is_retried_alone(project):
    guide = ">>> import cart\n>>> cart.RATE\n1\n"
    base = {"gate.yml": config({"command": f"{PYTEST} --doctest-glob=*.rst"}), "docs/usage.rst": guide}
    base |= {"cart.py": "RATE = 1\n", "test_cart.py": pytest_file(test_a="assert cart")}
    run = run_change(project, base, {"cart.py": "RATE = 2\n"})
    assert run.subjects("new-failure") == ["docs/usage.rst::usage.rst"]
    assert "at head, 1 test alone" in run.stderr
    assert "at base, 1 test alone" in run.stderr
