"""Reading and writing files: bounded reads, atomic writes, and nothing left owned by root."""

import hashlib
import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
lazy import fcntl

from gate.core import console
from gate.core.model import GateError
from gate.core.secrets import redact

MIB = 1 << 20
MAX_REPORT_BYTES = 512 * MIB
MAX_DOCUMENT_BYTES = 4 * MIB


def read_bytes(path: Path, name: str, limit: int = MAX_DOCUMENT_BYTES) -> bytes:
    """The content of a regular file; errors call it `name`."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise GateError("unreadable-file", "not a regular file", "Name a file.", name)
        if status.st_size > limit:
            raise GateError("input-too-large", f"larger than the limit of {limit // MIB} MiB", "Split the file.", name)
        return path.read_bytes()
    except OSError as error:
        raise GateError("unreadable-file", error.strerror or str(error), "Check the path.", name) from error


def file_digest(path: Path) -> str:
    if not path.is_file():
        return "absent"
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write_atomic(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Replace `path` whole or not at all. Text has the token masked; bytes are written as they are."""
    make_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            for part in [content] if isinstance(content, str | bytes) else content:
                stream.write(part if isinstance(part, bytes) else redact(part).encode(errors="replace"))
        with suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        _adopt(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_or_remove(path: Path, content: str | Iterable[str]) -> None:
    """For a file that states a verdict: if it cannot be written, an earlier run's must not stand in for it."""
    try:
        write_atomic(path, content)
    except OSError:
        path.unlink(missing_ok=True)
        raise


@contextmanager
def locked(folder: Path, notice: str = "") -> Iterator[None]:
    """Take turns with other gates that update a file in this folder. Windows cannot lock a folder."""
    if sys.platform == "win32":
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if notice:
                console.log(notice)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def write_json(path: Path, value: Any) -> None:
    write_atomic(path, json.dumps(value, indent=2) + "\n")


def make_folder(folder: Path, keep_time: bool = False) -> None:
    """`keep_time` leaves the parent's modification time alone, which is all that dates a file deleted there."""
    if not folder.is_dir():
        make_folder(folder.parent, keep_time)
        parent = folder.parent.stat()
        folder.mkdir(exist_ok=True)
        _adopt(folder)
        if keep_time:
            with suppress(OSError):
                os.utime(folder.parent, ns=(parent.st_atime_ns, parent.st_mtime_ns))


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _adopt(path: Path) -> None:
    # A container action runs as root in a workspace that the runner's user must still be able to clean.
    if _is_root():
        owner = path.parent.stat()
        with suppress(OSError):
            os.lchown(path, owner.st_uid, owner.st_gid)


def chown_to_owner(folder: Path, since: float) -> None:
    """Give the folder's owner whatever a child process, running as root, has created in it since that time."""
    if not _is_root() or (owner := folder.stat()).st_uid == 0:
        return
    for parent, folders, names in os.walk(folder):
        for name in folders + names:
            with suppress(OSError):
                path = Path(parent, name)
                status = path.lstat()
                # File times come from a coarser clock than `since`.
                if status.st_uid == 0 and status.st_ctime >= since - 1:
                    os.lchown(path, owner.st_uid, owner.st_gid)
