"""Zips whose bytes depend on nothing but the files' names, data and run bits."""

import io
import stat
import zipfile
from collections.abc import Mapping

from skillyard.changes.content import File
from skillyard.errors import SkillyardError
from skillyard.sources.unpack import unpack

_COMMENT = b"Packed by Skillyard"
_UNIX = 3


def zipped(files: Mapping[str, File]) -> bytes:
    """Not compressed, since builds of zlib differ in what they make of the same data."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = _COMMENT
        for name, file in sorted(files.items()):
            item = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            item.create_system = _UNIX
            item.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            archive.writestr(item, file.data)
    return buffer.getvalue()


def is_ours(data: bytes) -> bool:
    """Whether `zipped` made it, and no other program has changed it since."""
    try:
        members = unpack(data, "").items() if data.endswith(_COMMENT) else {}.items()
    except SkillyardError:
        return False
    return data == zipped({name: File(one.data, bool(one.mode & stat.S_IXUSR)) for name, one in members})
