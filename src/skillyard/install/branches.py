"""Settling git's merge conflicts in the toml and the lock, entry by entry.

Git takes any two insertions at one place for a conflict, so no sorted format lets neighbours merge.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from msgspec import Struct
from msgspec.structs import astuple, replace

from skillyard.changes.content import File, snapshot
from skillyard.changes.plan import Change, Step
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import config, config_editing, lock, toml, tracking
from skillyard.inventory.config import AuditConfig, Config
from skillyard.inventory.lock import Lock, Locked
from skillyard.inventory.project import Project
from skillyard.util.conflicts import HUNK, one_side

T = TypeVar("T")
Settle = Callable[[Any, Any, Any], Any]
"""Merges what both branches changed, given base, ours and theirs, or raises `_Disputed`."""

_COMMENT = re.compile(rb"^[ \t]*#.*\n", re.MULTILINE)


class _Disputed(Exception):
    pass


def resolution(project: Project) -> Change:
    steps = []
    for path, merged in (project.config_file, _merged_config), (project.lock_file, _merged_lock):
        found = snapshot(path)
        if isinstance(found, File) and toml.has_conflict(found.data):
            steps.append(Step(path, found, File(merged(found.data, path), found.executable)))
    return Change("resolve merge conflicts", steps)


def _merged_lock(data: bytes, path: Path) -> bytes:
    base, ours, theirs = _versions(data, path, lock.parse_whole)
    base = base or Lock({}, {})
    items = _merged(base.items, ours.items, theirs.items, path, _settle_pins)
    return lock.dump(items, _merged(base.followed, ours.followed, theirs.followed, path, _settle_fields))


def _merged_config(data: bytes, path: Path) -> bytes:
    """Git has merged the rest of the file, and that stays as it is."""
    base, ours, theirs = _versions(data, path, config.parse)
    sides = [config.parse(one_side(data, side), path) for side in ("ours", "theirs")]
    text = HUNK.sub(lambda hunk: hunk["ours"] + hunk["theirs"], data)
    try:
        found = config.parse(text, path)
    except UnusableInput:  # both sides have a line for the same thing
        if len({repr(replace(side, follow={}, skills={}, audit=AuditConfig())) for side in sides}) > 1:
            raise _both_changed("the settings", path) from None
        text, found = HUNK.sub(_ours_with_their_comments, data), sides[0]
    for table, settle in ("follow", _settle_fields), ("skills", _settle_nothing):
        was, mine, other, now, *shown = (
            getattr(one, table) for one in (base or Config(), ours, theirs, found, *sides)
        )
        merged = _merged(was, mine, other, path, settle)
        # A line can also have ended up under the other side's heading.
        disputed = {
            key for one in (now, *shown) for key in one if len({s.get(key) for s in (now, *shown)}) > 1
        }
        if edits := {key: merged.get(key) for key in disputed if merged.get(key) != now.get(key)}:
            text = config_editing.with_entries(text, table, edits)
    missing = [one for one in sides[1].audit.accepted if one not in found.audit.accepted]
    return config_editing.with_acceptances(text, missing) if missing else text


def _ours_with_their_comments(hunk: re.Match[bytes]) -> bytes:
    return hunk["ours"] + b"".join(c for c in _COMMENT.findall(hunk["theirs"]) if c not in hunk["ours"])


def _merged(
    base: Mapping[str, T], ours: Mapping[str, T], theirs: Mapping[str, T], path: Path, settle: Settle
) -> dict[str, T]:
    merged = {}
    for key in sorted(ours.keys() | theirs.keys()):
        try:
            if entry := _either(base.get(key), ours.get(key), theirs.get(key), settle):
                merged[key] = entry
        except _Disputed:
            raise _both_changed(key, path) from None
    return merged


def _either(was: Any, mine: Any, other: Any, settle: Settle) -> Any:
    if was != mine != other != was:
        return settle(was, mine, other)
    return other if mine == was else mine


def _settle_nothing(was: object, mine: object, other: object) -> NoReturn:
    raise _Disputed


def _settle_pins(was: Locked | None, mine: Locked | None, other: Locked | None) -> Locked | None:
    """The same files, taken at another moment, are no change."""
    before, ours, theirs = (pin and replace(pin, revision=None, tag=None) for pin in (was, mine, other))
    return mine if _either(before, ours, theirs, _settle_nothing) == ours else other


def _settle_fields(was: Struct | None, mine: Struct | None, other: Struct | None) -> Struct:
    """One branch may move a followed source while the other excludes something of it."""
    if not (was and mine and other):
        raise _Disputed
    values = map(partial(_either, settle=_settle_lists), astuple(was), astuple(mine), astuple(other))
    return replace(mine, **dict(zip(mine.__struct_fields__, values, strict=True)))


def _settle_lists(was: object, mine: object, other: object) -> tuple[str, ...]:
    if not (isinstance(was, tuple) and isinstance(mine, tuple) and isinstance(other, tuple)):
        raise _Disputed
    dropped = set(was) - (set(mine) & set(other))
    return tuple(one for one in dict.fromkeys((*mine, *other)) if one not in dropped)


def _versions(data: bytes, path: Path, parse: Callable[[bytes, Path], T]) -> tuple[T | None, T, T]:
    """Base, ours and theirs. Only git knows the base, and without it a skill that one side lacks stays."""
    base, ours, theirs = tracking.in_conflict(path)
    if not ours or not theirs:
        ours, theirs = one_side(data, "ours"), one_side(data, "theirs")
    if toml.has_conflict(ours) or toml.has_conflict(theirs):
        raise UnusableInput(
            f"{path} has stray conflict markers. Delete them by hand, or restore it from git."
        )
    return parse(base, path) if base else None, parse(ours, path), parse(theirs, path)


def _both_changed(what: str, path: Path) -> Refusal:
    return Refusal(
        f"Both branches changed {what} in {path}, so the choice is yours. Edit the file: keep one side's "
        "lines for that, keep both sides' for the rest, and delete the markers. Nothing was changed."
    )
