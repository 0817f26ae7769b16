"""Compares a command's result with what its row expects."""

import re
from typing import Literal, NamedTuple

from gate.checks.stages.facts import Run
from gate.checks.stages.formats import shell
from gate.checks.stages.formats.expected import Clause, Expected
from gate.core.words import count, one_line, shorten
from gate.markdown.phrases import normalize

Status = Literal["FAIL", "NOT RUN", "UNDECIDED", "SKIPPED", "PASS"]
WORST_FIRST = ("FAIL", "NOT RUN", "UNDECIDED", "PASS")
_COULD_NOT_START = 126
_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?")
_ERROR = re.compile(
    r"no such file|not found|\berror\b|fatal|denied|cannot|can't|couldn't|invalid|usage:|unrecognized|unknown option"
    r"|traceback|is a directory|not a directory|unmatched|unterminated|没有那个文件",
    re.IGNORECASE,
)
_FAILURE_LINE = re.compile(r"(?:FAIL(?:ED)?|MISSING|ERROR|NOT)\b")
_COUNTING_COMMAND = re.compile(r"wc\b|(?:\w+ )?(?:[ef]?grep|rg) (?:.* )?(?:-[a-zA-Z]*c|--count)")
_MEASURES_ONE_FILE = re.compile(r"wc -l [\w./-]+")  # it prints the file's name after the number
# These exit with 0 even when they find nothing.
_LISTING_COMMAND = re.compile(r"(?:find|awk|sed|git (?:ls-files|ls-tree|log|tag|branch))\b")
_ECHOED_EXIT = re.compile(r'([^;]+); *echo "?\$\?"?')
_SEARCH = re.compile(r"(?:git )?(?:[ef]?grep|rg)\b(?!.* (?:-[a-zA-Z]*[cqABC]|--(?:count|quiet|\S*context)))")
_SILENT_COMMAND = re.compile(r"(?:test|\[)|(?:[ef]?grep|rg) (?:.* )?-[a-zA-Z]*q")
_TALLY = re.compile(r"(?:\d+|no) (?:match(?:es)?|lines?|files?|hits?)(?: found)?\W*", re.IGNORECASE)


class Result(NamedTuple):
    status: Status
    why: str = ""


_PASS = Result("PASS")


def actual(run: Run) -> str:
    output = run.stdout.strip()
    lines = output.count("\n") + 1
    shown = f"`{shorten(one_line(output), 80)}`" if output else "no output"
    length = f" ({lines:,} lines)" if lines > 1 else ""
    return "timed out" if run.timed_out else f"{shown}{length}, exit {run.exit_code}"


def compare(command: str, expected: Expected, run: Run) -> Result:
    if run.unset:
        return Result("UNDECIDED", f"its command reads `${run.unset[0]}`, which is not set")
    if run.timed_out:
        return Result("FAIL", "it ran past the timeout")
    exits = [clause for clause in expected.clauses if clause.kind == "exit"]
    if run.exit_code not in (0, 1) and not any(clause.accepts(run.exit_code) for clause in exits):
        if expected.names_error and run.exit_code < _COULD_NOT_START:
            return Result("UNDECIDED", f"it exited with {run.exit_code}, which may be what its expected value means")
        return _failed(f"it exited with {run.exit_code}", run)
    if not expected.clauses:
        is_verbatim = expected.verbatim and expected.verbatim == normalize(run.stdout).strip() and not run.exit_code
        return _PASS if is_verbatim else Result("UNDECIDED", "its expected value is not in a form that Gate reads")
    if exits and (echoed := _ECHOED_EXIT.fullmatch(command)) and re.fullmatch(r"(?s)(?:.*\n)?\d+\s*", run.stdout):
        printed, _, code = run.stdout.rstrip().rpartition("\n")
        command, run = echoed[1], run._replace(stdout=printed, exit_code=int(code))
    clauses = expected.clauses
    if {"exists", "count"} <= {clause.kind for clause in clauses}:  # the lines are the file's, and not the output's
        clauses = [clause._replace(unit=False) for clause in clauses]
    results = [_clause(command, clause, run, bool(exits)) for clause in clauses]
    worst = min(results, key=lambda result: WORST_FIRST.index(result.status))
    if worst.status == "FAIL" and expected.hedged:
        return Result("UNDECIDED", f"{worst.why}, but the comment on its expected value allows other results")
    return worst


def _failed(why: str, run: Run) -> Result:
    return Result("FAIL", f"{why}: {shorten(one_line(run.stderr), 160)}" if run.stderr.strip() else why)


def _clause(command: str, clause: Clause, run: Run, expects_exit_code: bool) -> Result:
    if clause.kind in ("exit", "success", "exists"):
        return _exit(command, clause, run)
    if clause.kind == "found":
        if not _is_search(command):
            return Result("UNDECIDED", "it does not say what must match")
        return _PASS if run.stdout.strip() else _failed("it found nothing", run)
    if clause.kind in ("count", "empty"):
        # A command that fails to search also finds nothing, which must not satisfy `0` or `empty`.
        wants_nothing = clause.kind == "empty" or clause.accepts(0)
        has_errors = any(line.strip() and "warning" not in line.lower() for line in run.stderr.splitlines())
        if (run.exit_code and has_errors and not expects_exit_code) or (wants_nothing and _ERROR.search(run.stderr)):
            return _failed("it reported an error", run)
    elif run.exit_code and not expects_exit_code:
        return _failed(f"it exited with {run.exit_code}", run)
    if clause.kind == "empty":
        # `grep -c` says "no matches" with a 0, and `grep -q` with its exit code alone.
        if (_is_silent(command) and not expects_exit_code) or run.stdout.strip() == "0":
            return Result("UNDECIDED", "its output does not show whether it found something")
        return Result("FAIL", "it printed something") if run.stdout.strip() or run.cut else _PASS
    if run.cut:
        return Result("UNDECIDED", "it printed more than Gate keeps")
    return _count(command, clause, run) if clause.kind == "count" else _text(clause, run)


def _exit(command: str, clause: Clause, run: Run) -> Result:
    if clause.kind != "exit" and not shell.is_simple(command):
        return Result("UNDECIDED", "with a pipe or `;`, its exit code covers only the last part")
    if not clause.accepts(run.exit_code):
        return _failed(f"it exited with {run.exit_code}", run)
    if shell.is_negated(command) and _ERROR.search(run.stderr):
        return _failed("it reported an error", run)
    if shell.hides_exit(command):
        return Result("UNDECIDED", "its last part succeeds whatever came before")
    if clause.kind == "exists" and _LISTING_COMMAND.match(command) and not run.stdout.strip():
        return Result("FAIL", "it found nothing")
    return _PASS


def _count(command: str, clause: Clause, run: Run) -> Result:
    lines = [line.strip() for line in run.stdout.split("\n") if line.strip()]
    if len(lines) == 1 and _MEASURES_ONE_FILE.fullmatch(command):
        lines = lines[0].split()[:1]
    if len(lines) == 1 and _NUMBER.fullmatch(lines[0]):
        return _PASS if clause.accepts(float(lines[0])) else Result("FAIL", f"it printed {lines[0]}")
    # The lines of `wc -l FILE` or of `grep -c` on several files are counts, and not things to count.
    only_numbers = lines and all(_NUMBER.fullmatch(line) or _TALLY.fullmatch(line) for line in lines)
    prints_counts = only_numbers or any(map(_COUNTING_COMMAND.match, shell.simple_commands(command)))
    counts_lines = (clause.unit and not _is_silent(command)) or (clause.op[0] == ">" and _is_search(command))
    if not counts_lines or prints_counts or (len(lines) == 1 and shell.has_fallback(command)):
        return Result("UNDECIDED", "its output is not one number")
    return _PASS if clause.accepts(len(lines)) else Result("FAIL", f"it printed {count(len(lines), 'line')}")


def _is_search(command: str) -> bool:
    """Return whether each line that it prints is one match."""
    return not re.search(r";|&&|\|\|", command) and _SEARCH.match(["", *shell.simple_commands(command)][-1]) is not None


def _is_silent(command: str) -> bool:
    return all(map(_SILENT_COMMAND.match, shell.simple_commands(command)))


def _text(clause: Clause, run: Run) -> Result:
    output = normalize(run.stdout)
    if clause.text not in output:
        return Result("FAIL", f"it did not print `{clause.text}`")
    if clause.kind == "contains":
        return _PASS
    lines = {line.strip() for line in output.split("\n")}
    if clause.text not in lines:
        return Result("UNDECIDED", f"`{clause.text}` is only part of a line that it printed")
    if bad := next((line for line in sorted(lines - {clause.text}) if _FAILURE_LINE.match(line)), None):
        return Result("UNDECIDED", f"it also printed `{shorten(bad, 60)}`")
    return _PASS
