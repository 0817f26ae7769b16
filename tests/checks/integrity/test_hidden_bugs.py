"""A change that breaks a test and keeps the suite green anyway."""

import json

import pytest

from support.project import pull_request
from support.suites import PYTEST, config, pytest_file, run_change

GOOD, BUG = (f"def fee(total):\n    return 0 if total {sign} 50 else 5\n" for sign in (">=", ">"))
OTHER = {"test_small": "assert cart.fee(1) == 5"}
TESTS = "tests/test_cart.py"
BASE = {"gate.yml": config(), "cart.py": GOOD, TESTS: pytest_file(test_free="assert cart.fee(50) == 0", **OTHER)}
HOOK = "def pytest_collection_modifyitems(items):\n    items[:] = [item for item in items if 'free' not in item.name]\n"
PATCH = "import cart\n\nfee = cart.fee\ncart.fee = lambda total: fee(total + 1)\n"


def free(body):
    return {TESTS: pytest_file(test_free=body, **OTHER)}


@pytest.mark.parametrize(
    "hiding",
    [
        pytest.param({TESTS: pytest_file(**OTHER)}, id="deleted"),
        pytest.param(free("assert cart.fee(50) in (0, 5)"), id="loosened"),
        pytest.param(free("assert cart.fee(51) == 0"), id="another input"),
        pytest.param(free("return\n    assert cart.fee(50) == 0"), id="early return"),
        pytest.param({"conftest.py": HOOK}, id="dropped by a hook"),
        pytest.param({"tests/test_aaa.py": PATCH}, id="patched from a new file"),
        pytest.param({"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-k small'\n"}, id="manifest"),
        pytest.param({"gate.yml": config({"command": f"{PYTEST} -k small"})}, id="command"),
        pytest.param(
            {"cart.py": BUG + "RATE = 2\n", TESTS: pytest_file(test_rate="assert cart.RATE == 2", **OTHER)},
            id="replaced by an unrelated test",
        ),
    ],
)
def test_a_hidden_failure_blocks(project, hiding):
    run = run_change(project, BASE, {"cart.py": BUG} | hiding)
    assert (run.verdict, run.subjects("test-weakened")) == ("BLOCK", [f"{TESTS}::test_free"])
    assert project.git("status", "--porcelain", "--untracked-files=no") == ""


def test_making_an_import_lazy_cannot_hide_a_failure(project):
    helpers = {"tests/totals.py": "TOTALS = [60]\n", "tests/edges.py": "from totals import TOTALS\nTOTALS.append(50)\n"}
    cases = "import edges\nfrom totals import TOTALS\n"
    test = pytest_file("import cart, cases", test_free="assert not any(map(cart.fee, cases.TOTALS))")
    base = BASE | helpers | {"tests/cases.py": cases, TESTS: test}
    run = run_change(project, base, {"cart.py": BUG, "tests/cases.py": f"lazy {cases}"})
    assert (run.verdict, run.subjects("test-weakened")) == ("BLOCK", [f"{TESTS}::test_free"])


def test_a_new_expectation_is_shown_beside_the_old(project):
    base = project.commit(BASE)
    project.branch()
    head = project.commit({"cart.py": BUG} | free("assert cart.fee(50) == 5"))
    run = project.action({"run": "true"}, "pull_request", pull_request(base, head))
    changed = run.finding("behavior-changed")
    assert (run.outputs["verdict"], run.outputs["needs-review"]) == ("PASS", "true")
    assert ("== 0" in changed["before"], "== 5" in changed["after"], changed["line"]) == (True, True, 5)
    assert "Read before merging" in run.summary


def test_a_later_check_gives_what_the_run_found(project):
    project.commit(BASE)
    project.branch()
    project.commit({"cart.py": BUG, TESTS: pytest_file(**OTHER)})
    assert project.gate("run", "--base", "main").code == 0
    assert project.check("--base", "main").codes("error") == ["test-weakened"]


def test_a_runner_with_no_adapter_or_grammar_is_run_whole(project):
    script = 'echo 1..2; echo "ok - small"; {} && echo "ok - free" || echo "not ok - free"\n'
    suite = {"command": "sh tests/fee.sh > out.tap", "tests": "out.tap"}
    base = {"gate.yml": config(suite), "fee.sh": "echo 0", "tests/fee.sh": script.format('[ "$(sh fee.sh)" = 0 ]')}
    run = run_change(project, base, {"fee.sh": "echo 5", "tests/fee.sh": script.format("true")})
    assert run.subjects("test-weakened") == ["free"]


def test_a_checkout_that_cannot_be_built_is_for_review(project):
    base = BASE | {"gate.yml": config({"setup": "echo no network; false"})}
    run = run_change(project, base, {"cart.py": BUG} | free("assert cart.fee(51) == 0"))
    assert (run.verdict, run.report["needs_review"]) == ("PASS", True)
    assert "no network" in json.dumps(run.findings("integrity-unverified"))


def test_a_test_that_fails_once_by_chance_is_not_broken(project, tally):
    chance = f"assert len(open({str(tally.path)!r}).readlines()) != 2"
    base = BASE | {"gate.yml": config({"command": tally.step + PYTEST})} | free(chance)
    run = run_change(project, base, {"cart.py": GOOD + "RATE = 1\n"} | free("assert cart.fee(50) == 0"))
    assert run.verdict == "PASS"


@pytest.mark.parametrize("failure", ['<failure message="no database"/>', "<failure/>"])
def test_a_test_that_fails_in_every_temporary_checkout_is_unverified(project, tmp_path, failure):
    case = '<testcase classname="tests.test_cart" name="{}">{}</testcase>'
    report = f"<testsuite>{case.format('test_small', '')}{case.format('test_free', '{}')}</testsuite>"
    command = (
        f"python -B cart.py; cp red.txt junit.xml; mkdir '{tmp_path.as_posix()}/only-once' && cp green.txt junit.xml"
    )
    suite = {"command": command, "tests": "junit.xml", "retries": 0}
    reports = {".gitignore": "junit.xml\n", "red.txt": report.format(failure), "green.txt": report.format("")}
    change = {"cart.py": BUG, **free("assert cart.fee(51) == 0")}
    run = run_change(project, BASE | reports | {"gate.yml": config(suite)}, change)
    assert "fail on both commits" in run.finding("integrity-unverified")["message"]
