"""A skill, rule or memory that came from a source, and the ways to change it."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from skillyard.errors import Refusal, SkillyardError
from skillyard.inventory import keys
from skillyard.inventory.installation import Installation
from skillyard.inventory.items import Item, Kind
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.lsp import running
from skillyard.lsp.desk import Desk, owner_of
from skillyard.sources import source
from skillyard.sources.addresses import GITHUB
from skillyard.util.wording import printable

OPEN_SOURCE, PATCH, FORK = "skillyard.openSource", "skillyard.patch", "skillyard.fork"
CHOICES = {OPEN_SOURCE: "Open the source", PATCH: "Record a patch", FORK: "Make it your own"}


class InstalledItem(NamedTuple):
    project: Project
    item: Item

    @property
    def notice(self) -> str:
        return printable(f"{self.item.name} is installed from {self.item.source.name}")

    @property
    def choices(self) -> dict[str, str]:
        """Only a skill can be forked."""
        return {one: title for one, title in CHOICES.items() if one != FORK or self.item.kind is Kind.SKILL}

    @property
    def key(self) -> str:
        """As the lock has it."""
        if self.item.kind is not Kind.SKILL:
            return keys.note_key(self.item.kind.plural, keys.key_of(self.item.path, self.item.place_name))
        return Installation(self.project).find(str(self.item.place)).key

    def source_address(self) -> str:
        """A file or a web page. Nothing else is opened, since a lock may be a stranger's."""
        root, locked = self.project.root, Installation(self.project)[self.key].locked
        if not locked:
            raise Refusal(f"{self.item.name} is not in the lock any more.")
        found = source.parse(locked.source, root, root)
        if found.is_local:
            top = root / os.path.expanduser(found.location)
            if (file := top / locked.folder / self.item.file.name).is_file():
                return file.resolve().as_uri()
        elif found.kind == "git" and found.location.startswith(GITHUB):
            page = "/".join(
                filter(None, ("blob", locked.revision or "HEAD", locked.folder, self.item.file.name))
            )
            return f"{found.location.removesuffix('.git')}/{quote(page)}"
        elif found.location.startswith(("https://", "http://")):
            return found.location
        raise Refusal(f"{self.notice}, which has no page or file to open.")

    def change(self, desk: Desk, choice: str) -> str:
        """Records a patch, or forks. Returns what to tell the user."""
        if unsaved := next(self._unsaved(desk), None):
            raise Refusal(f"Save {unsaved.name} first, so that your edits are taken along.")
        if choice == FORK:
            running.succeeded(running.skillyard(self.project.root, "skill", "fork", "--", self.item.key))
            return f"{self.item.name} is your own now. `{self.project.command('undo')}` takes this back."
        return running.succeeded(running.skillyard(self.project.root, "patch", "--", self.key))

    def _unsaved(self, desk: Desk) -> Iterator[Path]:
        for buffer in desk.buffers.values():
            path = buffer.path
            if _holds(self.item, path) and not (path.is_file() and path.read_bytes() == buffer.data):
                yield path


def around(desk: Desk, path: Path) -> InstalledItem | None:
    """The installed item that this file is or belongs to, also by way of a link or a copy."""
    project = desk.project_for(path)
    try:
        if not owner_of(path) or not project.lock_file.exists():
            return None
    except SkillyardError:
        return None
    items = Scan(project, tuple(Kind)).records
    return next((InstalledItem(project, i) for i in items if i.installed_from and _holds(i, path)), None)


def update(folder: Path, name: str | None, choice: str | None) -> dict[str, Any]:
    """The JSON of `skillyard update`, which has a report also where some skills could not be updated."""
    arguments = [*([f"--{choice}"] if choice else []), *(["--", name] if name else [])]
    done = running.skillyard(folder, "update", "--format=json", *arguments)
    report: dict[str, Any] = json.loads(done.out.strip() or running.succeeded(done))
    return report


def _holds(item: Item, path: Path) -> bool:
    real = path.parent.resolve() / path.name
    return any(real.is_relative_to(place.resolve()) for place in (item.place, *item.twins))
