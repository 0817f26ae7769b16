"""A pull request under review, and its way into the queue and the branch."""

from support.fake_github.world import ago
from support.project import pull_request
from support.reports import junit

TESTS = {"tests": "junit.xml", "baseline": "none"}


class Review:
    """Pull request 7, whose head breaks test_total."""

    def __init__(self, project, github, config=None):
        self.project, self.github = project, github
        self.base = project.commit({"cart.py": "1\n", ".gitignore": "*.xml\n", **(config or {})})
        project.branch()
        self.head = project.commit({"cart.py": "2\n"})
        self.pull = github.pull(7, head=self.head)
        self.results(test_total="fail")

    def results(self, **outcomes):
        self.project.write({"junit.xml": junit(test_add="pass", **outcomes)})

    def judge(self, env=None, **inputs):
        payload = pull_request(self.base, self.head)
        return self.project.action(TESTS | inputs, "pull_request", payload, self.github.env | (env or {}))

    def push_again(self):
        self.head = self.pull.head = self.project.commit({"cart.py": "3\n"})

    def paste(self, run, reason="the tax service is down"):
        self.github.comment(7, run.finding("override-line")["paste"].replace("<reason>", reason))

    def squash(self):
        self.project.git("checkout", "--quiet", "--detach", self.base)
        return self.project.commit({"cart.py": "2\n"}, "Change the cart (#7)")

    def merge(self):
        self.pull.merge = self.squash()
        self.pull.commits.add(self.pull.merge)
        self.pull.merged_at, self.pull.state = ago(), "MERGED"

    def judge_push(self):
        return self.project.action(TESTS, "push", {"before": self.base, "ref": "refs/heads/main"}, self.github.env)

    def judge_queue(self, commit):
        group = {
            "base_sha": self.base,
            "head_sha": commit,
            "head_ref": f"refs/heads/gh-readonly-queue/main/pr-7-{self.base}",
        }
        return self.project.action(TESTS, "merge_group", {"merge_group": group}, self.github.env)
