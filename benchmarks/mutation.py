"""Times `gate check --run --mutate` on one change of a repository, beside each peer that is on PATH. Linux only.

mutation.py REPOSITORY BASE HEAD [--command CMD] [--source DIR] [--peers NAME ...] [--agree]

Each tool gets a fresh clone in each round. The project's test dependencies must be installed already.
"""

import argparse
import json
import os
import re
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

CORES = str(len(os.sched_getaffinity(0)))
GATE = [sys.executable, "-m", "gate", "check", "--run", "--mutate", "--format=json"]
# Each peer's command, and the pattern that finds its number of mutants.
PEERS = {
    "catchscore": ("catchscore --base {base} --jobs {cores} --max-mutants 10000", r"Injected (\d+)"),
    "irradiate": ("irradiate run {source} --tests-dir {tests} --diff {base} --workers {cores}", r"(\d+) mutants"),
    "fermut": (
        "fermut run {source} --tests {tests} --diff-only {base} --jobs {cores} --no-ty-filter",
        r"(\d+) mutants",
    ),
    "stryker": (
        "stryker run --testRunner {runner} --mutate {lines} --concurrency {cores} --reporters clear-text",
        r"with (\d+) mutant",
    ),
}


class Timing(NamedTuple):
    wall: float
    processor: float
    output: str | None  # None if it did not end


def timed(command: Sequence[str], folder: Path, env: Mapping[str, str], limit: float) -> Timing:
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    with tempfile.TemporaryFile("w+") as log:
        errors = None if command[0] == sys.executable else log
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=errors, start_new_session=True)
        try:
            process.wait(limit)
            log.seek(0)
            output = log.read()
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            output = None
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timing(time.monotonic() - started, sum(after[:2]) - sum(before[:2]), output)


def run_in_clone(command: Sequence[str], given: argparse.Namespace, **variables: str) -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", given.repository, clone], check=True)
        subprocess.run(["git", "-C", clone, "checkout", "--quiet", "--detach", given.head], check=True)
        if given.prepare:
            subprocess.run(given.prepare, shell=True, cwd=clone, check=True)
        limits = {"timeout": given.limit, "max_mutants": given.most}
        config = {"suites": [{"name": "unit", "command": given.command}], "mutation": limits}
        Path(scratch, "gate.yml").write_text(json.dumps(config))
        env = os.environ | {"PYTHONPATH": str(clone / "src"), **variables}
        return timed(command, clone, env, 2 * given.limit if command[0] == sys.executable else given.limit)


def changed_lines(given: argparse.Namespace) -> str:
    """As Stryker takes them."""
    diff = ["git", "-C", given.repository, "diff", "--unified=0", given.base, given.head, "--", given.source]
    ranges = []
    for part in subprocess.check_output(diff, text=True).split("\n+++ b/")[1:]:
        file = part.partition("\n")[0]
        for first, length in re.findall(r"(?m)^@@ \S+ \+(\d+),?(\d*)", part):
            if length != "0" and not re.search(r"\.(?:spec|test)\.", file):
                ranges.append(f"{file}:{first}-{int(first) + int(length or 1) - 1}")
    return ",".join(ranges)


def show(name: str, timings: Sequence[Timing], mutants: int) -> None:
    wall, processor = (statistics.median(timing[at] for timing in timings) for at in (0, 1))
    rate = f"{mutants:5} mutants {mutants / wall:6.1f} a second" if mutants else ""
    # catchscore ends at once when its coverage run sees none of the code.
    has_answer = timings[0].output is not None and "Tests caught 0 (0%)" not in timings[0].output
    ending = rate if has_answer else "no answer"
    print(f"{name:12}{wall:7.1f} s wall {processor:7.1f} s processor  {ending}", flush=True)


def answers(timing: Timing) -> dict[tuple[str, int, str], str]:
    mutants = json.loads(timing.output or "")["checks"].get("mutation", {}).get("mutants", ())
    return {(f"{each['file']}:{each['line']}", each["start"], each["summary"]): each["status"] for each in mutants}


def compare(fast: Mapping[tuple[str, int, str], str], plain: Mapping[tuple[str, int, str], str]) -> bool:
    compared = [key for key in fast if plain.get(key, "not_run") != "not_run"]
    differing = [key for key in compared if (fast[key] == "caught") != (plain[key] == "caught")]
    for key in differing:
        print(f"{key[0]}: {key[2]}: {fast[key]}, and {plain[key]} on the plain path")
    print(f"{len(compared) - len(differing)} of {len(compared)} agree; the plain path left {len(fast) - len(compared)}")
    return not differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("repository", "base", "head"):
        parser.add_argument(name)
    parser.add_argument("--command", default="python -m pytest -q")
    parser.add_argument("--prepare", default="", help="a command to run in each clone first")
    parser.add_argument("--source", default="src", help="the folder of the code, which some peers need")
    parser.add_argument("--tests", default="tests", help="and that of the tests")
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=list(PEERS))
    parser.add_argument("--limit", type=float, default=600, help="seconds for each tool")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--most", type=int, default=200, help="`max_mutants`")
    parser.add_argument("--agree", action="store_true", help="compare each answer with the plain path's")
    given = parser.parse_args()
    gate = [*GATE, f"--base={given.base}", "--config=../gate.yml"]
    commands = {"bare suite": ["bash", "-c", given.command], "gate": gate}
    fields = vars(given) | {"cores": CORES, "runner": "vitest" if "vitest" in given.command else "jest"}
    for name in filter(shutil.which, given.peers):
        commands[name] = PEERS[name][0].format(**fields, lines=changed_lines(given)).split()
    timings: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(given.rounds):
        for name, taken in timings.items():
            if not taken or taken[0].output is not None:
                taken.append(run_in_clone(commands[name], given))
    fast = answers(timings["gate"][0])
    for name, taken in timings.items():
        counts = re.findall(PEERS[name][1], taken[0].output or "") if name in PEERS else []
        show(name, taken, len(fast) if name == "gate" else max(map(int, counts), default=0))
        if name in PEERS and taken[0].output and not counts:
            print(taken[0].output[-500:])
    print(dict(Counter(fast.values())))
    for (place, _, summary), status in fast.items():
        if status == "survived":
            print(f"{'':12}{place}: {summary}")
    return given.agree and not compare(fast, answers(run_in_clone(gate, given, GATE_MUTATION_PLAIN="1")))


if __name__ == "__main__":
    sys.exit(main())
