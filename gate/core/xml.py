"""XML reports, read as a stream of records. Entities are refused, so none is ever expanded or fetched."""

import re
from collections.abc import Callable, Collection, Iterator
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from gate.core.text import FormatError, decode

MAX_DEPTH = 200
MAX_TEXT_BYTES = 64 << 20
_CHUNK_BYTES = 1 << 17
_DECLARATION = r"\A\s*<\?xml[^>]*>"
_ILLEGAL = (
    r"(?:\x1b|&#(?:27|x0*1[bB]);)\[[0-?]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bcefBCEF]|1[\da-fA-F]|[dD][89a-fA-F]\w\w|[fF]{3}[efEF]);"
)


class _RootFoundError(Exception):
    """Stops the parser once it has passed the prolog."""


def read_xml[Result](data: bytes, read: Callable[[str, bytes], Result]) -> Result:
    """Call `read` with the root's name, without a namespace, and the document."""
    try:
        return read(_root_name(data), data)
    except ParseError, expat.ExpatError, ValueError, LookupError:
        # Runners write colour codes, stray bytes and wrong declarations, none of which XML allows.
        cleaned = re.sub(f"{_DECLARATION}|{_ILLEGAL}", "", decode(data, "replace")).encode()
    try:
        return read(_root_name(cleaned), cleaned)
    except (ParseError, expat.ExpatError) as error:
        line = error.position[0] if isinstance(error, ParseError) else error.lineno
        raise FormatError(f"invalid or truncated XML ({expat.ErrorString(error.code)})", line) from error


def _root_name(data: bytes) -> str:
    def refuse_entity(name: str, *_definition: object) -> None:
        raise FormatError(f"declares the XML entity `{name}`, and Gate never expands entities")

    def stop(name: str, _attributes: object) -> None:
        raise _RootFoundError(name)

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = refuse_entity
    parser.StartElementHandler = stop
    try:
        for chunk in chunks(data):
            parser.Parse(chunk)
        parser.Parse(b"", True)
    except _RootFoundError as found:
        return str(found).rpartition(":")[2]
    raise FormatError("XML with no element")


def chunks(data: bytes) -> Iterator[bytes]:
    """Pieces that end at a tag: expat rescans an unfinished token on every feed, which is quadratic."""
    start = 0
    while start < len(data):
        end = data.find(b"<", start + _CHUNK_BYTES)
        end = len(data) if end < 0 else end
        if end - start > MAX_TEXT_BYTES:
            raise FormatError(f"holds a single text longer than the limit of {MAX_TEXT_BYTES >> 20} MiB")
        yield data[start:end]
        start = end


def records(data: bytes, containers: Collection[str]) -> Iterator[tuple[list[Element], list[Element]]]:
    """Yield runs of finished sibling elements with their ancestors, outermost first, and then forget them.

    Only the root and `containers` are opened, and each follows its children, emptied. The tree is built in C
    and pruned after every chunk, which is faster than a callback for each element and holds little memory.
    """
    builder = TreeBuilder()
    holder = builder.start("document", {})
    parser = XMLParser(target=builder)
    for chunk in chunks(data):
        parser.feed(chunk)
        if len(holder):
            _check_depth(holder)
            yield from _harvest([holder[0]], containers, finished=False)
    parser.close()
    yield from _harvest([holder[0]], containers, finished=True)


def _harvest(
    ancestors: list[Element], containers: Collection[str], finished: bool
) -> Iterator[tuple[list[Element], list[Element]]]:
    if len(ancestors) > MAX_DEPTH:
        raise _too_deep()
    parent = ancestors[-1]
    done = parent[:] if finished else parent[:-1]
    del parent[: len(done)]
    start = 0
    for position in [position for position, child in enumerate(done) if child.tag in containers]:
        yield ancestors, done[start:position]
        yield from _harvest([*ancestors, done[position]], containers, finished=True)
        start = position
    yield ancestors, done[start:]
    if len(parent) and parent[0].tag in containers:
        yield from _harvest([*ancestors, parent[0]], containers, finished=False)


def _check_depth(element: Element) -> None:
    for _ in range(MAX_DEPTH + 2):
        if not len(element):
            return
        element = element[-1]
    raise _too_deep()


def _too_deep() -> FormatError:
    return FormatError(f"nested deeper than the limit of {MAX_DEPTH} elements")
