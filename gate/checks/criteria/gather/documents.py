"""Criteria from files: each feature's documents, their state at the base, and its history."""

import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from gate.checks.criteria.facts import SHAPES_FIX, Origin, Stated
from gate.checks.criteria.formats import Extraction, parse_criteria
from gate.checks.criteria.formats.review_history import FILE_NAME, History, read_history
from gate.checks.criteria.gather.restated import with_own_wording
from gate.checks.criteria.judge.identity import identify
from gate.core import globs
from gate.core.files import MIB, read_bytes
from gate.core.grouping import grouped
from gate.core.model import GateError
from gate.core.text import decode, reading
from gate.repo.checkout import Checkout
from gate.repo.reader import Reader

MAX_HISTORY_BYTES = 64 * MIB
_BLUEPRINT = "blueprint.md"
_FEATURE_DOCUMENTS = ("prd.md", "tech-spec.md", "user-stories.md")
_PREFERRED = ((_BLUEPRINT,), _FEATURE_DOCUMENTS, ("spec.md", "requirements.md"))
_INDEXES = ("readme.md", "index.md")
_ENDINGS = (".md", ".feature")
# A file with one of these names takes its feature from its folder.
_GENERIC = (*chain(*_PREFERRED), *_INDEXES, "criteria.md", "acceptance.md")


def read_document(data: bytes, name: str) -> Extraction:
    with reading(name, "unreadable-document", "Save it as Markdown in UTF-8."):
        return parse_criteria(decode(data), name)


def document_origins(checkout: Checkout, reader: Reader, patterns: Sequence[str]) -> list[Origin]:
    documents = dict.fromkeys(path for pattern in patterns for path in _documents(checkout, pattern))
    features = grouped((_history_path(checkout.name_of(path)), path) for path in documents)
    return [_origin(checkout, reader, history, paths) for history, paths in sorted(features.items())]


def _documents(checkout: Checkout, pattern: str) -> list[Path]:
    folders = [path for path in globs.find(pattern, checkout.cwd) if path.is_dir()] if "**" not in pattern else []
    files = globs.find_files(pattern, checkout.cwd) if folders else checkout.require(pattern, "criteria document")
    # Beside feature folders there may be an index or pictures.
    files = [path for path in files if not folders or (path.suffix in _ENDINGS and path.name.lower() not in _INDEXES)]
    # Any file of a feature's folder stands for the feature, whose blueprint is its criteria.
    folders += [path.parent for path in files if _is_part(path)]
    own = [path for folder in folders for path in _feature_documents(checkout, folder)]
    return [*own, *(path for path in files if not _is_part(path))]


def _is_part(path: Path) -> bool:
    return path.name == FILE_NAME or (path.name.lower() in _FEATURE_DOCUMENTS and path.parent.parent.name == "features")


def _feature_documents(checkout: Checkout, folder: Path) -> list[Path]:
    present = {path.name.lower(): path for path in folder.iterdir()}
    for names in _PREFERRED:
        if found := [present[name] for name in names if name in present]:
            return found
    if folder.name == "features" and (inner := sorted(path for path in present.values() if path.is_dir())):
        return [path for feature in inner for path in _feature_documents(checkout, feature)]
    cause = f"has no {_BLUEPRINT}, {', '.join(_FEATURE_DOCUMENTS)} or spec.md"
    fix = "Add one, or name the documents, as in `specs/*.md`."
    raise GateError("no-criteria", cause, fix, checkout.name_of(folder))


def _history_path(document: str) -> str:
    folder, name = posixpath.split(document)
    if folder and name.lower() in _GENERIC:
        return posixpath.join(folder, FILE_NAME)
    return posixpath.join(folder, f"{posixpath.splitext(name)[0]}.{FILE_NAME}")


def feature_slug(document: str) -> str:
    folder, name = posixpath.split(_history_path(document))
    return name.removesuffix(FILE_NAME).rstrip(".") or posixpath.basename(folder)


def _origin(checkout: Checkout, reader: Reader, history_path: str, paths: Sequence[Path]) -> Origin:
    names = [checkout.name_of(path) for path in paths]
    read = {name: read_document(reader.read(path), name) for name, path in zip(names, paths, strict=True)}
    stated = _stated(read.items())
    if not stated:
        line = next(iter(read[names[0]].empty_sections), None)
        raise GateError("no-criteria", "holds no acceptance criteria", SHAPES_FIX, names[0], line)
    file = checkout.root / history_path
    history = read_history(reader.read(file, MAX_HISTORY_BYTES), history_path) if file.exists() else None
    slug = feature_slug(names[0])
    origin = Origin(slug, "", stated, names, history_path=history_path, history=history, extractions=read)
    return with_own_wording(_with_base(checkout, origin), cache(lambda: _as_reviewed(checkout, origin)))


def _as_reviewed(checkout: Checkout, origin: Origin) -> list[Stated]:
    """The criteria as they stood when the history was last committed, or at HEAD if it never was."""
    head = checkout.commits.head
    if not (checkout.git and head):
        return []
    git, commit = checkout.git, checkout.history.last_commit_of(origin.history_path, head) or head
    with suppress(GateError):
        documents = ((name, git.file_at(commit, name)) for name in origin.documents)
        return _stated((name, read_document(data, name)) for name, data in documents if data)
    return []


def _stated(read: Iterable[tuple[str, Extraction]]) -> list[Stated]:
    return [Stated(criterion, name) for name, extraction in read for criterion in extraction.criteria]


def _with_base(checkout: Checkout, origin: Origin) -> Origin:
    change = checkout.change
    if not checkout.commits.merge_base or origin.history_path.startswith("/"):
        return origin
    at_base: Sequence[Stated] = origin.stated
    if any(map(change.touches, origin.documents)):
        at_base = []
        with suppress(GateError):  # the change may be what repairs it
            at_base = _stated((name, read_document(data, name)) for name, data in _earlier_documents(checkout, origin))
    history: History | None = origin.history
    if change.touches(origin.history_path) or origin.history_path not in checkout.listing.tracked:
        history = None
        with suppress(GateError):
            data = checkout.at_base(origin.history_path)
            history = read_history(data, origin.history_path) if data else None
    # Deleting the history must not lift the decisions in it.
    return origin._replace(at_base=at_base, base_history=history, history=origin.history or history)


def _earlier_documents(checkout: Checkout, origin: Origin) -> list[tuple[str, bytes]]:
    """What stated the feature's criteria at the base, such as the prd.md that a new blueprint.md replaces."""
    folder = posixpath.dirname(origin.history_path)
    stand_ins = _PREFERRED if origin.history_path.endswith(f"/{FILE_NAME}") else ()
    for names in (origin.documents, *([posixpath.join(folder, name) for name in tier] for tier in stand_ins)):
        if found := [(name, data) for name in names if (data := checkout.at_base(name))]:
            return found
    return []


def deleted_origins(checkout: Checkout, patterns: Sequence[str], present: Sequence[Origin]) -> list[Origin]:
    """A document that the change deletes, or moves elsewhere, no longer matches its glob, which would look clean."""
    judged = {name for origin in present for name in origin.documents}
    followed = {checkout.change.renamed_from.get(name) for name in judged}
    followed |= {stated.source for origin in present for stated in origin.at_base or ()}
    wanted = [checkout.name_of(checkout.path(pattern)) for pattern in patterns]
    origins = []
    for path in sorted(checkout.change.deleted - followed):
        if any(_was_judged(checkout, path, pattern) for pattern in wanted):
            with suppress(GateError):  # then the base had no criteria there
                stated = _stated([(path, read_document(checkout.at_base(path) or b"", path))])
                data = checkout.at_base(history_path := _history_path(path))
                history = read_history(data, history_path) if data else None
                origins.append(Origin(feature_slug(path), "", (), [path], at_base=stated, base_history=history))
    return origins


def _was_judged(checkout: Checkout, path: str, pattern: str) -> bool:
    folder, name = posixpath.split(path)
    if globs.matches(path, pattern) and not _is_part(Path(path)):
        return not name.endswith(FILE_NAME)
    tiers = (names for names in _PREFERRED if any(posixpath.join(folder, own) in checkout.base_files for own in names))
    return globs.matches_within(path, pattern) and name.lower() in next(tiers, ())


def other_features(checkout: Checkout, origins: Sequence[Origin]) -> dict[str, list[str]]:
    """The ids of features that are not being judged: documents beside ours, or in a folder beside ours."""
    judged = {origin.name for origin in origins}
    parents = {_peers_folder(name) for origin in origins for name in origin.documents}
    others: dict[str, list[str]] = {}
    for path in checkout.files.paths if parents else ():
        if path.endswith(_ENDINGS) and _peers_folder(path) in parents and (slug := feature_slug(path)) not in judged:
            with suppress(GateError):
                criteria = read_document(read_bytes(checkout.root / path, path), path).criteria
                if criteria or posixpath.basename(path) in chain(*_PREFERRED):
                    origin = Origin(slug, "", [Stated(criterion, path) for criterion in criteria])
                    others.setdefault(slug, []).extend(item.id for item in identify(origin))
    return others


def _peers_folder(document: str) -> str:
    """The folder that holds a feature and its peers."""
    folder = posixpath.dirname(document)
    return posixpath.dirname(folder) if _history_path(document).endswith(f"/{FILE_NAME}") else folder
