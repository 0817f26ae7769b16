"""Narrow runs and shards with the real runners, and no config but the command."""

import json
import re

import pytest

from support.runners import RUNNERS
from support.suites import run_change

each_runner = pytest.mark.parametrize("runner", RUNNERS.values(), ids=RUNNERS)


@each_runner
def test_only_the_failed_test_is_retried_and_run_on_the_base(project, runner):
    files = runner.project(project, {"cart": {"strict": 1, "loose": 9}, "tax": {"other": 9}}, retries=1)
    run = run_change(project, files, {runner.source: runner.code(2)})
    assert (run.codes(), "strict" in run.finding("new-failure")["subject"]) == (["new-failure"], True)
    assert (run.metrics()["passed"], run.metrics()["skipped"]) == (2, 0)
    assert sorted(re.findall(r"unit at (\w+(?:, 1 test alone)?): (\w+)", run.stderr)) == [
        ("base, 1 test alone", "passed"),
        ("head", "1"),
        ("head, 1 test alone", "1"),
    ]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("jest", "it('loose", "it.only('loose"),
        ("vitest", "it('strict", "it.fails('strict"),
        ("vitest", "describe(", "import { vi } from 'vitest';\nvi.mock('./cart.js', () => ({ rate: 1 }));\ndescribe("),
        ("go", "t.Fatal", "t.Log"),
        ("go", "package cart", "//go:build slow\n\npackage cart"),
    ],
)
def test_a_bug_that_a_test_edit_hides_blocks(project, name, old, new):
    runner = RUNNERS[name]
    files, path = (
        runner.project(project, {"cart": {"strict": 1, "loose": 9}, "tax": {"other": 9}}),
        runner.tests.format("cart"),
    )
    run = run_change(project, files, {runner.source: runner.code(2), path: files[path].replace(old, new)})
    assert (run.verdict, "strict" in run.finding("test-weakened")["subject"]) == ("BLOCK", True)


@each_runner
def test_shards_run_every_test_once(project, runner):
    project.commit(runner.project(project, {"cart": {"a": 1, "b": 1}, "tax": {"c": 1}}, shards=2))
    project.branch()
    project.commit({runner.tests.format("new"): runner.test_file(d=1)})
    first, second = (job["suite"] for job in json.loads(project.gate("plan", "--base", "main").stdout)["include"])
    assert project.gate("run", "--suite", first, "--base", "main").code == 0
    missing = project.check("--base", "main")
    assert (missing.verdict, second in missing.finding("missing-state")["fix"]) == ("ERROR", True)
    assert project.gate("run", "--suite", second, "--base", "main").code == 0
    run = project.check("--base", "main")
    assert (run.codes(), run.metrics()["passed"], run.metrics()["total"]) == ([], 4, 4)
