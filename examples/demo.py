"""Runs pytest on two commits of examples/shop, lets Gate block the second, then repairs it until Gate passes it.

demo.py [FOLDER]    work in FOLDER and keep it, instead of in a temporary one
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SHOP = Path(__file__).parent / "shop"
GIT = ("git", "-c", "user.name=Demo", "-c", "user.email=demo@example.com", "-c", "commit.gpgsign=false")
CHECK = (
    *("check", "--base", "main", "--tests", "out/head.xml", "--baseline", "out/base.xml"),
    *("--coverage", "out/coverage.xml", "--criteria", "docs/features/coupons"),
)
# The demo is about its own little repository, not about the workflow run that it may be part of.
ENV = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "GH_", "GIT_"))}


def commit_and_test(folder: Path, message: str, report: str) -> None:
    for arguments in (("add", "--all"), ("commit", "--quiet", "--message", message)):
        subprocess.run([*GIT, *arguments], cwd=folder, env=ENV, check=True)
    options = ("-q", "--tb=short", f"--junitxml=out/{report}", "--cov=shop", "--cov-report=xml:out/coverage.xml")
    done = subprocess.run([sys.executable, "-B", "-m", "pytest", *options], cwd=folder, capture_output=True, text=True)
    print(f"\n# {message}: pytest says {done.stdout.splitlines()[-1]}")


def gate(folder: Path) -> int:
    print(f"\n$ gate {' '.join(CHECK)}\n", flush=True)
    return subprocess.run([sys.executable, "-m", "gate", *CHECK], cwd=folder, env=ENV).returncode


def replace(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text().replace(old, new))


def demo(folder: Path) -> bool:
    shutil.copytree(SHOP / "main", folder, dirs_exist_ok=True)
    (folder / ".gitignore").write_text("out/\n.coverage\n.hypothesis/\n")
    subprocess.run([*GIT, "init", "--quiet", "--initial-branch=main"], cwd=folder, env=ENV, check=True)
    commit_and_test(folder, "main, with one old failure", "base.xml")

    subprocess.run([*GIT, "checkout", "--quiet", "-b", "coupons"], cwd=folder, env=ENV, check=True)
    shutil.copytree(SHOP / "change", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    commit_and_test(folder, "Add coupons", "head.xml")
    blocked = gate(folder)

    replace(folder / "shop/cart.py", "> FREE", ">= FREE")
    replace(folder / "tests/test_coupons.py", "test_unknown", "test_coupons_ac2_unknown")
    commit_and_test(folder, "Restore free shipping from 50, and link the test", "head.xml")
    return (blocked, gate(folder)) == (1, 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if demo(Path(sys.argv[1] if sys.argv[1:] else temporary).resolve()) else 1)
