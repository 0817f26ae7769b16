"""What users stored with a released version opens whole. The files in released/1.0.0/ were written by that version."""

import json
import shutil
from pathlib import Path

import pytest

from gate.checks.criteria.formats.review_history import read_history
from support.reports import junit

RELEASED = Path(__file__).with_name("released") / "1.0.0"
HISTORY = "docs/cart/review-tests.html"
BASE = {
    "gate.yml": "suites:\n  - {name: unit, command: bash suite.sh, tests: out/junit.xml, retries: 0}\n"
    "criteria: {from: [docs/cart/blueprint.md]}\n",
    ".gitignore": "out/\n",
    "suite.sh": "mkdir -p out; cp results.xml out/junit.xml; exit 1\n",
    "results.xml": junit(test_cart_ac1="pass", test_tax="pass", test_old="fail", test_slow="skip"),
    "docs/cart/blueprint.md": "## Acceptance criteria\n- AC-1: The total is shown\n",
}


def build(project):
    """With fixed dates the commits have the ids that the stored files name."""
    project.env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2027-01-01T00:00:00Z")
    project.commit(BASE)
    project.branch()
    project.commit({"results.xml": junit(test_cart_ac1="pass", test_tax="fail", test_old="fail", test_slow="skip")})
    return project


@pytest.fixture
def shop(project):
    return build(project)


def test_a_baseline(shop):
    run = shop.check("--tests", "unit=results.xml", "--baseline", str(RELEASED / "baseline.json"), "--base", "main")
    assert (run.verdict, run.metrics()["new_failures"], run.metrics()["preexisting_failures"]) == ("BLOCK", 1, 1)
    assert (run.metrics()["added"], run.metrics()["removed"], run.findings("baseline-elsewhere")) == (0, 0, [])


def test_state_with_its_run_of_the_base(shop):
    shutil.copytree(RELEASED / "state", shop.path / "gate-out/state")
    run = shop.check("--base", "main")
    assert (run.verdict, run.metrics()["new_failures"], run.metrics()["preexisting_failures"]) == ("BLOCK", 1, 1)


def test_a_review_history_keeps_its_runs_and_gains_one(shop):
    stored = (RELEASED / "review-tests.html").read_bytes()
    shop.write({HISTORY: stored})
    shop.check("--tests", "unit=results.xml", "--base", "main", "--write-back")
    before, after = read_history(stored, HISTORY), read_history((shop.path / HISTORY).read_bytes(), HISTORY)
    assert (len(before["runs"]), after["runs"][:-1]) == (2, before["runs"])
    assert after["criteria"][0]["history"][:-1] == before["criteria"][0]["history"]


def test_a_report_keeps_every_field(shop):
    stored = json.loads((RELEASED / "report.json").read_bytes())
    now = shop.check("--run", "--base", "main").report
    assert (now["schema_version"], set(stored) - set(now)) == (1, set())
    assert set(stored["findings"][0]) <= set(now["findings"][0])
    assert set(stored["checks"]["tests"]["metrics"]) <= set(now["checks"]["tests"]["metrics"])
