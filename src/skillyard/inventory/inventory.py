"""What is here and what it is called. Every command takes its skills, rules and memories from this."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import lookup
from skillyard.inventory.items import Broken, Item, Kind
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.util.globs import is_within
from skillyard.util.wording import joined


class NotFound(UnusableInput):
    """No item has that name."""


class Inventory(Struct, frozen=True, dict=True):
    scans: tuple[Scan, ...]
    """The project's, then the personal one."""

    @classmethod
    def load(
        cls,
        folder: Path,
        *,
        personal: bool = True,
        kinds: Iterable[Kind] = Kind,
        everywhere: bool = False,
        passes_over: Callable[[str], bool] = lambda place: False,
        known_holders: Sequence[str] | None = None,
    ) -> "Inventory":
        """Around `folder`. What cannot be read is in `broken`, and hides nothing else.

        `personal=False` leaves only what a teammate has too: nothing from the home, and nothing private.
        """
        project, home = Project.around(folder), Project.around(folder, personal=True)
        if project.is_personal and not personal:
            raise UnusableInput(f"{folder} is your home, where all items are personal. Start in a project.")
        projects = dict.fromkeys((project, home) if personal else (project,))
        options = tuple(kinds), personal, everywhere, folder.resolve(), passes_over
        return cls(tuple(Scan(one, *options, known_holders if one == project else None) for one in projects))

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
    def records(self) -> list[Item]:
        """The items, with those that are unusable or attached to no folder."""
        return [item for scan in self.scans for item in scan.records]

    def scan_for(self, *, personal: bool) -> Scan:
        if personal and not self.scans[-1].project.is_personal:
            raise Refusal("Personal items cannot be reached from here.")
        return self.scans[-1 if personal else 0]

    def of_kind(self, kind: Kind) -> list[Item]:
        return [item for item in self.items if item.kind is kind]

    def path_of(self, place: Path | str) -> str:
        return self.project.path_of(place)

    def shown(self, file: Path) -> str:
        return self.project.shown(file)

    def at(self, path: str) -> list[Item]:
        """What applies to a file or folder: nearest first, then rules by priority, memories and skills."""
        return sorted((item for item in self.items if item.applies_to(path)), key=_nearness)

    def inherited(self, path: str) -> list[Item]:
        """Like `at`, but with the rules that hold for only some of the files in a folder."""
        return sorted((item for item in self.items if is_within(path, item.path)), key=_nearness)

    def find(self, name: str, kind: Kind | None = None) -> Item:
        """The item, usable or not, for a key such as `api/style`, `/style` or `~/style`, a name or a path.

        A bare name means the project's item rather than a personal one, and the root's rather than a deeper.
        """
        records = [item for item in self.records if kind in (None, item.kind)]
        found = lookup.matching(name, records, self.root)
        found = [item for item in found if not item.personal] or found
        found = [item for item in found if not item.path] or found
        if len(found) == 1:
            return found[0]
        if found:
            choices = " or ".join(f"the {item.kind} {item.key} in {self.shown(item.place)}" for item in found)
            raise UnusableInput(f"{name} could be {choices}. Say which one.")
        near = get_close_matches(name, sorted({item.key for item in records}))
        hint = f" Near names: {joined(near)}." if near else ""
        raise NotFound(f"There is no {kind or 'item'} called {name}.{hint}")


def _nearness(item: Item) -> tuple[bool, int, int, int, str]:
    return item.personal, -len(item.path), list(Kind).index(item.kind), item.priority.rank, item.name
