"""A project's skills wherever they lie, also in a plain `skills/` folder where no agent looks."""

from contextlib import suppress
from pathlib import Path

from skillyard.errors import UnusableInput
from skillyard.inventory import lookup
from skillyard.inventory.inventory import Inventory, NotFound
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.project import Project, root_of
from skillyard.inventory.scanning import Scan
from skillyard.util.wording import short_path


def skills_in(root: Path) -> list[Item]:
    """Without those that Skillyard generated."""
    records = Scan(Project(root), (Kind.SKILL,), everywhere=True).records
    return [item for item in records if item.standing is not Standing.GENERATED]


def find(name: str, folder: Path) -> Item | None:
    """A skill of the collection comes before a personal one, which is often an installed copy of it."""
    loaded = None
    with suppress(NotFound):
        loaded = Inventory.load(folder, kinds=[Kind.SKILL]).find(name)
    if loaded and not loaded.personal:
        return loaded
    root = root_of(folder)
    found = lookup.matching(name, skills_in(root), root)
    if len(found) > 1:
        choices = " or ".join(short_path(item.place) for item in found)
        raise UnusableInput(f"{name} could be {choices}. Say which one.")
    return found[0] if found else loaded
