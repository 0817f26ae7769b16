"""Lists the mutants that no test caught, and holds the share that was caught against `min`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gate.checks.mutation.facts import STATUSES, Mutant, MutationFacts
from gate.core import paths
from gate.core.grouping import grouped
from gate.core.model import CheckResult, Finding
from gate.core.words import count, some

_SKIPS = {
    "red-suite": "not run, since the tests fail",
    "no-suite-needed": "the change touches no suite's paths",
    "no-mutants": "no changed line can be mutated",
}
_SHOWN_TESTS = 3
_PARAMETERS = re.compile(r"(?s)(::\w+)\[.*\]$")  # they can fill several lines
_SELDOM_TESTED = ("shell", "sql")


def judge(facts: MutationFacts) -> CheckResult:
    if facts.skip_reason:
        is_idle = facts.skip_reason == "no-mutants"
        return CheckResult("mutation", _SKIPS[facts.skip_reason], skip_reason=facts.skip_reason, is_idle=is_idle)
    tally, total = Counter(mutant.status for mutant in facts.mutants), len(facts.mutants)
    # Rounded down, so that a miss never reads as 100%.
    percent = 1000 * tally["caught"] // total / 10 if total else None
    findings = [*_missed(facts), *_not_run(facts.mutants), *_unsupported(facts.unsupported)]
    if facts.minimum is not None and 100 * tally["caught"] < facts.minimum * total:
        message = f"the tests catch {percent:g}% of {count(total, 'mutant')}, and {facts.minimum:g}% is required"
        fix = "Add assertions for the survivors, and tests for the lines that none reaches."
        findings.insert(0, Finding("mutation", "mutation-below-min", "error", "mutation", message, fix))
    was_tried = total > tally["not_run"]
    return CheckResult(
        "mutation",
        _headline(facts, {status: tally[status] for status in STATUSES}, percent),
        findings,
        skip_reason=None if was_tried else "no-mutants-run" if total else "no-mutants",
        metrics={"mutants": total, **{status: tally[status] for status in STATUSES}, "percent": percent},
        extra={"mutants": [_as_json(mutant) for mutant in facts.mutants], "unsupported": list(facts.unsupported)},
        is_idle=not (total or findings),
    )


def _headline(facts: MutationFacts, tally: dict[str, int], percent: float | None) -> str:
    caught, parts = tally.pop("caught"), []
    if facts.mutants:
        share = "" if facts.unsupported else f" ({percent:g}%)"
        parts.append(f"{caught:,} of {count(len(facts.mutants), 'mutant')} caught{share}")
    parts += [f"{number:,} {status.replace('_', ' ')}" for status, number in tally.items() if number]
    parts += [f"{facts.left_out:,} more left out by `max_mutants`"] if facts.left_out else []
    parts += [f"{count(len(facts.unsupported), 'file')} not mutated"] if facts.unsupported else []
    return ", ".join(parts) or _SKIPS["no-mutants"]


def _missed(facts: MutationFacts) -> Iterator[Finding]:
    unreached = set[tuple[str, int]]()
    for mutant in facts.mutants:
        if mutant.status == "survived":
            code, fix = "mutant-survived", "Add an assertion that the edit would break."
            message = f"{mutant.summary}, and {_witnesses(mutant)}"
        elif mutant.status == "not_covered" and (mutant.file, mutant.line) not in unreached:
            unreached.add((mutant.file, mutant.line))
            code, fix = "mutant-not-covered", "Add a test that runs it and checks the result."
            message = f"{mutant.summary}, and no test reaches it"
        else:
            continue
        message += f"; {mutant.note}" if mutant.note else ""
        place = f"{mutant.file}::{mutant.function}" if mutant.function else mutant.file
        # The terminal lists a group by its subjects alone.
        subject = f"{mutant.function or mutant.file}: {mutant.summary.replace('`', '')}"
        finding = Finding("mutation", code, "warning", subject, message, fix, mutant.file)
        before, after = mutant.excerpt(facts.sources[mutant.file])
        yield finding._replace(line=mutant.line, cause=place, review=facts.minimum is None, before=before, after=after)


def _witnesses(mutant: Mutant) -> str:
    if not mutant.tests:
        return "the suite still passed"
    names = (_PARAMETERS.sub(r"\1[…]", test) for test in mutant.tests)
    shown = list(dict.fromkeys(names))[:_SHOWN_TESTS]
    rest = mutant.tests_run - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "") + " still passed"


def _not_run(mutants: Sequence[Mutant]) -> Iterator[Finding]:
    for note, number in Counter(mutant.note for mutant in mutants if mutant.status == "not_run").items():
        message = f"{number:,} of {count(len(mutants), 'mutant')} not tried: {note}"
        fix = "Raise `mutation.timeout` if time ran out. Otherwise make the suite pass in a fresh checkout."
        yield Finding("mutation", "mutants-not-run", "warning", "mutation", message, fix, review=True)


def _unsupported(files: Sequence[str]) -> Iterator[Finding]:
    for language, alike in grouped((paths.language(file) or "", file) for file in files).items():
        message = f"Gate cannot mutate this {language} code: {some(alike)}"
        finding = Finding("mutation", "mutation-unsupported", "warning", language, message, "Read its tests.", alike[0])
        yield finding._replace(review=language not in _SELDOM_TESTED)


def _as_json(mutant: Mutant) -> dict[str, object]:
    return {key: value for key, value in mutant._asdict().items() if not key.startswith("linked")}
