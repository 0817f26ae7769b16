"""Takes one feature's gaps through the four roles."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from gate.checks.criteria.facts import LinkedTest
from gate.checks.criteria.judge import Feature
from gate.checks.criteria.judge.findings import project_language
from gate.core import console
from gate.core.text import decode
from gate.core.words import one_line
from gate.fill import questions, verify
from gate.fill.agent import Agent
from gate.fill.tasks import Task, coverage_tasks, criteria_tasks, task_for
from gate.fill.workbench import RejectedError

_GAPS = ("gap", "testability")


class Outcome(NamedTuple):
    id: str
    remark: str
    fields: dict[str, Any]  # for its entry in the history; empty when nothing was established


def _claims(tasks: Sequence[Task], answers: Mapping[str, Any], findings: Sequence[str]) -> list[Task]:
    """The tasks without a linked test that got one of these findings, each with its answer as guidance."""
    return [
        task._replace(guidance=" ".join([answer["finding"], answer.get("test", "")]).strip() + f": {answer['reason']}")
        for task in tasks
        if not task.linked and isinstance(answer := answers[task.id], dict) and answer["finding"] in findings
    ]


def _after_challenge(claim: Mapping[str, Any], rebuttal: Any) -> Any:
    if not isinstance(rebuttal, dict) or rebuttal["finding"] == "gap":
        return rebuttal
    if rebuttal["finding"] == "covered" and rebuttal["test"] != claim["test"]:
        return RejectedError(f"the skeptic cites `{rebuttal['test']}` in place of `{claim['test']}`")
    return claim


class Workflow:
    def __init__(self, agent: Agent, feature: Feature) -> None:
        self.agent, self.bench, self.feature = agent, agent.bench, feature
        self.outcomes: dict[str, Outcome] = {}
        self.waiting: list[tuple[Task, Mapping[str, Any]]] = []

    def run(self) -> dict[str, Outcome]:
        style = project_language(self.bench.accepted.facts)
        # An open question is the user's to answer, not an agent's.
        open_items = (item for item in self.feature.items if item.status in questions.WAITING)
        self.waiting += [(task_for(item, style), item.recorded) for item in open_items]
        self._work(criteria_tasks(self.feature, style))
        self._work(coverage_tasks(self.feature, self.bench.accepted.facts.sweeps.get(self.feature.origin.history_path)))
        # Questions wait until the rest is done, so that they hold up only their own criteria.
        decisions = [(task, *questions.ask(task, entry)) for task, entry in self.waiting if questions.can_ask()]
        for task, choice, words in decisions:
            if choice == "test":
                self._attempt(task._replace(guidance=f"The user decided: {words}"), self._implement, False)
            elif choice == "decline":
                self._record(task, words, status="declined", note=words)
        return self.outcomes

    def _work(self, tasks: Sequence[Task]) -> None:
        answers = self.agent.ask_about_each("validator", tasks)
        for task_id, rebuttal in self.agent.ask_about_each("skeptic", _claims(tasks, answers, _GAPS)).items():
            answers[task_id] = self._after_skeptic(answers[task_id], rebuttal)
        # A link lasts, so a fresh skeptic challenges it, whichever role proposed it.
        links = [task for task in _claims(tasks, answers, ("covered",)) if self._could_link(task, answers[task.id])]
        for task_id, rebuttal in self.agent.ask_about_each("skeptic", links).items():
            answers[task_id] = _after_challenge(answers[task_id], rebuttal)
        for task in tasks:
            self._attempt(task, self._follow, answers[task.id])

    def _could_link(self, task: Task, answer: Mapping[str, Any]) -> bool:
        try:
            self._linkable(task, answer.get("test", ""))
        except RejectedError:  # `_follow` meets the same error and reports it
            return False
        return True

    def _after_skeptic(self, claim: Any, rebuttal: Any) -> Any:
        if isinstance(rebuttal, dict) and rebuttal["finding"] == "covered":
            try:
                self._passing(rebuttal["test"])
            except RejectedError as error:
                console.log(f"gate: {claim['id']}: the skeptic is overruled: {error}")
                return claim
        return claim if isinstance(rebuttal, dict) and rebuttal["finding"] == "upheld" else rebuttal

    def _attempt(self, task: Task, step: Callable[[Task, Any], None], argument: Any) -> None:
        try:
            step(task, argument)
        except RejectedError as error:
            self.outcomes[task.key] = Outcome(task.id, f"not accepted: {error}", {})

    def _record(self, task: Task, remark: str, grade: str = "reasoning-only", **fields: Any) -> None:
        cleared = {"computed": False, "decided": None, "finding": None, "note": None, "regression": False}
        self.outcomes[task.key] = Outcome(task.id, remark, {**cleared, "evidenceGrade": grade, **fields})
        if fields["status"] in questions.WAITING:
            self.waiting.append((task, fields))

    def _follow(self, task: Task, answer: Any) -> None:
        if isinstance(answer, RejectedError):
            raise answer
        finding, reason = answer["finding"], answer["reason"]
        if finding == "partial":
            self._record(task, reason, status="partial", note=reason)
        elif task.linked:
            return
        elif finding == "covered":
            self._record_covered(task, answer.get("test", ""))
        elif finding == "decision":
            self._record(task, reason, status="open-question", note=reason)
        elif finding == "disagreement":
            quotes = "\n".join(self._quoted(source) for source in answer["sources"])
            self._record(task, reason, status="doc-disagreement", note=reason, sourcesInConflict=quotes)
        elif finding in ("untestable", "testability"):
            self._probe(task._replace(guidance=reason), finding)
        else:
            self._implement(task._replace(guidance=f"{finding}: {reason}"), False)

    def _passing(self, reference: str) -> list[LinkedTest]:
        tests = verify.cited_tests(reference, self.bench.accepted.facts)
        if any(test.outcome != "passed" for test in tests):
            raise RejectedError(f"it cites `{reference}`, which fails")
        return tests

    def _linkable(self, task: Task, reference: str) -> list[LinkedTest]:
        tests = self._passing(reference)
        if task.function:
            raise RejectedError(f"it cites `{reference}`, but the coverage report shows those lines unrun")
        if any(item.id == task.id and item.status == "partial" for item in self.feature.items):
            raise RejectedError("it is partly tested, and only a new test can change that")
        return tests

    def _record_covered(self, task: Task, reference: str) -> None:
        tests = self._linkable(task, reference)
        hint = f"; add `Covers {self.feature.origin.name} {task.id}: {reference}` to the pull request"
        remark = tests[0].subject + (hint if self.feature.origin.issue else "")
        self._record(task, remark, "test-verified", status="covered", coveringTests=[reference], computedTests=[])

    def _quoted(self, source: dict[str, str]) -> str:
        file, quote, checkout = source["file"], one_line(source["quote"]), self.bench.checkout
        content = checkout.content(file) if file in checkout.files else b""
        if not quote or quote not in one_line(decode(content, "replace")):
            raise RejectedError(f"`{source['file']}` does not say what it quotes")
        return f"{source['file']}: “{source['quote']}”"

    def _probe(self, task: Task, claim: str) -> None:
        reply = self.agent.ask("prober", task)
        attempt = verify.try_edits(self.bench, reply["test"])
        if reply["reached"]:
            self._accept(task, attempt, "test-added")
            return
        test, failure = attempt.tests[0], attempt.failure
        if failure is None:
            raise RejectedError(f"it says that `{test.subject}` cannot get there, but that test passes")
        source = verify.probe_source(attempt.edits, test)
        if claim == "testability":
            self._implement(task._replace(guidance=f"Testability change allowed: {task.guidance}"), True)
        else:
            verify.check_probe_ran(self.bench.checkout, test, failure, source)
            remark = f"{test.subject} ran and failed ({failure.message}): {reply['reason']}"
            self._record(task, remark, "test-verified", status="untestable", reachAttempt=f"{remark}\n\n{source}")

    def _implement(self, task: Task, may_edit_source: bool) -> None:
        reply = self.agent.ask("implementer", task)
        attempt = verify.try_edits(self.bench, reply["test"], may_edit_source and bool(reply.get("source_change")))
        edits_source = not all(self.bench.layout.is_test(edit.path) for edit in attempt.edits)
        if edits_source and (attempt.trial.doubt or attempt.failure):
            raise RejectedError(attempt.trial.doubt or "it changed the source, and its test still fails")
        self._accept(task, attempt, "testability-change" if edits_source else "test-added")

    def _accept(self, task: Task, attempt: verify.Attempt, status: str) -> None:
        edits, trial, tests = attempt
        verify.check_target(task, self.feature.origin, self.bench.accepted.facts, attempt)
        self.bench.accept(edits, trial)
        added = tests[0].subject.replace("::", ":", 1)
        fields: dict[str, Any] = {"status": status, "testAdded": added}
        if task.function:
            fields["coveringTests"] = [added]
        remark = tests[0].subject + "".join(f"; wrote {edit.path}" for edit in edits if edit.path != tests[0].file)
        if failure := attempt.failure:
            fields |= {"status": "behavior-gap", "testRedReason": failure.detail or failure.message}
            remark += f" fails: {failure.message}"
        self._record(task, remark, "test-verified", **fields)
