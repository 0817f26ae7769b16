"""The spec-compliance table: every row must pass, and a code task needs a row that runs a test tool."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.checks.stages.facts import Run, StageFacts, finding, not_run, question, warning
from gate.checks.stages.formats import shell
from gate.checks.stages.formats.handoff import Handoff
from gate.checks.stages.formats.rows import SpecRow
from gate.checks.stages.judge.compare import WORST_FIRST, Result, actual, compare
from gate.checks.stages.judge.unread import why_unread
from gate.core import paths
from gate.core.model import Finding
from gate.core.words import shorten, some

_REWORD = (
    "To let Gate decide it, make the method one command in one code span that prints one value, and expect "
    '`≥ 1`, `0`, `exit 0`, `empty` or `contains "text"`.'
)
_RUNNER = re.compile(
    r"(?:(?:\w+=\S*|env|time|timeout \S+|npx|bunx|(?:uv|poetry|pipenv|hatch) run|(?:pnpm|npm|bundle) exec|yarn|pnpm"
    r"|\S*python[\d.]* -m) (?:-\S+ )*){0,5}(?:\S*/)?"
    r"(?:tsc|pytest|unittest|jest|vitest|mocha|playwright|eslint|biome|ruff|flake8|pylint|mypy|pyright|tox|nox|rspec"
    r"|phpunit|shellcheck|bats|node --test|(?:npm|pnpm|yarn|bun|deno|go|cargo|dotnet|make|just|mvnw?|gradlew?|next|vite"
    r"|swift|mix|\S*python[\d.]* \S*manage\.py)(?: \S+){0,4}?"
    r" (?:test|build|lint|check|typecheck|vet|clippy|verify))(?![\w./])"
)
_TABLE = """### 9.1 Spec Compliance Checklist
| # | Acceptance Criterion | Verification Method | Expected Evidence |
|---|---|---|---|
| AC1 | <criterion> | `<command>` | exit 0 |"""
_NOT_FOUND = 127


class JudgedRow(NamedTuple):
    row: SpecRow
    result: Result
    run: Run | None = None

    @property
    def actual(self) -> str:
        return actual(self.run) if self.run and not self.run.unset else ""


def judge_rows(facts: StageFacts, handoff: Handoff, rubric_passes: bool) -> list[JudgedRow]:
    return [_judge(facts, handoff, row, rubric_passes) for row in handoff.rows]


def _judge(facts: StageFacts, handoff: Handoff, row: SpecRow, rubric_passes: bool) -> JudgedRow:
    if row.before_work:
        return JudgedRow(row, Result("SKIPPED"))
    if row.by_rubric:
        return JudgedRow(row, Result("PASS") if rubric_passes else Result("FAIL", "the rubric is not passed"))
    if row.unfilled:
        return JudgedRow(row, Result("FAIL", "it is still the template's placeholder"))
    if not row.command:
        return JudgedRow(row, Result("UNDECIDED", row.problem))
    runs = facts.work.runs.get(row.command, ())
    judged = [JudgedRow(row, _compared(facts, handoff, row, run), run) for run in runs]
    absent = JudgedRow(row, Result("NOT RUN", facts.work.not_run or "it was not recorded"))
    return min(judged, key=lambda attempt: WORST_FIRST.index(attempt.result.status), default=absent)


def _compared(facts: StageFacts, handoff: Handoff, row: SpecRow, run: Run) -> Result:
    result = compare(row.command, row.expected, run)
    if result.status == "FAIL" and not run.timed_out and (why := why_unread(row, run, handoff, facts.work.top_names)):
        return Result("UNDECIDED", why)
    has_answered = run.exit_code in (0, 1) and not run.timed_out
    doubt = {"PASS": row.doubt_of_pass, "FAIL": row.doubt_of_failure}.get(result.status) if has_answered else ""
    return Result("UNDECIDED", doubt) if doubt else result


def row_findings(facts: StageFacts, handoff: Handoff, rows: Sequence[JudgedRow]) -> Iterator[Finding]:
    if all(judged.row.before_work for judged in rows):
        yield _no_rows(facts, handoff)
    for judged in rows:
        if judged.result.status != "PASS" and not judged.row.by_rubric:
            extra = {"command": judged.row.command, "expected": judged.row.expected_text, "actual": judged.actual}
            detail = shorten(judged.run.stdout + judged.run.stderr, 4_000) if judged.run else ""
            result = _row_finding(facts, handoff.name, judged)
            yield result._replace(extra={**result.extra, **extra}, detail=detail)
    if facts.work.lost_rows is None:
        message = "the base's rows are absent or cannot be read, so the change may have weakened them"
        yield warning("row-changed", facts.slug, message, "Compare the two tables.", handoff.name)
    for row in facts.work.lost_rows or ():
        message = (
            f"the change edits or removes row {row.id}: `{shorten(row.method, 240)}`, expecting `{row.expected_text}`"
        )
        yield warning(
            "row-changed", row.id, message, "Check that the row was wrong.", handoff.name, handoff.rows_line or 1
        )
    if moved := [row for row in handoff.rows if row.folder]:
        names = some([row.id for row in moved])
        message = f"the paths of {names} lead nowhere, so they were read from `{moved[0].folder}`"
        fix = "Check that the work belongs there, or start the paths in the folder that holds `.tad/`."
        yield warning("row-folder", facts.slug, message, fix, handoff.name, moved[0].line)
    yield from _test_row_findings(facts, handoff)


def _no_rows(facts: StageFacts, handoff: Handoff) -> Finding:
    message = "the spec-compliance table has no rows" if handoff.rows_line else "there is no spec-compliance table"
    message += " about the finished work" if handoff.rows else ""
    fix = "Add this to the handoff, with a row for each acceptance criterion."
    if facts.work.has_verification_report:
        message += ", so a person must go through `acceptance-verification-report.md`"
        return question("checklist", message, "To let Gate decide it, add the table.", handoff.name)
    item = "checklist" if handoff.has_checklist else ""  # a person can go through checks that Gate cannot run
    return finding(
        "no-spec-rows", facts.slug, message, fix, handoff.name, handoff.rows_line or 1, item=item, paste=_TABLE
    )


def _row_finding(facts: StageFacts, file: str, judged: JudgedRow) -> Finding:
    row, (status, why) = judged.row, judged.result
    command, expected = shorten(row.command, 240), row.expected_text or "(blank)"
    shown = f". Ran `{command}`, expected `{expected}`, got {judged.actual}" if judged.actual else ""
    if row.unfilled:
        return finding("unfilled", row.id, f"row {row.id}: {why}", "Fill the row in, or remove it.", file, row.line)
    if status == "NOT RUN":
        return not_run(row.id, f"row {row.id} was not run: {why}", facts.slug, file, row.line)._replace(cause=why)
    if status == "SKIPPED":
        message = f"row {row.id} is about the time before the work, so it was not run"
        fix = "If it must still hold after the work, make its type `post-impl-verifiable`."
        return warning("row-before-work", row.id, message, fix, file, row.line)
    if status == "UNDECIDED":
        message = f"row {row.id} cannot be decided: {why}{shown}"
        return question(row.id, message, _REWORD, file, row.line)._replace(cause=why)
    fix = "Finish the work, or correct the row if it asks for the wrong thing."
    if judged.run and "No such file" in judged.run.stderr:
        fix += " Paths start in the folder that holds `.tad/`."
    if facts.in_ci and judged.run and judged.run.exit_code == _NOT_FOUND:
        fix = "Install the command. The container action has none of your toolchain; `org/gate-action/host@v1` does."
    return finding("row-failed", row.id, f"row {row.id} fails: {why}{shown}", fix, file, row.line)


def is_code_task(facts: StageFacts, handoff: Handoff) -> bool:
    """A task that changes source is code, whatever its author calls it."""
    if handoff.declares_no_code:
        return any(map(paths.language, set(facts.work.changed) - facts.work.tests_and_docs))
    return handoff.declares_code or any(map(paths.language, [*facts.work.changed, *handoff.files]))


def _test_row_findings(facts: StageFacts, handoff: Handoff) -> Iterator[Finding]:
    builds = facts.work.has_toolchain or any(paths.language(path) in ("python", "javascript") for path in handoff.files)
    spans = (span[:2_000] for row in handoff.rows if not row.before_work for span in row.spans)
    commands = (part for span in spans for part in shell.simple_commands(span))
    if handoff.rows and builds and is_code_task(facts, handoff) and not any(map(_RUNNER.match, commands)):
        message = "this task changes code, and no row runs its tests, its build or a linter"
        fix = "Add a row whose method is, say, `pytest -q` and which expects `exit 0`."
        yield warning("no-test-row", facts.slug, message, fix, handoff.name, handoff.rows_line)
