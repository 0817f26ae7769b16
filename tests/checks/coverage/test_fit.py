"""Whether a report is of the checkout's code, and of enough of it."""

import json

import pytest

from support.coverage_reports import check_coverage, jacoco, percent, source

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


GO = (
    "package shop\n\nfunc Rate(n int) int {\n\tif n > 9 {\n\t\treturn 0\n\t}\n\treturn 5\n}\n\n"
    "func Fee() int { return 1 }\n\nfunc idle() {}\n\nfunc _() { Fee() }\n\n"
    "var Names = []string{\n\t`\nfunc a() {`,\n}\n"
)
BLOCKS = ["3.22,4.11 1 1", "4.11,6.3 1 1", "7.2,7.10 1 0", "10.16,10.28 1 0"]


def check_profile(project, blocks):
    project.write({"cover.out": "mode: set\n" + "".join(f"shop/rate.go:{block}\n" for block in blocks)})
    return project.check("--coverage", "cover.out", "--base", "main", "--tier", "internal")


@pytest.mark.parametrize(("kept", "line"), [(2, 7), (3, 10)])
def test_a_go_profile_that_is_cut_between_two_blocks_is_an_error(project, kept, line):
    project.commit({"go.mod": "module shop\n", "rate.go": GO})
    assert check_profile(project, BLOCKS).codes("error") == ["gap-overall"]
    assert (
        f"line {line} of `rate.go`" in check_profile(project, BLOCKS[:kept]).finding("mismatched-coverage")["message"]
    )


def test_a_go_function_that_nothing_can_call_needs_no_lines(project):
    project.commit({"go.mod": "module shop\n", "rate.go": GO})
    project.branch()
    project.commit({"rate.go": GO + "\nfunc _() {\n\tvar x [1]int\n\t_ = x[0]\n}\n"})
    assert check_profile(project, BLOCKS).codes("warning") == ["raise-coverage"]


@pytest.mark.parametrize(("covered", "needs_review"), [(60, True), (61, False)])
def test_a_tier_that_is_met_only_without_the_omitted_files_is_for_review(project, covered, needs_review):
    small = {f"m{number}.py": "+" for number in range(3)}
    project.commit({"cart.py": source(97), "refunds.py": source(10) + "# no code\n" * 20} | dict.fromkeys(small, "a()"))
    run = check_coverage(project, {"cart.py": percent(covered - 3, 97)} | small, "--tier", "internal")
    assert (run.verdict, run.report["needs_review"]) == ("PASS", needs_review)
    assert all("`refunds.py`" in found["message"] for found in run.findings("omitted-files-decide"))


@pytest.mark.parametrize(
    ("path", "added", "what"),
    [
        ("a.py", "# Why\n", "a comment"),
        ("a.rb", "\n", "blank"),
        ("a.go", "\t// Why\n", "a comment"),
        ("A.java", "/*\n * Why\n */\n", "a comment"),
        ("a.ts", "\n", "blank"),
        ("a.js", "\n", "blank"),
    ],
)
def test_a_report_whose_lines_have_shifted_is_an_error(project, path, added, what):
    before = "start()\nrate(1)\nfee(1)\n"
    project.commit({path: before})
    project.branch()
    project.commit({path: f"start()\nrefund(2)\n{added}rate(1)\nfee(1)\nend()\n"})
    run = check_coverage(project, {path: "+++"}, *PATCH)
    assert f"line 3 of `{path}`, which is {what}" in run.finding("mismatched-coverage")["message"]


@pytest.mark.parametrize(
    ("path", "text", "marks"),
    [
        ("a.js", "// Rates\n\nrate(1)\n\n// The end\n", "+++++"),
        ("a.js", "// Rates\nfunction f() {\n\n  // Why\n  rate(1)\n}\n\n\n", ".+++++"),
        ("a.js", "class A {\n  #rate = f(1)\n  * each() { f() }\n}\n\n", ".++"),
        ("a.ts", "go()\n\n/*! MIT licence */\n\nrate(1)\n", "+.+.+"),
        ("A.java", "int rate = f(1)\n  * g();\n", "++"),
        ("a.js", "go()\n/* why */ rate(1)\n\n\n", "++"),
    ],
)
def test_tools_that_list_whole_regions_and_code_that_looks_like_a_comment_fit(project, path, text, marks):
    project.commit({path: text})
    project.branch()
    project.commit({path: text.replace("1", "2")})
    assert check_coverage(project, {path: marks}, *PATCH).verdict == "PASS"
