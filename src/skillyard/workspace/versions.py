"""Version tokens: keeping what was read, and what a writer with a stale token gets back."""

import hashlib
import os
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from skillyard.changes.content import File, Folder
from skillyard.changes.diff import diff
from skillyard.changes.plan import Change, Step
from skillyard.errors import Refusal
from skillyard.inventory.fingerprints import fingerprints, is_binary
from skillyard.inventory.items import Item, is_dotfile
from skillyard.planning import texts
from skillyard.planning.merge import Merge, merge
from skillyard.util import folders
from skillyard.workspace.requests import OnExisting, Update

MAX_KEPT = 500


class _Base(msgspec.Struct):
    prints: dict[str, str]
    texts: dict[str, File]


class Conflict(Refusal):
    """The item has changed since it was read. The folders hold only the files at issue."""

    def __init__(self, item: Item, mine: Folder, theirs: Folder, result: Merge | None):
        super().__init__(f"The {item.kind} {item.key} has changed since it was read. Nothing was saved.")
        self.token = item.token
        """The current one."""
        self.mine = mine
        """What was to be saved, or for a request without text what was read."""
        self.theirs = theirs
        self.merged = result.folder({}) if result and not result.conflicts else None
        """None unless the version that was read is known, and the two edits do not collide."""
        self.marked = result.folder({n: c.marked for n, c in result.conflicts.items()}) if result else None
        """Both edits, between conflict markers where they collide. None if that version is unknown."""
        self.diff = diff(Change("", [Step(Path(), theirs, mine)]))
        """From theirs to mine."""


def issue_token(item: Item) -> str:
    """The token, for a read. Its version is kept as the base of a later merge, if there is room."""
    token, files = item.token, item.files.entries
    kept = {
        name: leaf
        for name, leaf in files.items()
        if isinstance(leaf, File) and not is_binary(leaf.data) and not is_dotfile(name)
    }
    place = _place(item, token)
    with suppress(OSError, UnicodeError):
        if place.exists():
            place.touch()
            return token
        place.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=place.parent, delete=False) as draft:
            draft.write(msgspec.msgpack.encode(_Base(fingerprints(item.files), kept)))
        os.replace(draft.name, place)
        for old in sorted(place.parent.iterdir(), key=os.path.getmtime)[:-MAX_KEPT]:
            old.unlink()
    return token


def check(item: Item, request: OnExisting) -> None:
    """Raises Conflict unless the request's token is the current one."""
    if request.token == item.token:
        return
    issue_token(item)
    base = _base(item, request.token)
    if not isinstance(request, Update):
        now = fingerprints(item.files)
        then = base.prints if base else {}
        names = {name for name in now | then if now.get(name) != then.get(name) and not is_dotfile(name)}
        if is_hidden := item.leaves_out(item.place):  # the version may have been read by its owner
            names = {name for name in names if not is_hidden(name)}
        raise Conflict(item, _only(Folder(base.texts if base else {}), names), _only(item.files, names), None)

    names = {name or item.file.name for name in request.files}
    written = {name: text for name, text in request.files.items() if text is not None}
    edited = texts.edited(item.kind, item.file.name, item.files, written)
    mine = _only(edited, {name or item.file.name for name in written})
    theirs = _only(item.files, names)
    merged = merge(base.prints, lambda: Folder(base.texts), mine, theirs) if base else None
    raise Conflict(item, mine, theirs, merged)


def _only(files: Folder, names: Collection[str]) -> Folder:
    return Folder({name: leaf for name, leaf in files.entries.items() if name in names})


def _base(item: Item, token: str) -> _Base | None:
    try:
        return msgspec.msgpack.decode(_place(item, token).read_bytes(), type=_Base)
    except (OSError, msgspec.DecodeError):
        return None


def _place(item: Item, token: str) -> Path:
    """By item too, so that no token brings up the text of another."""
    name = hashlib.sha256(ascii((str(item.place), token)).encode()).hexdigest()[:32]
    return Path(folders.cache("versions"), name)
