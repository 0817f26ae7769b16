import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support.fake_github import FakeGitHub  # noqa: E402
from support.fake_github.review import Review  # noqa: E402
from support.project import Project  # noqa: E402
from support.suites import Tally  # noqa: E402

settings.register_profile(
    "gate", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("gate")


@pytest.fixture
def project(tmp_path):
    """An empty git repository on the branch `main`."""
    return Project(tmp_path / "repo")


@pytest.fixture
def github(project):
    with FakeGitHub(project) as fake:
        yield fake


@pytest.fixture
def tally(tmp_path):
    return Tally(tmp_path)


@pytest.fixture
def review(project, github):
    return Review(project, github)
