"""What can be told about a suite from its shell command and its output."""

import posixpath
import re
from itertools import dropwhile

_PYTEST = r"(?:^|[\s;&|(/])py\.?test(?=$|[\s;&|)])"
_PYTEST_REPORT = r"--junit-?xml[= ]+['\"]?([^\s'\";&|)]+)"
_REPEATS = r"\b(?:for|while|until|xargs|parallel|tox|nox)\b|-exec\b|no:junitxml"
_RUNNERS = "pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|nextest|test|verify"
_RUNNER = rf"(?<![\w/.=-])(?:[\w./-]*/)?(?:{_RUNNERS})(?![\w/.=-])"
_HOUSEKEEPING = (
    r"\s*(?:$|[#})]|\w+=\S*\s*$|(?:cp|mv|rm|cd|echo|printf|cat|ls|touch|mkdir|sleep|true|exit|done|fi|coverage)\b)"
)
_FAIL_FAST = r"\s(?:--bail|--?fail-?fast)\b"
_WRAPPED = r"\b(?:docker|podman|kubectl|ssh|sudo|env -\w+|cd)\b|PYTEST_ADDOPTS=|\$"
_STOPPED = (
    r"stopping after \d+ failures|error: (?:doc)?test failed, to rerun pass(?![\s\S]*targets? failed)"  # pytest, cargo
)
_OUTSIDE_TESTS = r"(?m)^ +Errors +[1-9]\d* errors?$"  # Vitest's unhandled errors, which its reports leave out
_RUNS_AND_FAILURES = r"(\d+) (?:examples?|tests?|runs?)\b.*?(\d+) failures?|Tests run: (\d+), Failures: (\d+)"
_A_PASS = r"(?im)\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|pass(?:ed)?:? +[1-9]|^ok\s|^ *(?:--- )?PASS\b|\.\.\. ok$"
_NOT_INSTALLED = (
    r"(?m)^(?:\S*python[\d.]*(?:\.exe)?: (?:No module named|can't open file)|(?:ba)?sh: .*not found$"
    r"|make.*(?:Error 127$|No rule to make target)|error: no such (?:sub)?command"
    r"|npm (?:error|ERR!) (?:Missing script|could not determine executable)).*"
)


def is_plain_pytest(command: str) -> bool:
    """One call of pytest, which can be asked for a report. Several would each overwrite it."""
    calls = re.findall(_PYTEST, re.sub(r"\binstall\b[^;&|\n]*", "", command))
    return len(calls) == 1 and not re.search(_REPEATS, command)


def is_wrapped(command: str) -> bool:
    """Whether pytest may not hear a request for a report, or may write it somewhere that Gate cannot foresee."""
    return re.search(_WRAPPED, command) is not None


def own_pytest_report(command: str) -> str | None:
    """The report that a pytest command already names, from where the command starts."""
    named, moved = re.search(_PYTEST_REPORT, command), re.match(r"\s*cd ([\w./-]+) *[&;\n]", command)
    return named and posixpath.join(moved[1] if moved else "", named[1])


def may_stop_early(command: str, output: str) -> bool:
    """Whether a failed test keeps others from running: by fail-fast, or as a step that later ones wait for."""
    steps = re.split(r"&&|;|(?<!\\)\n", command)
    from_runner = list(dropwhile(lambda step: not re.search(_RUNNER, re.sub(r"\btest +-", "", step)), steps))
    has_later_step = any(not re.match(_HOUSEKEEPING, step) for step in from_runner[1:])
    return has_later_step or bool(re.search(_FAIL_FAST, command) or re.search(_STOPPED, output))


def missing_tool(output: str) -> str | None:
    """The line in which a wrapper, such as make or npm, says that there is nothing to run."""
    found = re.search(_NOT_INSTALLED, output[-1000:])
    return found and found[0]


def fails_outside_tests(output: str) -> bool:
    return re.search(_OUTSIDE_TESTS, output) is not None


def shows_a_pass(output: str) -> bool:
    """Whether the output of a run that wrote no report says that at least one test passed."""
    if ran := re.search(r"(?s)Ran (\d+) tests?.*FAILED \((.*?)\)", output):  # unittest
        return int(ran[1]) > sum(map(int, re.findall(r"\d+", ran[2])))
    if ran := re.search(_RUNS_AND_FAILURES, output):
        return int(ran[1] or ran[3]) > int(ran[2] or ran[4])
    return re.search(_A_PASS, output) is not None
