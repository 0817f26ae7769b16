"""Facts for the stage gates."""

from gate.checks.criteria.formats import extract_criteria
from gate.checks.inputs import Inputs
from gate.checks.stages.facts import Acceptance, Run, StageFacts, Work
from gate.checks.stages.formats.knowledge import Knowledge
from gate.checks.stages.gather import cited
from gate.checks.stages.gather.changes import cited_commits, files_of_other_tasks, gather_risks, task_spans
from gate.checks.stages.gather.diff_rows import with_runnable_rows
from gate.checks.stages.gather.lost_rows import lost_rows
from gate.checks.stages.gather.records import NO_TASK, gather_attestations, recorded, rows_definition
from gate.checks.stages.gather.reviews import design_reviews, gather_reviews, gather_rubric
from gate.checks.stages.gather.task import Task, chosen_task, project_folder, stage_of
from gate.checks.stages.judge.attestations import PHRASE
from gate.github.remote import Remote
from gate.repo.checkout import Checkout
lazy from gate.github.signoffs import signoff_line

_TOOLCHAIN = ("package.json", "tsconfig.json", "pyproject.toml")


def gather(inputs: Inputs) -> StageFacts:
    stage = stage_of(inputs)
    task = chosen_task(inputs, stage)
    task = with_runnable_rows(inputs.checkout, task) if task and stage >= 3 else task
    facts = StageFacts(stage, task.slug if task else NO_TASK, in_ci=inputs.checkout.environment.ci)
    if task:
        criteria = extract_criteria(task.page.document).criteria if stage in (1, 4) else ()
        facts = facts._replace(handoff=task.handoff, criteria=[criterion.text for criterion in criteria])
    if task and stage >= 2:
        facts = facts._replace(design_reviews=design_reviews(task))
    if task and stage >= 3:
        knowledge = cited.acceptance_knowledge(task) if stage == 4 else None
        work, report_name = _work(inputs, task, knowledge), inputs.checkout.name_of(task.report_path)
        facts = facts._replace(report=task.report, report_name=report_name, work=work)
        if stage == 4:
            reviews = gather_reviews(inputs.checkout, task, work.changed)
            facts = facts._replace(acceptance=Acceptance(reviews, knowledge, cited.feedback(task)))
    if stage == 2:
        return facts
    attestations, rejected, unread = gather_attestations(inputs, task)
    prefix = _signoff_prefix(inputs.remote)
    return facts._replace(attestations=attestations, rejected=rejected, signoffs_unread=unread, signoff_prefix=prefix)


def _signoff_prefix(remote: Remote) -> str:
    if not (remote.is_available and remote.checkout.environment.ci):
        return ""
    return signoff_line(remote, PHRASE, "")


def _work(inputs: Inputs, task: Task, accepted: Knowledge | None) -> Work:
    checkout, report = inputs.checkout, task.report
    project, layout = project_folder(checkout), checkout.layout
    states, not_run = recorded(inputs.states, task.slug, rows_definition(checkout, task)) if task.commands else ([], "")
    runs: dict[str, list[Run]] = {}
    for command, run in (entry for state in states for entry in state.body.get("rows", {}).items()):
        runs.setdefault(command, []).append(Run(**run))
    changes = task_spans(checkout, task)
    theirs = files_of_other_tasks(checkout, task, changes)
    changed = [path for span in changes for path in span.paths if path not in theirs]
    assessments = [report.knowledge, report.acceptance_knowledge, accepted] if report else []
    named = [*changed, *task.handoff.files]
    required = cited.required_evidence(task)
    return Work(
        runs=runs,
        not_run=not_run,
        lost_rows=lost_rows(checkout, task),
        rubric=gather_rubric(inputs, task),
        changed=changed,
        of_other_tasks=theirs,
        tests_and_docs=frozenset(path for path in named if layout.is_test(path) or layout.is_documentation(path)),
        top_names=frozenset(path.name for path in project.iterdir()).union(*(path.split("/") for path in changed)),
        has_toolchain=any((project / name).exists() for name in _TOOLCHAIN),
        has_verification_report=cited.has_verification_report(task),
        has_next=(project / "NEXT.md").exists(),
        risks=gather_risks(checkout, task, changes),
        commits=cited_commits(checkout, task),
        # The start of a first commit is the empty tree, and nothing can lie before that.
        may_start_earlier=not checkout.commits.base
        and all(checkout.history.git.commit(span.start) for span in changes),
        manifest=cited.manifest(task, has_judge=bool(inputs.config.section("stages").get("judge"))),
        required_evidence=required,
        other_evidence=() if all(required.values()) else cited.other_evidence(task),
        untracked_dirs=[name for name in task.handoff.front.texts("git_tracked_dirs") if not _tracks(checkout, name)],
        substitutes=cited.substitutes(task),
        entries=cited.entries(task, assessments),
        journals=cited.journals(task),
    )


def _tracks(checkout: Checkout, folder: str) -> bool:
    inside = checkout.repo_path(checkout.path(str(project_folder(checkout) / folder.replace("\\", "/"))))
    tracked = checkout.listing.tracked if inside else ()
    return any(inside == "." or f"{path}/".startswith(f"{inside}/") for path in tracked)
