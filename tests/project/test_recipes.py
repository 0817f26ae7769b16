"""Every snippet of the README and the recipes is one that Gate accepts."""

import re
import shlex

import pytest
import yaml

from support.project import ROOT
from support.suites import config


def snippets(language, opening):
    pages = "".join((ROOT / name).read_text() for name in ("README.md", "docs/recipes.md"))
    found = re.findall(rf"(?ms)^```{language}\n({opening}.*?)^```", pages)
    assert found
    return found


@pytest.mark.parametrize("snippet", snippets("yaml", "# gate.yml"))
def test_a_config_is_valid(project, snippet):
    project.commit({"gate.yml": snippet, "api/cart.py": "", "web/cart.js": ""})
    plan = project.gate("plan")
    assert (plan.code, plan.stderr) == (0, "")


@pytest.mark.parametrize("snippet", snippets("yaml", "# (?:A step|Steps)"))
def test_a_step_gives_only_inputs_that_exist(snippet):
    inputs = yaml.safe_load((ROOT / "host/action.yml").read_text())["inputs"]
    (step,) = (step for step in yaml.safe_load(snippet) if step["uses"] == "org/gate-action/host@v1")
    assert step["with"].keys() <= inputs.keys()


@pytest.mark.parametrize("snippet", snippets("sh", "gate check"))
def test_a_command_gives_a_verdict(project, snippet):
    project.commit({"gate.yml": config({"command": "true"})})
    assert project.check(*shlex.split(snippet)[2:]).verdict == "PASS"


def test_no_snippet_is_of_another_kind():
    openings = re.findall(r"(?m)^```\w+\n(.*)", (ROOT / "docs/recipes.md").read_text())
    assert [line for line in openings if not re.match("# gate.yml|# A step|# Steps|gate check", line)] == []
