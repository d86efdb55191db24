"""Three-way merge of a skill: the user's edits on one side, the source's changes on the other."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from skillyard.changes.content import HAS_RUN_BITS, File, Folder, Link, folders_above
from skillyard.errors import UnusableInput
from skillyard.inventory import fingerprints as prints
from skillyard.util import git, line_ends
from skillyard.util.names import folded
from skillyard.util.walking import is_litter

Leaf = File | Link

_MAX_CONFLICT_STATUS = 127  # `git merge-file` exits with the number of conflicts


class Conflict(Struct, frozen=True):
    cause: str
    mine: Leaf | None
    theirs: Leaf | None
    marked: Leaf | None
    """Both versions between conflict markers, or just mine where lines cannot be merged."""
    base: Leaf | None = None
    """What both started from, where lines can be merged. An editor's three-way view needs it."""


class Merge(Struct, frozen=True):
    settled: Mapping[str, Leaf]
    conflicts: Mapping[str, Conflict]

    def folder(self, choices: Mapping[str, Leaf | None]) -> Folder:
        return Folder({**self.settled, **{name: leaf for name, leaf in choices.items() if leaf}})


def merge(
    locked: Mapping[str, str], base: Callable[[], Folder | None], mine: Folder, theirs: Folder
) -> Merge:
    """The lock tells which side changed a file, so `base` is called only if both changed the same one."""
    settled: dict[str, Leaf] = {}
    conflicts: dict[str, Conflict] = {}
    for name in sorted(mine.entries.keys() | theirs.entries.keys()):
        result = _merge_file(name, locked.get(name), base, mine.entries.get(name), theirs.entries.get(name))
        if isinstance(result, Conflict):
            conflicts[name] = result
        elif result:
            settled[name] = result
    for name in _clashing([*settled, *conflicts]):
        settled.pop(name, None)
        own = mine.entries.get(name)
        conflicts[name] = Conflict("its name clashes with another", own, theirs.entries.get(name), own)
    return Merge(settled, conflicts)


def _merge_file(
    name: str, locked: str | None, base: Callable[[], Folder | None], mine: Leaf | None, theirs: Leaf | None
) -> Leaf | Conflict | None:
    my_print, their_print = (prints.fingerprint(leaf) if leaf else None for leaf in (mine, theirs))
    if prints.alike(their_print, locked) and not prints.alike(my_print, locked):
        return mine
    if prints.alike(my_print, locked) or prints.alike(my_print, their_print):
        return mine if their_print == locked else theirs
    if is_litter(name):
        return theirs
    if mine is None or theirs is None:
        cause = "you changed it, the source deleted it" if mine else "you deleted it, the source changed it"
        return Conflict(cause, mine, theirs, mine)
    if isinstance(mine, Link) or isinstance(theirs, Link):
        return Conflict("you made it a link, the source changed it", mine, theirs, mine)

    was_executable = bool(locked and prints.is_executable(locked))
    executable = mine.executable if HAS_RUN_BITS and mine.executable != was_executable else theirs.executable
    my_text, their_text, locked_text = map(prints.text_digest, (my_print, their_print, locked))
    if my_text in (locked_text, their_text):
        return File(theirs.data, executable)
    if their_text == locked_text:
        return File(mine.data, executable)
    if prints.is_binary(mine.data) or prints.is_binary(theirs.data):
        return Conflict("you and the source changed this binary file", mine, theirs, mine)

    earlier = folder.entries.get(name) if locked and (folder := base()) else None
    start = earlier.data if isinstance(earlier, File) and not prints.is_binary(earlier.data) else None
    data, is_clean = _merge_lines(mine.data, start or b"", theirs.data)
    if is_clean and start is not None:
        return File(data, executable)
    cause = "you and the source changed the same lines" if locked else "you and the source both added it"
    if locked and start is None:
        cause = "you and the source changed it, and the version you started from is gone"
    return Conflict(cause, mine, theirs, File(data, executable), File(start or b""))


def _merge_lines(mine: bytes, base: bytes, theirs: bytes) -> tuple[bytes, bool]:
    """The result has the line ends of the user's file."""
    sides = {"mine": mine, "base": base, "theirs": theirs}
    with scratch_for("Merging your edits") as folder:
        for name, data in sides.items():
            (folder / name).write_bytes(prints.with_lf(data))
        done = git.ask(folder, "merge-file", "--stdout", *sides)
    if not 0 <= done.status <= _MAX_CONFLICT_STATUS:
        raise UnusableInput(f"git could not merge your edits: {done.messages.strip()}")
    return with_line_ends_of(mine, done.output), done.ok


def with_line_ends_of(original: bytes, edited: bytes) -> bytes:
    # Latin-1 keeps every byte as it is, whatever the files' encoding.
    return line_ends.restored(edited.decode("latin-1"), like=original.decode("latin-1")).encode("latin-1")


@contextmanager
def scratch_for(task: str) -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="skillyard-") as folder:
            yield Path(folder)
    except OSError as error:
        raise UnusableInput(f"{task} needs a temporary folder: {error}") from None


def _clashing(names: list[str]) -> set[str]:
    """Files that cannot exist together: one is the other's folder, or they differ only in case."""
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(folded(name), []).append(name)
    found: set[str] = set()
    for place, same in spellings.items():
        if len(same) > 1:
            found.update(same)
        for above in folders_above([place]) & spellings.keys():
            found.update(same, spellings[above])
    return found
