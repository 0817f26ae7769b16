import socket
import time

import pytest

from gate.core.model import GateError
from gate.github.api.address import Address, locate
from gate.github.api.client import PATIENT, Client
from gate.github.api.pulls import READ_ISSUES, read_pulls
from support.fake_github import TOKEN, FakeGitHub


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def client(github, pauses, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    github.pull(7)
    return Client(Address(github.api_url, github.env["GITHUB_GRAPHQL_URL"], "acme/shop"), TOKEN, pauses.append)


def failure(action):
    with pytest.raises(GateError) as caught:
        action()
    return caught.value


PARTIAL = {
    "data": {"repository": {"k7": None}},
    "errors": [{"message": "Something went wrong", "path": ["repository"]}],
}
SETBACKS = {
    "502": {"status": 502, "body": b"<html>Bad gateway</html>"},
    "dropped connection": {},
    "cut-off reply": {"status": 200, "body": b'{"data": {', "headers": {"Content-Length": 500}},
    "a proxy's page": {"status": 200, "body": b"<html>Sign in</html>"},
    "partial data": {"status": 200, "body": PARTIAL},
}


@pytest.mark.parametrize("fault", SETBACKS.values(), ids=SETBACKS)
def test_a_setback_is_retried_with_growing_pauses_and_then_is_an_error(github, client, pauses, fault):
    github.fail(**fault, times=3)
    assert list(read_pulls(client, [7])) == [7]
    assert pauses == [0.25, 0.75, 2.25]
    github.fail(**fault)
    assert failure(lambda: read_pulls(client, [7])).code == "github-unavailable"


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        ({"status": 429, "headers": {"Retry-After": 7}}, 7),
        ({"status": 403, "headers": {"Retry-After": 7}}, 7),
        ({"status": 403, "body": {"message": "You have exceeded a secondary rate limit"}}, 60),
        ({"status": 403, "headers": {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}}, 1),
        ({"status": 200, "body": {"errors": [{"type": "RATE_LIMITED", "message": "Slow down"}]}}, 60),
    ],
)
def test_a_rate_limit_is_waited_out(github, client, pauses, fault, seconds):
    github.fail(**fault, times=1)
    assert list(read_pulls(client, [7])) == [7]
    assert pauses == [seconds]


def test_a_rate_limit_that_lasts_too_long_is_an_error_at_once(github, client, pauses):
    github.fail(status=403, headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000})
    assert "rate limit" in failure(lambda: read_pulls(client, [7])).message
    assert pauses == []


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [
        (401, "github-refused", "valid for this host"),
        (403, "github-refused", "`issues: read`"),
        (404, "github-not-found", "`issues: read`"),
        (410, "github-not-found", "deleted"),
    ],
)
def test_a_refusal_is_not_retried_and_names_its_cure(github, client, status, code, words):
    github.fail(status=status)
    error = failure(lambda: client.get("issues/1", READ_ISSUES))
    assert (error.code, len(github.requests)) == (code, 1)
    assert words in error.fix


def test_after_one_outage_optional_requests_are_not_sent_and_needed_ones_are(github, client):
    github.fail(status=503, times=3)
    with client.optional(affects_verdict=False):
        failure(lambda: read_pulls(client, [7]))
        failure(lambda: read_pulls(client, [7]))
    assert len(github.requests) == 3
    assert list(read_pulls(client, [7])) == [7]


def test_a_look_up_that_github_finds_too_slow_is_asked_in_smaller_parts(github, client):
    numbers = [github.pull(number).number for number in range(100, 150)]
    github.fail(status=502, times=4)
    assert list(read_pulls(client, numbers)) == numbers
    assert [one.text.count("pullRequest(") for one in github.requests] == [50, 50, 50, 50, 20, 20, 10]


def test_a_next_page_on_another_host_is_not_sent_the_token(github, client):
    github.fail(status=200, body=b"[]", headers={"Link": f'<{github.storage_url}/1>; rel="next"'})
    assert "another host" in failure(lambda: list(client.pages("issues", READ_ISSUES))).message
    assert github.downloads == []


def test_a_read_that_times_out_is_retried_and_a_write_is_not_sent_again(pauses, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("gate.github.api.client.PATIENT", PATIENT._replace(silence_seconds=0.01))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        client = Client(Address(url, url, "acme/shop"), TOKEN, pauses.append)
        assert failure(lambda: client.create("issues", READ_ISSUES, {}, list)).code == "github-unavailable"
        assert pauses == []
        assert failure(lambda: client.get("issues", READ_ISSUES)).code == "github-unavailable"
        assert len(pauses) == 3


def test_writes_past_the_first_few_are_a_second_apart(github, client, pauses):
    for number in range(7):
        client.create("labels", READ_ISSUES, {"name": f"label-{number}"} | {"color": "ffffff"}, list)
    assert pauses == [1, 1]


PUBLIC = ("https://api.github.com", "https://api.github.com/graphql", "acme/shop")


@pytest.mark.parametrize(
    ("host", "origin", "address"),
    [
        ("", "https://github.com/acme/shop", PUBLIC),
        ("", "https://user:secret@GitHub.com/acme/shop.git/", PUBLIC),
        ("", "git@github.com:acme/shop.git", PUBLIC),
        ("", "ssh://git@ssh.github.com:443/acme/shop.git", PUBLIC),
        ("github.com", "work:acme/shop", PUBLIC),
        (
            "git.example",
            "git@git.example:a/b.c.git",
            ("https://git.example/api/v3", "https://git.example/api/graphql", "a/b.c"),
        ),
        ("x.ghe.com", "https://x.ghe.com/a/b", ("https://api.x.ghe.com", "https://api.x.ghe.com/graphql", "a/b")),
    ],
)
def test_a_laptop_finds_its_github(host, origin, address):
    assert locate("", "", host, "", origin) == address


@pytest.mark.parametrize(
    "origin",
    [
        "",
        "/srv/acme/shop",
        "git@git.example:acme/shop",
        "https://github.com.example/a/b",
        "https://github.com@x.example/a/b",
    ],
)
def test_the_token_goes_to_no_host_that_was_not_set_for_it(origin):
    assert "GH_HOST" in failure(lambda: locate("", "", "", "acme/shop", origin)).fix


@pytest.mark.parametrize("repository", ["acme", "acme/..", "acme/shop/../x", "acme/shop?x"])
def test_a_repository_name_cannot_lead_elsewhere(repository):
    assert failure(lambda: locate("http://127.0.0.1", "", "", repository, "")).code == "github-unknown-repository"


def test_enterprise_server_from_a_laptop_with_gh_token_and_the_remotes_repository(project):
    project.commit()
    project.git("remote", "add", "origin", "git@git.example:acme/shop.git")
    project.write({"junit.xml": '<testsuite><testcase name="a"/></testsuite>'})
    with FakeGitHub(enterprise=True) as github:
        github.pull(12, "Closes #3, closes #4", merge="a" * 40)
        github.issue(3)
        env = {"GH_TOKEN": TOKEN, "GITHUB_API_URL": github.api_url, "no_proxy": "127.0.0.1"}
        run = project.check("--tests", "junit.xml", "--prs", "12", env=env)
    assert [issue["number"] for issue in run.report["bundle"]["issues"]] == [3]
    assert run.subjects("issue-not-found") == ["#4"]
