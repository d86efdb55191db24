"""Undoes the encodings in which a payload can be spelt."""

import base64
import binascii
import codecs
import re
import zlib
from collections.abc import Callable
from urllib.parse import unquote_to_bytes

from skillyard.checks.audit.limits import MAX_TEXT_BYTES
from skillyard.checks.audit.patterns import Pattern, as_bytes
from skillyard.skill.limits import PastLimit

_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([0-3][0-7]{2})|(.))", re.DOTALL)
_NAMED_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", '"': '"', "'": "'", "/": "/"}
_ESCAPED_LETTERS = Pattern(r"(?:\\x[46-7][0-9a-fA-F]|\\1[0-7][0-7]|\\u00[4-7][0-9a-fA-F]){3}")
_CONTROLS = bytes([*range(9), *range(14, 32)])


def unescaped(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        if match[4]:
            return _NAMED_ESCAPES.get(match[4], match[0])
        return chr(int(match[3], 8) if match[3] else int(match[1] or match[2], 16))

    return _ESCAPE.sub(character, text) if "\\" in text else text


def hides_letters(text: str) -> bool:
    """Plain letters need no escapes."""
    return "\\" in text and bool(_ESCAPED_LETTERS.find(text))


def rot13(text: str) -> str:
    return codecs.encode(text, "rot13")


def _base64(data: bytes) -> bytes:
    return base64.urlsafe_b64decode(data.rstrip(b"=") + b"==")


def _codes(data: bytes) -> bytes:
    return bytes(int(code, 0) for code in re.findall(rb"\w{1,4}", data))


# In order: hex is also valid base64.
ENCODINGS: dict[str, tuple[str, Callable[[bytes], bytes]]] = {
    "hex": (r"(?:[0-9a-fA-F]{2}){12,}", binascii.unhexlify),
    "base32": (r"(?:[A-Z2-7]{8}){3,}[A-Z2-7=]*", base64.b32decode),
    "base64": (r"(?:[A-Za-z0-9+/]{60,}\n[ \t]*)*[A-Za-z0-9+/]{20,}={0,2}", _base64),
    "escapes": (
        r"(?:\\x[0-9a-fA-F]{2}|\\[01][0-7]{2}|\\u00[0-9a-fA-F]{2}){8,}",
        lambda data: as_bytes(unescaped(data.decode())),
    ),
    "percent signs": (r"(?:%[0-9a-fA-F]{2}){8,}", unquote_to_bytes),
    "character codes": (r"(?:(?:\d{2,3}|0x[0-7][0-9a-fA-F]),\s*){11,}\w{2,4}", _codes),
}


def readable(encoded: bytes, *encodings: str) -> bytes | None:
    """The text that one of the encodings makes of this, decompressed if need be."""
    for name in encodings or ("hex", "base64", "base32"):
        try:
            data = _decompressed(ENCODINGS[name][1](encoded.strip()))
            text = data.decode("utf-16-le" if data[1:8:2] == b"\0\0\0\0" else "utf-8").encode()
        except (ValueError, zlib.error):
            continue
        if text and len(text.translate(None, _CONTROLS)) > 0.97 * len(text):
            return text
    return None


def _decompressed(data: bytes) -> bytes:
    if not data.startswith((b"\x1f\x8b", b"x\x9c", b"x\xda", b"x\x01")):
        return data
    data = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, MAX_TEXT_BYTES)
    if len(data) == MAX_TEXT_BYTES:
        raise PastLimit(f"this holds compressed data of more than the limit of {MAX_TEXT_BYTES >> 20} MiB")
    return data
