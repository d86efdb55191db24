"""A patch is what `git diff` prints between an item as its source has it and as the project wants it.

It is made and applied with LF line ends, so that it survives any checkout.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from skillyard.changes import trees
from skillyard.changes.content import HAS_RUN_BITS, File, Folder, Link, leaves, snapshot
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import fingerprints as prints
from skillyard.planning.merge import Leaf, scratch_for, with_line_ends_of
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.util import git
from skillyard.util.walking import is_litter

# Neither a repository around the temporary folder nor the user's settings may have a say.
_SETTINGS = (
    "core.autocrlf=false",
    f"core.attributesFile={os.devnull}",
    "core.quotePath=false",
    "diff.suppressBlankEmpty=false",
)
_GIT = (f"--git-dir={os.devnull}", *(word for setting in _SETTINGS for word in ("-c", setting)))
_DIFF = ("diff", "--no-index", "--binary", "--full-index", "--no-prefix", "--no-renames", "--no-color")
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--unified=3", "--diff-algorithm=myers")


class DoesNotApply(Refusal):
    """Its text is the cause alone."""


def between(source: Folder, wanted: Folder) -> bytes | None:
    """None if they do not differ."""
    edits = prints.edits(prints.fingerprints(source), prints.fingerprints(wanted))
    names = [name for name in edits if not is_litter(name)]
    if not names:
        return None
    if links := [name for name in names if isinstance(wanted.entries.get(name), Link)]:
        raise Refusal(f"{links[0]} is a link, which a patch cannot hold. Replace it with a file.")
    with scratch_for("A patch") as top:
        for side, folder in ("a", source), ("b", wanted):
            _lay_out(top / side, {name: folder.entries.get(name) for name in names})
        done = git.ask(top, *_GIT, *_DIFF, *_PLAIN_DIFF, "a", "b")
    if not done.output:
        raise UnusableInput(f"git could not make a patch: {done.messages.strip()}")
    if len(done.output) > MAX_FILE_BYTES // 2:  # which leaves room for a checkout with CRLF
        limit = f"Skillyard's limit of {MAX_FILE_BYTES >> 11:,} KiB"
        raise Refusal(f"The patch would be larger than {limit}. Make the skill your own with `skill fork`.")
    return done.output


def applied(patch: bytes, source: Folder) -> Folder:
    """Each file keeps the line ends that its source gave it."""
    with scratch_for("A patch") as top:
        _lay_out(top / "a", source.entries)
        arguments = ("apply", "--whitespace=nowarn", "--no-ignore-whitespace")
        done = git.ask(top / "a", *_GIT, *arguments, request=_with_lf(patch).removesuffix(b"\n") + b"\n")
        found = leaves(snapshot(top / "a"))
    if not done.ok:
        causes = [line.removeprefix("error: ") for line in done.messages.splitlines() if "error: " in line]
        raise DoesNotApply(next(iter(causes), "git cannot read it").partition(" (allow with")[0])
    files = {}
    for name, leaf in found.items():
        if isinstance(leaf, Link):
            raise DoesNotApply(f"it makes {name} a link")
        files[name] = _saved_like(leaf, source.entries.get(name))
    return Folder(files)


def _with_lf(patch: bytes) -> bytes:
    """A checkout converts all of a file or none of it, and git ends a patch's first line with LF."""
    return patch.replace(b"\r\n", b"\n") if patch.partition(b"\n")[0].endswith(b"\r") else patch


def _saved_like(file: File, original: File | Link | None) -> File:
    if not isinstance(original, File):
        return file
    data = file.data
    if data == prints.with_lf(original.data):
        data = original.data
    elif not prints.is_binary(data) and not prints.is_binary(original.data):
        data = with_line_ends_of(original.data, data)
    return File(data, file.executable if HAS_RUN_BITS else original.executable)


def _lay_out(place: Path, entries: Mapping[str, Leaf | None]) -> None:
    files = {name: leaf for name, leaf in entries.items() if isinstance(leaf, File)}
    plain = Folder({name: File(prints.with_lf(file.data), file.executable) for name, file in files.items()})
    trees.build(place, plain, {}, destination=place)
