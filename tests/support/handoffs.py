"""The stage gates' example task, committed on a branch."""

from support.evidence import append, commit_all, copy_example, edit
from support.project import Project

HANDOFF = ".tad/active/handoffs/HANDOFF-20260301-discount.md"
REPORT = ".tad/active/handoffs/COMPLETION-20260301-discount.md"
REVIEWS = ".tad/evidence/reviews"


class Task:
    def __init__(self, project: Project, base=None):
        self.project = project
        self.base = project.commit({"README.md": "A shop\n", **(base or {})})
        project.branch()
        copy_example(project, "stages")
        self.rows(("`echo 1`", "1"), ("`true || pytest; test -f discount.py`", "exit 0"))
        project.git("add", "--all", "--", ".", f":!{REVIEWS}")
        self.commit = project.commit()
        commit_all(project)  # the reviews come after the work
        self.report("[hash]", self.commit[:9])

    def handoff(self, old, new):
        edit(self.project, HANDOFF, old, new)

    def report(self, old, new):
        edit(self.project, REPORT, old, new)

    def add(self, name, text):
        append(self.project, name, text)

    def front(self, text):
        self.handoff("task_type: code\n", text + "\n")

    def rows(self, *rows):
        """Replace the table's rows, each a method and an expected value. They are AC1, AC2 and so on."""
        text = self.project.read(HANDOFF)
        start, end = text.index("|---|---|---|---|\n") + len("|---|---|---|---|\n"), text.index("\n## 11.")
        table = "".join(f"| AC{at} | It works | {row[0]} | {row[1]} |\n" for at, row in enumerate(rows, 1))
        self.project.write({HANDOFF: text[:start] + table + text[end:]})

    def judge(self, stage=3, *args, env=None):
        return self.check(stage, "--run", *args, env=env)

    def check(self, stage=3, *args, env=None):
        return self.project.check("--stage", str(stage), "--base", "main", *args, env=env)

    def attest(self, *items, stage=4, env=None):
        options = ("--stage", str(stage), "--base", "main", "--reason", "Tried it", "--by", "maintainer")
        return self.project.gate("attest", *items, *options, env=env)


def blocking(run):
    """What blocks, besides the acceptance that Gate 4 always asks for."""
    found = [(one["code"], one["subject"]) for one in run.findings(severity="error")]
    return sorted(one for one in found if one != ("undecided", "acceptance"))


def codes(run):
    return [code for code, _ in blocking(run)]


def statuses(run):
    return [item["status"] for item in run.report["checks"]["stages"]["items"]]
