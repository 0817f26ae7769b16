"""Proof on the base's code, review-tests.html and the coverage sweep, on a real pytest project."""

import json
import re
import subprocess

import pytest

from support.project import GATE
from support.reports import case, junit
from support.suites import PYTEST, config, pytest_file

FOLDER = "docs/features/checkout"
BLUEPRINT, PAGE = f"{FOLDER}/blueprint.md", f"{FOLDER}/review-tests.html"
CRITERIA = "## Acceptance Criteria\n1. Orders over 50 ship free\n"
BEFORE, AFTER = "def shipping(total):\n    return 5\n", "def shipping(total):\n    return 0 if total > 50 else 5\n"


def history(project, path=PAGE):
    return json.loads(re.search(r'id="review-tests-data">(.*?)</script>', project.read(path), re.DOTALL)[1])


def page(*entries, **top):
    criteria = [{"id": "AC-1", "kind": "functional", "text": "Orders over 50 ship free", **entry} for entry in entries]
    data = {"feature": "checkout", "schemaVersion": 1, "runs": [{"n": 1}], "criteria": criteria, **top}
    return f"<html><script id='review-tests-data' type='application/json'>{json.dumps(data)}</script></html>"


def item(run):
    return run.report["checks"]["criteria"]["items"][0]


@pytest.fixture
def shop(project):
    files = {
        BLUEPRINT: CRITERIA,
        "cart.py": BEFORE,
        "tests/test_cart.py": pytest_file(test_flat="assert cart.shipping(1) == 5"),
    }
    project.commit(files | {"gate.yml": config(criteria={"from": FOLDER})})
    project.branch()
    project.commit({"cart.py": AFTER})
    return project


def with_test(shop, body, imports="import cart"):
    shop.commit({"tests/test_free.py": pytest_file(imports, test_checkout_ac1=body)})
    return shop.check("--run", "--prove", "--base", "main", "--write-back")


def test_a_criterion_goes_from_gap_to_proven_to_regression(shop):
    assert shop.check("--run", "--base", "main", "--write-back").codes() == ["criterion-gap"]
    run = with_test(shop, "assert cart.shipping(60) == 0")
    assert (run.verdict, item(run)["grade"], run.codes()) == ("PASS", "proven", [])
    shop.commit({"tests/test_free.py": None})
    assert shop.check("--run", "--base", "main", "--write-back").codes() == ["criterion-regression"]
    saved = history(shop)
    assert [step["status"] for step in saved["criteria"][0]["history"]] == ["gap", "covered", "gap"]
    assert [one["delta"] for one in saved["runs"]] == ["First run.", "AC-1 gap → proven.", "AC-1 regressed to gap."]


@pytest.mark.parametrize(("require", "verdict"), [("test", "PASS"), ("proven", "BLOCK")])
def test_a_test_that_passes_on_the_base_proves_nothing(shop, require, verdict):
    shop.git(
        "branch", "--force", "main", shop.commit({"gate.yml": config(criteria={"from": FOLDER, "require": require})})
    )
    shop.commit({"cart.py": AFTER + "RATE = 1\n"})
    run = with_test(shop, "assert cart.shipping")
    assert (run.verdict, run.codes(), item(run)["grade"]) == (verdict, ["test-proves-nothing"], "test-verified")


def test_a_test_that_asserts_nothing_covers_no_criterion(shop):
    run = with_test(shop, "assert True")
    assert (run.verdict, item(run)["status"]) == ("BLOCK", "gap")
    assert "asserts nothing" in run.finding("criterion-gap")["message"]


def test_red_from_an_import_error_is_said_and_does_not_hide_other_tests(shop):
    shop.commit(
        {
            "rates.py": "FREE = 50\n",
            BLUEPRINT: CRITERIA + "2. Others pay\n",
            "tests/test_z.py": pytest_file(test_ac2="assert cart"),
        }
    )
    run = with_test(shop, "assert rates.FREE", "import rates")
    assert (item(run)["grade"], run.codes()) == ("proven", ["test-proves-nothing", "weak-proof"])


def test_red_for_want_of_an_ignored_file_proves_nothing(shop):
    shop.write({".git/info/exclude": ".env", ".env": ""})
    assert item(with_test(shop, "assert open('.env')"))["grade"] == "test-verified"


def test_only_new_or_edited_tests_are_proved_and_the_bases_record_speaks_for_the_rest(shop):
    shop.commit({"gate.yml": config(criteria={"from": FOLDER, "require": "proven"})})
    with_test(shop, "assert cart.shipping(60) == 0")
    shop.git("branch", "--force", "main", shop.commit({PAGE: shop.read(PAGE)}))
    shop.commit({"tests/test_free.py": shop.read("tests/test_free.py") + "\n\ndef test_more():\n    assert cart\n"})
    assert (shop.check("--base", "main").verdict, shop.check("--run", "--base", "main").codes()) == ("ERROR", [])
    shop.git("branch", "--force", "main", shop.commit({PAGE: None}))
    assert shop.check("--run", "--base", "main").codes() == ["criterion-unproven"]


def recorded(project, entry, *args, criteria=CRITERIA, **outcomes):
    project.write({BLUEPRINT: criteria, PAGE: page(entry), "junit.xml": junit(test_other="pass", **outcomes)})
    return project.check("--criteria", FOLDER, *args)


@pytest.mark.parametrize(
    ("entry", "outcome", "expected"),
    [
        ({"status": "covered", "coveringTests": ["tests/test_cart.py:test_free"]}, "pass", ("covered", "PASS")),
        ({"status": "test-added", "testAdded": "tests/test_cart.py:test_free"}, "skip", ("gap", "BLOCK")),
        ({"status": "covered", "evidenceGrade": "test-verified"}, "pass", ("gap", "BLOCK")),
        ({"status": "behavior-gap", "testAdded": "test_free"}, "pass", ("covered", "PASS")),
        ({"status": "untestable", "testAdded": "test_free"}, "pass", ("covered", "PASS")),
        (
            {"status": "untestable", "evidenceGrade": "test-verified", "reachAttempt": "tried"},
            "pass",
            ("untestable", "SKIP"),
        ),
        ({"status": "untestable", "evidenceGrade": "test-verified"}, "pass", ("untestable", "BLOCK")),
        (
            {"status": "untestable", "evidenceGrade": "reasoning-only", "reachAttempt": "read"},
            "pass",
            ("untestable", "BLOCK"),
        ),
        ({"status": "Declined", "note": "next year"}, "pass", ("declined", "SKIP")),
        ({"status": "declined", "note": "next year", "computed": True}, "pass", ("declined", "SKIP")),
        ({"status": "declined"}, "pass", ("gap", "BLOCK")),
        ({"status": "declined", "note": "next year", "testAdded": "test_free"}, "fail", ("behavior-gap", "BLOCK")),
        ({"status": "partial", "testAdded": "test_free"}, "pass", ("partial", "BLOCK")),
        ({"status": "partial", "computed": True, "testAdded": "test_free"}, "pass", ("covered", "PASS")),
        ({"status": "open-question", "testAdded": "test_free"}, "pass", ("open-question", "BLOCK")),
        ({"status": "doc-disagreement"}, "pass", ("doc-disagreement", "BLOCK")),
    ],
)
def test_what_the_history_records_holds_run_after_run(project, entry, outcome, expected):
    first = recorded(project, entry, "--write-back", test_free=outcome)
    second = project.check("--criteria", FOLDER)
    assert (item(first)["status"], first.verdict) == (item(second)["status"], second.verdict) == expected


def test_a_red_test_does_not_erase_a_decision(project):
    recorded(
        project,
        {"status": "partial", "note": "misses 50.00", "testAdded": "test_free"},
        "--write-back",
        test_free="fail",
    )
    project.write({"junit.xml": junit(test_free="pass")})
    assert item(project.check("--criteria", FOLDER))["status"] == "partial"


def test_ids_are_stable_and_never_reused_and_nothing_is_dropped(project):
    criteria = "## Acceptance Criteria\n1. Returns are free\n2. Orders over 50 ship free\n"
    recorded(project, {"status": "gap", "owner": "shop"}, "--write-back", criteria=criteria)
    project.write(
        {
            BLUEPRINT: criteria.replace("Returns are free", "Returns cost 2"),
            "junit.xml": junit(test_ac1="pass", test_ac2="pass"),
        }
    )
    run = project.check("--criteria", FOLDER, "--write-back")
    found = [(one["id"], one["status"]) for one in run.report["checks"]["criteria"]["items"]]
    assert (found, run.subjects("criterion-removed")) == ([("AC-3", "gap"), ("AC-1", "covered")], ["checkout AC-2"])
    saved = {entry["id"]: entry for entry in history(project)["criteria"]}
    assert (saved["AC-1"]["owner"], saved["AC-2"]["removed"], len(history(project)["runs"])) == ("shop", True, 3)


def test_changed_text_clears_links_and_waivers_but_keeps_their_record(project):
    entry = {"status": "declined", "note": "later", "testAdded": "test_free"}
    criteria = "## Acceptance Criteria\n- AC-1: Orders over 80 ship free\n"
    assert item(recorded(project, entry, "--write-back", criteria=criteria, test_free="pass"))["status"] == "gap"
    assert history(project)["criteria"][0]["earlierTexts"][0]["note"] == "later"


def test_vague_wording_does_not_hide_a_regression(project):
    text = "Tax is refunded if applicable"
    run = recorded(project, {"status": "covered", "text": text}, criteria=f"## Acceptance Criteria\n- {text}")
    assert run.codes() == ["criterion-regression"]


def test_deleting_the_history_does_not_lift_its_decisions(project):
    project.commit({BLUEPRINT: CRITERIA, PAGE: page({"status": "open-question"})})
    project.branch()
    project.commit({PAGE: None})
    project.write({"junit.xml": junit(test_ac1="pass")})
    assert project.check("--criteria", FOLDER, "--base", "main").codes() == ["criterion-undecided"]


@pytest.mark.parametrize(
    "entry",
    [
        {"status": "declined", "note": "later"},
        {"status": "untestable", "evidenceGrade": "test-verified", "reachAttempt": "x"},
    ],
)
def test_a_change_cannot_waive_its_own_criterion(project, entry):
    project.commit({BLUEPRINT: CRITERIA})
    project.branch()
    project.commit({"cart.py": ""})
    assert recorded(project, entry, "--base", "main").codes("error") == ["waiver-added"]
    project.git("branch", "--force", "main", project.commit({PAGE: project.read(PAGE)}))
    assert project.check("--criteria", FOLDER, "--base", "main").code == 0


@pytest.mark.parametrize(
    "content",
    [
        "<html></html>",
        page({})[:-40],
        page({}, schemaVersion=2),
        page({"history": 3}),
        page({}, {}),
        page({}) * 2,
        page({"id": "--"}),
        page({"decided": ["x"]}),
        page({}, runs=None),
    ],
)
def test_a_history_that_cannot_be_read_is_never_overwritten(project, content):
    project.write({BLUEPRINT: CRITERIA, PAGE: content, "junit.xml": junit(test_ac1="pass")})
    run = project.check("--criteria", FOLDER, "--write-back")
    assert (run.codes(), project.read(PAGE)) == (["unreadable-history"], content)


def test_text_cannot_break_out_and_the_tracked_page_is_left_alone(project):
    hostile = "</script><script>alert(1)</script><!--"
    project.write(
        {BLUEPRINT: f"## Acceptance Criteria\n- `{hostile}`\n", "junit.xml": junit(case("test_ac1", "fail", hostile))}
    )
    project.check("--criteria", FOLDER)
    copy = "gate-out/features/checkout/review-tests.html"
    assert history(project, copy)["criteria"][0]["testRedReason"] == hostile
    assert (project.read(copy).count("<script"), (project.path / PAGE).exists()) == (2, False)


def test_gates_that_write_back_together_lose_no_run(project):
    project.write({BLUEPRINT: CRITERIA, "junit.xml": junit(test_ac1="pass")})
    command = [*GATE, "check", "--criteria", FOLDER, "--write-back"]
    gates = [subprocess.Popen(command, cwd=project.path, env=project.env, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [gate.wait() for gate in gates] == [0] * 4
    assert [run["n"] for run in history(project)["runs"]] == [1, 2, 3, 4]


@pytest.mark.parametrize("scope", [{}, {"checkout": "cart.py"}])
def test_the_sweep_lists_functions_and_never_blocks(project, scope):
    source = AFTER + "\n\ndef refund(order):\n    a = 1\n    b = 2\n    return a + b\n"
    suite = {"command": f"{PYTEST} -p pytest_cov --cov=. --cov-report=xml", "coverage": "coverage.xml"}
    project.write(
        {"gate.yml": config(suite, criteria={"from": FOLDER, "scope": scope}), "cart.py": source, "other.py": AFTER}
    )
    project.write({BLUEPRINT: CRITERIA + ("" if scope else "\n## Design\nSee `cart.py`.\n")})
    project.write({"tests/test_cart.py": pytest_file(test_ac1="assert cart.shipping(60) == 0")})
    assert project.check("--run", "--only", "criteria", "--write-back").verdict == "PASS"
    saved = history(project)
    assert (saved["runs"][0]["coverage"]["finalPct"], saved["runs"][0]["coverage"]["floorMet"]) == (50.0, False)
    assert [(one["id"], one["key"], one["source"]) for one in saved["criteria"][1:]] == [
        ("COV-1", "cart.py#refund", "coverage:cart.py:6-8")
    ]
    project.write({"tests/test_refund.py": pytest_file(test_refund="assert cart.refund(1) == 3")})
    project.check("--run", "--only", "criteria", "--write-back")
    saved = history(project)
    assert (
        saved["criteria"][1]["status"],
        saved["runs"][1]["coverage"]["floorMet"],
        saved["runs"][1]["summary"]["total"],
    ) == ("covered", True, 1)
