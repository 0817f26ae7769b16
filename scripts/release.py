"""The steps of .github/workflows/release.yml: `build ARCH`, `push ARCH`, then `tag`.

The tagged commit sits beside main and differs in one line: its action.yml names the image by digest. So users of a tag
pull the image, while main and forks still build the Dockerfile. With PREBUILT=false no image is published, and the tag
is main's own commit.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

ARCHITECTURES = ("amd64", "arm64")
BOT = ("-c", "user.name=github-actions[bot]", "-c", "user.email=41898282+github-actions[bot]@users.noreply.github.com")


def run(*command: str, stdin: str = "") -> str:
    env = {name: value for name, value in os.environ.items() if name != "REGISTRY_TOKEN"}
    return subprocess.run(command, input=stdin, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def version() -> str:
    found = re.search(r'__version__ = "(\d+\.\d+\.\d+)"', Path("gate/__init__.py").read_text())
    if not found or f"## {found[1]}\n" not in Path("CHANGELOG.md").read_text():
        sys.exit("gate/__init__.py needs a version of three numbers, and CHANGELOG.md a section for it")
    if run("git", "tag", "--list", f"v{found[1]}"):
        sys.exit(f"v{found[1]} is already released; raise the version in gate/__init__.py")
    return found[1]


def image() -> str:
    """The repository's own container registry, on github.com or on an enterprise server."""
    host = urlsplit(os.environ["GITHUB_SERVER_URL"]).netloc
    registry = "ghcr.io" if host == "github.com" else f"containers.{host}"
    return f"{registry}/{os.environ['GITHUB_REPOSITORY'].lower()}"


def log_in() -> None:
    registry, user = image().partition("/")[0], os.environ["GITHUB_ACTOR"]
    run("docker", "login", registry, "--username", user, "--password-stdin", stdin=os.environ["REGISTRY_TOKEN"])


def build(architecture: str) -> None:
    source = f"{os.environ['GITHUB_SERVER_URL']}/{os.environ['GITHUB_REPOSITORY']}"
    labels = [f"--label=org.opencontainers.image.{pair}" for pair in (f"source={source}", f"version={version()}")]
    run("docker", "build", f"--platform=linux/{architecture}", *labels, "--tag", "gate", ".")


def is_prebuilt() -> bool:
    return os.environ.get("PREBUILT") != "false"


def push(architecture: str) -> None:
    if not is_prebuilt():
        return
    name = f"{image()}:{version()}-{architecture}"
    log_in()
    run("docker", "tag", "gate", name)
    run("docker", "push", name)


def commit_pinned_image(number: str) -> None:
    name = f"{image()}:{number}"
    log_in()
    run("docker", "buildx", "imagetools", "create", "--tag", name, *(f"{name}-{one}" for one in ARCHITECTURES))
    digest = json.loads(run("docker", "buildx", "imagetools", "inspect", name, "--format", "{{json .Manifest}}"))[
        "digest"
    ]
    manifest = Path("action.yml")
    pinned, found = re.subn(r"(?m)^  image: Dockerfile$", f"  image: docker://{image()}@{digest}", manifest.read_text())
    if found != 1 or not re.fullmatch(r"sha256:[0-9a-f]{64}", digest):
        sys.exit(f"cannot pin action.yml to the digest {digest!r}")
    run("git", "checkout", "--quiet", "--detach")
    manifest.write_text(pinned)
    run("git", *BOT, "commit", "--quiet", "--message", f"Release {number}", "action.yml")


def tag() -> None:
    number = version()
    if is_prebuilt():
        commit_pinned_image(number)
    major = number.partition(".")[0]
    run("git", "push", "--quiet", "--atomic", "origin", f"HEAD:refs/tags/v{number}", f"+HEAD:refs/tags/v{major}")


if __name__ == "__main__":
    {"build": build, "push": push, "tag": tag}[sys.argv[1]](*sys.argv[2:])
