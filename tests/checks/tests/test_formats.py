"""Each test format, sound and broken, through `gate inspect` and `gate check`."""

import json

import pytest

from support.reports import case, junit


@pytest.fixture(autouse=True)
def first_commit(project):
    project.commit()


def go(*events):
    keys = ("Action", "Test", "Output")
    return "".join(
        json.dumps({"Package": "shop/cart", **dict(zip(keys, event.split("|"), strict=False))}) + "\n"
        for event in events
    )


def jest(*tests, **suite):
    results = [{"ancestorTitles": ["Cart"], "title": title, "status": status, **more} for title, status, more in tests]
    return json.dumps({"testResults": [{"name": "/ci/shop/src/cart.test.js", "assertionResults": results, **suite}]})


def trx(*outcomes, summary="Completed"):
    results = "".join(
        f'<UnitTestResult testId="{at}" testName="Shop.Cart.T{at}" outcome="{one}"/>' for at, one in enumerate(outcomes)
    )
    tests = "".join(
        f'<UnitTest id="{at}"><TestMethod className="Shop.Cart, Shop"/></UnitTest>' for at in range(len(outcomes))
    )
    body = f'<Results>{results}</Results><TestDefinitions>{tests}</TestDefinitions><ResultSummary outcome="{summary}"/>'
    return f'<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">{body}</TestRun>'


def nunit(*results, suite="", inside=""):
    cases = "".join(f'<test-case classname="Shop.Cart" name="T{at}" result="{one}"/>' for at, one in enumerate(results))
    return f'<test-run><test-suite fullname="Shop.Cart" {suite}>{inside}{cases}</test-suite></test-run>'


def xunit(*results, errors=""):
    tests = "".join(f'<test type="Shop.Cart" name="Shop.Cart.T{at}" result="{one}"/>' for at, one in enumerate(results))
    return f"<assemblies><assembly><errors>{errors}</errors><collection>{tests}</collection></assembly></assemblies>"


def ctrf(*tests):
    return json.dumps({"results": {"tests": [{"name": f"T{at}", **one} for at, one in enumerate(tests)]}})


ONE_OF_EACH = {
    "junit": (junit(test_a="pass", test_b="fail", test_c="skip"), "tests.test_cart::test_b"),
    "trx": (trx("Passed", "Timeout", "NotExecuted"), "Shop.Cart::T1"),
    "nunit3": (nunit("Passed", "Failed", "Inconclusive"), "Shop.Cart::T1"),
    "xunit": (xunit("Pass", "Fail", "Skip"), "Shop.Cart::T1"),
    "go-test-json": (
        "go: downloading\n" + go("start", "pass|TestA", "fail|TestB", "skip|TestC", "fail"),
        "shop/cart::TestB",
    ),
    "jest-json": (jest(("a", "passed", {}), ("b", "failed", {}), ("c", "todo", {})), "src/cart.test.js::Cart > b"),
    "ctrf": (ctrf({"status": "passed"}, {"status": "failed"}, {"status": "other"}), "T1"),
    "tap": ("TAP version 13\nok 1 - a\nnot ok 2 - b\n  ---\n  out: |\n    ok 9\n  ...\nnot ok 3 # TODO\n1..3\n", "b"),
}
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "bom-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank-lines": lambda text: f"\n\n{text}\n\n".encode(),
}


def inspect(project, content):
    project.write({"report": content})
    return project.gate("inspect", "report", "--format", "json")


def check(project, content, base=None):
    project.write({"report": content, "base": base or ""})
    return project.check("--tests", "report", *(("--baseline", "base") if base else ()))


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_told_apart_by_content_however_it_is_saved(project, name, saved_as):
    read = json.loads(inspect(project, SAVED_AS[saved_as](ONE_OF_EACH[name][0])).stdout)
    assert read == {"kind": "tests", "format": name, "tests": 3, "passed": 1, "failed": 1, "skipped": 1, "crashes": []}


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_names_the_failing_test_and_knows_it_again(project, name):
    project.commit({"src/cart.test.js": ""})
    report, subject = ONE_OF_EACH[name]
    assert check(project, report).subjects("new-failure") == [subject]
    assert check(project, report, report.replace("/ci/shop", "C:/work")).codes() == ["preexisting-failure"]


@pytest.mark.parametrize(
    "report",
    [
        go("pass|TestA", "output||TestMain exited", "fail"),
        go("run|TestB", "pass|TestA", "fail"),
        go("pass|TestA", "pass") + "FAIL\tshop/tax [build failed]\n",
        go("fail|TestA", "fail", "pass|TestA", "pass"),
        jest(("a", "passed", {}), status="failed", message="afterAll threw"),
        jest(("a", "passed", {}))[:-1] + ', "success": false}',
        trx("Passed", summary="Aborted"),
        trx("Passed", summary="Failed"),
        nunit("Passed", suite='result="Failed" site="TearDown"', inside="<failure><message>no</message></failure>"),
        xunit("Pass", errors='<error type="fatal"><failure><message>no</message></failure></error>'),
        "1..3\nok 1\nBail out! no database\n",
        f'<testsuite errors="1">{case("test_a")}</testsuite>',
        f'<testsuite>{case("test_a")}<error message="crashed"/></testsuite>',
        f'<testsuite>{case("test_a")}<testcase name="b" status="failed"/></testsuite>',
        f'<testsuites xmlns="urn:x"><testsuite>{case("test_a")}{case("test_b", "fail")}</testsuite></testsuites>',
        f"<testsuites><group><testsuite>{case('test_b', 'fail')}</testsuite></group>{case('test_a')}</testsuites>",
        trx("Passed", "Surprise"),
        junit(case("test_a"), '<testcase time="0.000" />'),
        f'<testsuites><testsuite>{case("a")}{case("b", "skip")}</testsuite><testsuite errors="1"/></testsuites>',
        ctrf({"status": "passed"}).replace('{"tests"', '{"summary": {"failed": 1}, "tests"'),
        "1..2\nok 1\nnot ok 2 - Query#skip renders #todo-list\n",
        "1..1\n    not ok 1 - inner\n    1..1\nok 1 - outer\n",
    ],
)
def test_a_failure_outside_the_usual_place_still_blocks(project, report):
    assert check(project, report).codes() == ["new-failure"]


@pytest.mark.parametrize(
    "report",
    [jest(("a", "passed", {"invocations": 2})), ctrf({"status": "passed", "flaky": True}), junit(test_a="flaky")],
)
def test_a_marked_retry_is_flaky(project, report):
    run = check(project, report)
    assert (run.verdict, run.codes()) == ("PASS", ["flaky-test"])


def test_jests_message_carries_the_values(project):
    error = "Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: 2\nReceived: 1\n    at a.js:1:1"
    run = check(project, jest(("a", "failed", {"failureMessages": [error]})))
    assert run.finding("new-failure")["message"] == "Error: expect(received).toBe(expected); Expected: 2; Received: 1"


def test_an_old_junit_subtest_does_not_excuse_a_new_one(project):
    one, two = (junit(f'<testcase name="t">{"<failure/>" * number}</testcase>', test_b="pass") for number in (1, 2))
    assert (check(project, two, one).verdict, check(project, one, two).verdict) == ("BLOCK", "PASS")


@pytest.mark.parametrize(
    "report",
    [
        go("pass|TestA", "output|TestB|panic: no\n\ngoroutine 7 [running]", "fail|TestB", "fail"),
        "1..3\nok 1\nBail out!\n",
        trx("Passed", summary="Aborted"),
    ],
)
def test_an_old_crash_that_cuts_the_run_short_excuses_nothing(project, report):
    assert check(project, report, report).codes("error") == ["tests-vanished"]


def test_an_old_failure_hides_neither_its_files_crash_nor_a_namesake(project):
    old = [("a", "failed", {}), ("b", "passed", {})]
    assert (
        check(
            project, jest(*old, status="failed", message="● Test suite failed to run\n\nafterAll"), jest(*old)
        ).verdict
        == "BLOCK"
    )
    head, base = (
        junit(case("test::works"), case("test::works", "fail", text=f"at x (/ci/{file}.test.js:2:1)")) for file in "ab"
    )
    assert check(project, head, base).verdict == "BLOCK"


@pytest.mark.parametrize("lookalike", ["", " ", "<!-- {} -->", "<system-out><![CDATA[{}]]></system-out>"])
def test_pytests_plain_passes_are_read_as_the_parser_would(project, lookalike):
    names = ["a&lt;b", "café", "q&quot;q", "b&#10;c" if lookalike == " " else "b c", "d"]
    run = "".join(f'<testcase classname="m" name="{name}" time="0.1" />\n' for name in names)
    check(project, f'<?xml version="1.0" encoding="utf-8"?><testsuite>{run}{lookalike.format(run)}</testsuite>')
    assert json.loads(project.read("gate-out/baseline.json"))["tests"][""]["passed"] == {"m": 'a<b\ncafé\nq"q\nb c\nd'}


def test_an_old_tap_subtest_does_not_excuse_a_new_one(project):
    stream = "# Subtest: cart\n    not ok 1 - old\n    {} 2 - new\n    1..2\nnot ok 1 - cart\nok 2 - tax\n1..2\n"
    assert check(project, stream.format("ok"), stream.format("ok")).verdict == "PASS"
    assert check(project, stream.format("not ok"), stream.format("ok")).verdict == "BLOCK"


@pytest.mark.parametrize("noise", [b"\x1b[31mred\x1b[0m", b"&#27;[31mred&#x1B;[0m", b"red\x00\x08"])
def test_colour_codes_and_control_bytes_are_dropped(project, noise):
    report = junit(case("test_a", "fail", message="NOISE")).encode().replace(b"NOISE", noise)
    assert check(project, report).finding("new-failure")["message"] == "red"


def test_a_declared_encoding_and_an_npm_banner(project):
    latin = junit(test_café="fail").replace("utf-8", "ISO-8859-1").encode("latin-1")
    assert check(project, latin).subjects("new-failure") == ["tests.test_cart::test_café"]
    assert check(project, "\n> shop@1.0.0 test\n> jest --json\n\n" + jest(("a", "passed", {}))).verdict == "PASS"


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        (junit(test_a="pass")[:-20], "truncated XML"),
        (jest(("a", "passed", {}))[:-3], "truncated JSON"),
        (go("start", "pass|TestA"), "cut short"),
        (go("pass|TestA", "pass") + '{"Action":"fa', "cut short"),
        ("1..3\nok 1\n", "plans 3"),
        ("ok 1\n", "no plan"),
        ("<html><body>502</body></html>", "not a test report"),
        ('<coverage line-rate="1"/>', "a coverage report"),
        ('{"name": "shop"}', "not a Jest"),
        ('{"testResults": [7]}', "unexpected structure"),
        (ctrf({"status": "passed", "filePath": 5}), "not text"),
        ("3 passed in 0.1s", "not a test report"),
        (b"\x89PNG\r\n\x1a\n\x00\xff", "not a test report"),
        (
            '<!DOCTYPE a [<!ENTITY x SYSTEM "secret.txt">]><testsuite><testcase name="&x;"/></testsuite>',
            "never expands",
        ),
        (
            '<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><testsuite><testcase name="&b;"/></testsuite>',
            "never expands",
        ),
        pytest.param("<testsuite>" * 100_000, "nested deeper", id="deep-xml"),
        pytest.param('{"results":' + "[" * 100_000, "nested too deeply", id="deep-json"),
    ],
)
def test_a_bad_report_is_an_error_that_names_the_file_and_the_cause(project, report, cause):
    project.write({"report": report})
    run = project.action({"tests": "report"})
    assert (run.code, run.outputs["verdict"], run.outputs["allowed"]) == (2, "ERROR", "false")
    assert run.report["reason"].startswith("report")
    assert cause in run.report["reason"]
    assert "ERROR" in run.summary
    if "coverage" not in cause:
        assert project.gate("inspect", "report").code == 2


def test_a_giant_file_is_refused_unread(project):
    with (project.path / "giant.xml").open("wb") as file:
        file.truncate(600 << 20)
    assert project.check("--tests", "giant.xml").codes() == ["input-too-large"]


def test_reports_large_enough_for_workers_read_alike(project):
    for shard in range(3):
        cases = [case(f"tests.test_{shard}::test_{index}", "fail" if index == 7 else "pass") for index in range(20_000)]
        project.write({f"shard-{shard}.xml": junit(*cases)})
    run = project.check("--tests", "shard-*.xml")
    assert (run.metrics()["total"], run.metrics()["new_failures"], len(run.report["evidence"])) == (60_000, 3, 3)
    project.write({"shard-1.xml": project.read("shard-1.xml")[:-9]})
    assert project.check("--tests", "shard-*.xml").finding("unreadable-report")["file"] == "shard-1.xml"
