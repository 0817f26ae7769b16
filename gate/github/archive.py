"""Takes one file out of a downloaded artifact."""

import io
import posixpath
import zipfile
import zlib

from gate.core.text import FormatError


def unpack(data: bytes, name: str, limit: int) -> bytes:
    """The content of the only member called `name`, in whichever folder."""
    if not data.startswith(b"PK"):  # uploaded with `archive: false`
        return data
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if posixpath.basename(member.filename) == name]
            if len(members) != 1:
                raise FormatError(f"it holds {len(members)} files called {name}, not one")
            # Only these methods unpack a bounded amount at a time.
            if members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise FormatError("it is compressed with a method that GitHub does not use")
            if members[0].file_size > limit:
                raise FormatError(f"it unpacks to more than the limit of {limit >> 20} MiB")
            with archive.open(members[0]) as stream:
                return stream.read(members[0].file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FormatError(f"not a whole zip archive ({error})") from error
