"""Which changed lines count: statements, comments, inline tests, and what the change hides from the tool."""

import pytest

from support.coverage_reports import check_coverage, source

REFUND = "def refund(x):\n    x *= 2\n    return -x\n"
CALL = "def refund(n):\n    return dict(\n        amount=n,\n        fee=1,\n    )\n"


def judge(project, path, before, after, marks, base=None, head=None):
    project.commit({path: before, **(base or {})})
    project.branch()
    project.commit({path: after, **(head or {})})
    return check_coverage(project, {path: marks}, "--base", "main", "--patch", "80")


def counts(run):
    return run.metrics("coverage")["patch_covered"], run.metrics("coverage")["patch_lines"]


@pytest.mark.parametrize(
    ("path", "text", "marks", "expected"),
    [
        ("a.py", CALL, "+-...", (0, 1)),
        ("a.py", CALL, "++...", (1, 1)),
        ("a.py", "def f(\n    fee=1,\n):\n    pass\n", "+..-", (1, 1)),
        ("a.py", 'def f():\n    return """\n    # 1\n    """\n', "+-..", (0, 1)),
        ("a.py", 'def f():\n    """Says\n    1\n    """\n    pass\n', "+...-", (0, 0)),
        ("a.py", "def f():\n    if TYPE_CHECKING:\n        fee = 1\n    pass\n", "+..-", (0, 0)),
        ("a.js", "go(() => {\n  run();\n},\n1);\n\n", "-+..", (0, 1)),
        ("a.ts", "const fee: number =\n  rate(\n    1,\n  );\n", ".-..", (0, 1)),
        ("A.java", "class A {\n  int f() {\n    return g(\n      1);\n  }\n}\n", "+.-...", (0, 1)),
        ("A.java", "class A {\n  int f = a\n    .plus(1);\n}\n", "+-..", (0, 1)),
        ("a.rb", "def f\n  rates = {\n    fee: 1\n  }\nend\n", "+-...", (0, 1)),
    ],
)
def test_a_later_line_belongs_to_its_statement(project, path, text, marks, expected):
    assert counts(judge(project, path, text, text.replace("1", "2"), marks)) == expected


@pytest.mark.parametrize(
    ("path", "before", "after", "lines"),
    [
        ("a.py", "run()\n", "run()  # noqa\n", 0),
        ("a.py", "run()  # noqa\n", "run()\n", 0),
        ("a.py", "run()\n", "run(1)  # noqa\n", 1),
        ("a.py", "run('#a')\n", "run('#b')\n", 1),
        ("a.py", "# run()\n", "run()\n", 1),
        ("a.js", "run(); // a\n", "run(); /* b */\n", 0),
        ("a.js", "run('http://a');\n", "run('http://b');\n", 1),
        ("a.go", "func f() { run() }\n", "func f() { run() } //nolint\n", 0),
        ("a.rb", "run\n", "run # rubocop:disable all\n", 0),
        ("a.rb", "run(/#a/)\n", "run(/#b/)\n", 1),
    ],
)
def test_an_edit_to_a_comment_alone_is_no_edit(project, path, before, after, lines):
    assert counts(judge(project, path, before, after, "-")) == (0, lines)


@pytest.mark.parametrize("mark", ["#[cfg(test)]", "#[cfg(all(test, unix))]"])
def test_inline_rust_tests_pad_neither_the_patch_nor_the_total(project, mark):
    after = f"fn a() {{}}\nfn b() {{}}\n{mark}\nmod tests {{\n    fn t() {{\n        a();\n    }}\n}}\n"
    run = judge(project, "src/lib.rs", "fn a() {}\n", after, "+-..+++.")
    assert (counts(run), run.metrics("coverage")["line_percent"]) == ((0, 1), 50)


@pytest.mark.parametrize(
    ("path", "added", "marks", "hidden"),
    [
        ("a.py", REFUND.replace(":", ":  # pragma: no cover"), "...", 3),
        ("a.py", "go(\n    1,\n)  # pragma: nocover\n", "...", 1),
        ("a.js", "/* istanbul ignore next */\nif (a) {\n  go();\n}\n", "....", 2),
        ("a.js", "/* istanbul ignore else */\nif (a) {\n  go();\n} else {\n  stop();\n}\n", ".++...", 1),
        ("a.js", "/* c8 ignore start */\ngo();\n/* c8 ignore stop */\ngo();\n", "++++", 1),
        ("a.js", "/* v8 ignore next 2 */\ngo();\ngo();\ngo();\n", "++++", 2),
        ("a.rb", "# :nocov:\ngo\n# :nocov:\ngo\n", "...+", 1),
        ("a.c", "go(); // LCOV_EXCL_LINE\n", ".", 1),
        ("A.cs", "[ExcludeFromCodeCoverage]\nvoid Go() { Run(); }\n", "..", 2),
    ],
)
def test_lines_that_the_change_marks_as_excluded_are_uncovered(project, path, added, marks, hidden):
    run = judge(project, path, "start()\n", "start()\n" + added, "+" + marks)
    covered, lines = counts(run)
    assert (run.verdict, lines - covered, run.finding("coverage-suppressed")["review"]) == ("BLOCK", hidden, True)


@pytest.mark.parametrize(
    "after",
    [
        "def old(y):  # pragma: no cover\n    return 2\na = 1\n",
        "a = 1\ndef old():  # pragma: no cover\n    return 1\n",
        "def old():  # pragma: no cover\n    return 1\na = 'pragma: no cover'\n",
    ],
)
def test_a_mark_that_is_edited_moved_or_quoted_is_not_new(project, after):
    before = "def old():  # pragma: no cover\n    return 1\na = 1\n"
    run = judge(project, "a.py", before, after, "+.." if after[0] == "a" else "..+")
    assert (run.code, run.findings("coverage-suppressed")) == (0, [])


@pytest.mark.parametrize(
    "config",
    [
        {"pyproject.toml": '[tool.coverage.report]\nexclude_also = ["def refund"]\n'},
        {".coveragerc": "[report]\nexclude_lines =\n    def ref.nd\n"},
        {"setup.cfg": "[coverage:report]\nexclude_also = def refund\n"},
    ],
)
def test_lines_that_the_change_excludes_in_the_tools_config_are_uncovered(project, config):
    run = judge(project, "a.py", source(2), source(2) + REFUND, "++", head=config)
    assert (run.verdict, counts(run), run.subjects("coverage-suppressed")) == ("BLOCK", (0, 3), list(config))


def test_an_exclusion_that_moves_to_another_config_is_not_new(project):
    old = {".coveragerc": "[report]\nexclude_also = def refund\n"}
    new = {".coveragerc": None, "pyproject.toml": '[tool.coverage.report]\nexclude_also = ["def refund"]\n'}
    run = judge(project, "a.py", source(2), source(2) + REFUND, "++", old, new)
    assert (run.verdict, run.codes()) == ("SKIP", ["change-not-measured"])


@pytest.mark.parametrize(
    ("config", "is_exclusion"),
    [
        ({"package.json": '{"jest": {"coveragePathIgnorePatterns": ["src/pay"]}}'}, True),
        ({"package.json": '{"jest": {"collectCoverageFrom": ["src/**"]}}'}, False),
        ({".nycrc": '{"exclude": ["src/pay"]}'}, True),
        ({"vitest.config.ts": "export default { test: { coverage: { exclude: ['src/pay'] } } }"}, True),
        ({"vitest.config.ts": "export default { optimizeDeps: { exclude: ['pay'] } }"}, False),
        ({".simplecov": "SimpleCov.start do\n  add_filter 'pay'\nend\n"}, True),
        ({"tox.ini": "not a config"}, False),
    ],
)
def test_a_new_exclusion_of_files_is_for_review(project, config, is_exclusion):
    run = judge(project, "a.py", source(1), source(2), "++", head=config)
    assert (run.verdict, run.report["needs_review"]) == ("PASS", is_exclusion)


@pytest.mark.parametrize(
    "added", [REFUND, "def refund(x):\n    return -x\ndef stub():\n    raise NotImplementedError\n"]
)
def test_a_new_function_that_the_report_does_not_know_is_for_review(project, added):
    run = judge(project, "a.py", source(2), source(2) + added, "++")
    assert run.finding("change-not-measured")["message"].endswith("new `refund`")
    assert run.report["needs_review"]


def pom(plugin, settings):
    plugins = f"<plugin><artifactId>{plugin}</artifactId><configuration>{settings}</configuration></plugin>"
    return {"pom.xml": f'<project xmlns="urn:maven"><build><plugins>{plugins}</plugins></build></project>'}


EXCLUDES = "<excludes><exclude>**/pay/*</exclude></excludes>"
TREE = (
    "jacocoTestReport {\n  classDirectories.setFrom(files.collect {\n    fileTree(dir: 'out', exclude: %s)\n  })\n}\n"
)


@pytest.mark.parametrize(
    ("config", "is_exclusion"),
    [
        (pom("jacoco-maven-plugin", EXCLUDES), True),
        (pom("jacoco-maven-plugin", f"<rules><rule>{EXCLUDES}</rule></rules>"), False),
        (pom("jacoco-maven-plugin", f"<!-- {EXCLUDES} -->"), False),
        (pom("maven-surefire-plugin", EXCLUDES), False),
        (pom("kover-maven-plugin", "<filters><excludes><classes>**/pay/*</classes></excludes></filters>"), True),
        ({"pom.xml": "<project><properties><jacoco.excludes>**/pay/*</jacoco.excludes></properties></project>"}, True),
        ({"build.gradle": TREE % "[\n'**/pay/*'\n]"}, True),
        ({"build.gradle": "def skipped = [\n'**/pay/*',\n]\n" + TREE % "skipped"}, True),
        ({"build.gradle": "test {\n  jacoco {\n    excludes += ['**/pay/*']\n  }\n}\n"}, True),
        ({"build.gradle.kts": 'tasks.named<JacocoReport>("all") {\n  fileTree(it) { exclude("**/pay/*") }\n}'}, True),
        ({"build.gradle.kts": 'kover {\n reports { filters {\n excludes {\n packages("**/pay/*")\n}}}}'}, True),
        ({"build.gradle": "jacoco {\n  // exclude 'a'\n  toolVersion = '1'\n}\njar {\n  exclude '*.txt'\n}\n"}, False),
        ({"build.gradle": "plugins { id 'jacoco' }\ndependencies { api('a') { exclude group: 'b' } }\n"}, False),
    ],
)
def test_a_new_exclusion_in_maven_or_gradle_is_for_review(project, config, is_exclusion):
    run = judge(project, "a.py", source(1), source(2), "++", head=config)
    assert (run.verdict, run.report["needs_review"]) == ("PASS", is_exclusion)
    assert all("adds `**/pay/*` to" in found["message"] for found in run.findings())


@pytest.mark.parametrize("setting", ['annotatedBy("shop.Untested")', 'classes("shop.Ref*")'])
def test_lines_that_the_change_hides_from_kover_are_uncovered(project, setting):
    config = {"build.gradle.kts": f"kover {{ reports {{ filters {{ excludes {{ {setting} }} }} }} }}\n"}
    added = "@Untested class Refund {\n    fun pay() = send()\n}\n"
    run = judge(project, "Shop.kt", "val a = 1\n", "val a = 1\n" + added, "+", head=config)
    assert (run.verdict, counts(run)) == ("BLOCK", (0, 2))


def test_moving_source_to_where_it_does_not_count_is_for_review(project):
    moved = {"pay.py": None, "generated/pay.py": source(9) + REFUND}
    run = judge(project, "a.py", source(1), source(2), "++", {"pay.py": source(9)}, moved)
    assert (run.verdict, run.finding("coverage-suppressed")["review"]) == ("PASS", True)
