import shutil

import pytest

from gate.core.globs import gitignore_matcher
from support.coverage_reports import check_coverage, cobertura, coveragepy, go_profile, istanbul_summary, lcov, source
from support.project import pull_request

PATCH = ("--base", "main", "--patch", "80")
STEADY = {f"src/steady_{number}.py": "+" for number in range(9)}


@pytest.fixture
def change(project):
    """A branch of a project with enough measured files that a new one does not upset the denominator."""
    project.commit({"src/app.py": source(10), **dict.fromkeys(STEADY, "a = 1\n")})
    project.branch()
    return project


def check_patch(project, files, *args, **more):
    return check_coverage(project, {"src/app.py": "+" * 10} | STEADY | files, *(args or PATCH), **more)


def at_base(project, files):
    project.commit(files)
    project.git("branch", "--force", "main")


def counts(run):
    return run.metrics("coverage")["patch_covered"], run.metrics("coverage")["patch_lines"]


def test_uncovered_changed_ranges_are_annotated(change):
    base, head = change.git("rev-parse", "main"), change.commit({"src/app.py": source(10) + source(7, 10)})
    change.write({"lcov.info": lcov({"src/app.py": "-" * 10 + "-.-+.-+"} | STEADY)})
    run = change.action({"coverage": "lcov.info", "patch": "80%"}, "pull_request", pull_request(base, head))
    assert (run.verdict, counts(run), run.metrics("coverage")["patch_percent"]) == ("BLOCK", (2, 5), 40)
    assert "Cover 2 more changed lines" in run.finding("patch-coverage")["fix"]
    places = [line.split(",title")[0] for line in run.annotations("warning")]
    assert places == ["::warning file=src/app.py,line=11,endLine=13", "::warning file=src/app.py,line=16"]


def test_the_diff_starts_at_the_merge_base_and_includes_uncommitted_work(change):
    change.git("checkout", "--quiet", "main")
    change.commit({"src/app.py": source(5, 50) + source(5, 5)})
    change.git("checkout", "--quiet", "feature")
    change.write({"src/app.py": source(11), "src/new.py": source(4)})
    run = check_patch(change, {"src/app.py": "-" * 10 + "+", "src/new.py": "+++-"})
    assert (run.verdict, counts(run)) == ("PASS", (4, 5))


@pytest.mark.parametrize("name", ["src/café 日本.py", 'src/a "b"\t[c].py'])
def test_a_renamed_file_counts_only_its_edits(change, name):
    change.commit({"src/app.py": None, name: source(11).replace("\n", "\r\n")[:-2].replace("\r", "", 9)})
    assert counts(check_coverage(change, {name: "+" * 10 + "-"} | STEADY, *PATCH)) == (0, 1)


def test_new_line_endings_are_no_change_to_measure(change):
    change.commit({"src/app.py": source(10).replace("\n", "\r\n")})
    run = check_patch(change, {"src/app.py": "-" * 10})
    assert (run.verdict, run.report["reason"]) == ("SKIP", "no-measured-changes")


def test_neither_git_settings_nor_the_text_can_hide_a_changed_line(change):
    settings = {"diff.noprefix": "true", "diff.external": "true", "color.ui": "always", "diff.interHunkContext": "9"}
    for name, value in (settings | {"diff.hide.textconv": "true", "diff.hide.binary": "true"}).items():
        change.git("config", name, value)
    text = "++ b/src/steady_0.py\n" + source(5) + "@@ -1 +3,4 @@\n" + source(5, 5)
    change.commit(
        {"src/app.py": text, "src/steady_1.py": "b = 2\n", ".gitattributes": "app.py -diff\ns*.py diff=hide\n"}
    )
    (change.path / "src/steady_2.py").touch()
    index = (change.path / ".git/index").read_bytes()
    run = check_patch(change, {"src/app.py": "-+++++-+++++"}, env={"GIT_DIFF_OPTS": "-u5"})
    assert (counts(run), (change.path / ".git/index").read_bytes()) == ((1, 3), index)


@pytest.mark.parametrize(
    ("extra", "listed"), [({}, {}), ({"src/new/pyproject.toml": ""}, {}), ({}, {"src/new/a.py": ""})]
)
def test_a_changed_file_that_the_report_omits_is_uncovered(change, extra, listed):
    change.commit({"src/new/a.py": "# Note\n\n" + source(3), "src/new/__init__.py": '"""Doc."""\n', **extra})
    run = check_patch(change, listed)
    assert (run.verdict, counts(run), run.subjects("file-not-in-report")) == ("BLOCK", (0, 3), ["src/new/a.py"])


def test_without_a_minimum_the_patch_is_only_shown(change):
    change.commit({"src/new.py": source(2)})
    run = check_patch(change, {"src/new.py": "+-"}, "--base", "main", "--tier", "internal")
    assert (run.verdict, run.metrics("coverage")["patch_percent"]) == ("PASS", 50)
    assert check_patch(change, {}, "--base", "main", "--tier", "internal", write=istanbul_summary).verdict == "PASS"


def test_other_languages_and_packages_are_named_and_do_not_count(change):
    at_base(change, {"tool/pyproject.toml": ""})
    change.commit({"tool/a.py": source(3), "web/a.js": "run()\n", "src/app.py": source(11)})
    run = check_patch(change, {"src/app.py": "+" * 11})
    assert (run.verdict, counts(run)) == ("PASS", (1, 1))
    assert "`tool/a.py`, `web/a.js`" in run.finding("change-not-measured")["message"]


def test_tests_and_generated_files_count_only_if_the_base_says_so(change):
    at_base(change, {"gate.yml": "coverage: {exclude: src/old/, include: src/kept_pb2.py}"})
    at_base(change, {"src/model.py": "# @generated\n"})
    names = ["tests/test_a.py", "src/a_pb2.py", "vendor/a.py", "src/old/a.py", "src/kept_pb2.py"]
    change.commit({**dict.fromkeys(names, source(2)), "src/made.py": "# @generated\n" + source(9)})
    change.commit({"gate.yml": "coverage: {exclude: src/}"})
    run = check_patch(change, {})
    assert (counts(run), run.subjects("file-not-in-report")) == ((0, 2), ["src/kept_pb2.py"])
    assert "src/made.py" in run.finding("change-excluded")["message"]


def test_adding_the_generated_mark_exempts_nothing(change):
    change.commit({"src/app.py": "# @generated\n" + source(11)})
    assert counts(check_patch(change, {"src/app.py": "." + "+" * 10 + "-"})) == (0, 1)


@pytest.mark.parametrize(
    ("known", "verdict"),
    [
        ({"lib/old.py": "# Code generated by sqlc v1. DO NOT EDIT.\n"}, "SKIP"),
        ({"lib/old.py": "# Code generated by mockery. DO NOT EDIT.\n"}, "BLOCK"),
        ({"lib/old.py": source(20) + "# Code generated by sqlc. DO NOT EDIT.\n"}, "BLOCK"),
        ({"lib/old.go": "// Code generated by sqlc. DO NOT EDIT.\n"}, "BLOCK"),
        ({}, "BLOCK"),
    ],
)
def test_a_new_file_is_generated_only_by_a_tool_that_the_base_uses(change, known, verdict):
    at_base(change, known)
    change.commit({f"src/new_{n}.py": "# Code generated by sqlc v2. DO NOT EDIT.\n" + source(3) for n in range(4)})
    run = check_patch(change, {})
    blocking = ["cherry-picked-denominator", "patch-coverage"] if verdict == "BLOCK" else []
    assert (run.verdict, run.codes("error")) == (verdict, blocking)
    assert len(run.findings("generated-mark-ignored")) == (4 if blocking else 0)


def test_generated_go_does_not_count_in_the_total(project):
    project.commit({"a.go": "func A() {}\n", "mock.go": "// Code generated by MockGen. DO NOT EDIT.\nfunc B() {}\n"})
    run = check_coverage(project, {"a.go": "+", "mock.go": ".-"}, write=go_profile)
    assert (run.verdict, run.metrics("coverage")["line_percent"]) == ("PASS", 100)


def test_a_comment_that_hides_code_is_named_when_the_change_adds_it(change):
    old = "a = 1  # pragma: no cover\n"
    at_base(change, {"src/app.py": old + "b = 1\n"})
    change.commit({"src/app.py": old + "b = 1\nc = 2  # pragma: no cover\n"})
    assert check_patch(change, {"src/app.py": ".+."}).finding("coverage-suppressed")["line"] == 3


def test_comments_that_v8_calls_covered_do_not_pad_the_patch(change):
    change.commit({"web/pay.js": "/**\n * Pays.\n */\n\n// Soon\nexports.pay = function () {\n  return 2\n}\n"})
    run = check_patch(change, {"web/pay.js": "++++++--"})
    assert (run.verdict, counts(run)) == ("BLOCK", (1, 2))


@pytest.mark.parametrize(("extra", "verdict"), [({}, "SKIP"), ({"MODULE.bazel": ""}, "BLOCK")])
def test_a_module_with_no_statement_is_measured_unless_bazel_lists_it(change, extra, verdict):
    at_base(change, {"web/a.js": "run()\n", **extra})
    change.commit({"web/names.js": "export default {\n  a: 1,\n};\n"})
    assert check_patch(change, {"web/a.js": "+", "web/names.js": ""}).verdict == verdict


def test_tooling_that_no_report_measures_is_named(change):
    names = ["examples/demo/run.py", "src/migrations/0002_names.py"]
    change.commit({"examples/demo/pyproject.toml": "", **dict.fromkeys(names, source(2))})
    run = check_patch(change, {})
    assert run.verdict == "SKIP"
    assert names[0] in run.finding("change-not-measured")["message"]
    assert names[1] in run.finding("change-excluded")["message"]


@pytest.mark.parametrize("path", ["_examples/a.py", "__performance_tests__/a.py", "perf-testing/a.py", "docs/conf.py"])
def test_examples_benchmarks_and_the_manual_need_no_report(change, path):
    at_base(change, {"docs/requirements.txt": "sphinx\n"})
    change.commit({path: source(200)})
    run = check_patch(change, {})
    assert (run.verdict, run.codes()) == ("SKIP", ["change-excluded"])


def test_an_ambiguous_path_is_an_error_in_a_package_with_no_certain_one(change):
    at_base(change, {f"{name}/{file}": "a = 1\n" for name in "ab" for file in ("pyproject.toml", "util.py")})
    change.commit({"a/util.py": source(3)})
    assert check_patch(change, {"util.py": "---"}).codes("error") == ["ambiguous-coverage-path"]


def test_coverage_py_gives_files_of_several_source_folders_one_name(project):
    code = "def f():\n    return 1\n"
    files = {f"{app}/{name}.py": code for app in ("app2", "app10") for name in ("models", "views")}
    test = "import app2.models\ndef test_it(): app2.models.f()\n"
    project.commit({**files, "test_it.py": test, ".gitignore": "__pycache__\n"})
    project.branch()
    project.commit({"app10/models.py": code.replace("1", "2")})
    project.sh("python -m pytest -p no:cacheprovider --cov=app2 --cov=app10 --cov-report=xml")
    run = project.check("--coverage", "coverage.xml", *PATCH)
    assert (run.metrics("coverage")["line_percent"], counts(run)) == (25, (0, 1))
    assert run.codes() == ["patch-coverage", "uncovered-lines"]


def test_an_ambiguous_path_that_may_be_a_changed_file_is_an_error(change):
    at_base(change, {"lib/app.py": source(10)})
    change.commit({"src/app.py": source(11)})
    files = {"app.py": "+" * 11} | {name.removeprefix("src/"): "+" for name in STEADY}
    change.write({"coverage.xml": cobertura(files, ["/ci/src", "/ci/lib"])})
    assert change.check("--coverage", "coverage.xml", *PATCH).verdict == "ERROR"
    run = change.check("--coverage", "coverage.xml", "--base", "main")
    assert (run.verdict, run.finding("ambiguous-coverage-path")["severity"]) == ("PASS", "warning")


def test_a_docstring_is_not_a_covered_line(change):
    change.commit({"src/new.py": '"""Doc."""\na = 1\nb = 2\n'})
    assert counts(check_patch(change, {"src/new.py": "d+-"}, write=coveragepy)) == (1, 2)


@pytest.mark.parametrize("report", ["xml", "lcov", "json"])
def test_the_real_reports_of_coverage_py(project, report):
    command = f"python -m pytest -q -p no:cacheprovider --cov=shop --cov-report={report}:out/report"
    config = f"suites: [{{name: unit, command: '{command}', coverage: out/report}}]\ncoverage: {{patch: 80}}"
    project.commit({"gate.yml": config, ".gitignore": "out/\n.coverage\n", "shop/__init__.py": ""})
    project.branch()
    cart = '"""Carts."""\n\n\ndef total(items):\n    if not items:\n        return 0\n    return sum(items)\n'
    project.commit(
        {"shop/cart.py": cart, "test_cart.py": "from shop.cart import total\ndef test_it(): assert total([1])\n"}
    )
    run = project.check("--run", "--base", "main")
    assert (run.verdict, counts(run), run.finding("uncovered-lines")["line"]) == ("BLOCK", (3, 4), 6)


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_the_real_profile_of_a_go_module_in_a_subfolder(project):
    project.commit({"api/go.mod": "module example.com/shop/v2\n\ngo 1.20\n", "cart.go": "package other\n"})
    project.branch()
    cart = "package shop\n\nfunc Total(n int) int {\n\t// Note\n\tif n == 0 {\n\t\treturn 1\n\t}\n\treturn n\n}\n"
    test = 'package shop\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) { Total(2) }\n'
    project.commit({"api/cart.go": cart, "api/cart_test.go": test})
    assert "66.7% of statements" in project.sh("cd api && go test -vet=off -coverprofile=../cover.out").stdout
    run = project.check("--coverage", "cover.out", *PATCH)
    assert (run.metrics("coverage")["line_percent"], run.finding("uncovered-lines")["line"]) == (66.6667, 6)


def test_a_measured_file_of_any_ending_counts_across_a_change_of_ending(change):
    at_base(change, {"src/a.zig": source(9), "src/b.js": source(9, 20), "bin/tool": source(3)})
    change.commit({"src/a.zig": source(10), "src/b.js": None, "src/b.ts": source(10, 20), "bin/tool": source(4)})
    run = check_patch(change, {"src/a.zig": "+" * 9 + "-", "src/b.ts": "+" * 10, "bin/tool": "+++-"})
    assert counts(run) == (1, 3)


@pytest.mark.parametrize("pattern", ["!", "a\\", "[z-a]"])
def test_a_broken_pattern_is_named(change, pattern):
    at_base(change, {"gate.yml": f"coverage: {{exclude: '{pattern}'}}"})
    change.commit({"src/new.py": source(2)})
    finding = check_coverage(change, {"src/new.py": "++"}, "--base", "main").finding("bad-config")
    assert f"`{pattern}`" in finding["message"]


def test_a_pattern_may_start_with_a_dot_and_a_slash():
    assert list(map(gitignore_matcher(["./src/old/"]), ["src/old/a.py", "lib/src/old/a.py"])) == [True, False]
