"""`gate run`: attempts, faults, and the run of the base."""

import os
import sys
import sysconfig

import pytest

from support.project import Project
from support.reports import junit
from support.suites import PYTEST, config, pytest_file
from support.tools import need

CART = {
    "cart.py": "RATE = 1\n",
    "tests/test_cart.py": pytest_file(test_rate="assert cart.RATE == 1", test_old="assert False", test_fine="pass"),
}
GREEN = {"cart.py": "RATE = 1\n", "tests/test_cart.py": pytest_file(test_rate="assert cart.RATE >= 1")}
ONCE = {"retries": 0}


def judge(project, before, after, *args, env=None):
    project.commit(before)
    project.branch()
    project.commit(after)
    return project.check("--run", "--base", "main", *args, env=env)


def test_a_green_change_runs_each_suite_once_with_a_result_for_each_test(project, tally):
    run = judge(project, GREEN | {"gate.yml": config({"command": tally.step + PYTEST})}, {"cart.py": "RATE = 2\n"})
    assert (run.verdict, run.metrics()["total"], len(tally.runs())) == ("PASS", 1, 1)
    assert "| 1 passed" in run.stderr
    assert project.git("status", "--porcelain") == ""


def test_an_old_failure_does_not_hide_a_new_one(project, tally):
    run = judge(project, CART | {"gate.yml": config({"command": tally.step + PYTEST})}, {"cart.py": "RATE = 2\n"})
    assert run.subjects("new-failure") == ["tests/test_cart.py::test_rate"]
    assert run.subjects("preexisting-failure") == ["tests/test_cart.py::test_old"]
    assert tally.runs().count(str(project.path)) == 3


def test_a_saved_baseline_spares_the_run_of_the_base(project, tally):
    project.commit(CART | {"gate.yml": config({"command": tally.step + PYTEST, **ONCE})})
    project.check("--run", "--out", "saved")
    project.branch()
    project.commit({"other.py": ""})
    run = project.check("--run", "--baseline", "saved/baseline.json")
    assert (run.verdict, len(tally.runs())) == ("PASS", 2)


def flaky(tally, name="test_flaky"):
    """Fails on the first run of the tally, and passes from then on."""
    return {name: f"assert len(open({str(tally.path)!r}).readlines()) > 1"}


def test_rerun_retries_only_the_failed_tests(project, tally):
    suite = {"command": tally.step + PYTEST, "rerun": f"{tally.step}{PYTEST} {{tests}}"}
    source = pytest_file("import pytest", test_fine="pass") + (
        f"\n\n@pytest.mark.parametrize('x', ['a $(touch pwned) \\'b'])\ndef test_flaky(x):\n"
        f"    {flaky(tally)['test_flaky']}\n"
    )
    run = judge(project, {"gate.yml": config(suite), "tests/test_cart.py": source}, {"cart.py": ""})
    assert (run.verdict, run.codes()) == ("PASS", ["flaky-test"])
    assert "unit at head, 1 test alone: passed" in run.stderr
    assert not (project.path / "pwned").exists()


def test_a_rerun_cannot_pass_for_what_fail_fast_never_reached(project, tally):
    suite = {"command": f"{tally.step}{PYTEST} -x", "rerun": f"{tally.step}{PYTEST} {{tests}}", "retries": 1}
    project.commit(
        {"gate.yml": config(suite), "test_cart.py": pytest_file("", **flaky(tally), test_later="assert False")}
    )
    assert project.check("--run").subjects("new-failure") == ["test_cart.py::test_later"]


def test_a_test_that_is_flaky_at_the_base_excuses_nothing(project, tally):
    body = f"assert cart.RATE == 1 and len(open({str(tally.path)!r}).readlines()) > 4"
    files = {
        "gate.yml": config({"command": tally.step + PYTEST}),
        "cart.py": "RATE = 1\n",
        "test_cart.py": pytest_file(test_a=body),
    }
    assert judge(project, files, {"cart.py": "RATE = 2\n"}).verdict == "BLOCK"


@pytest.mark.parametrize(
    ("after", "verdict"),
    [({"other.py": ""}, "PASS"), ({"count": "4"}, "BLOCK"), ({"code": "2"}, "BLOCK")],
)
def test_without_a_report_a_failure_is_old_only_if_it_looks_the_same(project, after, verdict):
    command = 'echo "$(cat count) failed, 9 passed in $PWD/x after 0.$RANDOM s at $(date +%T)"; exit $(cat code)'
    run = judge(project, {"gate.yml": config({"command": command}), "count": "3", "code": "1"}, after)
    assert run.verdict == verdict
    assert verdict == "BLOCK" or "inconclusive" in run.finding("preexisting-failure")["fix"]


@pytest.mark.parametrize(
    "suite",
    [
        {"command": "cp green.txt junit.xml; exit 3", "tests": "junit.xml"},
        {"command": "exit 1", "tests": "green.txt"},
        {"command": "false | cat"},
        {"command": "false\ntrue"},
    ],
)
def test_a_failing_command_is_a_failure_of_its_suite(project, suite):
    project.commit({"gate.yml": config(suite), "green.txt": junit(test_a="pass")})
    assert project.check("--run").subjects("new-failure") == ["unit"]


def test_a_suite_that_writes_no_report_on_either_commit_is_a_broken_environment(project):
    suites = config({"command": "echo no compiler; exit 1", "tests": "junit.xml"}, {"name": "other", "command": "true"})
    run = judge(project, {"gate.yml": suites}, {"cart.py": ""})
    assert (run.verdict, run.finding("broken-environment")["message"][-11:]) == ("ERROR", "no compiler")


def test_skipping_a_whole_module_silences_its_tests(project):
    muted = "import pytest\npytest.skip('later', allow_module_level=True)\n" + GREEN["tests/test_cart.py"]
    project.commit(GREEN | {"gate.yml": config(), "tests/test_other.py": pytest_file(test_fine="pass")})
    project.check("--run", "--out", "saved")
    run = judge(
        project, {}, {"tests/test_cart.py": muted, "cart.py": "RATE = 0\n"}, "--baseline", "saved/baseline.json"
    )
    assert (run.verdict, run.subjects("test-weakened")) == ("BLOCK", ["tests/test_cart.py::test_rate"])


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        (f"{PYTEST} -x", "BLOCK"),
        (f'PYTEST_ADDOPTS="$PYTEST_ADDOPTS -x" {PYTEST}', "BLOCK"),
        (f"{PYTEST} && python check.py", "BLOCK"),
        (f"{PYTEST}; false", "BLOCK"),
        (f"{PYTEST} --maxfail=50; rc=$?; exit $rc", "PASS"),
        (f"test -d tests && mkdir -p out && {PYTEST} && echo done", "PASS"),
    ],
)
def test_an_old_failure_that_stops_the_command_excuses_nothing(project, command, verdict):
    run = judge(project, CART | {"gate.yml": config({"command": command, **ONCE})}, {"other.py": ""})
    assert (run.verdict, run.codes("error")) == (verdict, ["tests-vanished"] if verdict == "BLOCK" else [])


def test_pytest_in_a_loop_is_not_asked_for_one_report(project):
    command = f"for d in a b; do {PYTEST} $d || rc=1; done; exit $rc"
    files = {
        "cart.py": "RATE = 1\n",
        "a/test_a.py": pytest_file(test_a="assert cart.RATE == 1"),
        "b/test_b.py": pytest_file(test_b="assert 0"),
    }
    assert (
        judge(project, files | {"gate.yml": config({"command": command, **ONCE})}, {"cart.py": "RATE = 2\n"}).verdict
        == "BLOCK"
    )


def test_pytest_that_does_not_hear_the_request_for_a_report_still_counts(project):
    project.commit(GREEN | {"gate.yml": config({"command": f"env -u PYTEST_ADDOPTS {PYTEST}"})})
    assert project.check("--run").verdict == "PASS"


def test_replacing_pytest_drops_the_per_test_report(project):
    assert judge(project, GREEN | {"gate.yml": config()}, {"gate.yml": config({"command": "true"})}).codes() == [
        "suite-removed"
    ]


def test_an_absolute_working_dir_is_moved_to_the_base_too(project):
    suite = {"command": "test $(cat rate) = 1", "working_dir": str(project.path), "setup": "touch made"}
    run = judge(project, {"gate.yml": config(suite), "rate": "1"}, {"rate": "2"})
    assert (run.verdict, (project.path / "made").exists()) == ("BLOCK", False)


def test_a_leftover_report_is_not_this_runs(project):
    project.commit({"gate.yml": config({"command": "true", "tests": "junit.xml"})})
    project.write({"junit.xml": junit(test_a="pass")})
    assert project.check("--run").codes() == ["report-not-written"]
    assert (project.path / "junit.xml").exists()


def test_a_commands_own_report_is_found(project):
    project.commit(GREEN | {"gate.yml": config({"command": f"{PYTEST} --junitxml=out/own.xml"})})
    assert project.check("--run").metrics()["passed"] == 1
    assert (project.path / "out/own.xml").exists()


@pytest.mark.parametrize(
    ("suite", "code"),
    [
        ({"command": "no-such-runner"}, "command-not-found"),
        ({"command": "python -m no_such_runner"}, "command-not-found"),
        ({"command": "sh -c no-such-runner || exit 2"}, "command-not-found"),
        ({"command": "true", "working_dir": "nowhere"}, "command-not-found"),
        ({"command": "sleep 60", "timeout": 0.3}, "suite-timeout"),
        ({"command": "false", "service": "stopped"}, "service-down"),
    ],
)
def test_a_fault_is_never_an_old_failure(project, tmp_path, suite, code):
    Project(tmp_path / "bin", init=False).write(
        {"docker": '#!/bin/sh\ncase "$*" in *stopped) echo false;; *) echo true;; esac\n'}
    )
    (tmp_path / "bin/docker").chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{project.env['PATH']}"}
    run = judge(project, {"gate.yml": config(suite)}, {"cart.py": ""}, env=env)
    assert (run.verdict, run.codes()) == ("ERROR", [code])
    assert project.gate("run", env=env).code == (0 if code == "suite-timeout" else 2)
    if code == "service-down":
        project.commit({"gate.yml": config({"command": "false", "service": "running"})})
        project.git("branch", "--force", "main")
        project.commit({"cart.py": "RATE = 2\n"})
        assert "running service" in project.check("--run", "--base", "main", env=env).finding("new-failure")["fix"]


def test_the_base_runs_its_own_command(project):
    run = judge(project, {"gate.yml": config({"command": "true"})}, {"gate.yml": config({"command": "false"})})
    assert run.verdict == "BLOCK"


def test_the_same_code_is_no_base(project):
    project.commit(CART | {"gate.yml": config(ONCE)})
    assert project.check("--run", "--base", "main").verdict == "BLOCK"


@pytest.mark.parametrize("read", ["open('data').read()", "{os.path.exists('data'): '1'}[True]"])
def test_a_failure_that_the_fresh_checkout_causes_excuses_nothing(project, read):
    files = {"gate.yml": config(ONCE), ".gitignore": "data\n", "cart.py": "RATE = 1\n"}
    files["test_cart.py"] = pytest_file("import cart, os", test_a=f"assert {read} == str(cart.RATE)", test_b="pass")
    project.write({"data": "1"})
    assert judge(project, files, {"cart.py": "RATE = 2\n"}).verdict == "BLOCK"


def test_the_heads_dependencies_excuse_nothing(project):
    run = judge(project, CART | {"gate.yml": config(ONCE)}, {"requirements.txt": "newer==2\n"})
    assert "requirements.txt" in run.finding("new-failure")["fix"]


def test_setup_runs_in_the_temporary_checkout_only(project):
    run = judge(
        project, CART | {"gate.yml": config({"setup": "touch made", **ONCE})}, {"requirements.txt": "newer==2\n"}
    )
    assert (run.verdict, (project.path / "made").exists()) == ("PASS", False)


FINDER = """import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {0!r} + "/cart.py") if name == "cart" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX virtual environment")
@pytest.mark.parametrize("install", ["path", "hook", "variable", "copy"])
def test_the_base_runs_its_own_code_however_the_project_is_installed(project, install):
    project.sh("python -m venv --without-pip .venv")
    packages = Project(next(project.path.glob(".venv/lib/*/site-packages")), init=False)
    source = str(project.path / "src")
    ways = {
        "path": {"shop.pth": source},
        "hook": {"shop_finder.py": FINDER.format(source), "shop.pth": "import shop_finder"},
        "copy": {"cart.py": "RATE = 2\n"},
    }
    packages.write({"tools.pth": sysconfig.get_path("purelib"), **ways.get(install, {})})
    files = {
        "gate.yml": config({"command": PYTEST.replace("python", ".venv/bin/python"), **ONCE}),
        ".gitignore": ".venv/\n",
    }
    files |= {"src/cart.py": CART["cart.py"], "tests/test_cart.py": CART["tests/test_cart.py"]}
    run = judge(
        project, files, {"src/cart.py": "RATE = 2\n"}, env={"PYTHONPATH": source} if install == "variable" else {}
    )
    assert "tests/test_cart.py::test_rate" in run.subjects("new-failure")
    assert run.metrics()["preexisting_failures"] == (0 if install == "copy" else 1)


def test_python_that_ignores_its_environment_excuses_nothing(project):
    files = {"gate.yml": config({"command": "python -I check.py"}), "check.py": "raise SystemExit(1)\n"}
    assert "ignored PYTHONPATH" in judge(project, files, {"cart.py": ""}).finding("new-failure")["fix"]


def test_a_node_workspace_runs_the_bases_packages(project):
    need("node")
    test = "const t = require('node:test'), a = require('assert'), cart = require('@shop/cart');\n"
    test += "t('rate', () => a.equal(cart.rate, 1));\nt('old', () => a.fail());\nt('fine', () => require('dep'));\n"
    suite = {"command": "node --test-reporter=tap cart.test.js > out.tap", "tests": "out.tap", **ONCE}
    files = {"gate.yml": config(suite), "package.json": "{}", ".gitignore": "node_modules\n", "cart.test.js": test}
    project.write({"node_modules/dep/index.js": "", "node_modules/@shop/.keep": ""})
    (project.path / "node_modules/@shop/cart").symlink_to("../../cart")
    run = judge(project, files | {"cart/index.js": "exports.rate = 1"}, {"cart/index.js": "exports.rate = 2"})
    assert (run.subjects("new-failure"), run.subjects("preexisting-failure")) == (["rate"], ["old"])


FORGE = """project: {owner: acme, repo: shop}
paths: {root: /Users/somebody/shop}
branches: {default: main, staging: staging}
verification:
  integration_tests:
    - {cluster: api, command: "test -f ok", working_dir: api}
  test_gate: {posture: blocking}
"""


@pytest.mark.parametrize(
    ("after", "markers"),
    [
        ({"cart.py": ""}, ["RESULT=PASS"]),
        ({"api/ok": None, "forge.yaml": FORGE.replace("blocking", "advisory")}, ["RESULT=BLOCK"]),
        ({"README.md": ""}, ["SKIP|reason=no-executable-changes", "RESULT=SKIP"]),
        ({"forge.yaml": FORGE.replace("posture", "postur")}, ["RESULT=BLOCK"]),
    ],
)
def test_an_unchanged_forge_yaml(project, after, markers):
    project.commit({"forge.yaml": FORGE, "api/ok": "", "api/keep": ""})
    project.branch("staging")
    project.commit(after)
    run = project.check("--run", "--only", "tests")
    assert run.stdout.splitlines()[-len(markers) :] == [f"<!-- FORGE:TEST_GATE:{one} -->" for one in markers]
    assert (run.code == 0) == ("BLOCK" not in markers[-1])


def test_the_default_branch_cannot_answer_for_staging(project):
    project.commit({"forge.yaml": FORGE, "api/ok": ""})
    project.branch("staging")
    project.commit({"cart.py": ""})
    project.git("checkout", "--quiet", "main")
    assert project.check("--run", "--only", "tests").codes() == ["head-not-checked-out"]


def test_the_base_builds_in_its_own_folder_and_writes_no_summary(project, tmp_path):
    command = (
        'echo hi >> "$GITHUB_STEP_SUMMARY" && mkdir -p $CARGO_TARGET_DIR && cp rate $CARGO_TARGET_DIR && grep 1 rate'
    )
    env = {"CARGO_TARGET_DIR": str(tmp_path / "target"), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    assert (
        judge(project, {"gate.yml": config({"command": command}), "rate": "1"}, {"rate": "2"}, env=env).verdict
        == "BLOCK"
    )
    assert ((tmp_path / "target/rate").read_text(), (tmp_path / "summary").exists()) == ("2", False)


def test_a_named_report_does_not_hide_a_suite_that_was_recorded_red(project):
    project.commit({"gate.yml": config({"command": "false"}), "other.xml": junit(test_a="pass")})
    assert project.check("--tests", "other.xml").verdict == "PASS"
    project.gate("run")
    assert project.check("--tests", "other.xml").verdict == "BLOCK"


def test_pytest_that_dies_with_zero_has_not_passed(project):
    project.commit({"gate.yml": config(), "test_cart.py": "import os\nos._exit(0)\n"})
    assert project.check("--run").codes() == ["report-not-written"]


def test_a_change_that_is_green_by_skipping_is_run_against_the_base(project):
    muted = (
        CART["tests/test_cart.py"]
        .replace("assert cart.RATE == 1", "__import__('pytest').skip()")
        .replace("assert False", "pass")
    )
    run = judge(project, CART | {"gate.yml": config(ONCE)}, {"tests/test_cart.py": muted, "cart.py": "RATE = 2\n"})
    assert (run.verdict, run.subjects("test-weakened")) == ("BLOCK", ["tests/test_cart.py::test_rate"])


def test_forge_yaml_with_no_clusters_skips(project):
    project.commit({"forge.yaml": "project: {owner: acme, repo: shop}\n"})
    run = project.check()
    assert (run.verdict, run.report["reason"]) == ("SKIP", "no-tests-configured")
    assert "verification.integration_tests" in run.stdout


def test_a_command_too_long_for_an_argument_arrives_whole_with_its_backslashes(project):
    command = f": {'x' * 200_000}; printf %s 'a\\\\b' > gate-out/seen"
    project.commit({"gate.yml": config({"command": command})})
    assert (project.check("--run").verdict, project.read("gate-out/seen")) == ("PASS", "a\\\\b")


@pytest.mark.parametrize(("suite", "review"), [({}, True), ({"setup": "true"}, False)])
def test_an_old_failure_that_may_have_run_the_heads_binary_is_for_review(project, suite, review):
    run = judge(project, CART | {"gate.yml": config(ONCE | suite)}, {"tool.rs": "fn main() {}\n"})
    assert (run.verdict, run.finding("preexisting-failure")["review"]) == ("PASS", review)
