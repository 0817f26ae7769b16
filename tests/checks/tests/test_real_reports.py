"""Failures, names and exit statuses as runners write them."""

import json

import pytest

from support.reports import case, junit


def judge(project, head, base, *args):
    project.commit()
    project.write({"head.xml": head, "base.xml": base})
    return project.check("--tests", "head.xml", "--baseline", "base.xml", *args)


@pytest.mark.parametrize(
    ("before", "now", "verdict"),
    [
        (
            "OSError: <Cart at 0x7f01> in /ci/1/a.db after 3 ms",
            "OSError: <Cart at 0x7e99> in /ci/2/a.db after 9 ms",
            "PASS",
        ),
        ("assert 1 == 2", "assert 3 == 2", "PASS"),
        ("assert 1 == 2", "TypeError: bad operand", "BLOCK"),
        ("KeyError: 'rate'", "KeyError: 'total'", "BLOCK"),
    ],
)
def test_an_old_failure_excuses_only_itself_also_from_a_saved_baseline(project, before, now, verdict):
    base, head = (junit(case("test_a", "fail", message), test_b="pass") for message in (before, now))
    assert judge(project, head, base).verdict == verdict
    project.check("--tests", "base.xml", "--out", "saved")
    assert project.check("--tests", "head.xml", "--baseline", "saved/baseline.json").verdict == verdict


@pytest.mark.parametrize(("line", "verdict"), [(4, "BLOCK"), (9, "PASS")])
def test_failing_at_an_earlier_line_is_new(project, line, verdict):
    project.commit({"tests/test_cart.py": "def test_a():\n" + "    assert step()\n" * 9})
    base, head = (
        junit(case("test_a", "fail", text=f"tests/test_cart.py:{at}: AssertionError"), test_b="pass")
        for at in (9, line)
    )
    assert judge(project, head, base).verdict == verdict


@pytest.mark.parametrize(
    ("outcome", "result", "verdict"),
    [
        ("success", "pass", "PASS"),
        ("failure", "pass", "BLOCK"),
        ("failure", "fail", "PASS"),
        ("cancelled", "pass", "ERROR"),
    ],
)
def test_the_steps_outcome_counts(project, outcome, result, verdict):
    report = junit(test_a=result, test_b="pass")
    assert judge(project, report, report, "--outcome", outcome).verdict == verdict


def test_most_tests_failing_on_both_commits_is_an_error_with_its_cause(project):
    report = junit(*(case(f"test_{at}", "error", "OSError: no database") for at in range(9)), test_ok="pass")
    run = judge(project, report, report)
    assert (run.verdict, run.codes()) == ("ERROR", ["broken-environment"])
    assert "no database" in run.report["reason"]


def test_a_test_that_could_not_start_fails(project):
    not_run = '<testcase name="cart" classname="cart" status="notrun"><skipped message="Unable to find executable"/>'
    base = junit(case("cart::cart"), test_b="pass")
    assert judge(project, junit(f"{not_run}</testcase>", test_b="pass"), base).codes() == ["new-failure"]


def test_an_empty_report_under_its_own_label_is_an_error(project):
    project.write({"api.xml": junit(test_a="pass"), "web.xml": junit()})
    assert project.check("--tests", "api=api.xml", "--tests", "web=web.xml").subjects("no-tests-ran") == ["web"]


def test_an_address_in_a_name_is_no_difference(project):
    base, head = (junit(case(f"test_a[<Cart at 0x7f{at}ab10>]", "fail"), test_b="pass") for at in (11, 22))
    assert judge(project, head, base).codes() == ["preexisting-failure"]


def test_one_test_that_is_still_in_the_source_and_did_not_run_blocks(project):
    project.commit({"tests/test_cart.py": "def test_a():\n    assert a\n\n\ndef test_b():\n    assert b\n"})
    project.branch()
    project.commit({"cart.py": ""})
    run = judge(project, junit(test_a="pass"), junit(test_a="pass", test_b="pass"), "--base", "main")
    assert run.codes("error") == ["tests-vanished"]


def test_a_go_package_that_does_not_build_quotes_the_cause(project):
    events = [
        {"ImportPath": "runtime/cgo", "Action": "build-output", "Output": "# runtime/cgo\n"},
        {"ImportPath": "runtime/cgo", "Action": "build-output", "Output": "cgo: C compiler not found\n"},
        {"Package": "shop", "Action": "output", "Output": "FAIL\tshop [build failed]\n"},
        {"Package": "shop", "Action": "fail", "FailedBuild": "runtime/cgo"},
    ]
    report = "".join(json.dumps(event) + "\n" for event in events)
    assert "C compiler not found" in judge(project, report, report).finding("broken-environment")["message"]
