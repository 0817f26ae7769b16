"""Makes a repository, the reports of its base and head in every format, and the right answers."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

WORDS = "cart order refund coupon invoice stock parcel account session receipt price tax export search".split()  # noqa: SIM905
LINES_PER_FILE = 200
TESTS_PER_MODULE = 50
TESTS_PER_SHARD = 12_500


class Test(NamedTuple):
    module: str
    name: str
    outcome: str


def make_tests(random: Random, number: int) -> tuple[list[Test], list[Test], int]:
    """The base's tests, the head's, and how many fail only at the head."""
    base, head, broken = [], [], 0
    for index in range(number):
        module = f"tests.{WORDS[index // 5000 % len(WORDS)]}.test_module_{index // TESTS_PER_MODULE}"
        name = f"test_{'_'.join(random.sample(WORDS, 4))}_{index}" + random.choice(("", "", "[eur-True]"))
        before = random.choices(("passed", "skipped", "failed"), (975, 20, 5))[0]
        now = "failed" if before == "passed" and (index == 7 or random.random() < 0.002) else before
        broken += now != before
        base += [Test(module, name, before)] if now != "passed" or random.random() > 0.005 else []
        head += [Test(module, name, now)] if now != "passed" or random.random() > 0.002 else []
    return base, head, broken


def junit(tests: Sequence[Test]) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" tests="{len(tests)}">'
    trace = "".join(f"src/shop/part_0/file_{frame}.py:9: in call\n    return step(value)\n" for frame in range(6))
    bodies = {
        "failed": f'<failure message="assert 400 == 200">{trace}</failure>',
        "skipped": '<skipped message="slow"/>',
    }
    log = f"<system-out>{'INFO shop: handled a request for the cart page' * 8}</system-out>"
    for index, test in enumerate(tests):
        body = bodies.get(test.outcome, "") + (log if index % 20 == 0 else "")
        yield f'<testcase classname="{test.module}" name={quoteattr(test.name)} time="0.012"' + (
            f">{body}</testcase>" if body else "/>"
        )
    yield "</testsuite></testsuites>"


def other_formats(tests: Sequence[Test]) -> dict[str, Iterator[str]]:
    def rows(opening: str, row: str, closing: str, passed: str, failed: str, skipped: str) -> Iterator[str]:
        words = {"passed": passed, "failed": failed, "skipped": skipped}
        yield opening
        yield from (row.format(*test, word=words[test.outcome], n=number) for number, test in enumerate(tests, 1))
        yield closing

    event = '{{"Time":"2027-01-01T10:00:00Z","Action":"%s","Package":"shop","Test":"{1}"%s}}\n'
    go_row = event % ("run", "") + event % ("output", ',"Output":"=== RUN   {1}\\n"') + event % ("{word}", "")
    results = [{"ancestorTitles": [test.module], "title": test.name, "status": test.outcome} for test in tests]
    return {
        "trx": rows(
            "<TestRun><Results>",
            '<UnitTestResult testName="{0}.{1}" outcome="{word}"/>',
            "</Results></TestRun>",
            "Passed",
            "Failed",
            "NotExecuted",
        ),
        "nunit": rows(
            "<test-run><test-suite>",
            '<test-case classname="{0}" name="{1}" result="{word}"/>',
            "</test-suite></test-run>",
            "Passed",
            "Failed",
            "Skipped",
        ),
        "xunit": rows(
            "<assembly><collection>",
            '<test type="{0}" name="{1}" result="{word}"/>',
            "</collection></assembly>",
            "Pass",
            "Fail",
            "Skip",
        ),
        "go": rows("", go_row, '{"Action":"fail","Package":"shop"}\n', "pass", "fail", "skip"),
        "tap": rows(f"1..{len(tests)}\n", "{word} {n} - {1}\n", "", "ok", "not ok", "ok"),
        "jest": iter([json.dumps({"testResults": [{"name": "shop.test.js", "assertionResults": results}]})]),
        "ctrf": iter(
            [json.dumps({"results": {"tests": [{"name": one.name, "status": one.outcome} for one in tests]}})]
        ),
    }


def cobertura(hits: dict[str, dict[int, int]]) -> Iterator[str]:
    yield '<?xml version="1.0" ?>\n<coverage version="7.6">'
    yield "<sources><source>.</source></sources><packages><package><classes>\n"
    for path, lines in hits.items():
        yield f'\t\t\t\t<class name="{path.rpartition("/")[2]}" filename="{path}">\n'
        yield "\t\t\t\t\t<methods/>\n\t\t\t\t\t<lines>\n"
        for number, count in lines.items():
            branch = ' branch="true" condition-coverage="50% (1/2)"' if number % 11 == 0 else ""
            yield f'\t\t\t\t\t\t<line number="{number}" hits="{count}"{branch}/>\n'
        yield "\t\t\t\t\t</lines>\n\t\t\t\t</class>\n"
    yield "</classes></package></packages></coverage>\n"


def lcov(hits: dict[str, dict[int, int]]) -> Iterator[str]:
    for path, lines in hits.items():
        yield f"SF:{path}\n" + "".join(f"DA:{number},{count}\n" for number, count in lines.items()) + "end_of_record\n"


def save(path: Path, parts: Iterator[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(parts)


def make_repository(repo: Path, random: Random, files: int) -> tuple[dict[str, dict[int, int]], list[int]]:
    """The hits of every executable line, and of those that the change edits."""

    def commit(*command: str) -> None:
        for arguments in (command, ("add", "--all"), ("commit", "--quiet", "--message", "Step")):
            subprocess.run(
                ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", *arguments],
                cwd=repo,
                check=True,
            )

    def source(edited: range) -> Iterator[str]:
        lines = range(1, LINES_PER_FILE + 1)
        return (f"# note {at}\n" if at % 4 == 0 else f"value_{at} = step({at + (at in edited)})\n" for at in lines)

    paths = [f"src/shop/part_{index // 20}/file_{index}.py" for index in range(files)]
    hits = {path: {at: int(random.random() < 0.87) for at in range(1, LINES_PER_FILE + 1) if at % 4} for path in paths}
    for path in paths:
        save(repo / path, source(range(0)))
    commit("init", "--quiet", "--initial-branch=main")
    patch = []
    for path in random.sample(paths, max(1, files // 10)):
        edited = range(start := random.randrange(1, LINES_PER_FILE - 50), start + 50)
        save(repo / path, source(edited))
        patch += [count for at, count in hits[path].items() if at in edited]
    commit("checkout", "--quiet", "-b", "feature")
    return hits, patch


def make_workload(folder: Path, tests: int, lines: int, seed: int, every_format: bool) -> dict[str, float]:
    random = Random(seed)
    hits, patch = make_repository(folder / "repo", random, lines // LINES_PER_FILE)
    base, head, broken = make_tests(random, tests)
    for side, run in (("base", base), ("head", head)):
        shards = max(2, len(run) // TESTS_PER_SHARD)
        for shard in range(shards):
            save(
                folder / side / f"junit-{shard}.xml",
                junit(run[len(run) * shard // shards : len(run) * (shard + 1) // shards]),
            )
        save(folder / side / "whole.xml", junit(run))
    save(folder / "head/coverage.xml", cobertura(hits))
    if every_format:
        save(folder / "head/lcov.info", lcov(hits))
        for name, parts in other_formats(head).items():
            save(folder / f"head/{name}.report", parts)
        # Half are linked by their text, and half are gaps that need suggestions.
        linked = [f" [test: {test.name}]" if index % 2 else "" for index, test in enumerate(head[::50])]
        save(
            folder / "spec.md",
            iter(
                [
                    "## Acceptance criteria\n",
                    *(f"- The {' '.join(random.sample(WORDS, 5))} is shown{tag}\n" for tag in linked),
                ]
            ),
        )
    return {"total": len(head), "new_failures": broken, "patch_percent": 100 * sum(patch) / len(patch)}
