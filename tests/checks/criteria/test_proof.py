"""What does not count as proof under `require: proven`."""

import json

import pytest

from support.reports import case, junit
from support.suites import config, pytest_file

DOCUMENT, PAGE, TESTS = "docs/checkout.md", "docs/checkout.review-tests.html", "tests/test_cart.py"
# The report is a source file, so the run on the base's code gives the base's.
SUITE = {"command": "cp report.txt junit.xml", "tests": "junit.xml", "retries": 0}
FILES = {
    "gate.yml": config(SUITE, criteria={"from": DOCUMENT, "require": "proven"}),
    ".gitignore": "junit.xml\n",
    DOCUMENT: "## Acceptance Criteria\n- Saved\n",
    TESTS: pytest_file(test_ac1="pass"),
    "report.txt": junit(test_ac1="pass"),
}
NO_IMPORT = "ImportError: cannot import name 'save'"
PROVEN = {"id": "AC-1", "text": "Saved", "proven": True, "provenTests": [f"{TESTS}::test_ac1"]}


def judge(project, before, after):
    project.commit(FILES | before)
    project.branch()
    project.commit({"cart.py": "", **after})
    return project.check("--run", "--base", "main", "--only", "criteria")


def crash(module, trace):
    return f'<testcase classname="" name="{module}"><error message="collection failure">{trace}</error></testcase>'


def page(*entries):
    return f"<script id='review-tests-data'>{json.dumps({'runs': [], 'criteria': entries})}</script>"


@pytest.mark.parametrize(
    ("on_the_base", "proven"),
    [
        pytest.param(case("test_ac1", "fail"), True, id="an assertion"),
        pytest.param(crash("tests.test_cart", NO_IMPORT), True, id="its module does not import"),
        *(
            pytest.param(case("test_ac1", "fail", message), False, id=message)
            for message in ("FileNotFoundError: .env", "ENOENT: .env", ".env: No such file", "failed on setup")
        ),
        pytest.param(case("test_other", "fail", NO_IMPORT, NO_IMPORT), False, id="another test fails"),
        pytest.param(crash("tests.test_tax", NO_IMPORT), False, id="another module does not import"),
        pytest.param(crash("tests.test_cart", "MemoryError"), False, id="its module crashes"),
    ],
)
def test_only_the_tests_own_failure_on_the_bases_code_is_proof(project, on_the_base, proven):
    after = {"report.txt": FILES["report.txt"], TESTS: pytest_file(test_ac1="assert cart.save()")}
    run = judge(project, {"report.txt": junit(on_the_base)}, after)
    assert run.codes("error") == ([] if proven else ["criterion-unproven"])


def test_a_test_in_a_file_that_the_change_leaves_alone_is_not_proved(project):
    before = {"report.txt": junit(case("tests.test_tax::test_ac2", "fail"), test_ac1="fail")}
    after = {
        DOCUMENT: FILES[DOCUMENT] + "- Taxed\n",
        "tests/test_tax.py": pytest_file(test_ac2="assert cart.tax()"),
        "report.txt": junit(case("tests.test_tax::test_ac2"), test_ac1="pass"),
    }
    assert judge(project, before, after).subjects("criterion-unproven") == ["checkout AC-1"]


@pytest.mark.parametrize(
    ("before", "now", "proven"),
    [
        pytest.param([PROVEN], PROVEN, True, id="both records agree"),
        pytest.param([], PROVEN, False, id="only the change says so"),
        pytest.param([PROVEN | {"proven": False}], PROVEN, False, id="not proven at the base"),
        pytest.param([PROVEN], PROVEN | {"proven": False}, False, id="withdrawn by the change"),
        pytest.param([PROVEN | {"text": "Taxed"}], PROVEN, False, id="another text"),
        pytest.param([PROVEN | {"id": "AC-2"}], PROVEN, False, id="another id"),
        pytest.param([PROVEN | {"provenTests": [f"{TESTS}::test_gone"]}], PROVEN, False, id="another test"),
    ],
)
def test_an_earlier_proof_holds_for_the_same_criterion_and_test_only(project, before, now, proven):
    written = {DOCUMENT: "## Acceptance Criteria\n- AC-1: Saved\n"}
    run = judge(project, written | {PAGE: page(*before)}, {PAGE: page(now)})
    assert run.codes("error") == ([] if proven else ["criterion-unproven"])


def test_the_advice_for_a_missing_token_is_given_once(project):
    run = judge(project, {"gate.yml": config(SUITE, criteria={"from": "issues", "require": "proven"})}, {})
    assert run.finding("github-no-token")["fix"].count("`--only tests`") == 1
