"""What the config files of coverage tools leave out of their reports."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
lazy import configparser
lazy import tomllib

from gate.core.text import parse_json
from gate.repo.syntax.source import Source
lazy from gate.checks.coverage.formats.jvm_builds import gradle_exclusions, maven_exclusions

_INI = r"\.coveragerc|setup\.cfg|tox\.ini"
_TOML = r"pyproject\.toml|\.coveragerc\.toml|\.?tarpaulin\.toml"
_JSON = r"package\.json|\.(?:nyc|c8)rc(?:\.json)?|jest\.config\.json"
_SCRIPT = r"(?:jest|vite|vitest|nyc)(?:\.[\w-]+)*\.config\.[cm]?[jt]s"
_JVM = r"pom\.xml|.*\.gradle(?:\.kts)?"
# Each finds a setting and its value.
_PLAIN = {
    r"\.simplecov|(?:spec|rails|test)_helper\.rb": r"(?m)^[^#\n]*?\b(add_filter|nocov_token|skip_token)\b(.*)",
    r"\.?lcovrc|gcovr\.cfg": r"(?m)^(exclude[\w-]*+|omit_lines|lcov_excl_\w++) *+=(.*)",
    r".*\.runsettings": r"<(Exclude(?:ByFile|ByAttribute)?)>([^<]*+)",
}
_FILES = "|".join((_INI, _TOML, _JSON, _SCRIPT, _JVM, *_PLAIN))
_KEYS = (
    r"(?:.*[./:])?(?:coverage[.:])?(?:run|report)\.(?:omit|exclude_lines|exclude_also)|.*\.exclude-files"
    r"|(?:.*\.)?(?:coveragePathIgnorePatterns|(?:coverage|nyc|c8)\.(?:exclude|ignoreClassMethods|ignore-class-methods?))"
)
# The language whose lines a setting hides from a file that is still reported. The others leave out whole files.
_HIDES_LINES = {
    "javascript": r"ignoreClassMethods|ignore-class-methods?",
    "ruby": r"\w+_token",
    "c": r"exclude-(?:lines|function).*|omit_lines|lcov_excl_.*",
    "dotnet": r"ExcludeByAttribute",
}


class Exclusion(NamedTuple):
    setting: str
    value: str

    def pattern_in(self, language: str) -> str | None:
        """A regular expression for the source at which the hidden code starts, if the setting gives one."""
        if self.setting in ("exclude_lines", "exclude_also"):  # coverage.py's
            return self.value if language == "python" else None
        name = re.split(r"[/.$]", self.value.removesuffix(".class").removesuffix(".*"))[-1]
        if language != "jvm" or not re.fullmatch(r"\*?\w[\w*]*", name):
            return None
        lead = r"@(?:\w+\.)*" if self.setting == "annotatedBy" else r"\b(?:class|object|record|enum) +"
        return lead + name.replace("*", r"\w*") + r"\b"

    def hides_lines_of(self, language: str) -> bool:
        return language in _HIDES_LINES and re.fullmatch(_HIDES_LINES[language], self.setting) is not None


def is_tool_config(name: str) -> bool:
    return re.fullmatch(_FILES, name) is not None


def read_exclusions(name: str, source: Source) -> set[Exclusion]:
    """Raises ValueError or FormatError for a file that the tool could not read either."""
    if re.fullmatch(_JVM, name):
        found = maven_exclusions(source.text) if name == "pom.xml" else gradle_exclusions(source.without_comments())
        return set(map(Exclusion._make, found))
    for files, pattern in _PLAIN.items():
        if re.fullmatch(files, name):
            return {Exclusion(setting, value.strip()) for setting, value in re.findall(pattern, source.text)}
    own = ("nyc",) if re.match(r"\.?(?:nyc|c8)", name) else ()
    return {
        Exclusion(keys[-1], value)
        for keys, value in _settings(name, source)
        if re.fullmatch(_KEYS, ".".join((*own, *keys))) or (keys[-1:] == ("collectCoverageFrom",) and value[:1] == "!")
    }


def _settings(name: str, source: Source) -> Iterator[tuple[tuple[str, ...], str]]:
    if re.fullmatch(_SCRIPT, name):
        return iter(source.settings())
    if re.fullmatch(_JSON, name):
        return _strings(parse_json(source.text.encode()))
    if re.fullmatch(_TOML, name):
        return _strings(tomllib.loads(source.text))
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(source.text)
    except configparser.Error as error:
        raise ValueError(error) from error
    return _strings({title: {key: text.split("\n") for key, text in parser[title].items()} for title in parser})


def _strings(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        yield from (found for key, inner in value.items() for found in _strings(inner, (*keys, key)))
    elif isinstance(value, list):
        yield from (found for inner in value for found in _strings(inner, keys))
    elif isinstance(value, str) and value.strip():
        yield keys, value.strip()
