"""How each skill stands against the toml and the lock. Nothing is fetched for this."""

from dataclasses import dataclass
from enum import StrEnum

from skillyard.findings.wording import joined
from skillyard.packages.inventory import Installed, Inventory
from skillyard.packages.report import Remark
from skillyard.packages.supply import Supply


class State(StrEnum):
    INSTALLED = "installed"
    EDITED = "edited"
    MISSING = "missing"
    BEHIND = "behind"  # the lock has moved on
    WANTED = "wanted"  # in the toml only
    UNWANTED = "unwanted"  # in the lock only
    REPINNED = "repinned"
    HAND_WRITTEN = "hand-written"


_DRIFT = {
    State.MISSING: "it is in the lock, but its folder is missing",
    State.BEHIND: "its files are not all of the version that the lock holds",
    State.WANTED: "it is in skillyard.toml, but not in the lock",
    State.UNWANTED: "it is installed, but no longer in skillyard.toml",
    State.REPINNED: "skillyard.toml asks for another source or version than the lock holds",
}


@dataclass(frozen=True, slots=True)
class Standing:
    skill: Installed
    state: State

    @property
    def follows_from_lock(self) -> bool:
        """Whether the lock as it is can be installed here, with no edit in the way."""
        if self.state is State.UNWANTED:
            return not self.skill.locked and not self.skill.edits
        return self.state not in (State.WANTED, State.REPINNED) and not self.skill.edits

    @property
    def drift(self) -> Remark | None:
        key, sync = self.skill.key, self.skill.site.command("sync")
        if self.state is State.EDITED:
            diff = self.skill.site.command("diff", key)
            fix = f"see `{diff}`; to drop the edits, delete the folder and run `{sync}`"
            return Remark(key, f"edited: {joined(list(self.skill.edits), 3)}", fix)
        return Remark(key, _DRIFT[self.state], f"run `{sync}`") if self.state in _DRIFT else None


def standings(inventory: Inventory, supply: Supply) -> list[Standing]:
    every = sorted({*inventory.wanted, *inventory.locked, *inventory.hand_written})
    return [Standing(inventory[key], _state(inventory, supply, inventory[key])) for key in every]


def _state(inventory: Inventory, supply: Supply, skill: Installed) -> State:
    wanted = inventory.wanted.get(skill.key)
    if not skill.locked:
        is_dropped = inventory.lock_file and not wanted and skill.version
        return State.WANTED if wanted else State.UNWANTED if is_dropped else State.HAND_WRITTEN
    if not wanted:
        return State.UNWANTED
    if not supply.satisfies(skill.locked, wanted):
        return State.REPINNED
    if skill.is_missing:
        return State.MISSING
    if skill.version != skill.locked:
        return State.BEHIND
    return State.EDITED if skill.edits else State.INSTALLED
