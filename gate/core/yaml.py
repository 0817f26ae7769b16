"""YAML with the line of every value, and without the ways a small file can exhaust a machine."""

from typing import Any, NamedTuple

import yaml

from gate.core.text import FormatError

MAX_DEPTH = 50
MAX_VALUES = 100_000
_MERGE = "tag:yaml.org,2002:merge"
_TIMESTAMP = "tag:yaml.org,2002:timestamp"

KeyPath = tuple[str | int, ...]


class YamlDocument(NamedTuple):
    value: Any  # keys and dates stay text
    lines: dict[KeyPath, int]


def parse_yaml(text: str) -> YamlDocument:
    lines: dict[KeyPath, int] = {}
    try:
        loader = yaml.SafeLoader(text)
        root = loader.get_single_node()
        return YamlDocument(_Builder(loader, lines).build(root, ()) if root else None, lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise FormatError(f"invalid YAML ({error.problem})", line) from error
    except (yaml.YAMLError, ValueError) as error:
        raise FormatError(f"invalid YAML ({str(error).splitlines()[0]})") from error
    except RecursionError as error:
        raise _too_deep() from error


def _too_deep() -> FormatError:
    return FormatError(f"nested deeper than the limit of {MAX_DEPTH} levels")


class _Builder:
    def __init__(self, loader: yaml.SafeLoader, lines: dict[KeyPath, int]) -> None:
        self.loader, self.lines, self.built = loader, lines, 0

    def build(self, node: yaml.Node, path: KeyPath, merges: int = 0) -> Any:
        self.built += 1
        if self.built > MAX_VALUES:
            raise FormatError(f"holds more than the limit of {MAX_VALUES:,} values once aliases are expanded")
        if len(path) + merges > MAX_DEPTH:
            raise _too_deep()
        self.lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, (*path, index), merges) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path, merges)
        return node.value if node.tag == _TIMESTAMP else self.loader.construct_object(node)

    def _mapping(self, node: yaml.MappingNode, path: KeyPath, merges: int) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if key.tag == _MERGE:
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(source, yaml.MappingNode):
                        raise FormatError("`<<` needs a mapping", line)
                    inherited = self.build(source, path, merges + 1) | inherited
            elif not isinstance(key, yaml.ScalarNode):
                raise FormatError("a key must be plain text", line)
            elif key.value in own:
                raise FormatError(f"`{key.value}` is set twice", line)
            else:
                self.lines[(*path, key.value)] = line
                own[key.value] = self.build(value, (*path, key.value), merges)
        return inherited | own
