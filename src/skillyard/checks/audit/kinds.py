"""Tells a binary file's kind by its content, and takes out the text that it holds."""

import struct
import zlib
from collections.abc import Iterator
from enum import StrEnum

from skillyard.checks.audit.limits import MAX_TEXT_BYTES
from skillyard.checks.audit.patterns import Pattern


class Kind(StrEnum):
    MEDIA = "image, font, sound or document"
    ARCHIVE = "archive"
    FINDER = "file of the Finder's"
    OTHER = "binary file"


_PNG = b"\x89PNG\r\n\x1a\n"
_SIGNATURES = {
    Kind.MEDIA: Pattern(
        r"(?s)\A(?:\x89PNG|\xff\xd8\xff|GIF8|RIFF|OggS|ID3|fLaC|wOF[F2]|OTTO|\x00\x01\x00\x00|\x00\x00\x01\x00"
        r"|....ftyp|%PDF|\x1a\x45\xdf\xa3|II\*\x00|MM\x00\*|icns)"
    ),
    Kind.ARCHIVE: Pattern(
        r"(?s)\A(?:PK\x03\x04|\x1f\x8b|BZh|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|.{257}ustar)"
    ),
}
_FOLDER_VIEW, _APPLE_DOUBLE = b"\0\0\0\1Bud1", b"\0\5\x16\7"
_CONTROLS = bytes([*range(9), *range(14, 27)])
_SAMPLE_BYTES = 8192
_PHRASE = Pattern(r"[\t\r\n -~]{20,}")
_SCRAP = Pattern(r"[\t\r\n -~]{4,}")


def signed_kind(name: str, data: bytes) -> Kind | None:
    """By its first bytes. Text can start with the same letters, so it must hold more than text too."""
    base = name.rpartition("/")[2]
    if data.startswith(_FOLDER_VIEW if base == ".DS_Store" else _APPLE_DOUBLE if base[:2] == "._" else ()):
        return Kind.FINDER
    if b"\0" not in data and not data.startswith(b"%PDF"):
        return None
    return next((kind for kind, signature in _SIGNATURES.items() if signature.find(data[:300])), None)


def is_binary(data: bytes) -> bool:
    sample = data[:_SAMPLE_BYTES]
    return len(sample.translate(None, _CONTROLS)) < 0.98 * len(sample)


def text_in(data: bytes, *, may_be_run: bool) -> bytes:
    """Junk around a script does not stop a shell, so of a file that may be run even scraps are kept."""
    head = data[:MAX_TEXT_BYTES]
    runs = [head[start:end] for start, end in (_SCRAP if may_be_run else _PHRASE).spans(head)]
    return b"\n".join([*runs, *_text_chunks(data)])


def _text_chunks(data: bytes) -> Iterator[bytes]:
    """Those of a PNG, which may be compressed."""
    offset, room = len(_PNG), MAX_TEXT_BYTES
    while data.startswith(_PNG) and offset + 8 <= len(data) and room > 0:
        length, kind = struct.unpack_from(">I4s", data, offset)
        if kind in (b"tEXt", b"zTXt", b"iTXt"):
            text = _chunk_text(kind, data[offset + 8 : offset + 8 + length].partition(b"\0")[2], room)
            room -= len(text)
            yield b"\n" + text
        offset += length + 12


def _chunk_text(kind: bytes, body: bytes, room: int) -> bytes:
    is_compressed = kind == b"zTXt" or (kind == b"iTXt" and body.startswith(b"\1"))
    if kind == b"zTXt":
        body = body[1:]
    elif kind == b"iTXt":  # two flags, a language and a translated keyword come first
        body = body[2:].split(b"\0", 2)[-1]
    try:
        return zlib.decompressobj().decompress(body, room) if is_compressed else body[:room]
    except zlib.error:
        return b""  # no viewer can show it either
