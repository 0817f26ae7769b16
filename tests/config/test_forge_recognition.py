"""Other tools call their config forge.yaml too."""

import pytest

from support.reports import case, junit

FOREIGN = ["model: small\n", "project: {name: shop}\n", "- a\n---\n- b\n", ""]
FORGEDOCK = "project: {owner: acme, repo: shop}\nverification:\n  integration_tests: [{cluster: a, command: 'true'}]\n"


@pytest.mark.parametrize("text", FOREIGN)
def test_another_tools_file_does_not_turn_gate_off(project, text):
    project.commit({"forge.yaml": text})
    project.branch()
    project.write({"junit.xml": junit(case("test_total", "fail"))})
    run = project.check("--base", "main")
    assert (run.verdict, "FORGE:" in run.stdout) == ("BLOCK", False)


def test_init_writes_a_config_beside_another_tools_file(project):
    project.commit({"forge.yaml": FOREIGN[0], "go.mod": ""})
    said = project.gate("init").stdout
    assert ("Wrote gate.yml" in said, "ForgeDock" in said) == (True, False)


def test_a_broken_file_of_forgedocks_is_an_error(project):
    project.commit({"forge.yaml": FORGEDOCK + "  [\n"})
    assert project.check().codes() == ["bad-config"]


def test_a_change_cannot_disown_the_file(project):
    project.commit({"forge.yaml": FORGEDOCK})
    project.branch()
    project.commit({"forge.yaml": FOREIGN[0]})
    assert "suite-removed" in project.check("--run", "--base", "main", "--only", "tests").codes("error")


def test_with_no_token_it_says_how_to_judge_the_tests_alone(project):
    project.commit({"forge.yaml": FORGEDOCK})
    project.branch()
    project.commit({"cart.py": ""})
    assert "`--only tests`" in project.check("--run", "--base", "main").finding("github-no-token")["fix"]
