"""A report that is older than the work, by any kind of edit."""

import os
import time

import pytest

from support.reports import junit


@pytest.fixture
def tested(project):
    """A project whose report was written a minute after its last commit, and a minute ago."""
    project.env |= {"GIT_COMMITTER_DATE": f"@{int(time.time()) - 120} +0000"}
    project.commit({"cart.py": "a = 1\n", "tax.py": "b = 1\n", "tests/rates.csv": "1\n"})
    del project.env["GIT_COMMITTER_DATE"]
    project.branch()
    project.write({"out/junit.xml": junit(test_cart="pass")})
    for path in (project.path, *project.path.glob("[!.]*"), *project.path.glob("[!.]*/*")):
        os.utime(path, (time.time() - (60 if path.name == "junit.xml" else 120),) * 2)
    return project


@pytest.mark.parametrize("base", [[], ["--base", "main"]])
@pytest.mark.parametrize("step", ["write", "commit"])
@pytest.mark.parametrize("edit", [{"cart.py": "a = 2\n"}, {"tax.py": None}, {"tests/rates.csv": "2\n"}])
def test_any_later_edit_makes_it_stale_on_every_run(tested, edit, step, base):
    getattr(tested, step)(edit)
    for _ in range(2):
        assert next(iter(edit)) in tested.check("--tests", "out/junit.xml", *base).finding("stale-report")["message"]


def test_later_prose_does_not(tested):
    tested.commit({"README.md": "Hello\n"})
    assert tested.check("--tests", "out/junit.xml").verdict == "PASS"


def test_deleting_then_testing_then_committing_is_fresh(tested):
    tested.write({"tax.py": None})
    time.sleep(0.02)
    tested.write({"junit.xml": junit(test_cart="pass")})
    time.sleep(0.02)
    tested.write({"coverage.xml": ""})
    tested.git("commit", "--all", "--message", "Drop")
    assert [tested.check("--tests", "junit.xml", "--base", "main").verdict for _ in range(2)] == ["PASS", "PASS"]


@pytest.mark.parametrize("mistake", [["--tets", "a.xml"], ["--tests"]])
def test_an_earlier_pass_does_not_outlive_a_mistyped_option(tested, mistake):
    assert tested.check("--tests", "out/junit.xml").verdict == "PASS"
    tested.sh(f"python -m gate check {' '.join(mistake)}")
    assert '"verdict": "ERROR"' in tested.read("gate-out/report.json")
