"""The repository as a whole: its generated files, its docs and its distribution."""

import re
import runpy
import subprocess
import sys
import sysconfig
import tomllib

import pytest
import yaml

from gate.core.codes import catalogue
from gate.core.options import OPTIONS, Options
from gate.publish.outputs import OUTPUTS
from support.project import ROOT, Project
from support.reports import junit

SOURCES = sorted((ROOT / "gate").rglob("*.py"))


def test_generated_files_are_current():
    generated = runpy.run_path(str(ROOT / "scripts/generate.py"))["generated"]()
    assert [name for name, text in generated.items() if (ROOT / name).read_text("utf-8") != text] == [], (
        "run `make generate`"
    )


def test_both_manifests_offer_every_option_and_output():
    container, host = (yaml.safe_load((ROOT / name).read_text("utf-8")) for name in ("action.yml", "host/action.yml"))
    assert container["inputs"] == host["inputs"]
    assert set(container["inputs"]) == {option.name for option in OPTIONS} | {"token", "working-directory", "command"}
    assert set(container["outputs"]) == set(host["outputs"]) == set(OUTPUTS)
    assert {option.field for option in OPTIONS} == set(Options._fields)


def test_every_explained_code_is_used_and_explained_once():
    source = "".join(path.read_text("utf-8") for path in SOURCES)
    assert [code for code in catalogue() if f'"{code}"' not in source and not code.startswith("gap-")] == []
    listed = [code for path in ROOT.glob("gate/**/codes.toml") for code in tomllib.loads(path.read_text("utf-8"))]
    assert len(listed) == len(catalogue())


def test_links_in_the_docs_and_in_messages_lead_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            file = page.parent / target if target else page
            titles = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8")) if anchor and file.is_file() else []
            if not file.exists() or (
                anchor and anchor not in (re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in titles)
            ):
                broken.append(f"{page.name}: {target}#{anchor}")
    cited = {name for path in SOURCES for name in re.findall(r"docs/[a-z-]+\.md", path.read_text("utf-8"))}
    assert broken + [name for name in cited if not (ROOT / name).exists()] == []


def test_a_small_run_loads_no_heavy_library(project):
    project.write({"junit.xml": junit(test_a="fail")})
    loaded = set(
        re.findall(r"\| +(\w+)\n", project.action({"tests": "junit.xml"}, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr)
    )
    assert "actions_toolkit" in loaded
    assert loaded.isdisjoint(
        {"click", "httpx", "jsonschema", "markdown_it", "yaml", "tree_sitter", "regex", "requests"}
    )


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_works_outside_the_checkout(project, tmp_path, source):
    copy = Project(tmp_path / "source")
    wanted = [*ROOT.glob("gate/**/*"), *ROOT.glob("schemas/*"), ROOT / "pyproject.toml", ROOT / "README.md"]
    copy.commit(
        {
            path.relative_to(ROOT).as_posix(): path.read_bytes()
            for path in wanted
            if path.is_file() and path.suffix != ".pyc"
        }
    )
    pip, flags = [sys.executable, "-m", "pip"], ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    package = f"git+{copy.path.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", *flags, "--wheel-dir", tmp_path, copy.path], check=True)
        package = next(tmp_path.glob("*.whl"))
    subprocess.run([*pip, "install", *flags, "--target", tmp_path / "installed", package], check=True)
    project.commit({"Cargo.toml": "", "spec.md": "## Acceptance criteria\n- Saved"})
    project.write({"junit.xml": junit(test_ac1="pass")})
    # -S keeps the editable install out of sight.
    gate = f"PYTHONPATH='{tmp_path / 'installed'}:{sysconfig.get_path('purelib')}' python -S -m gate"
    steps = (
        "init",
        "explain no-match",
        "check --tests junit.xml --criteria spec.md",
        "fill --print --criteria spec.md",
    )
    done = project.sh(" && ".join(f"{gate} {step}" for step in steps))
    assert (done.returncode, done.stderr, (project.path / "gate-out/report.html").exists()) == (0, "", True)
