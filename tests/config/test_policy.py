"""Which config is in force, and when a suite counts as renamed."""

import json

import pytest

from support.reports import junit

STRICT = "suites: [{name: api, tests: api.xml}]\n"


@pytest.mark.parametrize(
    ("name", "args"), [("gate.yaml", ()), (".github/gate.yaml", ()), ("ci/strict.yml", ("--config", "ci/strict.yml"))]
)
def test_a_config_under_another_name_is_in_force(project, name, args):
    project.write({name: STRICT, "junit.xml": junit(test_a="pass")})
    assert project.check(*args).codes() == ["no-match"]


def test_a_broken_link_is_not_an_absent_config(project):
    project.write({"junit.xml": junit(test_a="pass")})
    (project.path / "gate.yml").symlink_to("moved.yml")
    assert project.check().codes() == ["unreadable-file"]


@pytest.mark.parametrize(
    ("before", "after", "removed"),
    [
        ({"api": {"command": "make check"}}, {"web": {"command": "make check"}}, []),
        ({"api": {"command": "make api"}}, {"web": {"command": "make web"}}, []),
        ({"api": {"command": "make api"}}, {"web": {"command": "make api"}}, []),
        ({"api": {"command": "make check"}}, {"web": {"command": "true"}}, ["api"]),
        ({"api": {"tests": "api.xml"}}, {"web": {"tests": "web.xml"}}, ["api"]),
        ({"api": {"command": "make", "working_dir": "api"}}, {"web": {"command": "make"}}, ["api"]),
        ({"api": {"command": "make"}, "web": {"command": "make"}}, {"web": {"command": "make"}}, ["api"]),
        ({"api": {"command": "make"}, "web": {"command": "make"}}, {"all": {"command": "make"}}, ["web"]),
    ],
)
def test_a_renamed_suite_is_a_new_one_with_the_same_folder_and_command_or_report(project, before, after, removed):
    def commit(suites):
        project.commit({"gate.yml": json.dumps({"suites": [{"name": name, **keys} for name, keys in suites.items()]})})

    commit(before)
    project.branch()
    commit(after)
    assert project.check("--base", "main").subjects("suite-removed") == removed
