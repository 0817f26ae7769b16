"""Facts for the stage gates."""

from gate.checks.criteria.formats import extract_criteria
from gate.checks.evidence.files import EvidenceFiles
from gate.checks.inputs import Inputs
from gate.checks.stages.facts import Acceptance, Run, StageFacts, Work
from gate.checks.stages.gather import cited
from gate.checks.stages.gather.changes import gather_risks, spans, standing
from gate.checks.stages.gather.records import NO_TASK, commands_of, gather_attestations, recorded, rows_definition
from gate.checks.stages.gather.reviews import gather_reviews, gather_rubric
from gate.checks.stages.gather.task import (
    Task,
    evidence_files,
    gather_task,
    papers,
    project_folder,
    requested_task,
    stage_of,
)
from gate.checks.stages.judge.attestations import PHRASE
from gate.github.remote import Remote
from gate.repo.checkout import Checkout

_TOOLCHAIN = ("package.json", "tsconfig.json", "pyproject.toml")


def chosen_task(inputs: Inputs, stage: int) -> Task | None:
    """Gate 1 comes before there is a handoff."""
    if (
        stage == 1
        and not requested_task(inputs.options, inputs.config)
        and not any(paper.active for paper in papers(inputs.checkout, inputs.reader, "handoff"))
    ):
        return None
    return gather_task(inputs)


def gather(inputs: Inputs) -> StageFacts:
    stage = stage_of(inputs.options, inputs.config)
    task = chosen_task(inputs, stage)
    facts = StageFacts(stage, task.slug if task else NO_TASK, in_ci=inputs.checkout.environment.ci)
    if task:
        criteria = extract_criteria(task.page.document).criteria if stage in (1, 4) else ()
        facts = facts._replace(handoff=task.handoff, criteria=[criterion.text for criterion in criteria])
    if task and stage >= 3:
        store = evidence_files(inputs.checkout, inputs.reader)
        acceptance = _acceptance(inputs.checkout, store, task) if stage == 4 else Acceptance()
        work = _work(inputs, store, task, acceptance)
        facts = facts._replace(
            report=task.report, report_name=inputs.checkout.name_of(task.report_path), work=work, acceptance=acceptance
        )
    if stage == 2:
        return facts
    attestations, rejected, unread = gather_attestations(inputs, task)
    facts = facts._replace(signoffs_unread=unread)
    return facts._replace(
        attestations=attestations, rejected=rejected, signoff_prefix=_signoff_prefix(inputs.checkout, inputs.remote)
    )


def _signoff_prefix(checkout: Checkout, remote: Remote) -> str:
    if not (remote.is_available and checkout.environment.ci):
        return ""
    from gate.github.signoffs import signoff_line

    return signoff_line(remote, PHRASE, "")


def _acceptance(checkout: Checkout, store: EvidenceFiles, task: Task) -> Acceptance:
    return Acceptance(
        gather_reviews(checkout, store, task), cited.acceptance_knowledge(store, task), cited.feedback(store, task)
    )


def _work(inputs: Inputs, store: EvidenceFiles, task: Task, acceptance: Acceptance) -> Work:
    project, report = project_folder(inputs.checkout), task.report
    states, not_run = (
        recorded(inputs.states, task.slug, rows_definition(inputs.checkout, task)) if commands_of(task) else ([], "")
    )
    runs: dict[str, list[Run]] = {}
    for command, run in (entry for state in states for entry in state.body.get("rows", {}).items()):
        runs.setdefault(command, []).append(Run(**run))
    commits = {
        one.text: standing(inputs.checkout, one.text)
        for one in (report.commits if report else ())
        if one.text != "NONE"
    }
    changes = spans(inputs.checkout, [commit for commit, found in commits.items() if found == "ancestor"])
    changed, layout = [path for span in changes for path in span.paths], inputs.checkout.layout
    assessments = [report.knowledge, report.acceptance_knowledge, acceptance.knowledge] if report else []
    return Work(
        runs=runs,
        not_run=not_run,
        rubric=gather_rubric(inputs, store, task),
        changed=changed,
        tests_and_docs=frozenset(
            path for path in (*changed, *task.handoff.files) if layout.is_test(path) or layout.is_documentation(path)
        ),
        has_toolchain=any((project / name).exists() for name in _TOOLCHAIN),
        has_next=(project / "NEXT.md").exists(),
        risks=gather_risks(inputs.checkout, inputs.reader, changes),
        commits=commits,
        manifest=cited.manifest(store, task, has_judge=bool(inputs.config.section("stages").get("judge"))),
        owed=cited.owed(store, task),
        untracked_dirs=[
            folder for folder in task.handoff.front.texts("git_tracked_dirs") if not _tracks(inputs.checkout, folder)
        ],
        substitutes=cited.substitutes(store, task),
        entries=cited.entries(store, task, assessments),
    )


def _tracks(checkout: Checkout, folder: str) -> bool:
    inside = checkout.repo_path(checkout.path(str(project_folder(checkout) / folder.replace("\\", "/"))))
    return (
        any(inside == "." or f"{path}/".startswith(f"{inside}/") for path in checkout.listing.tracked)
        if inside
        else False
    )
