"""Edits to one agent's files that are not yet saved, and the backups by which they come out exactly."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from skillyard.agents.connection import backups
from skillyard.agents.connection.backups import Backup
from skillyard.agents.editing.draft import SettingsDraft, saved, step
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.settings import Keys, SettingsFile, SettingsReader
from skillyard.changes.places import missing_folders
from skillyard.changes.plan import Step
from skillyard.errors import UnusableInput


class Cannot(Exception):
    """The skill cannot be switched so. The message says why, with the agent as "it"."""


class BeyondProject(Cannot):
    def __init__(self, path: Path):
        super().__init__(f"the switch is in {path}, which reaches beyond this project; add --global")


class Edit(NamedTuple):
    """What to show. A diff would show the lines around too, and settings files hold secrets."""

    path: Path
    text: str


class Edits:
    """The reader of `environment` sees files as edited. Editing a broken or out-of-reach one raises."""

    def __init__(self, environment: AgentEnvironment, root: Path, *, beyond: bool):
        """`beyond` allows edits to files outside the project."""
        self.root, self._beyond = root, beyond
        self.made: list[Edit] = []
        self.contents: dict[str, bytes] = {}
        """By real path. No bytes stand for no file."""
        self.environment = replace(environment, reader=SettingsReader(planned=self.contents))
        self._drafts: dict[Path, SettingsDraft] = {}

    def may_edit(self, path: Path) -> bool:
        is_project = not self.environment.home.resolve().is_relative_to(self.root)
        return self._beyond or (is_project and Path(os.path.realpath(path)).is_relative_to(self.root))

    def set(self, file: SettingsFile, keys: Keys, value: Any) -> None:
        if (draft := self._draft(file)).get(keys) != value:
            draft.set(keys, value)
            self._note(draft, _setting(keys, value))

    def update(self, file: SettingsFile, keys: Keys, values: Mapping[str, Any]) -> None:
        if (draft := self._draft(file)).get(keys) is None:  # one edit is much quicker than a hundred
            draft.set(keys, dict(values))
            self._note(draft, *(_setting([*keys, key], value) for key, value in values.items()))
        else:
            for key, value in values.items():
                self.set(file, [*keys, key], value)

    def extend(self, file: SettingsFile, keys: Keys, values: Sequence[Any]) -> None:
        if not values:
            return
        draft = self._draft(file)
        draft.extend(keys, values)
        self._note(draft, *(f"add {_shown(value)} to {_dotted(keys)}" for value in values))

    def remove(self, file: SettingsFile, keys: Keys) -> None:
        draft = self._draft(file)
        text = f"remove {_shown(draft.get(keys) if isinstance(keys[-1], int) else keys[-1])}"
        draft.prune(keys, keep=lambda above: self.original(file, above) in ({}, []))
        self._note(draft, f"{text} from {_dotted(keys[:-1])}")

    def original(self, file: SettingsFile, keys: Keys) -> Any:
        """The value from before Skillyard's switches, as far as that is known."""
        backup = _backup(file.path)
        content = backup.original if backup.written else saved(file.path)
        return SettingsDraft(file.path, content or b"").get(keys)

    def text(self, path: Path) -> str:
        return self._content(path).decode("utf-8-sig", "surrogateescape")

    def write(self, path: Path, text: str) -> None:
        """No text deletes the file."""
        if text == (before := self.text(path)):
            return
        self._check_reach(path)
        encoding = "utf-8-sig" if self._content(path).startswith("\ufeff".encode()) else "utf-8"
        self.contents[os.path.realpath(path)] = text.encode(encoding, "surrogateescape")
        old, new = before.splitlines(), text.splitlines()
        self.made += [Edit(path, f"remove `{line.strip()}`") for line in old if line not in new]
        self.made += [Edit(path, f"add `{line.strip()}`") for line in new if line not in old]

    def steps(self) -> tuple[list[Step], list[Path]]:
        """With the folders that may go if they are left empty."""
        steps, tidy = [], []
        drafts = {os.path.realpath(path): draft for path, draft in self._drafts.items()}
        for real, content in self.contents.items():
            path = Path(real)
            if real not in drafts:
                steps.append(replace(step(path, saved(path), content or None), modes={}))  # not private
                tidy += [] if content else [path.parent]
                continue
            before, backup = saved(path), _backup(path)
            if not backup.is_intact(before):
                backup = Backup(before, made=backup.made or tuple(map(str, missing_folders(path.parent))))
            original = SettingsDraft(drafts[real].path, backup.original or b"")
            if _essence(original.data) == _essence(drafts[real].data):
                steps += step(path, before, backup.original), backups.keeping(_key(path), None)
                tidy += map(Path, backup.made)
            else:
                kept = Backup(backup.original, backups.digest(content), backup.made)
                steps += step(path, before, content), backups.keeping(_key(path), kept)
        return steps, tidy

    def _content(self, path: Path) -> bytes:
        return self.contents.get(os.path.realpath(path), saved(path) or b"")

    def _check_reach(self, path: Path) -> None:
        if not self.may_edit(path):
            raise BeyondProject(Path(os.path.realpath(path)))

    def _draft(self, file: SettingsFile) -> SettingsDraft:
        self._check_reach(file.path)
        if problem := file.problem:
            place = f"{file.path}:{problem.line}" if problem.line else file.path
            raise UnusableInput(f"{place}: {problem.text}. Nothing was changed. Correct it and try again.")
        if file.path not in self._drafts:
            self._drafts[file.path] = SettingsDraft(file.path, self._content(file.path))
        return self._drafts[file.path]

    def _note(self, draft: SettingsDraft, *texts: str) -> None:
        self.contents[os.path.realpath(draft.path)] = draft.content
        self.made += (Edit(draft.path, text) for text in texts)


def _key(path: Path) -> Path:
    """`connect` keeps a backup of its own for the same file."""
    return Path(os.path.realpath(path), "switches")


def _backup(path: Path) -> Backup:
    return backups.load(_key(path))


def _essence(value: Any) -> Any:
    """Without the empty objects and lists, which say nothing."""
    if not isinstance(value, dict):
        return value
    pairs = ((key, _essence(inner)) for key, inner in value.items())
    return {key: inner for key, inner in pairs if inner not in ({}, [])}


def _setting(keys: Keys, value: Any) -> str:
    return f"set {_dotted(keys)} to {_shown(value)}"


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
