import pytest

from support.fake_github.review import Review


@pytest.fixture
def review(project, github):
    return Review(project, github)
