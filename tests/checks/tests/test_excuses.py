"""Where an old failure, a retry or a renaming stops being an excuse."""

import pytest

from support.reports import case, junit
from support.suites import config, pytest_file

SOURCE = pytest_file(test_total="pass", test_tax="pass")


def judge(project, head, base, *args):
    project.write({"head.xml": head, "base.xml": base})
    return project.check("--tests", "head.xml", "--baseline", "base.xml", *args)


def change(project, before, after):
    project.commit(before)
    project.branch()
    project.commit(after)


def browsers(**outcomes):
    suite = '<testsuite name="cart.spec.ts" hostname="{}">{}</testsuite>'
    suites = "".join(suite.format(name, case("cart::adds", outcome)) for name, outcome in outcomes.items())
    return f'<testsuites id="" name="">{suites}</testsuites>'


def module(name, body):
    """pytest's one record for a whole file."""
    return f'<testcase classname="" name="{name}">{body}</testcase>'


@pytest.mark.parametrize(
    "red",
    [case("test_b", "fail"), module("tests.test_tax", '<error message="collection failure"/>')],
    ids=["test", "module"],
)
def test_repeats_as_retries_leaves_a_test_that_never_passed_red(project, red):
    project.write({"gate.yml": "tests: {repeats_are_retries: true}"})
    run = judge(project, junit(case("test_a", "fail"), case("test_a"), red), junit(test_a="pass"))
    assert run.codes("error") == ["new-failure"]


def test_repeats_as_retries_leaves_a_crashed_package_red(project):
    events = ['"Action":"pass","Package":"shop/cart","Test":"TestAdds"', '"Action":"pass","Package":"shop/cart"']
    events.append('"Action":"fail","Package":"shop/tax"')
    project.write({"gate.yml": "tests: {repeats_are_retries: true}"})
    project.write({"go.json": "".join(f"{{{event}}}\n" for event in events)})
    assert project.check("--tests", "go.json").codes("error") == ["new-failure"]


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ({"chromium": "fail"}, {"chromium": "pass", "firefox": "fail"}),
        ({"chromium": "fail", "firefox": "pass"}, {"firefox": "fail"}),
    ],
)
def test_one_browser_does_not_excuse_another_when_the_list_changes(project, before, now):
    assert "new-failure" in judge(project, browsers(**now), browsers(**before)).codes("error")


@pytest.mark.parametrize("message", ["dial tcp: connection refused", "connect ECONNREFUSED 127.0.0.1:5432"])
def test_a_refused_connection_that_lets_nothing_pass_is_never_old(project, message):
    report = junit(case("test_a", "fail", message))
    run = judge(project, report, report)
    assert run.verdict == "ERROR"
    assert message in run.finding("broken-environment")["message"]


def test_skipping_a_top_level_module_silences_its_tests(project):
    change(project, {"test_cart.py": SOURCE}, {"test_cart.py": f"\n{SOURCE}"})
    head = junit(module("test_cart", '<skipped message="collection skipped"/>'), case("other::test_a"))
    base = junit(case("test_cart::test_total"), case("other::test_a"))
    assert judge(project, head, base, "--base", "main").codes("error") == ["test-silenced"]


def test_records_that_share_a_name_are_each_a_loss(project):
    assert judge(project, junit(case("test_row")), junit(*[case("test_row")] * 12)).codes("error") == ["tests-vanished"]


def test_a_suite_with_no_report_makes_up_for_no_lost_test(project):
    project.commit({"gate.yml": config({"command": "true"})})
    project.write({"base.xml": junit(*(case(f"test_{number}") for number in range(11)))})
    assert project.check("--run", "--baseline", "base.xml").codes("error") == ["tests-vanished"]


@pytest.mark.parametrize(
    ("unreached", "added"),
    [
        pytest.param(case("test_tax", "fail"), "", id="it failed at the base"),
        pytest.param(case("test_inherited"), "", id="its line is unknown"),
        pytest.param(case("test_tax"), case("test_other"), id="its file gains another test"),
        pytest.param(case("test_tax"), case("tests.test_order::test_tax"), id="another file gains its namesake"),
    ],
)
def test_a_test_that_a_red_run_never_reached_blocks(project, unreached, added):
    change(project, {"tests/test_cart.py": SOURCE}, {"cart.py": ""})
    head, base = (junit(other, case("other::test_a"), test_total="fail") for other in (added, unreached))
    run = judge(project, head, base, "--base", "main")
    assert run.codes("error") == ["tests-vanished"]


def test_a_stop_at_a_new_failure_is_a_finding_of_its_own(project):
    change(project, {"tests/test_cart.py": SOURCE}, {"cart.py": ""})
    run = judge(project, junit(test_total="fail"), junit(test_total="pass", test_tax="pass"), "--base", "main")
    assert run.codes("error") == ["new-failure", "tests-vanished"]


def test_an_empty_change_explains_no_loss(project):
    change(project, {"cart.rs": ""}, {})
    run = judge(project, junit(test_a="fail"), junit(test_a="fail", test_b="pass"), "--base", "main")
    assert run.codes("error") == ["tests-vanished"]
