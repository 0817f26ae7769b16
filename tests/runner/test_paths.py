"""`suites[].paths`: only what the change needs."""

import json

import pytest

from support.reports import junit
from support.suites import config


def suites(**paths):
    command = "cp {0}/report.txt {0}.xml"
    return config(
        *(
            {"name": name, "command": command.format(name), "tests": f"{name}.xml", "paths": paths[name]}
            for name in paths
        )
    )


@pytest.fixture
def monorepo(project):
    reports = {f"{name}/report.txt": junit(**{f"test_{name}": "pass"}) for name in ("api", "web")}
    project.commit({"gate.yml": suites(api=["api/"], web=["web/", "api/schema.py"]), ".gitignore": "*.xml", **reports})
    project.check("--run", "--out", "saved")
    project.branch()
    return project


@pytest.mark.parametrize(
    ("change", "needed"),
    [
        ({"api/cart.py": ""}, ["api"]),
        ({"api/schema.py": ""}, ["api", "web"]),
        ({"web/cart.js": "", "gate.yml": suites(api=["api/"], web=["nothing/"])}, ["web"]),
    ],
)
def test_plan_and_check_agree_and_the_baseline_stays_whole(monorepo, change, needed):
    monorepo.commit(change)
    planned = json.loads(monorepo.gate("plan", "--base", "main").stdout)["include"]
    run = monorepo.check("--run", "--base", "main", "--baseline", "saved/baseline.json")
    assert ([job["suite"] for job in planned], run.verdict, run.metrics()["passed"]) == (needed, "PASS", len(needed))
    assert "test_web" in monorepo.read("gate-out/baseline.json")
    assert "test_api" in monorepo.read("gate-out/baseline.json")


def test_a_change_that_needs_no_suite_skips(monorepo):
    monorepo.commit({"tools/release.py": ""})
    run = monorepo.check("--run", "--base", "main")
    assert (run.verdict, run.report["reason"]) == ("SKIP", "no-suite-needed")


@pytest.mark.parametrize(
    ("policy", "planned"),
    [({"coverage": {"patch": 80}}, 0), ({"coverage": {"tier": "internal"}}, 1), ({"criteria": {"from": "spec.md"}}, 1)],
)
def test_a_suite_that_another_check_reads_whole_is_never_skipped(project, policy, planned):
    project.commit({"gate.yml": config({"paths": "api/", "coverage": "coverage.xml"}, **policy)})
    project.branch()
    project.commit({"web/cart.js": ""})
    assert len(json.loads(project.gate("plan", "--base", "main").stdout)["include"]) == planned
    assert project.check("--base", "main").verdict == ("ERROR" if planned else "SKIP")
