"""Whether a report is of the checkout's code, and of enough of it."""

import json

import pytest

from support.coverage_reports import check_coverage, jacoco, source

PATCH = ("--base", "main", "--patch", "80")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.py": "+.+.......+"}, "line 11 of `a.py`, which has 3"),
        ({"b.py": "+" * 9}, "line 9 of `b.py`, which has 1"),
        ({"a.py": "++"}, "line 2 of `a.py`, which is blank"),
        ({"old.py": "+"}, "`old.py`, which this change removes"),
    ],
)
def test_a_report_of_other_code_is_an_error(project, files, cause):
    project.commit({"a.py": source(1), "b.py": "b = 1\n", "old.py": "old = 1\n"})
    project.branch()
    project.commit({"a.py": source(1) + "\nrun()\n", "old.py": None})
    run = check_coverage(project, {"a.py": "+.+", "b.py": "+"} | files, *PATCH)
    assert run.verdict == "ERROR"
    assert cause in run.finding("mismatched-coverage")["message"]


@pytest.mark.parametrize(
    ("omitted", "verdict"),
    [(source(4), "BLOCK"), (source(3), "PASS"), ("TABLE = [\n" + "    1,\n" * 50 + "]\n" + "# a\n" * 50, "PASS")],
)
def test_the_denominator_weighs_lines(project, omitted, verdict):
    measured = {f"m{number}.py": source(1) for number in range(9)}
    project.commit(measured | {"big.py": omitted})
    assert check_coverage(project, dict.fromkeys(measured, "+"), "--tier", "internal").verdict == verdict


def test_kotlin_files_are_found_by_their_package(project):
    def kotlin(package, rate=1):
        return f"package {package}\nval rate = {rate}\n"

    project.commit({"src/shop/Rate.kt": kotlin("shop.tax"), "src/other/Rate.kt": kotlin("shop")})
    project.branch()
    project.commit({"src/shop/Rate.kt": kotlin("shop.tax", 2)})
    run = check_coverage(project, {"shop/tax/Rate.kt": ".+", "shop/Rate.kt": ".-"}, *PATCH, write=jacoco)
    assert (run.verdict, run.metrics("coverage")["patch_percent"], run.codes()) == ("PASS", 100, [])


def result(lines, timestamp=9000):
    return {"coverage": {"/ci/lib/shop.rb": lines}, "timestamp": timestamp}


@pytest.mark.parametrize(
    "document",
    [
        {"RSpec": result({"lines": [1, 0, None], "branches": {}})},
        {"RSpec": result([0, 0, None]), "Minitest": result([1, 0, None]), "Last week": result([1, 1, None], 1)},
        {"meta": {"simplecov_version": "0.22.0"}, "coverage": {"/ci/lib/shop.rb": {"lines": [1, 0, "ignored"]}}},
        {"command_name": "RSpec", "files": [{"filename": "/ci/lib/shop.rb", "coverage": {"lines": [1, 0, None]}}]},
    ],
)
def test_simplecov_is_found_and_read(project, document):
    project.commit({"lib/shop.rb": "module Shop\n  X = 1\nend\n"})
    project.write({"coverage/.resultset.json": json.dumps(document)})
    assert project.check("--tier", "prototype").metrics("coverage")["line_percent"] == 50
