"""Names and paths come from anyone, and become places on the disk. All are checked here."""

import os
import re
import unicodedata
from pathlib import Path

from skillyard.changes.content import Folder, Link
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import keys
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind, is_noise
from skillyard.inventory.links import COPY_MARKER
from skillyard.inventory.scanning import Scan
from skillyard.util.names import folded
from skillyard.util.walking import NEVER_SEARCHED

MAX_NAME_LENGTH = 64
MAX_FILE_DEPTH = 16

_PORTABLE = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_NOTE_NAME = re.compile(r"(?i)(?!readme$|.*\.md$)[^\W_][\w.-]*")


class NameTaken(Refusal):
    def __init__(self, holder: Item, place: str) -> None:
        super().__init__(
            f"There is a {holder.kind} called {holder.name} already, in {place}. "
            "Edit that one, or choose another name."
        )
        self.holder = holder


class MissingFolder(UnusableInput):
    """Items could be attached to the folder, if it existed."""


def is_portable(name: str) -> bool:
    return len(name) <= MAX_NAME_LENGTH and bool(_PORTABLE.fullmatch(name))


def portable(name: str) -> str:
    """The nearest portable name, which may be empty."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:MAX_NAME_LENGTH].rstrip("-")


def check_name(name: str, what: str) -> None:
    """For every new name. Agents and catalogs drop a skill or plugin whose name is not portable.

    They never see the name of a rule or memory, so that only has to suit a file, as `me.local` does.
    """
    is_note = what in (Kind.RULE, Kind.MEMORY)
    is_fit = len(name) <= MAX_NAME_LENGTH and _NOTE_NAME.fullmatch(name) if is_note else is_portable(name)
    if is_fit and not keys.is_name(name):
        raise UnusableInput(f"{name!r} cannot name a {what}, since Windows forbids such a file name.")
    if not is_fit:
        allowed = "letters, digits and hyphens" if is_note else "of a-z, 0-9 and single hyphens"
        example = portable(name) if portable(name) not in ("", name, "readme") else "release-notes"
        raise UnusableInput(
            f"{name!r} cannot name a {what}. Use up to {MAX_NAME_LENGTH} {allowed}, such as `{example}`."
        )


def title_of(name: str) -> str:
    return name.replace("-", " ").capitalize()


def free_place(
    inventory: Inventory,
    scan: Scan,
    kind: Kind,
    path: str,
    name: str,
    leaving: Item | None = None,
    *,
    makes_folder: bool = False,
) -> Path:
    """Where an item of this name would lie. `leaving` is one that gives its name up in the same change."""
    if not leaving or name != leaving.place_name:
        check_name(name, kind)
    if _can_be_made(scan, path):
        if not makes_folder:
            raise MissingFolder(f"Nothing can be attached to {path!r}, since there is no such folder.")
    elif path not in scan.paths or not keys.is_path(path):
        raise UnusableInput(
            f"Nothing can be attached to {path!r}. Name an existing folder of this project that is not "
            "hidden, ignored, excluded or a project of its own."
        )
    folder = scan.project.root / path / kind.folder
    if not scan.project.is_own(folder):
        raise Refusal(f"{inventory.shown(folder)} leads away through a link. Replace the link with a folder.")
    check_unique(inventory, scan, kind, path, name, leaving)
    return folder / (name if kind is Kind.SKILL else f"{name}.md")


def _can_be_made(scan: Scan, path: str) -> bool:
    """Whether a folder is missing, and would be searched for items if it were there."""
    root = scan.project.root
    if not keys.is_path(path) or os.path.lexists(root / path) or scan.project.is_too_wide:
        return False
    above = keys.path_of(path)
    is_skipped = keys.name_of(path).startswith(".") or keys.name_of(path) in NEVER_SEARCHED
    if is_skipped or not (above in scan.paths or _can_be_made(scan, above)):
        return False
    any_file = root / path / "file"  # git matches a pattern such as `build/` only for what lies inside
    return not scan.project.excludes(any_file) and not scan.ignored.covers(any_file)


def check_unique(
    inventory: Inventory, scan: Scan, kind: Kind, path: str, name: str, leaving: Item | None
) -> None:
    """A skill's name is unique in its workspace, any other at its path."""
    for other in inventory.records:
        is_rival = other.kind is kind and other.personal == scan.project.is_personal and other is not leaving
        is_namesake = is_rival and folded(name) in (folded(other.name), folded(other.place_name))
        if is_namesake and (kind is Kind.SKILL or other.path == path):
            raise NameTaken(other, inventory.shown(other.place))


def check_file_name(name: str, files: Folder) -> None:
    """For a file to be written among a skill's `files`."""
    parts = name.split("/")
    is_plain = keys.is_path(name) and len(parts) <= MAX_FILE_DEPTH
    if not is_plain or is_noise(name) or folded(parts[-1]) == COPY_MARKER:
        raise UnusableInput(f"{name!r} cannot name a file of a skill. Write it like `references/api.md`.")
    taken = {folded(one): one for one in (*files.entries, *files.subfolders())}
    for count in range(1, len(parts) + 1):
        part = "/".join(parts[:count])
        if (twin := taken.get(folded(part), part)) != part:
            raise Refusal(f"`{part}` and `{twin}` would be one on macOS and Windows. Write `{twin}`.")
        if isinstance(files.entries.get(part), Link):
            raise Refusal(f"`{part}` is a link, and nothing is written through one.")
        if part in (files.subfolders() if part == name else files.entries):
            raise Refusal(f"`{part}` would be both a file and a folder.")
