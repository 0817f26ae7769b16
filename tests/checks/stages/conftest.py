import pytest

from support.handoffs import Task


@pytest.fixture
def task(project):
    return Task(project)
