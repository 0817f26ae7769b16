"""A change to examples/shop hides a bug behind an edited test. pytest passes it; Gate blocks it until it is fixed.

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
CHECK = ("check", "--run", "--base", "main", "--criteria", "docs/features/coupons")
# The demo is about its own little repository, not about the workflow run that it may be part of.
ENV = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "GH_", "GIT_"))}
ENV["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{ENV['PATH']}"
ENV |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "pytest_cov.plugin"}  # others only slow it down
ENV["PYTHONDONTWRITEBYTECODE"] = "1"


def git(folder: Path, *arguments: str) -> None:
    subprocess.run([*GIT, *arguments], cwd=folder, env=ENV, check=True)


def commit(folder: Path, message: str) -> None:
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", message)


def run(folder: Path, program: str, *arguments: str) -> int:
    print(f"\n$ {program} {' '.join(arguments)}", flush=True)
    return subprocess.run([sys.executable, "-m", program, *arguments], cwd=folder, env=ENV).returncode


def demo(folder: Path) -> bool:
    shutil.copytree(SHOP / "main", folder, dirs_exist_ok=True)
    (folder / ".gitignore").write_text("out/\n.coverage\n")
    git(folder, "init", "--quiet", "--initial-branch=main")
    commit(folder, "Start the shop")

    print("# The change adds coupons. It also breaks free shipping at exactly 50, and edits the test that would tell.")
    git(folder, "checkout", "--quiet", "-b", "coupons")
    shutil.copytree(SHOP / "change", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    commit(folder, "Add coupons")
    green, blocked = run(folder, "pytest", "-q"), run(folder, "gate", *CHECK, "--out", "out/blocked")

    print("\n# Now the bug is fixed, and the test is as it was.")
    cart = folder / "shop/cart.py"
    cart.write_text(cart.read_text().replace("> FREE", ">= FREE"))
    git(folder, "checkout", "--quiet", "main", "--", "tests/test_cart.py")
    commit(folder, "Restore free shipping from 50")
    return (green, blocked, run(folder, "gate", *CHECK)) == (0, 1, 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if demo(Path(sys.argv[1] if sys.argv[1:] else temporary).resolve()) else 1)
