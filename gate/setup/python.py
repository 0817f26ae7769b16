"""A pytest suite, run through the project's own package manager with its own flags and test dependencies."""

import configparser
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from gate.runner.shell import steps_of
from gate.setup.folder import Folder, table
from gate.setup.stack import Stack, toolchain

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini", "conftest.py")
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = re.compile(r"(?:(?:tests?|dev)[-_/])?requirements(?:[-_/.](?:tests?|dev))?\.txt")
_REPORT = "gate-out/coverage.xml"


class _Manager(NamedTuple):
    install: str
    run: str  # comes before a program of the environment
    packages: str  # text that names the packages which it installs


def detect(folder: Folder) -> list[Stack]:
    has_tests = any(file.endswith(".py") and folder.checkout.layout.is_test(file) for file in folder.files)
    shallow_tests = any(re.fullmatch(r"(?:tests?/)?test_\w+\.py", file) for file in folder.files)
    if not (has_tests and (folder.has(*_MANIFESTS) or shallow_tests)):
        return []
    project = folder.toml("pyproject.toml")
    manager = _manager(folder, project)
    command, coverage = _command(folder, manager)
    # A range with no upper end would give whichever Python is newest.
    is_pinned = re.search("[<~]|==", str(table(project, "project").get("requires-python", "")))
    files = (".python-version", ".python-version-default")
    python = toolchain(folder, "python", files, "3.x", "pyproject.toml" if is_pinned else "")
    from_tags = re.search(r"[-_]scm|hatch-vcs|versioneer|dynamic-versioning", folder.text("pyproject.toml", "setup.py"))
    product, helpers = folder.sources("python")
    unmeasured = [*helpers, *(entry for entry in product if "src/" in product and entry != "src/")]
    stack = Stack("pytest", command, python, manager.install, coverage=coverage, unmeasured=unmeasured)
    return [stack._replace(needs_tags=bool(from_tags))]


def _manager(folder: Folder, project: Mapping[str, Any]) -> _Manager:
    extras, groups = table(project, "project", "optional-dependencies"), table(project, "dependency-groups")
    group, extra = _for_tests(groups), _for_tests(extras)
    packages = f"{_included(groups, group)} {extras.get(extra, '')}"
    if folder.has("uv.lock"):
        packages += str(table(project, "tool", "uv").get("dev-dependencies", ""))
        chosen = f" --group={group}" * (group not in ("", "dev")) + f" --extra={extra}" * bool(extra)
        return _Manager(f"pipx install uv && uv sync --frozen{chosen}", f"uv run --frozen{chosen} ", packages)
    if folder.has("poetry.lock") or (table(project, "tool", "poetry") and "project" not in project):
        own = table(project, "tool", "poetry", "group")
        group = _for_tests(own) or group
        packages += f"{own.get(group, '')} {table(project, 'tool', 'poetry', 'dev-dependencies')}"
        chosen = f" --with={group}" * bool(group) + f" --extras={extra}" * bool(extra)
        return _Manager(f"pipx install poetry && poetry install{chosen}", "poetry run ", packages)
    if folder.has("pdm.lock"):
        packages += str(table(project, "tool", "pdm", "dev-dependencies"))
        return _Manager("pipx install pdm && pdm install" + f" --group={extra}" * bool(extra), "pdm run ", packages)
    if folder.has("Pipfile.lock"):
        return _Manager("pipx install pipenv && pipenv sync --dev", "pipenv run ", folder.text("Pipfile"))
    return _pip(folder, project, extra, group, packages)


def _pip(folder: Folder, project: Mapping[str, Any], extra: str, group: str, packages: str) -> _Manager:
    arguments = []
    if "project" in project or "build-system" in project or folder.has("setup.py"):
        setup = folder.text("setup.cfg", "setup.py")
        in_setup = re.search(r"""(?ms)extras_require.*?^\s*["']?(tests?|testing|dev)["']? *[:=]""", setup)
        extra = extra or (in_setup[1] if in_setup else "")
        arguments += ["-e", f".[{extra}]" if extra else "."]
    arguments += ["--group", group] if group else []
    files = [file for file in sorted(folder.files) if _REQUIREMENTS.fullmatch(file)]
    arguments += [word for file in files for word in ("-r", file)]
    # tox's lines that depend on a factor or a substitution are for some of its environments only.
    listed = [line.split(" #")[0].strip() for line in _tox(folder, "deps") if not re.search(r"[:{]|^-|^$", line)]
    listed += table(project, "tool", "hatch", "envs", "test").get("dependencies", [])
    packages += f" {listed} {folder.text(*files)}"
    arguments += listed if _names(packages, "pytest") else [*listed, "pytest"]
    upgrade = "python -m pip install --upgrade pip && " if group else ""  # --group came with pip 25.1
    return _Manager(f"{upgrade}pip install {shlex.join(arguments)}", "", packages)


def _for_tests(groups: Mapping[str, Any]) -> str:
    """The group that holds pytest, else the one that is named for tests."""
    usual = [name for name in _TEST_GROUPS if name in groups]
    return next(iter([name for name in (*usual, *groups) if _names(_included(groups, name), "pytest")] + usual), "")


def _included(groups: Mapping[str, Any], name: str) -> str:
    """A group's text, with that of the groups which it includes."""
    text, others = str(groups.get(name, "")), {key: value for key, value in groups.items() if key != name}
    return text + "".join(_included(others, inner) for inner in re.findall(r"'include-group': '([^']+)'", text))


def _names(packages: str, package: str) -> bool:
    return re.search(rf"(?<![\w-]){package}(?![\w-])", packages) is not None


def _tox(folder: Folder, key: str) -> list[str]:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        settings.read_string(folder.text("tox.ini"))
    return settings.get("testenv", key, fallback="").replace("\\\n", " ").splitlines()


def _own_arguments(folder: Folder) -> Sequence[str]:
    """What tox or `make test` passes to pytest."""
    calls = "\n".join(line for line in _tox(folder, "commands") if not re.match(r"[\w!,{}-]+: ", line))
    calls = re.sub(r"\{posargs:?([^{}]*)}", r"\1", calls).replace("{toxinidir}", ".")
    steps = [step.texts for step in steps_of(f"{calls}\n{folder.make_recipe()}") if "pytest" in step.texts]
    words = next((words for words in steps if "install" not in words), ["pytest"])
    return list(_portable(words[words.index("pytest") + 1 :]))


def _portable(words: Sequence[str]) -> Iterator[str]:
    """Leave out each option that holds a variable, stops early, or asks for a report that Gate asks for itself."""
    options: list[list[str]] = []
    for word in words:
        if options and not word.startswith("-") and re.fullmatch(r"-\w|--[\w-]+", " ".join(options[-1])):
            options[-1].append(word)
        else:
            options.append([word])
    for option in options:
        if option[0] in ("-x", "--exitfirst"):
            yield from option[1:]
        elif not re.search(r"[${]|^--(?:cov|junit|maxfail)", " ".join(option)):
            yield from option


def _command(folder: Folder, manager: _Manager) -> tuple[str, str]:
    """The command, and the coverage report that it writes."""
    run, own = manager.run, "".join(f" {shlex.quote(word)}" for word in _own_arguments(folder))
    pytest = f"{run or 'python -m '}pytest{own}"
    settings = folder.text(".coveragerc", "pyproject.toml", "setup.cfg", "tox.ini")
    # Without a source, files that no test imports would be missing from the report.
    usual = "src" if folder.matching("src/**/*.py") else "."
    source = "" if re.search(r"(?m)^source(?:_pkgs|_dirs)? *=", settings) else usual
    # A project's own threshold may be for the runs of several Pythons together.
    if _names(manager.packages, "pytest-cov"):
        return f"{pytest} --cov{source and f'={source}'} --cov-report=xml:{_REPORT} --cov-fail-under=0", _REPORT
    if _names(manager.packages, "coverage") and not _names(manager.packages, "pytest-xdist"):
        measure = f"{run}coverage run -p{source and f' --source={source}'} -m pytest{own}"
        report = f"{run}coverage combine && {run}coverage xml -o {_REPORT} --fail-under=0"
        return f"{measure}; status=$?; {report}; exit $status", _REPORT
    return pytest, ""
