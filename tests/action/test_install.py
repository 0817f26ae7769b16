"""host/install.sh, on a runner whose pip is set up for the project's own packages."""

import subprocess

from support.project import ROOT


def test_the_projects_constraints_do_not_reach_gate(project, tmp_path):
    pins, output = tmp_path / "constraints.txt", tmp_path / "output"
    pins.write_text("httpx==0.1.0\n")
    runner = {"RUNNER_TEMP": str(tmp_path / "runner temp"), "GITHUB_OUTPUT": str(output)}
    pip = {"PIP_CONSTRAINT": str(pins), "PIP_REQUIREMENT": str(pins), "PIP_USER": "1", "PIP_NO_BINARY": ":all:"}
    subprocess.run(["bash", ROOT / "host/install.sh"], env=project.env | runner | pip, check=True)
    python = output.read_text().strip().removeprefix("python=")
    modules = "gate.pipeline, gate.github.api.client, jsonschema, markdown_it, regex, tree_sitter_typescript, yaml"
    subprocess.run([python, "-I", "-c", f"import {modules}"], check=True)
