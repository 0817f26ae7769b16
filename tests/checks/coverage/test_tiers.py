import json
import os

import pytest

from support.coverage_reports import check_coverage, cobertura, istanbul_summary, jacoco, lcov, percent, source

LEVELS = ("smoke", "behavioral", "edge", "integration", "performance")
PASSING_TEST = '<testsuite><testcase classname="a" name="b"/></testsuite>'


@pytest.fixture
def app(project):
    project.commit({"src/app.py": source(100)})
    return project


def by_level(project, figures, *args):
    project.write(
        {f"{level}.info": lcov({"src/app.py": percent(n)}) for level, n in zip(LEVELS, figures, strict=False)}
    )
    return project.check(*(f"--coverage={level}={level}.info" for level in LEVELS[: len(figures)]), *args)


@pytest.mark.parametrize(
    ("figures", "tier", "score", "code", "path"),
    [
        ((80, 60, 40), "internal", 61.4286, 0, []),
        ((90, 70, 50, 40), "public-facing", 64.4444, 1, [("smoke", 100, 2.78, 10), ("behavioral", 80, 2.78, 10)]),
        ((100, 95, 90, 85, 60), "regulated", 89.0244, 1, [("behavioral", 99, 0.98, 4)]),
    ],
)
def test_the_weighted_score_and_the_cheapest_path(app, figures, tier, score, code, path):
    run = by_level(app, figures, "--tier", tier)
    steps = run.report["checks"]["coverage"]["path"]
    assert (run.metrics("coverage")["score"], run.code) == (score, code)
    assert [(one["level"], one["target"], round(one["points"], 2), one["lines"]) for one in steps] == path
    assert run.codes("error") == [f"gap-{LEVELS[len(figures) - 1]}"] * code


def test_one_report_is_a_proxy_under_the_default_tier(app):
    run = check_coverage(app, {"src/app.py": percent(70)})
    assert (run.verdict, run.codes(), run.metrics("coverage")["tier"]) == ("PASS", ["default-tier"], "public-facing")
    assert "overall (proxy)  ███████░░░  70.0%" in run.stdout


def test_the_action_shows_the_files_that_close_the_gap(app):
    app.commit({"src/b.py": source(50), "src/c.py": source(50)})
    app.write(
        {"lcov.info": lcov({"src/app.py": percent(70), "src/b.py": percent(10, 50), "src/c.py": percent(40, 50)})}
    )
    run = app.action({"coverage": "lcov.info", "tier": "Customer Facing SaaS"})
    assert (run.outputs["verdict"], run.outputs["score"]) == ("BLOCK", "60.0")
    assert run.report["checks"]["coverage"]["path"][0]["files"] == [{"path": "src/b.py", "uncovered": 40}]
    assert "What it would take to pass" in run.summary
    assert "██████░░░░" in run.summary


def test_a_declared_type_counts_a_missing_level_as_zero(app):
    run = by_level(app, (98, 98), "--tier", "customer-facing-saas", "--app-type", "library")
    assert (run.verdict, run.metrics("coverage")["score"], run.subjects("level-unmeasured")) == ("BLOCK", 70, ["edge"])


def test_a_classified_type_only_names_the_missing_levels(app):
    app.commit({"requirements.txt": "flask\n"})
    run = by_level(app, (98, 98), "--tier", "regulated")
    assert (run.verdict, run.report["checks"]["coverage"]["app_type"]) == ("PASS", "api-service")
    assert "edge, integration, performance" in run.finding("level-unmeasured")["message"]


@pytest.mark.parametrize(("setting", "score"), [("levels: smoke", 90), ("app_type: static, modifiers: regulated", 50)])
def test_the_config_sets_the_levels(app, setting, score):
    app.commit({"gate.yml": f"coverage: {{tier: internal, {setting}}}"})
    assert by_level(app, (90, 10)).metrics("coverage")["score"] == score


def test_a_level_cannot_leave_out_what_another_measures(app):
    app.commit({"src/tiny.py": source(1)})
    app.write(
        {"a.info": lcov({"src/tiny.py": "+"}), "b.info": lcov({"src/tiny.py": "+", "src/app.py": percent(49, 99)})}
    )
    run = app.check("--coverage", "smoke=a.info", "--coverage", "edge=b.info")
    assert run.report["checks"]["coverage"]["levels"] == {"smoke": 1, "edge": 50}


def test_shards_merge_and_tests_do_not_pad_the_total(app):
    app.commit({"tests/test_app.py": source(900)})
    first = lcov({"/one/src/app.py": "++--", "/one/tests/test_app.py": "+" * 900})
    app.write({"shard-1": first, "shard-2": cobertura({"app.py": "-++-"}, ["D:\\a\\shop\\src"])})
    assert app.check("--coverage", "shard-*").metrics("coverage")["line_percent"] == 75


@pytest.mark.parametrize(
    ("report", "args", "code"),
    [
        ("", [], "unreadable-report"),
        (PASSING_TEST, [], "unreadable-report"),
        (cobertura({}), [], "empty-coverage"),
        (lcov({"src/app.py": ""}), [], "empty-coverage"),
        (lcov({"lib/other.py": "+"}), [], "unmatched-coverage"),
        (lcov({"src/app.py": "+"}), ["--coverage", "absent.info"], "no-match"),
        (lcov({"src/app.py": "+"}), ["--tier", "regulatd"], "bad-option"),
        (lcov({"src/app.py": "+"}), ["--coverage", "unit=report"], "bad-option"),
        (lcov({"src/app.py": "+"}), ["--app-type", "unsupported-stack"], "bad-option"),
        (lcov({"src/app.py": "+"}), ["--patch", "101"], "bad-option"),
        (istanbul_summary({"src/app.py": "+"}), ["--patch", "80", "--base", "main"], "no-line-data"),
    ],
)
def test_bad_input_is_an_error_with_no_score(app, report, args, code):
    app.write({"report": report})
    run = app.check("--coverage", "report", *args)
    assert (run.code, run.codes("error"), run.metrics("coverage")["score"]) == (2, [code], None)
    assert run.finding(code)["fix"]


def test_patch_coverage_needs_a_base(app):
    app.git("branch", "--move", "work")
    app.write({"report": lcov({"src/app.py": "+"})})
    assert app.check("--coverage", "report", "--patch", "80").codes("error") == ["no-base"]


def test_a_tier_with_no_report_is_an_error(app):
    assert app.check("--tier", "internal").codes() == ["no-coverage"]


def test_a_report_older_than_the_change_is_stale(app):
    app.write({"lcov.info": lcov({"src/app.py": "+"}), "src/app.py": source(5)})
    os.utime(app.path / "lcov.info", (1, 1))
    assert app.check("--coverage", "lcov.info").codes() == ["stale-report"]


def test_documentation_needs_no_report(app):
    app.write({"README.md": "Words"})
    run = app.check("--coverage", "lcov.info", "--base", "main")
    assert (run.verdict, run.report["reason"]) == ("SKIP", "no-executable-changes")


def test_a_cherry_picked_report_blocks_and_names_what_it_omits(app):
    others = {
        "src/__init__.py": "",
        "tests/test_a.py": "a = 1",
        "web/a.js": "a()",
        "tool/setup.py": "",
        "tool/a.py": "a",
    }
    app.commit({"src/data.py": source(3), **others})
    run = check_coverage(app, {"src/app.py": percent(100), "src/a.py": "+"}, "--tier", "prototype")
    assert run.verdict == "BLOCK"
    assert run.finding("cherry-picked-denominator")["message"].endswith(
        "1 of 2 source files, fewer than 75%; missing: `src/data.py`"
    )
    assert "`src/a.py`" in run.finding("unmatched-coverage")["message"]


def test_the_hits_of_one_file_do_not_cover_its_namesake(app):
    app.commit({f"{name}/index.js": "run()\n" for name in "ab"})
    sure, hit, missed = lcov({"src/app.py": "++"}), lcov({"index.js": "++++"}), lcov({"index.js": "----"})
    app.write({"joined": sure + hit + missed, "part-1": sure + hit, "part-2": sure + missed})
    for reports in ("joined", "part-*"):
        assert app.check("--coverage", reports).metrics("coverage")["line_percent"] == 60


@pytest.mark.parametrize("pattern", ["src/old/", "api/src/old/"])
def test_a_pattern_starts_at_the_working_directory_or_the_root(project, pattern):
    config = f"coverage: {{tier: internal, exclude: {pattern}}}"
    project.commit({"api/gate.yml": config, "api/src/a.py": "a = 1\n", "api/src/old/b.py": "b = 1\n"})
    project.write({"api/lcov.info": lcov({"src/a.py": "+"})})
    assert project.check(cwd="api").verdict == "PASS"


@pytest.mark.parametrize(
    ("suites", "code"), [("[{name: unit, tests: junit.xml}]", "coverage-dropped"), ("[]", "suite-removed")]
)
def test_dropping_the_last_report_is_a_block_and_not_an_error(app, suites, code):
    app.commit({"gate.yml": "suites: [{name: unit, tests: junit.xml, coverage: lcov.info}]"})
    app.branch()
    app.commit({"gate.yml": f"suites: {suites}"})
    run = app.check("--base", "main", "--only", "coverage")
    assert (run.verdict, run.codes("error")) == ("BLOCK", [code])


def test_each_module_reads_its_own_report(project):
    files = {f"{name}/{path}": "class U {}" for name in "ab" for path in ("pom.xml", "src/main/java/p/U.java")}
    project.commit(files)
    project.write(
        {"a/target/jacoco.xml": jacoco({"p/U.java": "++"}), "b/target/jacoco.xml": jacoco({"p/U.java": "--"})}
    )
    assert project.check("--coverage", "*/target/jacoco.xml").metrics("coverage")["line_percent"] == 50
    assert check_coverage(project, {"p/U.java": "++"}, write=jacoco).codes() == ["ambiguous-coverage-path"]
    project.commit({"gate.yml": "coverage: {tier: internal, paths: {p: b/src/main/java/p}}"})
    assert check_coverage(project, {"p/U.java": "++"}, write=jacoco).verdict == "PASS"


@pytest.mark.parametrize(("report", "percentage"), [(lcov({"src/app.py": percent(5)}), 5), ("SF:cut", None)])
def test_with_nothing_named_coverage_is_only_shown(app, report, percentage):
    app.write({"junit.xml": PASSING_TEST, "coverage/lcov.info": report, "coverage.txt": "Name Stmts"})
    app.write({"coverage/coverage-summary.json": istanbul_summary({"src/app.py": percent(5)})})
    run = app.check()
    assert (run.verdict, run.report["checks"]["coverage"]["verdict"]) == ("PASS", "SKIP")
    assert run.metrics("coverage").get("line_percent") == percentage


def test_the_change_in_total_coverage_comes_from_the_baseline(app):
    app.write({"junit.xml": PASSING_TEST})
    check_coverage(app, {"src/app.py": percent(80)}, "--tests", "junit.xml", "--out", "saved")
    run = check_coverage(app, {"src/app.py": percent(75)}, "--tests", "junit.xml", "--baseline", "saved/baseline.json")
    assert run.metrics("coverage")["line_percent_change"] == -5
    assert "lines 75.0% (-5.00)" in run.stdout


def config(tier="public-facing", **weak):
    suites = [
        {"name": "good", "coverage": "good.info", "level": "smoke"},
        {"name": "weak", "tests": "junit.xml", **weak},
    ]
    return {"gate.yml": json.dumps({"suites": suites, "coverage": {"tier": tier}})}


@pytest.mark.parametrize(
    ("head", "code"),
    [
        (config("prototype", coverage="weak.info", level="behavioral"), "gap-behavioral"),
        (config(coverage="weak.info", level="smoke"), "gap-behavioral"),
        (config(coverage="weak.info"), "gap-behavioral"),
        (config(), "coverage-dropped"),
    ],
)
def test_a_change_cannot_weaken_its_own_coverage_policy(app, head, code):
    app.commit(config(coverage="weak.info", level="behavioral"))
    app.branch()
    app.commit(head)
    app.write({"good.info": lcov({"src/app.py": percent(100)}), "weak.info": lcov({"src/app.py": percent(20)})})
    run = app.check("--base", "main", "--only", "coverage")
    assert (run.verdict, run.codes("error")) == ("BLOCK", [code])
