"""One comment for each pull request and job, kept up to date. Gate never reads a verdict back from it."""

from gate.core.fingerprint import fingerprint
from gate.core.model import GateError, Report, Verdict
from gate.github.api.comments import pull_discussion
from gate.github.api.replies import Need
from gate.github.pulls import reviewed_pulls
from gate.github.remote import Remote
from gate.github.statements import Comment
from gate.publish import summary
from gate.publish.forge import markers

MAX_BYTES = 65_000  # GitHub refuses more than 65,536 characters
_WRITE = Need("write the comment", "pull-requests: write")


def publish(report: Report, remote: Remote, name: str) -> None:
    if remote.event.name == "merge_group":  # the pull request keeps the comment of its own run
        return
    github = remote.client
    numbers = reviewed_pulls(remote)
    if not (numbers or remote.has_landed):
        raise GateError("github-not-found", "no open pull request has this commit or branch")
    if len(numbers) != 1:
        return
    discussion = pull_discussion(github, numbers[0])
    # A slow run must not replace the comment of a later commit, nor a push that of the pull request that it merged.
    if discussion.head != remote.judged_commit:
        if remote.event.name:
            return
        raise GateError("head-not-checked-out", f"the head of #{numbers[0]} is not the commit that was judged")
    environment = remote.checkout.environment
    gate = (environment.workflow, environment.job, name, remote.checkout.name_of(remote.checkout.cwd))
    marker = f"<!-- gate:comment {fingerprint(*gate)} -->"

    def is_ours(comment: Comment) -> bool:
        return comment.ours and marker in comment.body.splitlines()[:2]

    def exists() -> bool:
        return any(map(is_ours, pull_discussion(github, numbers[0]).comments))

    body = _body(report, remote, marker)
    earlier = next(filter(is_ours, discussion.comments), None)
    if earlier is None:
        github.create(f"issues/{numbers[0]}/comments", _WRITE, {"body": body}, exists)
    elif earlier.body != body:
        github.update(f"issues/comments/{earlier.id}", _WRITE, {"body": body})


def _body(report: Report, remote: Remote, marker: str) -> str:
    run_url = remote.checkout.environment.run_url
    before, after = [marker], [f"<sub>[Open the run]({run_url})</sub>", ""] if run_url else []
    if remote.config.forge:
        after += markers(report)
        if word := "GATE_PASS" if report.verdict is Verdict.PASS else "GATE_FAILURE" if report.exit_code else "":
            pulls = " ".join(str(pull["number"]) for pull in report.extra.get("bundle", {}).get("pulls", ()))
            before.insert(0, f"<!-- FORGE:{word} -->")
            after.append(f"<!-- FORGE:{word}:TYPE=test-gate|BUNDLE={pulls} -->")
    room = MAX_BYTES - len("\n".join([*before, *after]).encode())
    return "\n".join([*before, "", summary.render(report, remote.checkout.environment, room), *after]).strip()
