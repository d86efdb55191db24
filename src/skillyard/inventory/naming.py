"""Names and paths come from anyone, and become places on the disk. All are checked here."""

import re
from pathlib import Path

from skillyard.changes.content import Folder, Link
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import keys
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Entry, Kind, is_noise
from skillyard.inventory.links import COPY_MARKER
from skillyard.inventory.scanning import Scan, may_hold_items

MAX_NAME_LENGTH = 64
MAX_FILE_DEPTH = 16

_NAME = re.compile(r"[^\W_][\w.-]*")


def free_place(
    inventory: Inventory, scan: Scan, kind: Kind, path: str, name: str, leaving: Entry | None = None
) -> Path:
    """Where an item of this name would lie. `leaving` is one that gives its name up in the same change."""
    is_reserved = name.lower() == "readme" or name.lower().endswith(".md")
    if len(name) > MAX_NAME_LENGTH or not _NAME.fullmatch(name) or not keys.is_name(name) or is_reserved:
        raise UnusableInput(
            f"{name!r} cannot name a {kind}. Use up to {MAX_NAME_LENGTH} letters, digits and hyphens, "
            "such as `code-style`."
        )
    if path not in scan.paths or not keys.is_path(path):
        raise UnusableInput(
            f"Nothing can be attached to {path!r}. Name an existing folder of this project that is not "
            "hidden, excluded or a project of its own."
        )
    folder = scan.project.root / path / kind.folder
    if not may_hold_items(scan.project, folder):
        raise Refusal(f"{inventory.shown(folder)} leads away through a link. Replace the link with a folder.")
    check_unique(inventory, scan, kind, path, name, leaving)
    return folder / (name if kind is Kind.SKILL else f"{name}.md")


def check_unique(
    inventory: Inventory, scan: Scan, kind: Kind, path: str, name: str, leaving: Entry | None
) -> None:
    """A skill's name is unique in its workspace, any other at its path."""
    for other in inventory.entries:
        is_rival = other.kind is kind and other.personal == scan.project.is_personal and other is not leaving
        if (
            is_rival
            and keys.folded(name) in other.folded_names
            and (kind is Kind.SKILL or other.path == path)
        ):
            raise Refusal(
                f"There is a {kind} called {other.name} already, in {inventory.shown(other.place)}. "
                "Edit that one, or choose another name."
            )


def check_file_name(name: str, files: Folder) -> None:
    """For a file to be written among a skill's `files`."""
    parts = name.split("/")
    is_plain = keys.is_path(name) and len(parts) <= MAX_FILE_DEPTH
    if not is_plain or is_noise(name) or keys.folded(parts[-1]) == COPY_MARKER:
        raise UnusableInput(f"{name!r} cannot name a file of a skill. Write it like `references/api.md`.")
    taken = {keys.folded(one): one for one in (*files.entries, *files.subfolders())}
    for count in range(1, len(parts) + 1):
        part = "/".join(parts[:count])
        if (twin := taken.get(keys.folded(part), part)) != part:
            raise Refusal(f"`{part}` and `{twin}` would be one on macOS and Windows. Write `{twin}`.")
        if isinstance(files.entries.get(part), Link):
            raise Refusal(f"`{part}` is a link, and nothing is written through one.")
        if part in (files.subfolders() if part == name else files.entries):
            raise Refusal(f"`{part}` would be both a file and a folder.")
