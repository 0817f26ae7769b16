import json
from datetime import UTC, datetime, timedelta

import pytest

from support.coverage_reports import check_coverage, lcov, percent

AUDIT, COVERAGE, GATE = (f".vibe-test/state/{name}.json" for name in ("audit", "coverage", "gate"))
LEVELS = {"smoke": 80, "behavioral": 60, "edge": 40, "integration": 0, "performance": 0}


def ago(minutes):
    return (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat().replace("+00:00", "Z")


def audit(tier="internal", app_type="spa", minutes=5, modifiers=()):
    classification = {"tier": tier, "app_type": app_type, "modifiers": modifiers}
    return {AUDIT: json.dumps({"schema_version": 1, "last_updated": ago(minutes), "classification": classification})}


def coverage(minutes=5, **fields):
    state = {"schema_version": 1, "measured_at": ago(minutes), "denominator_honest": True, "per_level": LEVELS}
    state["denominator_file_count"] = 1
    return {COVERAGE: json.dumps(state | {"weighted_score": 100, "passes_tier_threshold": True} | fields)}


@pytest.fixture
def app(project):
    project.env["GIT_COMMITTER_DATE"] = ago(30)
    project.commit({"src/app.js": "run()\n" * 100})
    return project


def test_fresh_state_is_scored_again_and_the_verdict_written(app):
    app.write(audit() | coverage())
    run = app.check()
    written = json.loads(app.read(GATE))
    assert (run.verdict, run.codes()) == ("PASS", [])
    assert written.pop("project")["commit_hash"] == run.report["commit"]
    assert datetime.now(UTC) - datetime.fromisoformat(written.pop("last_updated")) < timedelta(hours=1)
    sources = {"audit_state_source": "reused", "coverage_state_source": "reused", "ci_mode": False}
    figures = {"verdict": "pass", "exit_code": 0, "score": 61.4286, "threshold": 55, "tier": "internal"}
    assert written == {"schema_version": 1, **figures, **sources}
    assert not (app.path / "docs").exists()


def test_the_option_beats_the_audit_and_a_dry_run_records_its_exit(app):
    app.write(audit(modifiers=["Regulated ", "b2b"]) | coverage())
    run = app.check("--tier", "regulated", "--dry-run", "--write-back")
    written = json.loads(app.read(GATE))
    assert [written[key] for key in ("verdict", "exit_code", "would_exit", "score")] == ["fail", 0, 1, 47.7778]
    assert run.report["checks"]["coverage"]["tier_source"] == "option"
    assert "BLOCK" in next((app.path / "docs/vibe-test").glob("gate-*.md")).read_text("utf-8")


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"minutes": 61}, "stale-state", "more than 1 h"),
        ({"minutes": -60}, "stale-state", "future"),
        ({"minutes": 40}, "stale-state", "names no commit"),
        ({"commit_hash": "0" * 40}, "stale-state", "of commit 0000000"),
        ({"measured_at": "01/02/2026"}, "unreadable-state", "ISO 8601"),
        ({"per_level": {"smoke": 900}}, "unreadable-state", "not a percentage"),
        ({"per_level": {"unit": 90}}, "unreadable-state", "not a level"),
        ({"per_level": None}, "unreadable-state", "no coverage"),
        ({"source_file_count": 0}, "empty-coverage", "no source"),
    ],
)
def test_unusable_state_with_no_report_is_an_error(app, fields, code, cause):
    app.write(audit() | coverage(**fields))
    assert cause in app.check().finding(code)["message"]
    assert [json.loads(app.read(GATE))[key] for key in ("verdict", "score")] == ["tool-error", None]


def test_state_says_nothing_of_uncommitted_work_or_of_lines(app):
    app.write(audit() | coverage())
    assert app.check("--patch", "80", "--base", "main").codes() == ["no-line-data"]
    app.write({"src/new.js": "run()\n"})
    assert "uncommitted" in app.check().finding("stale-state")["message"]


def test_committed_coverage_is_not_trusted(app):
    app.commit(coverage())
    assert app.check().codes() == ["untrusted-evidence"]


@pytest.mark.parametrize(("tier", "keep"), [("regulated", "commit"), ("regulated", "write"), ("internal", "commit")])
def test_an_old_audit_keeps_its_tier(app, tier, keep):
    getattr(app, keep)(audit(tier, minutes=90 * 24 * 60))
    run = check_coverage(app, {"src/app.js": percent(75)})
    assert (run.metrics("coverage")["tier"], run.findings("audit-ignored")) == (tier, [])


def test_a_report_takes_the_place_of_stale_state(app):
    app.write(audit(minutes=25 * 60) | coverage(90) | {"coverage/lcov.info": lcov({"src/app.js": percent(60)})})
    run = app.check()
    assert (run.verdict, run.metrics("coverage")["tier"]) == ("BLOCK", "public-facing")
    assert {"audit-ignored", "default-tier"} <= set(run.codes())
    assert json.loads(app.read(GATE))["coverage_state_source"] == "fresh-run"


@pytest.mark.parametrize(
    "fields",
    [{"denominator_honest": False, "denominator_file_count": 2}, {"denominator_file_count": 1, "source_file_count": 1}],
)
def test_the_denominator_is_counted_again(app, fields):
    app.commit({"src/other.js": "run()\n"})
    app.write(audit() | coverage(**fields))
    assert app.check().codes("error") == ["cherry-picked-denominator"]


def test_state_with_no_counts_is_checked_against_the_report_beside_it(app):
    app.commit({"src/other.js": "run()\n"})
    app.write(audit() | coverage(denominator_file_count=None))
    run = app.check()
    assert (run.verdict, run.codes()) == ("ERROR", ["denominator-unchecked"])
    app.write({"coverage/lcov.info": lcov({"src/app.js": "+"})})
    assert app.check().codes() == ["cherry-picked-denominator"]
    app.write({"coverage/lcov.info": lcov({"src/app.js": "+", "src/other.js": "+"})})
    run = app.check("--base", "main~", "--patch", "80")
    assert (run.codes(), [run.metrics("coverage")[key] for key in ("score", "patch_percent")]) == ([], [61.4286, 100])


@pytest.mark.parametrize(("minutes", "verdict"), [(5, "BLOCK"), (90, "PASS")])
def test_the_summary_of_vibe_tests_cli_tells_of_cherry_picking(app, minutes, verdict):
    summary = {"measured_at": ago(minutes), "denominator": {"is_cherry_picked": True, "coverage_ratio": 0.2}}
    app.write(audit() | coverage() | {"docs/vibe-test/coverage.json": json.dumps(summary)})
    assert app.check().verdict == verdict


@pytest.mark.parametrize(("at_base", "tier"), [("regulated", "regulated"), (None, "public-facing")])
def test_a_change_cannot_commit_a_lower_tier(app, at_base, tier):
    app.commit(audit(at_base) if at_base else {})
    app.branch()
    app.commit(audit("prototype"))
    run = check_coverage(app, {"src/app.js": percent(60)}, "--base", "main")
    assert (run.verdict, run.metrics("coverage")["tier"]) == ("BLOCK", tier)


def test_an_audit_with_an_unknown_tier_is_an_error_and_another_stack_is_scored(app):
    app.write(audit("enterprise"))
    assert check_coverage(app, {"src/app.js": "+"}).codes() == ["unreadable-state"]
    app.write(audit(app_type="unsupported-stack"))
    assert check_coverage(app, {"src/app.js": "+"}).verdict == "PASS"


def test_red_tests_never_pass(app):
    app.write(audit() | coverage() | {"junit.xml": '<testsuite><testcase name="a"><failure/></testcase></testsuite>'})
    app.check("--tests", "junit.xml")
    assert json.loads(app.read(GATE))["verdict"] == "fail"
