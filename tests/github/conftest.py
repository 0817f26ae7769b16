import pytest

from support.fake_github import FakeGitHub


@pytest.fixture
def github(project):
    with FakeGitHub(project) as fake:
        yield fake
