"""Every option, declared once. The CLI and the action's inputs are both built from this table."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TextIO

from gate.core.model import GateError
from gate.core.words import suggest

CHECK_NAMES = ("tests", "integrity", "coverage", "mutation", "criteria", "stages", "completion")


class Option(NamedTuple):
    name: str
    kind: Literal["text", "list", "flag"]
    metavar: str
    help: str
    commands: tuple[str, ...] = ("check",)
    choices: tuple[str, ...] = ()

    @property
    def field(self) -> str:
        return self.name.replace("-", "_")


_RUN = ("check", "run")
_ALL = ("check", "run", "plan")

OPTIONS = (
    Option("tests", "list", "[LABEL=]GLOB", "Test reports of this commit. A label keeps platforms or packages apart."),
    Option("baseline", "list", "[LABEL=]GLOB", "Test reports of the base, a saved baseline, or `none`.", _RUN),
    Option("outcome", "text", "OUTCOME", "The test step's `outcome`, or its exit code."),
    Option("coverage", "list", "[LEVEL=]GLOB", "Coverage reports."),
    Option("tier", "text", "TIER", "Risk tier, which sets the coverage threshold."),
    Option("app-type", "text", "TYPE", "Kind of application, which sets the test levels that count."),
    Option("patch", "text", "PERCENT", "Least coverage of the changed lines."),
    Option(
        "criteria", "list", "GLOB|issues", "Criteria documents, or `issues` for those that the change closes.", _RUN
    ),
    Option("stage", "text", "1..4", "Stage gate to judge.", _RUN, ("1", "2", "3", "4")),
    Option("task", "text", "SLUG", "Which handoff, when several are active.", _RUN),
    Option("completion", "text", "DIR", "Evidence root of the completion gate."),
    Option("base", "text", "REF", "What to compare with. Default: from the event, else the default branch.", _ALL),
    Option("prs", "text", '"12 15"', "Pull requests that are shipping. Default: found from the commits.", _RUN),
    Option("config", "text", "FILE", "Config file. Default: gate.yml, .github/gate.yml or forge.yaml.", _ALL),
    Option("only", "list", "CHECK", "Judge only this check.", choices=CHECK_NAMES),
    Option("posture", "text", "POSTURE", "With `advisory`, a BLOCK exits 0.", choices=("blocking", "advisory")),
    Option("dry-run", "flag", "", "Exit 0 whatever the verdict."),
    Option("run", "flag", "", "First run the suites."),
    Option("suite", "list", "NAME", "Run only this suite, or one shard of it as `gate plan` names it.", ("run",)),
    Option("blame", "flag", "", "Bisect to the commit and pull request behind each new failure.", _RUN),
    Option("prove", "flag", "", "Run new and edited tests on the base's code, to see which fail there.", _RUN),
    Option("mutate", "flag", "", "Plant small bugs in the changed lines, to see whether the tests notice.", _RUN),
    Option("comment", "flag", "", "Keep one comment on the pull request up to date."),
    Option("file-issues", "flag", "", "File issues for new failures, persistent flakes and untested criteria."),
    Option("write-back", "flag", "", "Update tracked documents, such as review-tests.html."),
    Option(
        "name", "text", "NAME", "Tells a workflow's gates apart: each has its own comment and baseline artifact.", _RUN
    ),
    Option("out", "text", "DIR", "Output folder. Default: gate-out.", _ALL),
    Option("format", "text", "FORMAT", "What to print: text, json or markdown.", choices=("text", "json", "markdown")),
    Option("ci", "flag", "", "Behave as in GitHub Actions: annotations, summary and outputs.", _ALL),
)

_SWITCH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Options(NamedTuple):
    """The values that the user gave. Empty means not given."""

    tests: tuple[str, ...] = ()
    baseline: tuple[str, ...] = ()
    outcome: str = ""
    coverage: tuple[str, ...] = ()
    tier: str = ""
    app_type: str = ""
    patch: str = ""
    criteria: tuple[str, ...] = ()
    stage: str = ""
    task: str = ""
    completion: str = ""
    base: str = ""
    prs: str = ""
    config: str = ""
    only: tuple[str, ...] = ()
    posture: str = ""
    dry_run: bool = False
    run: bool = False
    suite: tuple[str, ...] = ()
    blame: bool = False
    prove: bool = False
    mutate: bool = False
    comment: bool = False
    file_issues: bool = False
    write_back: bool = False
    name: str = ""
    out: str = ""
    format: str = ""
    ci: bool = False

    @property
    def side_channel(self) -> TextIO:
        """Where annotations and markers go: JSON or Markdown must be alone on stdout, and the runner reads both."""
        return sys.stdout if self.format in ("", "text") else sys.stderr


def read_options(given: Mapping[str, Any]) -> tuple[Options, list[GateError]]:
    """Keep the good values and list the bad ones, so that a typo still ends in a report."""
    values, errors = {}, []
    for option in OPTIONS:
        if raw := given.get(option.field):
            try:
                values[option.field] = _value(option, raw)
            except GateError as error:
                errors.append(error)
    return Options(**values), errors


def _value(option: Option, raw: str | bool | Sequence[str]) -> Any:
    if isinstance(raw, bool):
        return raw
    if option.kind == "flag":
        return _SWITCH[choose(option.name, str(raw), tuple(_SWITCH))]
    if option.kind == "text":
        return choose(option.name, str(raw), option.choices)
    items = raw.splitlines() if isinstance(raw, str) else raw
    return tuple(choose(option.name, item, option.choices) for item in items if item.strip())


def choose(name: str, raw: str, choices: Sequence[str]) -> str:
    """The choice that `raw` spells, in any letter case; with no choices, any text."""
    text = raw.strip()
    if choices and text.lower() not in choices:
        raise GateError("bad-option", f"`{text}` is not a value of `{name}`", suggest(text, choices))
    return text.lower() if choices else text


def split_label(item: str) -> tuple[str, str]:
    """`LABEL=GLOB` as its two parts. An equals sign after a slash or a wildcard belongs to the glob."""
    label, found, pattern = item.partition("=")
    if found and not any(mark in label for mark in "/\\*?["):
        return label.strip(), pattern.strip()
    return "", item
