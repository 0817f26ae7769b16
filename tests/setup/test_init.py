"""`gate init`, and the rest of the command line's surface."""

import json
import re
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


def package(script, *dependencies, scripts=None, **fields):
    listed = {"scripts": {"test": script, **(scripts or {})}, "devDependencies": dict.fromkeys(dependencies, "*")}
    return {"package.json": json.dumps(listed | fields)}


def python(manifest, **files):
    return {"pyproject.toml": f"[project]\nname = 'shop'\n{manifest}", "tests/test_a.py": "", **files}


TOX = "[testenv]\ndeps = freezegun\ncommands = pytest -x --basetemp {envtmpdir} --doctest-modules {posargs:tests}\n"
PLATFORM = '{"test": {"runner": "Microsoft.Testing.Platform"}}'


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        (package("eslint . && vitest run --typecheck") | {"pnpm-lock.yaml": ""}, ["pnpm run test"]),
        (package("vitest run", packageManager="yarn@4.4.1"), ["yarn test"]),
        (package("TZ=UTC vitest --watch --typecheck && tsc"), ["TZ=UTC npx vitest --typecheck"]),
        (package("npm run build && vitest run && tsc", scripts={"build": "tsc"}), ["npm run build && npx vitest run"]),
        (package("prettier --check . && vitest run"), ["npx vitest run"]),
        (
            package("npm run node && npm run dom", scripts={"node": "vitest run", "dom": "vitest run --dom"}),
            ["npm run node", "npm run dom"],
        ),
        (package("mocha", "jest"), ["npm test"]),
        (python("", **{"tox.ini": TOX}), ["python -m pytest --doctest-modules tests"]),
        (python("[dependency-groups]\nqa = ['pytest']", **{"uv.lock": ""}), ["uv run --frozen --group=qa pytest"]),
        ({"Shop.sln": "", "global.json": PLATFORM}, ["dotnet test --results-directory gate-out/trx --report-trx"]),
        ({"Shop.csproj": "<TestingPlatformDotnetTestSupport>true</"}, ["dotnet test -- --report-trx"]),
    ],
)
def test_the_projects_own_command_is_kept(project, files, commands):
    settings = init(project, files)
    assert ([suite["command"] for suite in settings["suites"]], "coverage" in settings) == (commands, False)


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (python("", **{".python-version": "3.12"}), "python-version-file: .python-version"),
        (python("requires-python = '>=3.11,<3.13'"), "python-version-file: pyproject.toml"),
        (python("", **{".github/workflows/ci.yml": "  python: ['3.9', '3.12', pypy3.13]"}), 'python-version: "3.12"'),
        (python("", **{"tox.ini": TOX}), "pip install -e . freezegun pytest"),
        (python("[tool.setuptools_scm]"), "fetch-depth: 0"),
        (package("jest") | {".tool-versions": "nodejs 22.1.0"}, "node-version-file: .tool-versions"),
        ({"go.mod": "", ".gitmodules": ""}, "submodules: recursive"),
        ({"go.mod": "go 1.24"}, "go-version-file: go.mod"),
        ({"go.mod": "go 1.12"}, "go-version: stable"),
        ({"pom.xml": "<maven.compiler.release>25</"}, 'java-version: "25"'),
        ({"Shop.csproj": "<TargetFrameworks>net8.0;net9.0</"}, 'dotnet-version: "9.0.x"'),
        ({"Shop.sln": "", "global.json": '{"sdk": {"version": "9.0.100"}}'}, "global-json-file: global.json"),
    ],
)
def test_the_workflow_sets_up_what_the_project_pins(project, files, line):
    init(project, files)
    assert line in project.read(WORKFLOW)


def test_source_is_either_measured_or_excluded(project):
    web = package("jest") | dict.fromkeys(("src/a.ts", "lib/a.cjs", "index.js", "jest.config.js", "scripts/a.js"), "")
    api = dict.fromkeys(("go.mod", "a.go", "a_windows.go", "_tools/a/main.go"), "")
    settings = init(project, api | {f"web/{path}": text for path, text in web.items()})
    assert re.findall(r"From=([\w.]+)", settings["suites"][0]["command"]) == ["index.js", "lib", "src"]
    assert settings["coverage"]["exclude"] == ["/web/scripts", "/_tools", "/**/*_windows.go"]


def test_every_branch_that_takes_pull_requests_saves_a_baseline(project):
    project.commit()
    for name in ("develop", "release/1.2", "fix-typo"):
        project.git("branch", name)
    init(project, PROJECTS["go"])
    assert 'branches: ["develop", "main", "release/[0-9]*"]' in project.read(WORKFLOW)


@pytest.mark.parametrize("arguments", [(), ("--action", "acme/gate")])
def test_the_placeholder_is_pointed_out(project, arguments):
    project.commit(PROJECTS["go"])
    assert ("is a placeholder" in project.gate("init", *arguments).stdout) == (not arguments)


def test_the_summary_links_to_the_report_that_the_workflow_uploads(project):
    init(project, {"package.json": '{"scripts": {"test": "true"}}'})
    upload = yaml.safe_load(project.read(WORKFLOW))["jobs"]["gate"]["steps"][-1]["with"]
    summary = project.action(env={"GITHUB_RUN_ID": "9"}).summary
    assert "(https://github.com/acme/shop/actions/runs/9#artifacts)" in summary
    assert (project.path / upload["path"]).is_file()


@pytest.mark.parametrize("tool", ["pytest-cov", "coverage"])
def test_patch_coverage_passes_on_the_first_day_and_blocks_untested_code(project, tool):
    files = {"cart.py": "RATE = 1\n", "old.py": "A = 1\nB = 2\n", ".coveragerc": "[report]\nfail_under = 100\n"}
    files |= {"requirements.txt": f"{tool}\n", "test_cart.py": pytest_file(test_rate="assert cart.RATE == 1")}
    assert init(project, files)["coverage"] == {"patch": 80}
    assert project.check("--run", "--base", "main").verdict == "PASS"
    project.write({"cart.py": "RATE = 2\n", "old.py": "A = 3\nB = 4\n"})
    assert project.check("--run", "--base", "main").codes("error") == ["new-failure", "patch-coverage"]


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
