"""Times the host action from an empty runner to its first verdict. Arguments: ROUNDS REVISION..."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]


def seconds(command: list[str], env: dict[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, env=env, check=True, capture_output=True)
    return time.perf_counter() - started


def one_job(revision: str, cache: Path) -> tuple[float, float]:
    """The install, and the first verdict, which compiles whatever the install did not."""
    with tempfile.TemporaryDirectory() as name:
        job = Path(name)
        for folder in ("action", "temp", "work"):
            (job / folder).mkdir()
        subprocess.run(
            ["tar", "-xC", job / "action"], input=subprocess.check_output(["git", "archive", revision], cwd=ROOT)
        )
        (job / "work/junit.xml").write_text('<testsuite><testcase name="a"/></testsuite>')
        (job / "work/gate.yml").write_text("posture: blocking\n")
        files = {"RUNNER_TEMP": "temp", "GITHUB_OUTPUT": "output", "GITHUB_WORKSPACE": "work"}
        env = os.environ | {key: str(job / path) for key, path in files.items()} | {"PIP_CACHE_DIR": str(cache)}
        install = seconds(["bash", str(job / "action/host/install.sh")], env)
        python = (job / "output").read_text().strip().removeprefix("python=")
        return install, seconds([python, "-I", str(job / "action/entrypoint.py")], env | {"INPUT_TESTS": "junit.xml"})


def main(rounds: int, revisions: list[str]) -> None:
    times = defaultdict(list)
    for _ in range(rounds):
        for revision in revisions:
            with tempfile.TemporaryDirectory() as cache:
                for state in ("cold", "warm"):
                    times[revision, state].append(one_job(revision, Path(cache)))
    for (revision, state), jobs in times.items():
        install, verdict = map(statistics.median, zip(*jobs, strict=True))
        print(f"{revision}, {state}: install {install:.2f} s, first verdict {verdict:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
