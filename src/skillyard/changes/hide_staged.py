"""Hiding skills from agents by renaming SKILL.md, for work folders that agents search."""

from pathlib import Path

from skillyard.changes import renames
from skillyard.changes.content import Content, Folder, is_folder, walk

_SUFFIX = ".skillyard-veiled"


def as_hidden(content: Content) -> Content:
    if not isinstance(content, Folder):
        return content
    entries = {
        name + _SUFFIX if is_skill_file(name) else name: leaf for name, leaf in content.entries.items()
    }
    return Folder(entries, content.empty_folders)


def as_shown(content: Content | None) -> Content | None:
    if not isinstance(content, Folder):
        return content
    entries = dict(content.entries)
    for name in content.entries:
        if (plain := name.removesuffix(_SUFFIX)) not in entries:
            entries[plain] = entries.pop(name)
    return Folder(entries, content.empty_folders)


def hide(path: Path) -> None:
    """Outer skills go first and come back last, so that they are never seen without the inner ones."""
    for name in _files(path):
        if is_skill_file(name):
            renames.move(path / name, path / (name + _SUFFIX))


def show(path: Path) -> None:
    for name in reversed(_files(path)):
        if name.endswith(_SUFFIX):
            renames.move_unless_taken(path / name, path / name.removesuffix(_SUFFIX))


def _files(path: Path) -> list[str]:
    return [name for name, _, status in walk(path) if name and not is_folder(status)]


def is_skill_file(name: str) -> bool:
    return name.rpartition("/")[2].lower() == "skill.md"
