"""The report that Gate asks pytest for says what pytest's own says, and the suite does not notice it."""

import xml.etree.ElementTree as ET

import pytest

from support.suites import config, run_change

EVERY_OUTCOME = r"""
import os, sys, unittest
import pytest

@pytest.fixture
def bad_teardown():
    yield
    raise OSError("teardown")

@pytest.mark.parametrize("text", ["a::b", "<&>", "é", "x/y.py"])
def test_passes(text): pass
def test_fails(): assert 0
def test_skips(): pytest.skip("no")
def test_bad_setup(missing): pass
def test_bad_teardown(bad_teardown): pass
def test_fails_twice(bad_teardown): assert 0
def test_property(record_property): record_property("criterion", "AC-1")
@pytest.mark.xfail
def test_xfails(): assert 0
@pytest.mark.xfail
def test_xpasses(): pass
def test_search_path(): assert not any("plugin" in entry for entry in [*sys.path, os.environ.get("PYTHONPATH", "")])

class TestOuter:
    class TestInner:
        def test_nested(self): pass

class Subtests(unittest.TestCase):
    def test_one_fails(self):
        for number in (1, 0, 1):
            with self.subTest(number=number):
                assert number
    def test_all_pass(self):
        with self.subTest(number=1):
            pass
"""


def records(path):
    cases = ET.parse(path).iter("testcase")
    return sorted((case.get("classname"), case.get("name"), [part.tag for part in case.iter()]) for case in cases)


@pytest.mark.parametrize("options", ["", "-n 2", "-o junit_family=xunit1", "--junit-prefix=shop"])
def test_it_holds_the_same_records(project, options):
    command = f"python -m pytest -q {options}"
    files = {"gate.yml": config({"command": command, "retries": 0}), "tests/test_all.py": EVERY_OUTCOME}
    project.commit(files | {"tests/test_absent.py": "import pytest\npytest.importorskip('absent')\n"})
    run = project.check("--run")
    project.sh(f"{command} --junitxml=own.xml")
    assert records(next(project.path.glob("gate-out/state/*/head-1-tests-0.xml"))) == records(project.path / "own.xml")
    assert not any("search_path" in subject for subject in run.subjects("new-failure"))


def test_a_python_that_ignores_the_search_path_still_reports(project):
    project.commit({"gate.yml": config({"command": "python -I -m pytest"}), "test_a.py": "def test_a(): assert 1\n"})
    run = project.check("--run")
    assert (run.verdict, run.metrics()["passed"]) == ("PASS", 1)


def test_an_empty_entry_of_the_search_path_still_means_the_current_folder(project):
    project.env.pop("PYTHONPATH", None)
    tests = "import cart\ndef test_old(): assert 0\ndef test_rate(): assert cart.RATE\n"
    files = {"gate.yml": config({"command": "PYTHONPATH=lib:$PYTHONPATH pytest"}), "tests/test_cart.py": tests}
    run = run_change(project, files | {"cart.py": "RATE = 1\n"}, {"cart.py": "RATE = 2\n"})
    assert (run.verdict, run.subjects("preexisting-failure")) == ("PASS", ["tests/test_cart.py::test_old"])
