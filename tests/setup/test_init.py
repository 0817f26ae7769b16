"""`gate init`, and the rest of the command line's surface."""

import json
import subprocess

import pytest
import yaml

from gate.cli import COMMANDS
from support.project import validator
from support.suites import pytest_file
from support.tools import need

WORKFLOW = ".github/workflows/gate.yml"
PROJECTS = {
    "pytest": {
        "pyproject.toml": "[project]\nname = 'shop'\n[project.optional-dependencies]\ntest = []\n",
        "tests/test_a.py": "",
    },
    "jest": {
        "package.json": '{"scripts": {"test": "jest --ci"}, "devDependencies": {"jest": "30"}}',
        "package-lock.json": "",
    },
    "vitest": {"package.json": '\ufeff{"devDependencies": {"vitest": "3"}}', "pnpm-lock.yaml": ""},
    "go": {"go.mod": ""},
    "maven": {"pom.xml": ""},
    "gradle": {"build.gradle.kts": "", "gradlew": ""},
    "cargo": {"Cargo.toml": ""},
    "dotnet": {"Shop.sln": ""},
}


def init(project, files, *args):
    project.commit(files)
    assert project.gate("init", *args).code == 0
    settings = yaml.safe_load(project.read("gate.yml"))
    validator("config").validate(settings)
    return settings


@pytest.mark.parametrize("name", PROJECTS)
def test_each_kind_of_project_gets_its_suite(project, name):
    assert [suite["name"] for suite in init(project, PROJECTS[name])["suites"]] == [name]
    assert json.loads(project.gate("plan").stdout) == {"include": [{"suite": name}]}


def test_a_monorepos_workflow_passes_the_linters(project):
    files = {f"{name} app/{path}": content for name, own in PROJECTS.items() for path, content in own.items()}
    assert len(init(project, files, "--advisory")["suites"]) == len(PROJECTS)
    for linter in ([need("actionlint")], [need("zizmor"), "--offline"]):
        done = subprocess.run([*linter, WORKFLOW], cwd=project.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "merge_group" in project.read(WORKFLOW)


def test_the_files_of_other_tools_turn_their_checks_on(project):
    files = [
        ".vibe-test/state/audit.json",
        "docs/features/a/blueprint.md",
        ".tad/active/handoffs/HANDOFF-20270101-a.md",
        ".crucible/active",
    ]
    assert init(project, dict.fromkeys(files, "")) == {
        "posture": "blocking",
        "coverage": {},
        "criteria": {"from": ["docs/features/*/blueprint.md"]},
        "stages": {"stage": 3},
        "completion": {"root": "evidence"},
    }


def test_nothing_is_overwritten_or_hidden(project):
    project.commit({"forge.yaml": "project: {owner: acme}\n", WORKFLOW: "mine", "go.mod": ""})
    assert "Kept forge.yaml" in project.gate("init").stdout
    assert project.git("status", "--porcelain") == ""


def test_an_unknown_project_is_told_what_to_write(project):
    run = project.gate("init")
    assert (run.code, "docs/config.md" in run.stderr, project.git("status", "--porcelain")) == (2, True, "")


@pytest.mark.parametrize(
    ("tool", "files", "source", "broken"),
    [
        (
            "python",
            {"cart.py": "RATE = 1\n", "tests/test_cart.py": pytest_file(test_rate="assert cart.RATE == 1")},
            "cart.py",
            "tests/test_cart.py::test_rate",
        ),
        (
            "jest",
            {
                "package.json": '{"scripts": {"test": "jest"}}',
                "cart.js": "exports.rate = 1\n",
                "cart.test.js": "test('rate', () => expect(require('./cart').rate).toBe(1))",
            },
            "cart.js",
            "cart.test.js::rate",
        ),
    ],
)
def test_from_init_to_block_to_pass(project, tool, files, source, broken):
    need(tool)
    init(project, files)
    project.write({source: files[source].replace("1", "2")})
    assert project.check("--run", "--base", "main").subjects("new-failure") == [broken]
    project.write({source: files[source] + "\n"})
    assert project.check("--run", "--base", "main").verdict == "PASS"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(project, command):
    assert f"Example: gate {command}" in project.gate(command, "--help").stdout


def test_explain_and_completion(project):
    assert "Fix: " in project.gate("explain", "NEW_FAILURE").stdout
    assert "Did you mean `new-failure`" in project.gate("explain", "new-failur").stderr
    assert [project.gate(*words).code for words in (["chek"], ["check", "--force"])] == [2, 2]
    words = {"_GATE_COMPLETE": "bash_complete", "COMP_WORDS": "gate check --posture adv", "COMP_CWORD": "3"}
    assert project.gate(env=words).stdout == "plain,advisory\n"
