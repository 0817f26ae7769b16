"""Takes each surviving mutant as a gap: a test is accepted only if it passes on the code and fails on the mutant."""

from collections.abc import Sequence

from gate.checks.criteria.facts import Origin
from gate.checks.mutation.facts import Mutant
from gate.core import console
from gate.core.model import GateError
from gate.fill import verify
from gate.fill.agent import Agent
from gate.fill.tasks import Task
from gate.fill.workbench import RejectedError, Trial, Workbench

ORIGIN = Origin("mutants", "", ())
_GUIDANCE = "A planted bug that no test notices. The test must pass on the code as it is, and fail with this edit."


def survivors_of(mutants: Sequence[Mutant]) -> list[Mutant]:
    return [mutant for mutant in mutants if mutant.status in ("survived", "not_covered")]


def survivor_tasks(survivors: Sequence[Mutant]) -> list[Task]:
    return [
        Task(f"M-{number}", mutant.summary, f"{mutant.file}:{mutant.line}", guidance=_GUIDANCE)
        for number, mutant in enumerate(survivors, 1)
    ]


def fill_survivors(agent: Agent, survivors: Sequence[Mutant]) -> None:
    added, lines = list[str](), ["\nmutants:" + ("" if survivors else " nothing to do")]
    for task, mutant in zip(survivor_tasks(survivors), survivors, strict=True):
        try:
            if added and (earlier := _first_to_fail(added, mutant, agent.bench, agent.bench.accepted)):
                status, remark = "caught", earlier
            else:
                added.append(_add_test(agent, task, mutant))
                status, remark = "test-added", added[-1]
        except RejectedError as error:
            status, remark = "gap", f"not accepted: {error}"
        lines.append(f"  {task.id:8}{status:20}{task.where}: {remark}")
    console.write(console.inert("\n".join(lines)))


def _add_test(agent: Agent, task: Task, mutant: Mutant) -> str:
    bench, reference = agent.bench, agent.ask("implementer", task)["test"]
    edits, trial, tests = verify.try_edits(bench, reference)
    if any(test.outcome != "passed" for test in tests):
        raise RejectedError(f"`{reference}` fails on the code as it is")
    if not _first_to_fail([reference], mutant, bench, trial):
        raise RejectedError(trial.doubt or f"`{reference}` passes on the mutant too")
    bench.accept(edits, trial)
    return str(reference)


def _first_to_fail(references: Sequence[str], mutant: Mutant, bench: Workbench, trial: Trial) -> str:
    """Which of these tests, all of which pass in the trial, fails once the mutant is planted."""
    source = bench.checkout.content(mutant.file)
    try:
        planted = bench.with_file(trial, mutant.file, mutant.applied(source))
    except GateError as error:
        raise RejectedError(f"with the mutant, {error}") from error
    failed = {(label, failure.id) for label, run in planted.facts.results.items() for failure in run.failures}
    cited = ((reference, test) for reference in references for test in verify.cited_tests(reference, trial.facts))
    return next((reference for reference, test in cited if (test.label, test.id) in failed), "")
