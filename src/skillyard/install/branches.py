"""Settling git's merge conflicts in the toml and the lock, skill by skill.

Git takes any two insertions at one place for a conflict, so no sorted format lets neighbours merge.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from skillyard.changes.content import File, snapshot
from skillyard.changes.plan import Change, Step
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import config, config_editing, lock, toml, tracking
from skillyard.inventory.config import AuditConfig
from skillyard.inventory.project import Project

T = TypeVar("T")

_HUNK = re.compile(
    rb"^<{7}(?: [^\n]*)?\r?\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)
_COMMENT = re.compile(rb"^[ \t]*#.*\n", re.MULTILINE)


def resolution(project: Project) -> Change:
    steps = []
    for path, merged in (project.config_file, _merged_config), (project.lock_file, _merged_lock):
        found = snapshot(path)
        if isinstance(found, File) and toml.has_conflict(found.data):
            steps.append(Step(path, found, File(merged(found.data, path), found.executable)))
    return Change("resolve merge conflicts", steps)


def _merged_lock(data: bytes, path: Path) -> bytes:
    base, ours, theirs = _versions(data, path, lock.parse)
    for key in ours.keys() & theirs.keys():
        is_alike = ours[key] == replace(theirs[key], revision=ours[key].revision)
        if is_alike and ours[key] != (base or {}).get(key):
            theirs[key] = ours[key]  # the same files, taken at another moment
    return lock.dump(_merged(base or {}, ours, theirs, path))


def _merged_config(data: bytes, path: Path) -> bytes:
    """Git has merged the rest of the file, and that stays as it is."""
    base, ours, theirs = _versions(data, path, config.parse)
    skills = _merged(base.skills if base else {}, ours.skills, theirs.skills, path)
    sides = [config.parse(_side(data, side), path) for side in ("ours", "theirs")]
    text = _HUNK.sub(lambda hunk: hunk["ours"] + hunk["theirs"], data)
    try:
        found = config.parse(text, path)
    except UnusableInput:  # both sides have a line for the same thing
        if len({repr(replace(side, skills={}, audit=AuditConfig())) for side in sides}) > 1:
            raise _both_changed("the settings", path) from None
        text, found = _HUNK.sub(_ours_with_their_comments, data), sides[0]
    disputed = {key for side in sides for key in side.skills if len({s.skills.get(key) for s in sides}) > 1}
    if edits := {key: skills.get(key) for key in disputed if skills.get(key) != found.skills.get(key)}:
        text = config_editing.with_skills(text, edits)
    missing = [one for one in sides[1].audit.accepted if one not in found.audit.accepted]
    return config_editing.with_acceptances(text, missing) if missing else text


def _ours_with_their_comments(hunk: re.Match[bytes]) -> bytes:
    return hunk["ours"] + b"".join(c for c in _COMMENT.findall(hunk["theirs"]) if c not in hunk["ours"])


def _merged(
    base: Mapping[str, T], ours: Mapping[str, T], theirs: Mapping[str, T], path: Path
) -> dict[str, T]:
    merged = {}
    for key in sorted(ours.keys() | theirs.keys()):
        was, mine, other = (side.get(key) for side in (base, ours, theirs))
        if was != mine != other != was:
            raise _both_changed(key, path)
        if entry := (other if mine == was else mine):
            merged[key] = entry
    return merged


def _versions(data: bytes, path: Path, parse: Callable[[bytes, Path], T]) -> tuple[T | None, T, T]:
    """Base, ours and theirs. Only git knows the base, and without it a skill that one side lacks stays."""
    base, ours, theirs = tracking.in_conflict(path)
    if not ours or not theirs:
        ours, theirs = _side(data, "ours"), _side(data, "theirs")
    if toml.has_conflict(ours) or toml.has_conflict(theirs):
        raise UnusableInput(
            f"{path} has stray conflict markers. Delete them by hand, or restore it from git."
        )
    return parse(base, path) if base else None, parse(ours, path), parse(theirs, path)


def _side(data: bytes, side: str) -> bytes:
    return _HUNK.sub(lambda hunk: hunk[side], data)


def _both_changed(what: str, path: Path) -> Refusal:
    return Refusal(
        f"Both branches changed {what} in {path}, so the choice is yours. Edit the file: keep one side's "
        "lines for that, keep both sides' for the rest, and delete the markers. Nothing was changed."
    )
