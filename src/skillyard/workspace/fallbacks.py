"""Keeps an agent reading the instructions that it would skip because of a file made only for the rules."""

import json
import os
from collections.abc import Collection
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.editing.draft import SettingsDraft
from skillyard.agents.instructions import ListSetting
from skillyard.changes.content import File, snapshot
from skillyard.errors import SkillyardError
from skillyard.inventory.fingerprints import with_lf
from skillyard.planning.compiled.delivery import Delivery
from skillyard.planning.compiled.sections import Page
from skillyard.planning.draft import Draft
from skillyard.planning.report import Action, Remark
from skillyard.util.globs import is_within


def keep_loaded(draft: Draft, delivery: Delivery, agent: Agent, paths: Collection[str]) -> list[Remark]:
    """`delivery` holds the planned blocks. `paths` may have instruction files. Returns the obstacles."""
    how = agent.instructions
    if not how.fallback or not (setting := how.list_setting):
        return []
    files = [delivery.project.root / name for name in setting.files]
    file = next(filter(os.path.lexists, files), files[0])
    found, own = snapshot(file), _own_file(agent, setting)
    if not _is_hidden(delivery, how.file, how.fallback, paths):
        if isinstance(found, File) and with_lf(found.data) == own:
            draft.write(file, found, None)
            draft.tell(file.name, Action.COMPILE, "removed, since nothing needs it")
        return []

    after = File(own)
    if found is not None:
        listed = _listing(file, delivery.read(file), setting.key, how.fallback)
        if listed is not None and listed == delivery.read(file):
            return []
        if listed is None or not isinstance(found, File):
            cause = f"this cannot be edited, and with {how.file} there {agent.title} skips {how.fallback}"
            return [Remark(file.name, cause, f'add "{how.fallback}" to its list `{setting.key}`')]
        after = File(listed, found.executable)
    draft.write(file, found, after)
    draft.tell(file.name, Action.COMPILE, f"so that {agent.title} still reads {how.fallback}")
    return []


def _is_hidden(delivery: Delivery, usual: str, fallback: str, paths: Collection[str]) -> bool:
    """Whether there is a folder to start in where the fallback would be loaded, but for our files."""

    def pages(name: str) -> dict[str, Page]:
        found = {path: delivery.read(delivery.project.root / path / name) for path in paths}
        return {path: Page.lenient(data) for path, data in found.items() if data is not None}

    usuals = pages(usual)
    ours = [path for path, page in usuals.items() if page.has_block and not page.own_text]
    theirs = [path for path in usuals if path not in ours]
    fallbacks = [
        path for path, page in pages(fallback).items() if page.own_text.strip("@./") not in ("", usual)
    ]

    def sees(start: str, folders: list[str]) -> bool:
        return any(is_within(start, folder) for folder in folders)

    return any(sees(at, ours) and sees(at, fallbacks) and not sees(at, theirs) for at in (*ours, *fallbacks))


def _listing(file: Path, data: bytes | None, key: str, name: str) -> bytes | None:
    """The settings with `name` in their list. None if they cannot be read or edited."""
    if data is None:
        return None
    try:
        settings = SettingsDraft(file, data)
        if not isinstance(names := settings.get([key]), list) or name not in names:
            settings.append([key], name)
    except SkillyardError:
        return None
    return settings.content


def _own_file(agent: Agent, setting: ListSetting) -> bytes:
    how = agent.instructions
    fields = json.dumps({"$schema": setting.schema, setting.key: [how.fallback]}, indent=2)
    why = f"{agent.title} skips {how.fallback} once there is an {how.file}."
    return f"// Written by `skillyard sync`: {why}\n{fields}\n".encode()
