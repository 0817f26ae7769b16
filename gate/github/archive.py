"""One file out of a zip archive, within a limit on what it may unpack to."""

import io
import posixpath
import zipfile
import zlib

from gate.core.text import FormatError


def unzip(data: bytes, name: str, limit: int) -> bytes:
    """The content of the only member called `name`, in whichever folder."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [one for one in archive.infolist() if posixpath.basename(one.filename) == name]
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
