"""Judges each of a repository's last commits against its parent, and counts verdicts and reviews.

replay.py REPOSITORY --command 'PYTHONPATH=src pytest' [--last 120] [--only COMMIT ...] [--keep FOLDER]

It runs the repository's tests, in a clone, with whatever is installed here.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def git(repo: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=repo, check=True, capture_output=True, text=True).stdout


def reports(options: argparse.Namespace, scratch: Path) -> Iterator[dict[str, Any]]:
    repo, config = scratch / "repo", scratch / "gate.yml"
    git(scratch, "clone", "--quiet", str(options.repository.resolve()), str(repo))
    config.write_text(json.dumps({"suites": [{"name": "unit", "command": options.command}]}))
    commits = git(repo, "rev-list", "--first-parent", "--min-parents=1", f"--max-count={options.last}", "HEAD").split()
    for commit in options.only or commits:
        git(repo, "checkout", "--quiet", "--force", commit)
        git(repo, "clean", "--quiet", "--force", "-dx")
        if options.prepare:
            subprocess.run(options.prepare, shell=True, cwd=repo, check=True)
        check = [options.gate, "check", "--run", f"--base={commit}^", f"--config={config}", "--format=json"]
        report = subprocess.run(check, cwd=repo, capture_output=True, text=True).stdout
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{commit[:10]}.json").write_text(report)
        yield json.loads(report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--command", required=True, help="the suite's command")
    parser.add_argument("--prepare", help="a command that makes ignored files after each checkout")
    parser.add_argument("--last", type=int, default=120)
    parser.add_argument("--only", nargs="+", metavar="COMMIT")
    parser.add_argument("--keep", type=Path, help="a folder for each commit's report")
    parser.add_argument("--gate", default=str(Path(sys.executable).with_name("gate")))
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for report in reports(parser.parse_args(), Path(scratch)):
            outcome = report["verdict"] + (" for review" if report["needs_review"] else "")
            codes = Counter(finding["code"] for finding in report["findings"] if finding["severity"] != "notice")
            counts[outcome] += 1
            print(report["commit"][:10], outcome, *(f"{code}:{number}" for code, number in codes.items()), flush=True)
    print(", ".join(f"{number} {outcome}" for outcome, number in counts.most_common()))


if __name__ == "__main__":
    main()
