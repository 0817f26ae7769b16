import pytest

from support.fake_github import FakeGitHub
from support.fake_github.review import Review


@pytest.fixture
def github(project):
    with FakeGitHub(project) as fake:
        yield fake


@pytest.fixture
def review(project, github):
    return Review(project, github)
