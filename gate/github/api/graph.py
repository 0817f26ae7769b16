"""The three shapes of GraphQL query that Gate sends: one question, a paged list, and many look-ups at once."""

from collections.abc import Iterable, Iterator
from typing import Any

from gate.core.model import GateError
from gate.github.api.client import MAX_PAGES, PAGE_SIZE, Client, too_many
from gate.github.api.replies import MISSING, UNAVAILABLE, Need

PAGE_INFO = "pageInfo { hasNextPage endCursor }"
# The arguments of the list that `pages` walks.
PAGE = f"first: {PAGE_SIZE}, after: $after"
_SMALL_BATCH = 20


def ask(github: Client, need: Need, selection: str, **strings: str | None) -> Any:
    """Fields of the repository. Text that Gate did not write goes in `strings`, never in the selection."""
    owner, _, name = github.repository.partition("/")
    declared = "".join(f", ${variable}: String" for variable in strings)
    repository = f"repository(owner: $owner, name: $name) {{ {selection} }}"
    text = f"query($owner: String!, $name: String!{declared}) {{ {repository} }}"
    return _present(github.query(text, need, owner=owner, name=name, **strings)["repository"], need)


def pages(github: Client, need: Need, selection: str, path: str, **strings: str | None) -> Iterator[list[Any]]:
    """The nodes of the list at the dotted `path`, a page at a time. `after` among the strings is where to start."""
    after = strings.pop("after", None)
    for _ in range(MAX_PAGES):
        connection = ask(github, need, selection, after=after, **strings)
        for field in path.split("."):
            connection = _present(connection[field], need)
        yield nodes(connection, need)
        if not connection["pageInfo"]["hasNextPage"]:
            return
        after = connection["pageInfo"]["endCursor"]
    raise too_many(need)


def every(github: Client, need: Need, selection: str, path: str, **strings: str | None) -> list[Any]:
    return [node for page in pages(github, need, selection, path, **strings) for node in page]


def all_nodes(github: Client, need: Need, first_page: Any, selection: str, path: str) -> list[Any]:
    """Return the nodes of a list that came inside another answer. If that is cut short, `selection` goes on."""
    found = nodes(first_page, need)
    if (page := first_page["pageInfo"])["hasNextPage"]:
        found += every(github, need, selection, path, after=page["endCursor"])
    return found


def nodes(connection: Any, need: Need) -> list[Any]:
    """A hole in a list is something that the token may not see."""
    return [_present(node, need) for node in _present(_present(connection, need)["nodes"], need)]


def look_up[Key: (int, str)](
    github: Client, need: Need, field: str, keys: Iterable[Key], also: str = ""
) -> dict[Key, Any]:
    """`field` once for each key, which replaces KEY in it. Keys are numbers or commit ids; absent ones are left out."""
    wanted: list[Key] = list(dict.fromkeys(keys))
    found: dict[Key, Any] = {}
    size = PAGE_SIZE
    while wanted:
        batch = {f"k{key}": key for key in wanted[:size]}
        selection = also + "".join(f" {alias}: {field.replace('KEY', alias[1:])}" for alias in batch)
        try:
            answer = ask(github, need, selection)
        except GateError as error:
            if error.code != UNAVAILABLE or len(batch) <= _SMALL_BATCH:
                raise
            size = _SMALL_BATCH  # GitHub gives up on a query after ten seconds, every time
            continue
        found |= {key: answer[alias] for alias, key in batch.items() if answer[alias]}
        del wanted[:size]
    return found


def _present(value: Any, need: Need) -> Any:
    if value is None:
        raise need.error(MISSING, "GitHub left it out of its answer")
    return value
