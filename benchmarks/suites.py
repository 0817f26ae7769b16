"""Times `gate check --run` beside the bare suite, on a green change and on one with a new failure.

suites.py REPOSITORY --command 'pytest -q' --bug FILE OLD NEW [--peer 'pytest -q --reruns 2']

It runs the repository's tests, in a clone, with whatever is installed here. Gate starts cold, with no baseline.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

GATE = f"{Path(sys.executable).with_name('gate')} check --run --base base"


def git(repo: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com")
    subprocess.run(["git", *identity, *arguments], cwd=repo, check=True, capture_output=True)


def prepare(options: argparse.Namespace, repo: Path) -> None:
    git(repo.parent, "clone", "--quiet", str(options.repository.resolve()), str(repo))
    if (modules := options.repository.resolve() / "node_modules").is_dir():
        (repo / "node_modules").symlink_to(modules)
        (repo / ".git/info/exclude").write_text("node_modules\n")
    (repo / "gate.yml").write_text(json.dumps({"suites": [{"name": "unit", "command": options.command}]}))
    git(repo, "add", "gate.yml")
    git(repo, "commit", "--message", "Add Gate")
    git(repo, "branch", "base")


def fastest(repo: Path, commands: Mapping[str, str], rounds: int, exit_code: int) -> dict[str, float]:
    samples: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds + 1):  # in turns; the first only warms the runner's own caches
        for name, command in commands.items():
            shutil.rmtree(repo / "gate-out", ignore_errors=True)
            started = time.perf_counter()
            done = subprocess.run(command, shell=True, cwd=repo, capture_output=True, text=True)
            samples[name].append(time.perf_counter() - started)
            if done.returncode != exit_code:
                sys.exit(f"{name} exited {done.returncode}, not {exit_code}:\n{done.stdout[-2000:]}")
    # Other work on the machine only ever adds time, and far more than the few percent that are at stake.
    return {name: min(taken[1:]) for name, taken in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--command", required=True, help="the suite's command")
    parser.add_argument("--bug", nargs=3, required=True, metavar=("FILE", "OLD", "NEW"), help="breaks one test")
    parser.add_argument("--peer", help="another command to time")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    commands = {"bare": options.command, "Gate": GATE} | ({"peer": options.peer} if options.peer else {})
    with tempfile.TemporaryDirectory() as scratch:
        prepare(options, repo := Path(scratch, "repo"))
        file, old, new = repo / options.bug[0], *options.bug[1:]
        source = file.read_text()
        for exit_code, (title, text) in enumerate([("green", source + "\n"), ("red", source.replace(old, new, 1))]):
            file.write_text(text)
            git(repo, "commit", "--all", "--message", title)
            seconds = fastest(repo, commands, options.rounds, exit_code)
            cells = (f"{name} {taken:.2f} s, {taken / seconds['bare']:.2f}x" for name, taken in seconds.items())
            print(f"{title:6}", "   ".join(cells), flush=True)


if __name__ == "__main__":
    main()
