"""A change as a unified diff, for people to read."""

import difflib
import io
from collections.abc import Iterator
from pathlib import Path

from skillyard.changes.content import HAS_RUN_BITS, Content, File, Folder, Link, leaves
from skillyard.changes.plan import Change, Step

# Matching lines takes quadratic time at worst.
MAX_COMPARED_LINES = 5000


def diff(change: Change, root: Path | None = None) -> str:
    """Paths below `root` are shown relative to it. The text is the user's own: escape it for display."""
    return "".join(line for step in change.steps for line in _step(step, root))


def _step(step: Step, root: Path | None) -> Iterator[str]:
    path = step.path.relative_to(root) if root and step.path.is_relative_to(root) else step.path
    before, after = leaves(step.before), leaves(step.after)
    for name in sorted(before.keys() | after.keys()):
        yield from _leaf((path / name).as_posix(), before.get(name), after.get(name))
    for verb, one, other in ("removed", step.before, step.after), ("added", step.after, step.before):
        for name in sorted(_empty_folders(one) - _folders(other)):
            yield f"Empty folder {(path / name).as_posix()} {verb}\n"


def _folders(content: Content | None) -> set[str]:
    return {"", *content.subfolders()} if isinstance(content, Folder) else set()


def _empty_folders(content: Content | None) -> set[str]:
    if not isinstance(content, Folder):
        return set()
    return set(content.empty_folders) if content.entries or content.empty_folders else {""}


def _leaf(label: str, old: File | Link | None, new: File | Link | None) -> Iterator[str]:
    if old == new:
        return
    lines = list(_body(old, new))
    was_executable = isinstance(old, File) and old.executable
    if HAS_RUN_BITS and isinstance(new, File) and new.executable != was_executable:
        lines.insert(0, "Now executable\n" if new.executable else "No longer executable\n")
    if lines:
        yield f"--- {label if old else '/dev/null'}\n"
        yield f"+++ {label if new else '/dev/null'}\n"
        yield from lines


def _body(old: File | Link | None, new: File | Link | None) -> Iterator[str]:
    old_data, new_data = (side.data if isinstance(side, File) else b"" for side in (old, new))
    if isinstance(old, Link):
        yield f"-link to {old.target}\n"
    if old_data != new_data:
        yield from _hunks(old_data, new_data)
    elif isinstance(old, File) != isinstance(new, File):
        yield "Empty file\n"
    if isinstance(new, Link):
        yield f"+link to {new.target}\n"


def _hunks(old: bytes, new: bytes) -> Iterator[str]:
    sizes = f"{len(old):,} -> {len(new):,} bytes"
    if b"\0" in old or b"\0" in new:
        yield f"Binary file: {sizes}\n"
        return
    old_lines, new_lines = _lines(old), _lines(new)
    if min(len(old_lines), len(new_lines)) > MAX_COMPARED_LINES:
        yield f"Too long to compare by line: {sizes}\n"
        return
    for line in list(difflib.unified_diff(old_lines, new_lines))[2:]:
        shown = line.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
        yield shown if shown.endswith("\n") else f"{shown}\n\\ No newline at end of file\n"


def _lines(data: bytes) -> list[str]:
    return [line.decode("utf-8", "surrogateescape") for line in io.BytesIO(data)]
