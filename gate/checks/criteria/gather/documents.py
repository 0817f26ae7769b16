"""Criteria from files: each feature's documents, their state at the base, and its history."""

import glob
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from gate.checks.criteria.facts import Origin, Stated
from gate.checks.criteria.formats import Extraction, parse_criteria
from gate.checks.criteria.formats.review_history import FILE_NAME, History, read_history
from gate.checks.criteria.judge.identity import identify
from gate.core.files import MIB, read_bytes
from gate.core.model import Finding, GateError
from gate.core.text import decode, reading
from gate.session import Session, expand

MAX_HISTORY_BYTES = 64 * MIB
_BLUEPRINT = "blueprint.md"
_FEATURE_DOCUMENTS = ("prd.md", "tech-spec.md", "user-stories.md")
_PREFERRED = ((_BLUEPRINT,), _FEATURE_DOCUMENTS, ("spec.md", "requirements.md"))
_INDEXES = ("readme.md", "index.md")
_ENDINGS = (".md", ".feature")
# A file with one of these names takes its feature from its folder.
_GENERIC = (*chain(*_PREFERRED), *_INDEXES, "criteria.md", "acceptance.md")
_SEE_SHAPES = "Put a list under an `Acceptance criteria` heading; `gate inspect FILE` shows how a document is read."


def read_document(data: bytes, name: str) -> Extraction:
    with reading(name, "unreadable-document", "Save it as Markdown in UTF-8."):
        return parse_criteria(decode(data), name)


def document_origins(session: Session, patterns: Sequence[str], findings: list[Finding]) -> list[Origin]:
    features: dict[str, list[Path]] = {}
    for path in dict.fromkeys(path for pattern in patterns for path in _documents(session, pattern)):
        features.setdefault(_history_path(session.name_of(path)), []).append(path)
    findings += _deleted(session, patterns)
    return [_origin(session, history, paths, findings) for history, paths in sorted(features.items())]


def _documents(session: Session, pattern: str) -> list[Path]:
    names = glob.glob(pattern, root_dir=session.cwd) if "**" not in pattern else []  # noqa: PTH207
    folders = sorted(path for name in names if (path := session.path(name)).is_dir())
    files = expand(pattern, session.cwd) if folders else session.require(pattern, "criteria document")
    # Beside feature folders there may be an index or pictures.
    files = [path for path in files if not folders or (path.suffix in _ENDINGS and path.name.lower() not in _INDEXES)]
    # Any file of a feature's folder stands for the feature, whose blueprint is its criteria.
    folders += [path.parent for path in files if _is_part(path)]
    own = [path for folder in folders for path in _feature_documents(session, folder)]
    return [*own, *(path for path in files if not _is_part(path))]


def _is_part(path: Path) -> bool:
    return path.name == FILE_NAME or (path.name.lower() in _FEATURE_DOCUMENTS and path.parent.parent.name == "features")


def _feature_documents(session: Session, folder: Path) -> list[Path]:
    present = {path.name.lower(): path for path in folder.iterdir()}
    for names in _PREFERRED:
        if found := [present[name] for name in names if name in present]:
            return found
    if folder.name == "features" and (inner := sorted(path for path in present.values() if path.is_dir())):
        return [path for feature in inner for path in _feature_documents(session, feature)]
    cause = f"has no {_BLUEPRINT}, {', '.join(_FEATURE_DOCUMENTS)} or spec.md"
    raise GateError(
        "no-criteria", cause, "Add one, or name the documents, as in `specs/*.md`.", session.name_of(folder)
    )


def _history_path(document: str) -> str:
    folder, name = posixpath.split(document)
    if folder and name.lower() in _GENERIC:
        return posixpath.join(folder, FILE_NAME)
    return posixpath.join(folder, f"{posixpath.splitext(name)[0]}.{FILE_NAME}")


def feature_slug(document: str) -> str:
    folder, name = posixpath.split(_history_path(document))
    return name.removesuffix(FILE_NAME).rstrip(".") or posixpath.basename(folder)


def _origin(session: Session, history_path: str, paths: Sequence[Path], findings: list[Finding]) -> Origin:
    names = [session.name_of(path) for path in paths]
    read = {name: read_document(session.reader.read(path), name) for name, path in zip(names, paths, strict=True)}
    stated = _stated(read.items())
    if not stated:
        line = next(iter(read[names[0]].barren), None)
        raise GateError("no-criteria", "holds no acceptance criteria", _SEE_SHAPES, names[0], line)
    findings += [one for name, extraction in read.items() for one in reading_findings(extraction, name, name)]
    file = session.root / history_path
    history = read_history(session.reader.read(file, MAX_HISTORY_BYTES), history_path) if file.exists() else None
    origin = Origin(feature_slug(names[0]), "", stated, names, history_path=history_path, history=history)
    return _with_base(session, origin._replace(cited=[span for one in read.values() for span in one.cited]))


def _stated(read: Iterable[tuple[str, Extraction]]) -> list[Stated]:
    return [Stated(criterion, name) for name, extraction in read for criterion in extraction.criteria]


def reading_findings(extraction: Extraction, subject: str, file: str | None) -> Iterator[Finding]:
    """Where a reader might see criteria that Gate did not."""
    for line in extraction.barren:
        what = "Gate found no list, table or scenario there" if line in extraction.unread else "none are filled in"
        message = f"line {line} announces criteria, but {what}"
        yield Finding(
            "criteria", "empty-criteria-section", "warning", subject, message, _SEE_SHAPES, file, line if file else None
        )
    for line in extraction.doubtful:
        message = f"the criteria were taken to end at line {line}, although a list follows"
        fix = "If that list holds criteria, make the titles headings, with this one a level deeper."
        yield Finding(
            "criteria", "criteria-may-continue", "warning", subject, message, fix, file, line if file else None
        )


def _with_base(session: Session, origin: Origin) -> Origin:
    git, base, change = session.git, session.commits.merge_base, session.change
    if not (git and base) or origin.history_path.startswith("/"):
        return origin
    at_base: Sequence[Stated] = origin.stated
    if any(map(change.touches, origin.documents)):
        at_base = []
        with suppress(GateError):  # the change may be what repairs it
            at_base = _stated(
                (name, read_document(data, name)) for name, data in _earlier_documents(session, origin, base)
            )
    history: History | None = origin.history
    if change.touches(origin.history_path) or origin.history_path not in session.listing.tracked:
        history = None
        with suppress(GateError):
            data = git.file_at(base, change.renamed_from.get(origin.history_path, origin.history_path))
            history = read_history(data, origin.history_path) if data else None
    # Deleting the history must not lift the decisions in it.
    return origin._replace(at_base=at_base, base_history=history, history=origin.history or history)


def _earlier_documents(session: Session, origin: Origin, base: str) -> list[tuple[str, bytes]]:
    """What stated the feature's criteria at the base, such as the prd.md that a new blueprint.md replaces."""
    folder, git = posixpath.dirname(origin.history_path), session.history.git
    stand_ins = _PREFERRED if origin.history_path.endswith(f"/{FILE_NAME}") else ()
    own = [session.change.renamed_from.get(name, name) for name in origin.documents]
    for names in (own, *([posixpath.join(folder, name) for name in tier] for tier in stand_ins)):
        if found := [(name, data) for name in names if (data := git.file_at(base, name))]:
            return found
    return []


def _deleted(session: Session, patterns: Sequence[str]) -> list[Finding]:
    """A document that the change deletes no longer matches its glob, which would look clean."""
    moved = set(session.change.renamed_from.values())
    gone = [path for path, status in session.change.status.items() if status == "D" and path not in moved]
    wanted = [session.path(pattern).as_posix().replace("**/", "") for pattern in patterns]
    return [
        Finding(
            "criteria",
            "criterion-removed",
            "warning",
            path,
            "this change deletes the document",
            "Check that this is meant.",
        )
        for path in gone
        if path.endswith(_ENDINGS)
        and any(fnmatchcase((session.root / path).as_posix(), shape) for one in wanted for shape in (one, f"{one}/*"))
    ]


def other_features(session: Session, origins: Sequence[Origin]) -> dict[str, list[str]]:
    """The ids of features that are not being judged: documents beside ours, or in a folder beside ours."""
    judged = {origin.name for origin in origins}
    shelves = {_shelf(name) for origin in origins for name in origin.documents}
    others: dict[str, list[str]] = {}
    for path in session.files.paths if shelves else ():
        if path.endswith(_ENDINGS) and _shelf(path) in shelves and (slug := feature_slug(path)) not in judged:
            with suppress(GateError):
                criteria = read_document(read_bytes(session.root / path, path), path).criteria
                if criteria or posixpath.basename(path) in chain(*_PREFERRED):
                    origin = Origin(slug, "", [Stated(criterion, path) for criterion in criteria])
                    others.setdefault(slug, []).extend(item.id for item in identify(origin))
    return others


def _shelf(document: str) -> str:
    """The folder that holds a feature and its peers."""
    folder = posixpath.dirname(document)
    return posixpath.dirname(folder) if _history_path(document).endswith(f"/{FILE_NAME}") else folder
