"""Facts for the stage gates."""

from gate.checks.criteria.formats import extract_criteria
from gate.checks.evidence.files import Shelf
from gate.checks.stages.facts import Acceptance, Run, StageFacts, Work
from gate.checks.stages.gather import cited
from gate.checks.stages.gather.changes import gather_risks, spans, standing
from gate.checks.stages.gather.records import NO_TASK, commands_of, gather_attestations, recorded, rows_definition
from gate.checks.stages.gather.reviews import gather_reviews, gather_rubric
from gate.checks.stages.gather.task import Task, gather_task, papers, project_folder, requested_task, shelf_of, stage_of
from gate.checks.stages.judge.attestations import PHRASE
from gate.session import Session

_TOOLCHAIN = ("package.json", "tsconfig.json", "pyproject.toml")


def record(session: Session) -> None:
    # A job that runs one suite of a matrix leaves the rows to the job that asks for them.
    if stage_of(session) >= 3 and (session.options.stage or not session.options.suite):
        from gate.checks.stages.record import record_stage

        record_stage(session)


def chosen_task(session: Session, stage: int) -> Task | None:
    """Gate 1 comes before there is a handoff."""
    if stage == 1 and not requested_task(session) and not any(paper.active for paper in papers(session, "handoff")):
        return None
    return gather_task(session)


def gather(session: Session) -> StageFacts:
    stage = stage_of(session)
    task = chosen_task(session, stage)
    facts = StageFacts(stage, task.slug if task else NO_TASK, in_ci=session.environment.ci)
    if task:
        criteria = extract_criteria(task.page.document).criteria if stage in (1, 4) else ()
        facts = facts._replace(handoff=task.handoff, criteria=[criterion.text for criterion in criteria])
    if task and stage >= 3:
        shelf = shelf_of(session)
        acceptance = _acceptance(session, shelf, task) if stage == 4 else Acceptance()
        work = _work(session, shelf, task, acceptance)
        facts = facts._replace(
            report=task.report, report_name=session.name_of(task.report_path), work=work, acceptance=acceptance
        )
    if stage == 2:
        return facts
    attestations, rejected, unread = gather_attestations(session, task)
    facts = facts._replace(signoffs_unread=unread)
    return facts._replace(attestations=attestations, rejected=rejected, signoff_prefix=_signoff_prefix(session))


def _signoff_prefix(session: Session) -> str:
    if not (session.has_github and session.environment.ci):
        return ""
    from gate.github.signoffs import signoff_line

    return signoff_line(session, PHRASE, "")


def _acceptance(session: Session, shelf: Shelf, task: Task) -> Acceptance:
    return Acceptance(
        gather_reviews(session, shelf, task), cited.acceptance_knowledge(shelf, task), cited.feedback(shelf, task)
    )


def _work(session: Session, shelf: Shelf, task: Task, acceptance: Acceptance) -> Work:
    project, report = project_folder(session), task.report
    states, not_run = recorded(session, task.slug, rows_definition(session, task)) if commands_of(task) else ([], "")
    runs: dict[str, list[Run]] = {}
    for command, run in (entry for state in states for entry in state.body.get("rows", {}).items()):
        runs.setdefault(command, []).append(Run(**run))
    commits = {
        one.text: standing(session, one.text) for one in (report.commits if report else ()) if one.text != "NONE"
    }
    changes = spans(session, [commit for commit, found in commits.items() if found == "ancestor"])
    assessments = [report.knowledge, report.acceptance_knowledge, acceptance.knowledge] if report else []
    return Work(
        runs=runs,
        not_run=not_run,
        rubric=gather_rubric(session, shelf, task),
        changed=[path for span in changes for path in span.paths],
        has_toolchain=any((project / name).exists() for name in _TOOLCHAIN),
        has_next=(project / "NEXT.md").exists(),
        risks=gather_risks(session, changes),
        commits=commits,
        manifest=cited.manifest(shelf, task),
        owed=cited.owed(shelf, task),
        untracked_dirs=[
            folder for folder in task.handoff.front.texts("git_tracked_dirs") if not _tracks(session, folder)
        ],
        substitutes=cited.substitutes(shelf, task),
        entries=cited.entries(shelf, task, assessments),
    )


def _tracks(session: Session, folder: str) -> bool:
    inside = session.repo_path(session.path(str(project_folder(session) / folder.replace("\\", "/"))))
    return (
        any(inside == "." or f"{path}/".startswith(f"{inside}/") for path in session.listing.tracked)
        if inside
        else False
    )
