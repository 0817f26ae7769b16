"""ForgeDock's forge.yaml, restated in gate.yml's keys. Keys that are not about the test gate are ignored."""

import posixpath
import re
from typing import Any

from gate.config import Config
from gate.core.text import FormatError, decode
from gate.core.words import suggest
from gate.core.yaml import KeyPath, YamlDocument, parse_yaml

OVERRIDE_PHRASE = "OVERRIDE: shipping with test failures —"
_CLUSTER_KEYS = {"cluster": "name", "command": "command", "working_dir": "working_dir"}
_OWN_KEYS = {
    "project": {"owner", "repo"},
    "branches": {"staging", "feature_pattern"},
    "verification": {"integration_tests", "test_gate", "test_services"},
}
_GATE_KEYS = {"posture": ("posture",), "override_phrase": ("override", "phrase")}


def is_forge(value: Any) -> bool:
    """Return whether the document has a key that only ForgeDock's has. Other tools use the file's name too."""
    sections = value if isinstance(value, dict) else {}
    return any(isinstance(sections.get(name), dict) and own & sections[name].keys() for name, own in _OWN_KEYS.items())


def is_foreign(data: bytes, name: str) -> bool:
    """Return whether this is another tool's forge.yaml, which is no config of Gate's."""
    if posixpath.basename(name) != "forge.yaml":
        return False
    text = decode(data, "replace")
    try:
        return not is_forge(parse_yaml(text).value)
    except FormatError:  # a broken file of ForgeDock's must be an error, and not be passed over
        return not re.search(rf"^(?:{'|'.join(_OWN_KEYS)}):", text, re.MULTILINE)


def translate_forge(document: YamlDocument, config: Config) -> tuple[YamlDocument, Config]:
    lines: dict[KeyPath, int] = {}
    services = _at(document, ("verification", "test_services"), dict)
    suites = []
    for index in range(len(_at(document, ("verification", "integration_tests"), list))):
        source = ("verification", "integration_tests", index)
        cluster = _at(document, source, dict)
        if not (cluster.get("cluster") and cluster.get("command")):
            raise FormatError("a test cluster needs `cluster` and `command`", document.lines.get(source))
        suite = {ours: cluster[theirs] for theirs, ours in _CLUSTER_KEYS.items() if cluster.get(theirs)}
        suites.append(suite | {"service": services.get(str(cluster["cluster"]))})
        lines |= {("suites", index, *key): document.lines[source] for key in [(), *zip(suite)]}

    gate = _at(document, ("verification", "test_gate"), dict)
    for key in gate:
        line = document.lines[("verification", "test_gate", key)]
        if key in _GATE_KEYS:
            lines[_GATE_KEYS[key]] = line
        elif (hint := suggest(key, _GATE_KEYS)).startswith("Did"):  # a typo here would silently change the policy
            raise FormatError(f"unknown key `{key}`. {hint}", line)
    value = {
        "suites": suites,
        "posture": gate.get("posture") or "blocking",
        "override": {"phrase": gate.get("override_phrase") or OVERRIDE_PHRASE},
        "criteria": {"from": ["issues"], "require": "suite"},
    }
    project = _at(document, ("project",), dict)
    repository = f"{project['owner']}/{project['repo']}" if project.get("owner") and project.get("repo") else None
    branches = {role: str(name) for role, name in _at(document, ("branches",), dict).items() if name}
    config = config._replace(default_branch=branches.get("default"), staging_branch=branches.get("staging"))
    return YamlDocument(value, lines), config._replace(repository=repository)


def _at(document: YamlDocument, path: KeyPath, kind: type) -> Any:
    value = document.value
    if path:
        parent = _at(document, path[:-1], list if isinstance(path[-1], int) else dict)
        value = parent[path[-1]] if isinstance(path[-1], int) else parent.get(path[-1])
    if value is not None and not isinstance(value, kind):
        wanted = "a list" if kind is list else "a mapping"
        raise FormatError(f"`{'.'.join(map(str, path)) or 'the config'}` must be {wanted}", document.lines.get(path))
    return value or kind()
