"""Times whole processes: Gate through both front doors, beside junitparser and then diff-cover. Linux only.

run.py [small] [large] [huge] [--seed N] [--rounds N]
"""

import argparse
import compileall
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from workload import make_workload

SIZES = {"small": (200, 5_000), "large": (100_000, 500_000), "huge": (1_000_000, 5_000_000)}
BIN, HERE = Path(sys.executable).parent, Path(__file__).resolve().parent
FULL = {"tests": "../head/junit-*.xml", "baseline": "../base/junit-*.xml", "coverage": "../head/coverage.xml"}
POLICY = {"tier": "public-facing", "patch": "80", "base": "main"}
ENV = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "GH_"))}


class Job(NamedTuple):
    commands: Sequence[Sequence[str]]
    env: Mapping[str, str] = {}
    peer: str = ""  # the job to compare it with


def cli(options: Mapping[str, str], peer: str = "") -> Job:
    return Job([[str(BIN / "gate"), "check", *(f"--{name}={value}" for name, value in options.items())]], peer=peer)


def action(options: Mapping[str, str], folder: Path, peer: str = "") -> Job:
    files = {f"GITHUB_{name}": str(folder / name) for name in ("OUTPUT", "STEP_SUMMARY")}
    inputs = {f"INPUT_{name.upper()}": value for name, value in options.items()}
    return Job(
        [[sys.executable, "-I", str(HERE.parent / "entrypoint.py")]],
        {"GITHUB_ACTIONS": "true", **files, **inputs},
        peer,
    )


def jobs_for(size: str, folder: Path) -> dict[str, Job]:
    def junitparser(*sides: str) -> list[str]:
        return [
            sys.executable,
            str(HERE / "count_junit.py"),
            *(str(path) for side in sides for path in folder.glob(f"{side}/junit-*.xml")),
        ]

    def diff_cover(report: str) -> list[str]:
        return [str(BIN / "diff-cover"), f"../head/{report}", "--compare-branch=main", "--quiet"]

    whole = {"tests": "../head/whole.xml", "baseline": "../base/whole.xml"}
    if size == "huge":
        return {
            "full job, CLI": cli(FULL | POLICY),
            "full job, action": action(FULL | POLICY, folder),
            "full job, one report": cli(FULL | whole | POLICY),
        }
    head = {"tests": FULL["tests"]}
    jobs = {
        "peer": Job([junitparser("head", "base"), diff_cover("coverage.xml")]),
        "full job, CLI": cli(FULL | POLICY, "peer"),
        "full job, action": action(FULL | POLICY, folder, "peer"),
        "junitparser, head": Job([junitparser("head")]),
        "tests, head": cli(head, "junitparser, head"),
        "criteria": cli(head | {"criteria": "../spec.md"}, "tests, head"),
    }
    for report in ("coverage.xml", "lcov.info"):
        jobs[f"diff-cover, {report}"] = Job([diff_cover(report)])
        jobs[report] = cli({"coverage": f"../head/{report}"} | POLICY, f"diff-cover, {report}")
    return jobs | {path.stem: cli({"tests": str(path)}) for path in sorted(folder.glob("head/*.report"))}


def measure(job: Job, repo: Path) -> tuple[float, float]:
    """Seconds, and the MiB of the largest process."""
    started, peak = time.perf_counter(), 0
    for command in job.commands:
        process = subprocess.Popen(command, cwd=repo, env=ENV | job.env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"failed: {' '.join(command)}")
        peak = max(peak, usage.ru_maxrss)
    return time.perf_counter() - started, peak / 1024


def check_answers(repo: Path, expected: Mapping[str, float]) -> None:
    checks = json.loads((repo / "gate-out/report.json").read_text())["checks"]
    found = checks["tests"]["metrics"] | checks["coverage"]["metrics"]
    if wrong := [key for key, value in expected.items() if abs(found[key] - value) > 0.1]:
        sys.exit(f"wrong answers: {wrong}")


def bench(size: str, seed: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In another process: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            expected = pool.submit(make_workload, folder, *SIZES[size], seed, size != "huge").result()
        jobs = jobs_for(size, folder)
        samples: dict[str, list[tuple[float, float]]] = {job: [] for job in jobs}
        for _ in range(rounds + 1):  # in turns, so that a busy moment hits all alike; the first only warms caches
            for job in jobs:
                samples[job].append(measure(jobs[job], folder / "repo"))
                if job.startswith("full job"):
                    check_answers(folder / "repo", expected)
    seconds = {job: statistics.median(one[0] for one in taken[1:]) for job, taken in samples.items()}
    print(f"\n{size}: {SIZES[size][0]:,} tests, {SIZES[size][1]:,} lines, seed {seed}, median of {rounds}")
    for job, (_, _, peer) in jobs.items():
        ratio = f"  {seconds[peer] / seconds[job]:.2f}x the speed of: {peer}" if peer else ""
        print(f"  {job:26}{seconds[job]:7.3f} s {max(one[1] for one in samples[job]):5.0f} MiB{ratio}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--seed", type=int, default=random.randrange(10_000))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    compileall.compile_dir(HERE.parent / "gate", quiet=1)  # as installing it would
    for one in arguments.sizes:
        bench(one, arguments.seed, arguments.rounds)
