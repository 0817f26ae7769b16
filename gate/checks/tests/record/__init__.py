"""Runs each suite that the change needs, or the shard of it that was asked for, and saves its state."""

import shutil
from typing import Any

from gate.checks.inputs import Inputs
from gate.checks.tests.gather.baseline import label_baselines
from gate.checks.tests.gather.recorded import definition
from gate.checks.tests.gather.suites import Job, selected_jobs
from gate.checks.tests.record.suite import Recording
from gate.config import Suite
from gate.core import console
from gate.core.fingerprint import digest_of
from gate.core.model import GateError
from gate.repo.freshness import snapshot
from gate.runner.adapters.adapter import Shard
from gate.runner.services import unchecked_services


def record(inputs: Inputs) -> None:
    jobs, absent = selected_jobs(inputs), inputs.checkout.commits.absent_head
    if jobs and inputs.documentation_only:
        console.log("gate: only documentation changed, so no suite runs")
        return
    if jobs and absent:
        cause = f"the checkout does not contain {absent[:7]}, so its tests would prove nothing"
        raise GateError("head-not-checked-out", cause, "Run the suites on `pull_request`.")
    for job in jobs:  # all at once, so that a killed run leaves no earlier result standing
        for name in job.replaces:
            shutil.rmtree(inputs.states.folder("suite", name), ignore_errors=True)
    # Every service is checked before any suite starts, so that a stopped one costs no waiting.
    bodies = [_with_services(job.suite) for job in jobs]
    for job, body in zip(jobs, bodies, strict=True):
        before, store = snapshot(inputs.checkout), inputs.states.folder("suite", job.name)
        try:
            if "fault" not in body:
                shard = _shard(inputs, job)
                body |= {"plan": digest_of(shard.seconds)} if shard else {}
                body |= Recording(inputs, job.suite, shard, store, body["unchecked_services"]).body()
        except GateError as error:
            body["fault"] = _fault(error)
        inputs.states.save("suite", job.name, definition(job.suite), before, body)


def _shard(inputs: Inputs, job: Job) -> Shard | None:
    if not job.shard:
        return None
    baseline = label_baselines(inputs, [suite.name for suite in inputs.config.suites]).get(job.suite.name)
    seconds = baseline.results.seconds_by_test() if baseline and baseline.results else {}
    return Shard(job.shard, job.suite.shards, seconds)


def _with_services(suite: Suite) -> dict[str, Any]:
    try:
        return {"unchecked_services": unchecked_services(suite)}
    except GateError as error:
        return {"fault": _fault(error)}


def _fault(error: GateError) -> dict[str, Any]:
    return {"code": error.code, "message": str(error), "fix": error.fix}
