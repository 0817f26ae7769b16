"""The base's run in a repository that keeps a fixture in Git LFS."""

import pytest

from support.project import Project, pull_request
from support.suites import config, pytest_file
from support.tools import need

TESTS = pytest_file(test_rate="assert open('rate.bin').read() == '1'", test_old="assert False", test_add="pass")


@pytest.fixture
def judge(project, tmp_path):
    """Checks a change out as `lfs: true` does, on a runner whose git has the LFS filter for every repository."""
    need("git-lfs")
    project.env["GIT_CONFIG_GLOBAL"] = str(tmp_path / "gitconfig")
    project.git("lfs", "install")
    attributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n"
    files = {".gitattributes": attributes, "rate.bin": "1", "cart.py": "", "test_cart.py": TESTS}
    base = project.commit(files | {"gate.yml": config({"retries": 0})})

    def run(change, lfs=True, reachable=False):
        head = project.commit(change)
        clone = Project(tmp_path / "workspace", init=False)
        clone.env = project.env | ({} if lfs else {"GIT_LFS_SKIP_SMUDGE": "1"})
        clone.git("clone", "--quiet", project.path.as_uri(), ".")
        if not reachable:
            clone.git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
        return clone.action({"run": "true"}, "pull_request", pull_request(base, head))

    return run


def test_the_base_gets_its_files_from_the_checkouts_store(judge):
    run = judge({"cart.py": "open('rate.bin', 'w').write('2')\n"})
    assert run.subjects("new-failure") == ["test_cart.py::test_rate"]
    assert run.subjects("preexisting-failure") == ["test_cart.py::test_old"]


def test_a_file_that_the_change_replaces_is_downloaded(judge):
    assert judge({"rate.bin": "2"}, reachable=True).subjects("new-failure") == ["test_cart.py::test_rate"]


def test_a_pointer_never_makes_a_new_failure_look_old(judge):
    run = judge({"rate.bin": "2"})
    assert (run.verdict, run.findings("preexisting-failure")) == ("BLOCK", [])
    assert "Git LFS has not downloaded `rate.bin`" in run.findings("new-failure")[0]["fix"]


def test_a_checkout_of_pointers_is_compared_with_pointers(judge):
    assert judge({"cart.py": "RATE = 1\n"}, lfs=False).verdict == "PASS"
