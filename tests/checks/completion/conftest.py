import pytest

from support.evidence import copy_example


@pytest.fixture
def tree(project):
    """The passing example, with nothing of it committed."""
    project.commit({"README.md": "A shop\n"})
    copy_example(project, "completion")
    return project
