"""Times `gate check --run --mutate` on one change of a repository, beside each peer that is on PATH. Linux only.

mutation.py REPOSITORY BASE HEAD [--command CMD] [--source DIR] [--peers NAME ...] [--agree]

Each tool gets a fresh clone. The project's test dependencies must be installed already.
"""

import argparse
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

CORES = str(len(os.sched_getaffinity(0)))
GATE = [sys.executable, "-m", "gate", "check", "--run", "--mutate", "--format=json"]
# Each peer's command, and the pattern that finds its number of mutants.
PEERS = {
    "catchscore": ("catchscore --base {base} --jobs {cores} --max-mutants 10000", r"Injected (\d+)"),
    "irradiate": ("irradiate run {source} --diff {base} --workers {cores}", r"(\d+) mutants"),
    "fermut": ("fermut run {source} --tests tests --diff-only {base} --jobs {cores} --no-ty-filter", r"(\d+) mutants"),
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


def show(name: str, timing: Timing, mutants: int) -> None:
    rate = f"{mutants:5} mutants {mutants / timing.wall:6.1f} a second" if mutants else ""
    ending = "no answer" if timing.output is None else rate
    print(f"{name:12}{timing.wall:7.1f} s wall {timing.processor:7.1f} s processor  {ending}", flush=True)


def run_gate(name: str, given: argparse.Namespace, **variables: str) -> dict[tuple[str, int, str], str]:
    timing = run_in_clone([*GATE, f"--base={given.base}", "--config=../gate.yml"], given, **variables)
    report = json.loads(timing.output or "")
    check = report["checks"]["mutation"]
    show(name, timing, check["metrics"].get("mutants", 0))
    print(f"{'':12}{report['verdict']}: {check['metrics'] or report['reason']}")
    return {
        (f"{mutant['file']}:{mutant['line']}", mutant["start"], mutant["summary"]): mutant["status"]
        for mutant in check.get("mutants", ())
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("repository", "base", "head"):
        parser.add_argument(name)
    parser.add_argument("--command", default="python -m pytest -q")
    parser.add_argument("--prepare", default="", help="a command to run in each clone first")
    parser.add_argument("--source", default="src", help="the folder of the code, which some peers need")
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=list(PEERS))
    parser.add_argument("--limit", type=float, default=600, help="seconds for each tool")
    parser.add_argument("--most", type=int, default=200, help="`max_mutants`")
    parser.add_argument("--agree", action="store_true", help="compare each answer with the plain path's")
    given = parser.parse_args()
    show("bare suite", run_in_clone(["bash", "-c", given.command], given), 0)
    fast = run_gate("gate", given)
    for (place, _, summary), status in fast.items():
        if status == "survived":
            print(f"{'':12}{place}: {summary}")
    for name in filter(shutil.which, given.peers):
        command, pattern = PEERS[name]
        runner = "vitest" if "vitest" in given.command else "jest"
        command = command.format(**vars(given), cores=CORES, runner=runner, lines=changed_lines(given))
        timing = run_in_clone(command.split(), given)
        counts = re.findall(pattern, timing.output or "")
        show(name, timing, max(map(int, counts), default=0))
        if timing.output and not counts:
            print(timing.output[-500:])
    if not given.agree:
        return 0
    plain = run_gate("plain path", given, GATE_MUTATION_PLAIN="1")
    compared = [key for key in fast if plain.get(key, "not_run") != "not_run"]
    differing = [key for key in compared if (fast[key] == "caught") != (plain[key] == "caught")]
    for key in differing:
        print(f"{key[0]}: {key[2]}: {fast[key]}, and {plain[key]} on the plain path")
    print(f"{len(compared) - len(differing)} of {len(compared)} agree; the plain path left {len(fast) - len(compared)}")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
