"""Criteria from files: each feature's documents, their state at the base, and its history."""

import glob
import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from gate.checks.criteria.facts import Origin, Stated
from gate.files import MIB
from gate.formats.criteria import Extraction, parse_criteria
from gate.formats.review_history import FILE_NAME, History, read_history
from gate.formats.text import decode, reading
from gate.model import Finding, GateError
from gate.session import Session

MAX_HISTORY_BYTES = 64 * MIB
_BLUEPRINT = "blueprint.md"
_FEATURE_DOCUMENTS = ("prd.md", "tech-spec.md", "user-stories.md")
# A file with one of these names takes its feature from its folder.
_GENERIC = (
    _BLUEPRINT,
    *_FEATURE_DOCUMENTS,
    "spec.md",
    "requirements.md",
    "readme.md",
    "index.md",
    "criteria.md",
    "acceptance.md",
)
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
    if folders := sorted(path for name in names if (path := session.path(name)).is_dir()):
        return [path for folder in folders for path in _feature_documents(session, folder)]
    found = session.require(pattern, "criteria document")
    # Any file of a feature's folder stands for the feature, whose blueprint is its criteria.
    stands_in = (*_FEATURE_DOCUMENTS, FILE_NAME)
    return [
        own
        for path in found
        for own in (_feature_documents(session, path.parent) if _is_part(path, stands_in) else [path])
    ]


def _is_part(path: Path, names: Sequence[str]) -> bool:
    return path.name.lower() in names and (path.parent.parent.name == "features" or path.name == FILE_NAME)


def _feature_documents(session: Session, folder: Path) -> list[Path]:
    present = {path.name.lower(): path for path in folder.iterdir()}
    for names in ((_BLUEPRINT,), _FEATURE_DOCUMENTS, ("spec.md", "requirements.md")):
        if found := [present[name] for name in names if name in present]:
            return found
    if folder.name == "features" and (inner := sorted(path for path in present.values() if path.is_dir())):
        return [path for feature in inner for path in _feature_documents(session, feature)]
    cause = f"has no {_BLUEPRINT}, {', '.join(_FEATURE_DOCUMENTS)} or spec.md"
    raise GateError("no-criteria", cause, "Add one, or name the document itself.", session.name_of(folder))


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
    findings += [barren_finding(name, name, line) for name, extraction in read.items() for line in extraction.barren]
    file = session.root / history_path
    history = read_history(session.reader.read(file, MAX_HISTORY_BYTES), history_path) if file.exists() else None
    origin = Origin(feature_slug(names[0]), "", stated, names, history_path=history_path, history=history)
    return _with_base(session, origin._replace(cited=[span for one in read.values() for span in one.cited]))


def _stated(read: Iterable[tuple[str, Extraction]]) -> list[Stated]:
    return [Stated(criterion, name) for name, extraction in read for criterion in extraction.criteria]


def barren_finding(subject: str, file: str | None, line: int) -> Finding:
    message = f"the criteria heading on line {line} has no criteria under it"
    return Finding(
        "criteria", "empty-criteria-section", "warning", subject, message, _SEE_SHAPES, file, line if file else None
    )


def _with_base(session: Session, origin: Origin) -> Origin:
    git, base, change = session.git, session.commits.merge_base, session.change
    if not (git and base) or origin.history_path.startswith("/"):
        return origin
    at_base: Sequence[Stated] = origin.stated
    if any(map(change.touches, origin.documents)):
        earlier = {name: git.file_at(base, change.renamed_from.get(name, name)) for name in origin.documents}
        at_base = []
        with suppress(GateError):  # the change may be what repairs it
            at_base = _stated((name, read_document(data, name)) for name, data in earlier.items() if data)
    history: History | None = origin.history
    if change.touches(origin.history_path) or origin.history_path not in session.listing.tracked:
        history = None
        with suppress(GateError):
            data = git.file_at(base, change.renamed_from.get(origin.history_path, origin.history_path))
            history = read_history(data, origin.history_path) if data else None
    return origin._replace(at_base=at_base, base_history=history)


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
        if path.endswith((".md", ".feature"))
        and any(fnmatchcase((session.root / path).as_posix(), shape) for one in wanted for shape in (one, f"{one}/*"))
    ]


def other_features(session: Session, origins: Sequence[Origin]) -> list[str]:
    judged = {origin.name for origin in origins}
    documents = (
        path for name in (_BLUEPRINT, *_FEATURE_DOCUMENTS, "spec.md") for path in session.files.by_name.get(name, ())
    )
    return sorted({feature_slug(path) for path in documents if path.count("/") > 1} - judged)
