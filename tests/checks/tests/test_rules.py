"""Each rule of the tests check, through the CLI."""

import hashlib
import json
import os

import pytest

from support.project import validator
from support.reports import case, junit

SOURCE = "def test_total():\n    assert True\n\n\ndef test_tax():\n    assert True\n"


@pytest.fixture(autouse=True)
def first_commit(project):
    project.commit()


def judge(project, head, base=None, *args):
    project.write({"head.xml": head, **({"base.xml": base} if base else {})})
    return project.check("--tests", "head.xml", *(("--baseline", "base.xml") if base else ()), *args)


def many(number, group="tests.test_many"):
    return [case(f"{group}::test_{index}") for index in range(number)]


@pytest.mark.parametrize(
    ("before", "now", "verdict", "codes"),
    [
        ("pass", "pass", "PASS", []),
        ("pass", "fail", "BLOCK", ["new-failure"]),
        ("pass", "error", "BLOCK", ["new-failure"]),
        ("skip", "fail", "BLOCK", ["new-failure"]),
        ("flaky", "fail", "BLOCK", ["new-failure"]),
        (None, "fail", "BLOCK", ["new-failure"]),
        ("fail", "fail", "PASS", ["preexisting-failure"]),
        ("error", "fail", "PASS", ["preexisting-failure"]),
        ("fail", "pass", "PASS", []),
        ("pass", "flaky", "PASS", ["flaky-test"]),
        (None, "flaky", "BLOCK", ["flaky-test"]),
        ("pass", "skip", "PASS", ["test-silenced"]),
        ("skip", "skip", "PASS", []),
        ("pass", None, "PASS", ["test-removed"]),
    ],
)
def test_one_test_against_the_base(project, before, now, verdict, codes):
    head, base = (junit(test_other="pass", **({"test_total": one} if one else {})) for one in (now, before))
    run = judge(project, head, base)
    assert (run.verdict, run.codes()) == (verdict, codes)
    assert run.code == (1 if verdict == "BLOCK" else 0)


def test_report_counts_and_names_everything(project):
    commit = project.commit({"tests/test_cart.py": SOURCE})
    head = junit(test_total="fail", test_old="fail", test_fixed="pass", test_new="pass", test_off="skip")
    run = judge(
        project, head, junit(test_total="pass", test_old="fail", test_fixed="fail", test_gone="pass", test_off="skip")
    )
    assert run.metrics() == {
        "total": 5,
        "passed": 2,
        "failed": 2,
        "skipped": 1,
        "new_failures": 1,
        "preexisting_failures": 1,
        "fixed": 1,
        "flaky": 0,
        "added": 1,
        "removed": 1,
    }
    failure = run.finding("new-failure")
    assert (failure["subject"], failure["file"], failure["line"]) == (
        "tests/test_cart.py::test_total",
        "tests/test_cart.py",
        1,
    )
    assert (run.report["reason"], run.report["commit"]) == ("1 new test failure", commit)
    assert {"path": "head.xml", "sha256": hashlib.sha256(head.encode()).hexdigest()} in run.report["evidence"]


def test_with_no_baseline_every_failure_is_new_and_a_flake_only_warns(project):
    run = judge(project, junit(test_a="fail", test_b="flaky"))
    assert (run.codes("error"), run.codes("warning")) == (["new-failure"], ["flaky-test"])
    assert "no baseline" in run.finding("new-failure")["fix"]


def test_failing_more_often_than_at_the_base_is_new(project):
    once, twice = junit(case("test_a", "fail"), case("test_a")), junit(case("test_a", "fail"), case("test_a", "fail"))
    assert judge(project, twice, once).verdict == "BLOCK"
    assert judge(project, once, twice).verdict == "PASS"


def test_an_old_failure_does_not_excuse_its_namesake(project):
    def browsers(chromium, firefox):
        suite = '<testsuite name="cart.spec.ts" hostname="{}">{}</testsuite>'
        suites = suite.format("chromium", case("cart::adds", chromium)) + suite.format(
            "firefox", case("cart::adds", firefox)
        )
        return f'<testsuites id="" name="">{suites}</testsuites>'

    assert judge(project, browsers("fail", "pass"), browsers("pass", "fail")).verdict == "BLOCK"
    assert judge(project, browsers("pass", "fail"), browsers("pass", "fail")).verdict == "PASS"
    assert (
        judge(project, junit(case("a::t", "fail"), case("b::t")), junit(case("a::t"), case("b::t", "fail"))).verdict
        == "BLOCK"
    )


def test_a_shards_name_is_no_part_of_a_test(project):
    head, base = (junit(suite=name, test_a="fail", test_b="pass") for name in ("shard-1", "shard-2"))
    assert judge(project, head, base).verdict == "PASS"


def test_red_and_green_repeats_fail_unless_the_config_calls_them_retries(project):
    report = junit(case("test_a", "fail"), case("test_a"))
    assert judge(project, report).verdict == "BLOCK"
    project.write({"gate.yml": "tests: {repeats_are_retries: true}"})
    run = judge(project, report)
    assert (run.verdict, run.codes(), run.metrics()["failed"]) == ("PASS", ["flaky-test"], 0)


@pytest.mark.parametrize(
    ("file", "source", "group", "name"),
    [
        ("tests/test_cart.py", SOURCE, "tests.test_cart", "test_total"),
        ("src/cart.test.js", "it('adds an item', () => {})\n", "Cart adds an item", "Cart adds an item"),
        ("cart/cart_test.go", "func TestTotal(t *testing.T) {}\n", "example.com/shop/cart", "TestTotal"),
        ("src/test/java/shop/CartTest.java", "void total() {}\n", "shop.CartTest", "total"),
    ],
)
def test_skipping_a_test_in_a_file_that_the_change_edits_blocks(project, file, source, group, name):
    project.commit({file: source})
    project.branch()
    reports = [junit(case(f"{group}::{name}", outcome), test_other="pass") for outcome in ("skip", "pass")]
    assert judge(project, *reports, "--base", "main").verdict == "PASS"
    project.commit({file: "\n" + source})
    silenced = judge(project, *reports, "--base", "main").finding("test-silenced")
    assert (silenced["severity"], silenced["file"], silenced["line"]) == ("error", file, 2)


@pytest.mark.parametrize(
    ("before", "now", "verdict"),
    [(40, 29, "BLOCK"), (40, 30, "PASS"), (100, 80, "PASS"), (100, 79, "BLOCK"), (12, 2, "PASS")],
)
def test_a_net_loss_blocks_past_both_limits(project, before, now, verdict):
    run = judge(project, junit(*many(now)), junit(*many(before)))
    assert (run.verdict, len(run.findings("test-removed"))) == (verdict, before - now)


def test_renaming_is_no_net_loss_and_the_limits_can_be_set(project):
    assert judge(project, junit(*many(40, "new")), junit(*many(40))).verdict == "PASS"
    project.write({"gate.yml": "tests: {max_lost_percent: 0%, max_lost_tests: 0}"})
    assert judge(project, junit(*many(39)), junit(*many(40))).codes("error") == ["tests-vanished"]


def test_a_run_that_stops_at_an_old_failure_blocks(project):
    project.commit({"tests/test_cart.py": SOURCE, "cart.py": ""})
    project.branch()
    project.commit({"cart.py": "RATE = 1\n"})
    reports = junit(test_total="fail"), junit(test_total="fail", test_tax="pass")
    assert judge(project, *reports, "--base", "main").codes("error") == ["tests-vanished"]
    assert judge(project, *reports).codes("error") == ["tests-vanished"]
    project.write({"gate.yml": "tests: {allow_early_stop: true}"})
    assert judge(project, *reports, "--base", "main").verdict == "PASS"


def test_deleting_a_test_or_changing_parameters_is_no_early_stop(project):
    project.commit({"tests/test_cart.py": SOURCE, "tests/test_data.py": "def test_row(): ...\n"})
    project.branch()
    project.commit({"tests/test_cart.py": SOURCE.partition("\n\n")[0]})
    head = junit(case("tests.test_data::test_row[b]"), test_total="fail")
    base = junit(case("tests.test_data::test_row[a]"), test_total="fail", test_tax="pass")
    assert judge(project, head, base, "--base", "main").verdict == "PASS"


def test_a_loss_that_no_edited_test_explains_is_an_early_stop(project):
    project.commit({"cart.rs": ""})
    project.branch()
    project.commit({"cart.rs": "fn main() {}\n"})
    run = judge(project, junit(test_a="fail"), junit(test_a="fail", test_b="pass"), "--base", "main")
    assert run.codes("error") == ["tests-vanished"]


def test_labels_keep_platforms_apart(project):
    project.write({"red.xml": junit(test_a="fail", test_b="pass"), "green.xml": junit(test_a="pass", test_b="pass")})
    baseline = ("--baseline", "linux=old-green.xml", "--baseline", "windows=old-red.xml")
    project.write({f"old-{name}.xml": project.read(f"{name}.xml") for name in ("red", "green")})
    run = project.check("--tests", "linux=red.xml", "--tests", "windows=green.xml", *baseline)
    assert (run.finding("new-failure")["label"], run.metrics()["fixed"]) == ("linux", 1)
    run = project.check("--tests", "linux=green.xml", *baseline)
    assert (run.verdict, run.subjects("missing-label")) == ("ERROR", ["windows"])


def test_a_small_suite_cannot_vanish_among_large_ones(project):
    files = {
        "big.xml": junit(*many(200)),
        "old-big.xml": junit(*many(200)),
        "e2e.xml": junit(test_stays="pass"),
        "old-e2e.xml": junit(*many(15, "e"), test_stays="pass"),
    }
    project.write(files)
    labels = [
        word
        for name in ("big", "e2e")
        for word in ("--tests", f"{name}={name}.xml", "--baseline", f"{name}=old-{name}.xml")
    ]
    assert project.check(*labels).subjects("tests-vanished") == ["e2e"]
    project.write({"big.xml": junit(*many(200), *many(15, "e"))})
    assert project.check(*labels).verdict == "PASS"


@pytest.mark.parametrize("report", [junit(), junit(test_a="skip")])
def test_no_test_passed_or_failed(project, report):
    run = judge(project, report)
    assert (run.verdict, run.code, run.codes()) == ("ERROR", 2, ["no-tests-ran"])


def test_a_crash_that_lets_nothing_run_is_never_old(project):
    crash = '<testcase classname="" name="tests.test_cart"><error message="collection failure"/></testcase>'
    assert judge(project, junit(crash), junit(crash)).codes() == ["broken-environment"]
    assert judge(project, junit(crash, test_a="pass"), junit(crash, test_a="pass")).verdict == "PASS"


def test_the_tests_behind_a_new_crash_are_not_called_removed(project):
    crash = '<testcase classname="" name="tests.test_cart"><error message="collection failure"/></testcase>'
    run = judge(project, junit(crash), junit(test_a="pass", test_b="pass"))
    assert "2 not run" in run.stdout and "removed" not in run.stdout


def test_the_saved_baseline_judges_as_the_raw_reports_do(project):
    base = junit(test_old="fail", test_a="pass", test_b="pass", test_off="skip")
    head = junit(test_old="fail", test_a="fail", test_off="skip", test_c="pass")
    judge(project, base, None, "--out", "saved")
    validator("baseline").validate(json.loads(project.read("saved/baseline.json")))
    raw, saved = judge(project, head, base), judge(project, head, None, "--baseline", "saved/baseline.json")
    assert (saved.findings(), saved.metrics()) == (raw.findings(), raw.metrics())


def test_a_second_run_does_not_launder_a_failure(project):
    judge(project, junit(test_a="pass", test_b="pass"))
    for _ in range(2):
        assert (
            judge(project, junit(test_a="fail", test_b="pass"), None, "--baseline", "gate-out/baseline.json").verdict
            == "BLOCK"
        )


def test_a_baseline_from_the_change_itself_is_refused(project):
    project.commit()
    project.branch()
    project.commit({"cart.py": ""})
    red = junit(test_a="fail", test_b="pass")
    judge(project, red, None, "--out", "own")
    assert judge(project, red, None, "--base", "main", "--baseline", "own/baseline.json").codes() == [
        "untrusted-evidence"
    ]
    assert judge(project, red, None, "--baseline", "*.xml").codes() == ["untrusted-evidence"]
    project.commit({"base.xml": red})
    assert judge(project, red, red, "--base", "main").codes() == ["untrusted-evidence"]


def test_a_baseline_of_uncommitted_work_is_refused_and_an_older_one_warns(project):
    red = junit(test_a="fail", test_b="pass")
    project.commit({"cart.py": ""})
    judge(project, red, None, "--out", "old")
    project.commit()
    project.write({"cart.py": "RATE = 2\n"})
    judge(project, red, None, "--out", "dirty")
    assert judge(project, red, None, "--baseline", "dirty/baseline.json").codes() == ["unreadable-baseline"]
    assert (
        "baseline-elsewhere" in judge(project, red, None, "--baseline", "old/baseline.json", "--base", "main").codes()
    )


def test_an_untracked_config_is_more_than_documentation(project):
    project.commit({"README.md": ""})
    project.write({"README.md": "new", "pytest.ini": ""})
    assert project.check("--base", "main").verdict == "ERROR"


def test_discovery_tells_a_module_called_base_from_the_bases_reports(project):
    project.write({"base/TEST-a.xml": junit(test_a="fail"), "app/TEST-b.xml": junit(test_b="pass")})
    assert project.check().verdict == "PASS"
    project.commit({"base/build.gradle": ""})
    assert project.check().verdict == "BLOCK"


def test_a_moved_file_keeps_its_tests(project):
    project.commit({"tests/test_cart.py": SOURCE})
    project.branch()
    project.commit({"tests/test_cart.py": None, "tests/unit/test_basket.py": SOURCE})
    head = junit(case("tests.unit.test_basket::test_total", "fail"), case("tests.unit.test_basket::test_tax", "skip"))
    run = judge(project, head, junit(test_total="fail", test_tax="pass"), "--base", "main")
    assert run.codes() == ["preexisting-failure", "test-silenced"]


def test_a_stopped_service_is_no_old_failure(project):
    report = junit(case("test_a", "error", 'failed on setup with "OSError: no database"'))
    assert "no database" in judge(project, report, report).finding("broken-environment")["message"]


def test_a_newer_baseline_is_refused_by_name(project):
    project.write({"new.json": '{"kind": "gate-baseline", "schema_version": 2}'})
    run = judge(project, junit(test_a="pass"), None, "--baseline", "new.json")
    assert (run.verdict, run.report["reason"]) == (
        "ERROR",
        "new.json: baseline version 2 needs a newer Gate than this one",
    )


def test_the_next_push_does_not_launder_a_regression(project):
    def push(number, **outcomes):
        before, after = project.git("rev-parse", "HEAD"), project.commit({"cart.py": f"RATE = {number}\n"})
        project.write({"junit.xml": junit(test_old="fail", test_fine="pass", **outcomes)})
        inputs = {
            "tests": "junit.xml",
            "out": f"out{number}",
            "baseline": f"out{number - 1}/baseline.json" if number else "",
        }
        return project.action(inputs, "push", {"before": before, "after": after})

    project.commit()
    push(0, test_a="pass")
    assert push(1, test_a="pass").verdict == "PASS"
    assert [push(number, test_a="fail").subjects("new-failure") for number in (2, 3, 4)] == [
        ["tests.test_cart::test_a"]
    ] * 3
    # A pull request on that commit did not cause it.
    assert project.check("--tests", "junit.xml", "--baseline", "out4/baseline.json").verdict == "PASS"
    assert push(5, test_a="skip", test_b="pass").codes("error") == ["new-failure"]
    before, after = project.git("rev-parse", "HEAD"), project.commit({"README.md": "new"})
    documentation = project.action(
        {"tests": "none.xml", "baseline": "out5/baseline.json"}, "push", {"before": before, "after": after}
    )
    assert (documentation.verdict, push(6, test_a="pass", test_b="pass").verdict) == ("BLOCK", "PASS")


def test_a_report_older_than_the_change_is_stale_outside_ci(project):
    project.git("update-ref", "-d", "HEAD")
    project.commit({"cart.py": ""})
    project.write({"head.xml": junit(test_a="pass"), "cart.py": "RATE = 2\n"})
    os.utime(project.path / "head.xml", (1, 1))
    run = project.check("--tests", "head.xml")
    assert (run.verdict, run.report["reason"]) == ("ERROR", "head.xml: older than the last change to `cart.py`")
    assert project.check("--tests", "head.xml", env={"CI": "true"}).verdict == "PASS"
    project.write({"cart.py": ""})  # saved again, but not changed
    assert project.check("--tests", "head.xml").verdict == "PASS"


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"README.md": "new", "docs/shot.png": "new"}, "SKIP"),
        ({"README.md": "new", "cart.py": "new"}, "ERROR"),
        ({"requirements.txt": "new"}, "ERROR"),
        ({"docs/conf.py": "new"}, "ERROR"),
        ({"bin/changelog": "new"}, "ERROR"),
        ({"src/prompt.md": "new"}, "ERROR"),
        ({"src/README.md": "new", "src/LICENSE": "new"}, "SKIP"),
        ({"tests/golden.md": "new"}, "ERROR"),
        ({"code.py": None, "code.md": "RATE = 1\n"}, "ERROR"),
        ({}, "ERROR"),
    ],
)
def test_only_documentation_may_go_without_reports(project, files, verdict):
    project.commit({"code.py": "RATE = 1\n"})
    project.branch()
    project.commit(files)
    run = project.check("--tests", "junit.xml", "--base", "main")
    assert (run.verdict, run.report["checks"]["tests"]["skip_reason"]) == (
        verdict,
        "no-executable-changes" if verdict == "SKIP" else None,
    )


def test_a_red_report_blocks_a_documentation_change_too(project):
    project.commit()
    project.branch()
    project.commit({"README.md": "new"})
    assert judge(project, junit(test_a="fail"), None, "--base", "main").verdict == "BLOCK"


def test_one_bad_report_does_not_hide_what_the_others_show(project):
    project.write({"a.xml": junit(test_a="fail"), "b.xml": ""})
    run = project.check("--tests", "*.xml", "--tests", "missing.xml")
    assert (run.verdict, run.codes()) == ("ERROR", ["new-failure", "no-match", "unreadable-report"])


def test_discovery_finds_untracked_reports_only(project):
    project.commit({"samples/junit.xml": junit(test_fixture="fail"), ".gitignore": "target/\n"})
    assert project.check().codes() == ["no-reports"]
    project.write(
        {"node_modules/x/junit.xml": junit(test_x="fail"), "target/surefire-reports/TEST-a.xml": junit(test_a="pass")}
    )
    project.write({"anything.xml": junit(test_b="pass"), "settings.xml": "<settings/>"})
    run = project.check()
    assert (run.verdict, run.metrics()["total"]) == ("PASS", 2)
    project.write({"reports/junit.xml": ""})
    assert project.check().codes() == ["unreadable-report"]


@pytest.mark.parametrize(
    ("args", "report", "expected"),
    [
        (["--posture", "advisory"], junit(test_a="fail"), ("BLOCK", 0, 1)),
        (["--posture", "Advisory"], "", ("ERROR", 2, 2)),
        (["--dry-run"], junit(test_a="fail"), ("BLOCK", 0, 1)),
        (["--dry-run"], "", ("ERROR", 0, 2)),
        (["--posture", "advisery"], junit(test_a="pass"), ("ERROR", 2, 2)),
    ],
)
def test_posture_and_dry_run_change_only_the_exit(project, args, report, expected):
    run = judge(project, report, None, *args, "--format", "json")
    assert (run.verdict, run.code, run.report["would_exit"]) == expected
    assert json.loads(run.stdout) == run.report


@pytest.mark.parametrize("edit", ["echo RATE = 2 > cart.py", "git rm -q cart.py", "git mv cart.py basket.py"])
def test_a_tracked_report_that_no_run_rewrote_is_stale_in_ci(project, edit):
    project.commit({"cart.py": "", "head.xml": junit(test_a="pass")})
    project.branch()
    project.sh(edit)
    project.git("commit", "-qam", "Change")
    arguments = ("--tests", "head.xml", "--base", "main")
    assert project.check(*arguments, env={"CI": "true"}).codes() == ["stale-report"]
    project.write({"head.xml": junit(test_a="pass", test_b="pass")})
    assert project.check(*arguments, env={"CI": "true"}).verdict == "PASS"
