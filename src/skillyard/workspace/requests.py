"""What can be asked of a workspace. As values, requests can be planned, shown, and carried out later."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from skillyard.inventory.items import Kind
from skillyard.planning.texts import Texts


@dataclass(frozen=True)
class Create:
    kind: Kind
    name: str
    files: Texts
    path: str = ""
    personal: bool = False
    more: Mapping[str, Texts] = field(default_factory=dict)
    """Further skills for the same place and the same change, by name."""
    makes_folder: bool = False
    """Whether `path` may be a folder that does not exist yet."""


@dataclass(frozen=True)
class OnExisting:
    kind: Kind
    name: str
    """As `Inventory.find` takes it."""
    token: str


@dataclass(frozen=True)
class Update(OnExisting):
    files: Texts
    """Those that are not named stay as they are."""


@dataclass(frozen=True)
class Move(OnExisting):
    path: str | None = None
    new_name: str | None = None
    personal: bool = False
    """Whether it goes to the user's own items, instead of to `path`."""


@dataclass(frozen=True)
class Fork(OnExisting):
    """With a new name it makes a copy. Without, an installed skill becomes the project's own."""

    path: str | None = None
    new_name: str | None = None


@dataclass(frozen=True)
class Delete(OnExisting):
    pass


Request = Create | Update | Move | Fork | Delete
