"""The completion gate's example tree."""

import json
import shutil

PLAN = "evidence/oracle-plan-reviews/20260301T090000Z/plan.md"
REVIEWS, AUDITS = "evidence/reviewer-consensus", "evidence/final-oracle-evidence-audit"


def sidecar(project):
    return json.loads(project.read("evidence/completion-gate/report.json"))


def gaps(run):
    """Each refusal's reason and file name."""
    found = run.findings(severity="error")
    assert (run.code, run.verdict) == ((1, "BLOCK") if found else (0, "PASS"))
    return sorted((one["code"], (one["file"] or "").rpartition("/")[2]) for one in found)


def reasons(run):
    return sorted({reason for reason, _ in gaps(run)})


def without_votes(project, settings=""):
    project.write({"gate.yml": f"completion:\n  reviewers: 0\n  quorum: 0\n{settings}"})
    for folder in (REVIEWS, AUDITS):
        shutil.rmtree(project.path / folder)
