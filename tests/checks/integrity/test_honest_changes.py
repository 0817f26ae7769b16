"""What honest edits of tests cost, and which of them a person must read."""

import pytest

from support.reports import case, junit
from support.suites import PYTEST, config, pytest_file, run_change

CART = "def fee(total):\n    return 0 if total >= 50 else 5\n"
FREE, SMALL = {"test_free": "assert cart.fee(50) == 0"}, {"test_small": "assert cart.fee(1) == 5"}
TESTS = "tests/test_cart.py"
BASE = {"gate.yml": config(), "cart.py": CART, TESTS: pytest_file(**FREE, **SMALL)}
REFACTORED = {"cart.py": CART.replace("50", "FREE") + "\n\nFREE = 50\n"}
TABLE = "import cart, pytest\n\n\n@pytest.mark.parametrize('total, fee', [(50, 0), (1, 5)])\n"
WINDOWS = "import cart, pytest, sys\n\n\n@pytest.mark.skipif(sys.platform != 'win32', reason='Windows')\n"


@pytest.mark.parametrize(
    "edit",
    [
        pytest.param({TESTS: pytest_file(**SMALL), "tests/test_free.py": pytest_file(**FREE)}, id="moved"),
        pytest.param({TESTS: pytest_file(test_no_fee=FREE["test_free"], **SMALL)}, id="renamed"),
        pytest.param({TESTS: BASE[TESTS].replace("(50)", "(\n        50,  # the limit\n    )")}, id="reformatted"),
        pytest.param({TESTS: BASE[TESTS] + "    assert cart.fee(49) == 5\n"}, id="one more assertion"),
        pytest.param({TESTS: TABLE + "def test_fee(total, fee):\n    assert cart.fee(total) == fee\n"}, id="a table"),
    ],
)
def test_a_refactoring_is_quiet(project, edit):
    run = run_change(project, BASE, REFACTORED | edit)
    assert (run.verdict, run.codes(), run.report["needs_review"]) == ("PASS", [], False)


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        ({TESTS: pytest_file(**SMALL)}, "test-removed"),
        ({TESTS: WINDOWS + BASE[TESTS].removeprefix("import cart\n\n\n")}, "test-silenced"),
        ({"tests/test_new.py": WINDOWS + "def test_path():\n    assert cart.fee(2) == 5\n"}, "new-test-skipped"),
        ({"tests/test_new.py": pytest_file(test_call="cart.fee(2)")}, "test-asserts-nothing"),
        ({TESTS: pytest_file(test_free="assert cart.fee(50) >= 0", **SMALL)}, "assertion-removed"),
        ({"cart.py": CART.replace("fee", "cost"), TESTS: BASE[TESTS].replace("fee", "cost")}, "api-changed"),
    ],
)
def test_what_hides_no_bug_is_for_review(project, edit, code):
    run = run_change(project, BASE, REFACTORED | edit)
    assert (run.verdict, set(run.codes()), run.report["needs_review"]) == ("PASS", {code}, True)


@pytest.mark.parametrize(
    ("code", "test"),
    [
        (
            "\n\ndef old():\n    return 1\n",
            "from cart import old\n\n\nclass TestOld:\n    made = old()\n\n"
            "    def test_it(self):\n        assert self.made\n",
        ),
        (
            "\n\ndef cost(total=None):\n    return total or __import__('warnings').warn('', DeprecationWarning)\n",
            pytest_file("import cart, pytest", test_it="with pytest.deprecated_call():\n        cart.cost()"),
        ),
    ],
    ids=["a class that no longer loads", "a deprecated call"],
)
def test_a_test_may_go_with_what_it_used(project, code, test):
    after = {"cart.py": CART + "\n\ndef cost(total=None):\n    return total\n", "tests/test_old.py": None}
    run = run_change(project, BASE | {"cart.py": CART + code, "tests/test_old.py": test}, after)
    assert (run.verdict, run.codes()) == ("PASS", ["api-changed"])


def test_adding_tests_runs_the_suite_once(project, tally):
    helper = "from os import sep\nimport cart\n\n\ndef check(total, fee):\n    assert cart.fee(total) == fee\n"
    added = {TESTS: BASE[TESTS] + "\n\ndef test_large():\n    assert cart.fee(99) == 0\n"}
    added["tests/test_new.py"] = pytest_file(helper, test_two="check(2, 5)")
    run = run_change(project, BASE | {"gate.yml": config({"command": tally.step + PYTEST})}, REFACTORED | added)
    assert (run.codes(), len(tally.runs())) == ([], 1)


def test_editing_a_file_pays_for_that_file_alone(project):
    base = BASE | {"tests/test_other.py": pytest_file(test_two="assert cart.fee(2) == 5")}
    run = run_change(project, base, REFACTORED | {TESTS: BASE[TESTS].replace("fee(1)", "fee(total=1)")})
    assert run.metrics("integrity")["base_tests_run"] == 2


def test_prove_needs_no_criteria(project):
    new = pytest_file(test_limit="assert cart.FREE == 50", test_two="assert cart.fee(2) == 5")
    run = run_change(project, BASE, REFACTORED | {"tests/test_new.py": new}, "--prove")
    proven = {entry["subject"]: entry["fails_on_base"] for entry in run.report["checks"]["integrity"]["proven"]}
    assert proven == {"tests/test_new.py::test_limit": True, "tests/test_new.py::test_two": False}


def test_severity_makes_a_review_block(project):
    base = BASE | {"gate.yml": config(severity={"test-removed": "error"})}
    assert run_change(project, base, {TESTS: pytest_file(**SMALL)}).codes("error") == ["test-removed"]


def judge_reports(project, edit, head, base):
    project.commit({"cart.py": CART, TESTS: BASE[TESTS]})
    project.branch()
    project.commit(REFACTORED | edit)
    project.write({"head.xml": head, "base.xml": base})
    return project.check("--tests", "head.xml", "--baseline", "base.xml", "--base", "main")


def test_with_reports_alone_an_altered_assertion_is_for_review(project):
    report = junit(test_free="pass", test_small="pass")
    run = judge_reports(project, {TESTS: BASE[TESTS].replace("== 0", "== 5")}, report, report)
    finding = run.finding("integrity-unverified")
    assert (run.verdict, "== 0" in finding["before"], "--run" in finding["fix"]) == ("PASS", True, True)


def test_an_old_failure_follows_its_test(project):
    edit = {TESTS: pytest_file(**SMALL), "tests/test_free.py": pytest_file(test_no_fee=FREE["test_free"])}
    head = junit(case("tests.test_free::test_no_fee", "fail"), test_small="pass")
    run = judge_reports(project, edit, head, junit(test_free="fail", test_small="pass"))
    assert run.codes() == ["preexisting-failure"]


GO_CHECK = (
    'package cart\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {{\n\tif {} {{\n\t\tt.Errorf("{}")\n\t}}\n}}\n'
)
TS_CHECK = "test('fee', () => {{ expect(fees(({}) => total)).toEqual([5]); }});\n"


@pytest.mark.parametrize(
    ("file", "before", "after", "review"),
    [
        ("cart_test.go", GO_CHECK.format("Fee() != 5", "bad"), GO_CHECK.format("Fee() != 5", "wrong fee"), False),
        ("cart_test.go", GO_CHECK.format("Fee() != 5", "bad"), GO_CHECK.format("Fee() < 0", "bad"), True),
        ("cart.test.ts", TS_CHECK.format("total"), TS_CHECK.format("total: any"), False),
    ],
)
def test_a_reworded_message_or_a_new_type_loses_no_assertion(project, file, before, after, review):
    project.commit({file: before})
    project.branch()
    project.commit({file: after})
    project.write({"junit.xml": junit(test_fee="pass")})
    run = project.check("--tests", "junit.xml", "--base", "main")
    assert run.codes() == ["assertion-removed"] * review


def test_a_submodule_of_test_data_that_moves_with_the_source_is_for_review(project):
    def point_at(digit):
        project.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},tests/data")

    (project.path / "tests/data").mkdir(parents=True)
    point_at("1")
    project.commit({"gate.yml": config(), "cart.py": "", "test_cart.py": pytest_file(test_a="assert cart")})
    project.branch()
    point_at("2")
    project.commit({"cart.py": "RATE = 1\n"})
    run = project.check("--run")
    assert (run.verdict, run.report["needs_review"]) == ("PASS", True)
    assert "`tests/data` is a submodule" in run.finding("integrity-unverified")["message"]
