"""scripts/release.py, with a real remote and a `docker` that only takes notes."""

import os
import subprocess
import sys

import pytest

from support.project import ROOT, Project

DIGEST = "sha256:" + "ab" * 32
DOCKER = '#!/bin/sh\necho "$* ${REGISTRY_TOKEN:-}" >> "$0.log"\n'
DOCKER += f'case "$*" in *inspect*) echo \'{{"digest": "{DIGEST}"}}\';; esac\n'


@pytest.fixture
def release(project, tmp_path):
    Project(tmp_path, init=False).write({"bin/docker": DOCKER})
    (tmp_path / "bin/docker").chmod(0o755)
    project.git("init", "--quiet", "--bare", str(tmp_path / "origin"))
    project.git("remote", "add", "origin", str(tmp_path / "origin"))
    project.commit({"action.yml": (ROOT / "action.yml").read_text()})
    env = {
        "GITHUB_SERVER_URL": "https://github.example",
        "GITHUB_REPOSITORY": "Acme/Gate",
        "GITHUB_ACTOR": "maintainer",
    }
    env |= {"REGISTRY_TOKEN": "secret", "PATH": f"{tmp_path / 'bin'}{os.pathsep}{project.env['PATH']}"}

    def run(version, changelog=None):
        project.git("checkout", "--quiet", "main")
        project.commit(
            {"gate/__init__.py": f'__version__ = "{version}"', "CHANGELOG.md": f"## {changelog or version}\n"}
        )
        steps = (["build", "arm64"], ["push", "arm64"], ["tag"])
        command = [sys.executable, str(ROOT / "scripts/release.py")]
        codes = [
            subprocess.run([*command, *step], cwd=project.path, env=project.env | env).returncode for step in steps
        ]
        project.git("fetch", "--quiet", "--tags", "--force")
        return codes

    return run


def test_tags_name_the_image_by_digest_and_main_still_builds(project, release, tmp_path):
    assert release("1.0.0") == release("1.1.0") == [0, 0, 0]
    assert project.git("rev-parse", "v1") == project.git("rev-parse", "v1.1.0") != project.git("rev-parse", "v1.0.0")
    assert project.git("show", "v1:action.yml").endswith(
        f"  image: docker://containers.github.example/acme/gate@{DIGEST}"
    )
    assert project.git("show", "main:action.yml").endswith("  image: Dockerfile")
    log = (tmp_path / "bin/docker.log").read_text()
    assert "gate:1.1.0-amd64 containers.github.example/acme/gate:1.1.0-arm64" in log
    assert "secret" not in log


def test_a_version_is_released_once_and_only_with_its_changelog(release):
    assert (release("1.0.0"), release("1.0.0"), release("1.1.0", changelog="1.0.0")) == ([0] * 3, [1] * 3, [1] * 3)


def test_a_release_without_an_image_builds_the_dockerfile(project, release, tmp_path):
    project.env["PREBUILT"] = "false"
    assert release("1.0.0") == [0, 0, 0]
    assert project.git("rev-parse", "v1") == project.git("rev-parse", "v1.0.0") == project.git("rev-parse", "main")
    assert [line.split()[0] for line in (tmp_path / "bin/docker.log").read_text().splitlines()] == ["build"]
