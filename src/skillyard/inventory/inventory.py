"""A project's items and the user's own, as they were when it was loaded."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import keys
from skillyard.inventory.items import Broken, Entry, Item, Kind
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.util.globs import is_within
from skillyard.util.wording import joined


class NotFound(UnusableInput):
    """No item has that name."""


@dataclass(frozen=True)
class Inventory:
    scans: tuple[Scan, ...]
    """The project's, then the personal one."""

    @classmethod
    def load(cls, folder: Path, *, personal: bool = True, kinds: Iterable[Kind] = Kind) -> "Inventory":
        """The workspace around `folder`. What cannot be read is in `broken`, and hides nothing else."""
        project, home = Project.around(folder), Project.around(folder, personal=True)
        if project.is_personal and not personal:
            raise UnusableInput(f"{folder} is your home, where all items are personal. Start in a project.")
        sites = dict.fromkeys((project, home) if personal else (project,))
        return cls(tuple(Scan(one, tuple(kinds)) for one in sites))

    @property
    def project(self) -> Project:
        return self.scans[0].project

    @property
    def root(self) -> Path:
        return self.project.root

    @cached_property
    def items(self) -> list[Item]:
        return [item for scan in self.scans for item in scan.items]

    @property
    def broken(self) -> list[Broken]:
        return [broken for scan in self.scans for broken in scan.broken]

    @property
    def searched(self) -> list[Path]:
        """While these folders, the items' files, the toml and the lock stay the same, so does all this."""
        return [folder for scan in self.scans for folder in scan.searched]

    @property
    def entries(self) -> list[Entry]:
        """The items, with those that are broken."""
        return [*self.items, *(broken.entry for broken in self.broken if broken.entry)]

    def scan_for(self, *, personal: bool) -> Scan:
        if personal and not self.scans[-1].project.is_personal:
            raise Refusal("Personal items cannot be reached from here.")
        return self.scans[-1 if personal else 0]

    def of_kind(self, kind: Kind) -> list[Item]:
        return [item for item in self.items if item.kind is kind]

    def path_of(self, place: Path | str) -> str:
        """`place` as a path from the root. It need not exist, and if relative it starts at the root."""
        if "\0" in str(place):
            raise UnusableInput("A path cannot hold a NUL character.")
        # On Windows, resolving a path on another host would reach out to it.
        whole = self.root / place
        real = Path(os.path.realpath(whole)) if whole.drive == self.root.drive else whole
        if not self.project.holds(real):
            raise Refusal(f"{place} is outside the workspace.")
        return "/".join(real.relative_to(self.root).parts)

    def shown(self, file: Path) -> str:
        return (file.relative_to(self.root) if file.is_relative_to(self.root) else file).as_posix()

    def at(self, path: str) -> list[Item]:
        """What applies to a file or folder: nearest first, then rules by priority, memories and skills."""
        return sorted((item for item in self.items if item.applies_to(path)), key=_nearness)

    def inherited(self, path: str) -> list[Item]:
        """Like `at`, but with the rules that hold for only some of the files in a folder."""
        return sorted((item for item in self.items if is_within(path, item.path)), key=_nearness)

    def find(self, name: str, kind: Kind | None = None) -> Entry:
        """The item, broken or not, for a key such as `api/style`, `./style` or `~/style`, or a bare name.

        A bare name means the project's item rather than a personal one, and the root's rather than a deeper.
        """
        entries = [entry for entry in self.entries if kind in (None, entry.kind)]
        wanted = keys.folded(name.removeprefix("./"))
        found = [entry for entry in entries if entry.key == name.removeprefix("./")]
        found = found or [entry for entry in entries if "/" in name and self.shown(entry.place) == name]
        found = found or [entry for entry in entries if keys.folded(entry.key) == wanted]
        found = found or [entry for entry in entries if keys.folded(name) in entry.folded_names]
        found = [entry for entry in found if not entry.personal] or found
        if len(found) == 1:
            return found[0]
        if found:
            choices = " or ".join(
                f"the {entry.kind} {entry.key} in {self.shown(entry.place)}" for entry in found
            )
            raise UnusableInput(f"{name} could be {choices}. Say which one.")
        near = get_close_matches(name, sorted({entry.key for entry in entries}))
        hint = f" Near names: {joined(near)}." if near else ""
        raise NotFound(f"There is no {kind or 'item'} called {name}.{hint}")


def _nearness(item: Item) -> tuple[bool, int, int, int, str]:
    return item.personal, -len(item.path), list(Kind).index(item.kind), item.priority.rank, item.name
