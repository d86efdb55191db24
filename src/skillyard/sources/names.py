"""File names that could not be checked out on every teammate's machine."""

import re
import unicodedata
from collections.abc import Iterable

_NOT_ON_WINDOWS = re.compile(r'[<>:"\\|?*\x00-\x1f]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
_IGNORED_BY_MACOS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_NOT_UTF8 = re.compile("[\ud800-\udfff]")
_MAX_NAME_BYTES = 255


def trouble(paths: Iterable[str]) -> str | None:
    """Why these paths cannot be the files of one folder, if they cannot."""
    seen: dict[str, str] = {}
    for path in paths:
        while True:
            folder, slash, name = path.rpartition("/")
            if cause := _name_trouble(name):
                return f"{path!r} {cause}"
            key = _folded(path)
            if key in seen:
                if seen[key] != path:
                    return f"{seen[key]!r} and {path!r} would be one and the same on macOS or Windows"
                break
            seen[key], path = path, folder
            if not slash:
                break
    return None


def _name_trouble(name: str) -> str | None:
    if name in ("", ".", ".."):
        return "leads out of its folder"
    if _NOT_UTF8.search(name):
        return "has a name that is not UTF-8"
    if _folded(name).rstrip(". ") in (".git", "git~1"):
        return "would be taken for git's own folder"
    if character := _NOT_ON_WINDOWS.search(name):
        return f"has {character[0]!r} in its name, which Windows does not allow"
    if name.endswith((".", " ")) or _DEVICE.fullmatch(name):
        return "has a name that Windows does not allow"
    if len(name.encode()) > _MAX_NAME_BYTES:
        return f"has a name of more than {_MAX_NAME_BYTES} bytes"
    return None


def _folded(path: str) -> str:
    if path.isascii():
        return path.lower()
    decomposed = unicodedata.normalize("NFD", _IGNORED_BY_MACOS.sub("", path))
    return unicodedata.normalize("NFD", decomposed.casefold())
