"""A file's text, together with the way it was saved, so that an edit can write it back the same way."""

import codecs
from collections.abc import Collection
from typing import NamedTuple

from skillyard.skill.mistakes import Mistake, MistakeKind
from skillyard.skill.splice import spliced

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_SAVE_AS_UTF8 = "save the file as UTF-8 without a byte order mark"


class SavedText(NamedTuple):
    data: bytes
    text: str
    """Without a byte order mark, and with LF for line ends that were a bare CR."""
    mistake: Mistake | None
    """Present unless the file is plain UTF-8."""
    mark: bytes | None
    """The byte order mark, if any. None if the text is not faithful, since the bytes could not be decoded."""
    bare_cr: bool = False

    def edited(self, mistakes: Collection[Mistake]) -> bytes:
        """The file without these mistakes, and otherwise saved as it was."""
        text = spliced(self.text, (splice for mistake in mistakes for splice in mistake.splices))
        if self.mistake in mistakes:
            return text.encode()
        if self.mark is None:
            return self.data
        if self.bare_cr:
            text = text.replace("\n", "\r")
        return self.mark + text.encode(_MARKS.get(self.mark, "utf-8"))

    def holding(self, text: str) -> bytes:
        """What an editor that opened this file would save. It hides the encoding, and keeps it."""
        if self.mark is None and self.data.decode("ascii", "ignore").encode() == text.encode(
            "ascii", "ignore"
        ):
            return self.data  # each editor has its own guess at the bytes that are not UTF-8
        mark = self.mark or b""
        text = text.removeprefix("\ufeff") if mark else text
        return mark + text.encode(_MARKS.get(mark, "utf-8"), errors="replace")


def decode(data: bytes) -> SavedText:
    mistake = None
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    encoding = _MARKS.get(mark, "utf-8")
    content = data[len(mark) :]
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        start = len(content[: error.start].decode(encoding))
        cause = f"byte 0x{content[error.start]:02X} is not UTF-8, so the file may be saved as Windows-1252"
        mistake = Mistake(MistakeKind.ENCODING, cause, _SAVE_AS_UTF8, start, start + 4, fixable=False)
        return SavedText(data, content.decode(encoding, "backslashreplace"), mistake, mark=None)
    if "\0" in text[:8]:
        cause = "the file holds NUL bytes, so it may be saved as UTF-16"
        mistake = Mistake(MistakeKind.ENCODING, cause, _SAVE_AS_UTF8, 0, 0, fixable=False)
        return SavedText(data, text.replace("\0", ""), mistake, mark=None)
    bare_cr = "\r" in text and "\n" not in text
    if bare_cr:
        text = text.replace("\r", "\n")
    if mark:
        cause = "starts with a byte order mark" if mark == codecs.BOM_UTF8 else "is saved as UTF-16"
        mistake = Mistake(MistakeKind.ENCODING, f"the file {cause}", _SAVE_AS_UTF8, 0, 0, breach=False)
    elif bare_cr:
        fix = "save the file with LF line ends"
        mistake = Mistake(MistakeKind.ENCODING, "lines end in a bare CR", fix, 0, 0)
    return SavedText(data, text, mistake, mark, bare_cr)
