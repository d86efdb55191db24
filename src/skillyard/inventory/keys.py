"""The key of a skill in the toml and the lock: `NAME`, or `PATH/NAME` for one that belongs to a subfolder.

The key of an installed rule or memory, a note, is the path of its file. No skill can have such a key.
"""

import re
from collections.abc import Iterable

from skillyard.util.names import folded

MAX_NAME_BYTES = 200

_NOT_PORTABLE = re.compile(r'[<>:"\\|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_AMONG_SKILLS = re.compile(r"(^|/)\.(agents|[^/]+/skills)(/|$)")
_NOTE = re.compile(r"(?:(.*)/)?\.agents/(rules|memories)/([^/]+)\.md")
_GIT_FOLDER = re.compile(r"\.git|git~\d", re.IGNORECASE)


def key_of(path: str, name: str) -> str:
    return f"{path}/{name}" if path else name


def path_of(key: str) -> str:
    note = _NOTE.fullmatch(key)
    return (note[1] or "") if note else key.rpartition("/")[0]


def name_of(key: str) -> str:
    return key.rpartition("/")[2]


def note_key(kind: str, plain_key: str) -> str:
    return key_of(path_of(plain_key), f".agents/{kind}/{name_of(plain_key)}.md")


def split_note(key: str) -> tuple[str, str] | None:
    """The reverse of `note_key`."""
    note = _NOTE.fullmatch(key)
    return (note[2], key_of(note[1], note[3])) if note else None


def is_note(key: str) -> bool:
    return bool(_NOTE.fullmatch(key))


def is_name(name: str) -> bool:
    return _is_folder_name(name) and "/" not in name and not name.startswith((".", "-"))


def is_path(path: str) -> bool:
    return not path or (all(map(_is_folder_name, path.split("/"))) and not _AMONG_SKILLS.search(folded(path)))


def trouble_with(keys: Iterable[str]) -> str | None:
    """Keys come from a stranger's clone and become paths, so all are checked before any is used."""
    seen: dict[str, str] = {}
    for key in keys:
        if key.startswith("/") or not is_path(path_of(key)) or not is_name(name_of(key)):
            return f"`{key}` does not name a skill folder inside the project"
        if (twin := seen.setdefault(folded(key), key)) != key:
            return f"`{twin}` and `{key}` would be one folder on macOS and Windows"
    return None


def _is_folder_name(part: str) -> bool:
    return (
        part.isprintable()
        and 0 < len(part.encode()) <= MAX_NAME_BYTES
        and not _NOT_PORTABLE.search(part)
        and not _GIT_FOLDER.fullmatch(part)
    )
