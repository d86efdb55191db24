"""`sync` and `update`: from what is wanted to the lock, and from the lock to the disk."""

from collections.abc import Sequence

from skillyard.errors import Refusal, SkillyardError, UnusableInput
from skillyard.packages.draft import Draft
from skillyard.packages.installing import install, keep, own_work, remove
from skillyard.packages.linking import drop_strays
from skillyard.packages.report import Action, Remark
from skillyard.packages.status import Standing, State, standings
from skillyard.packages.supply import Package, Supply

_NEEDS_NO_SOURCE = (State.INSTALLED, State.EDITED, State.HAND_WRITTEN)


def sync(draft: Draft, supply: Supply, *, frozen: bool = False) -> None:
    supply.check_allowed(draft.wanted.values())
    found = standings(draft.inventory, supply)
    if frozen:
        _refuse([item.drift for item in found if item.drift and not item.follows_from_lock])
    for standing in found:
        _sync_skill(draft, supply, standing)
    _sync_derived(draft, found)
    if frozen:
        _refuse(draft.report.problems)


def check(draft: Draft, supply: Supply) -> list[Standing]:
    """Leaves all drift in the report: as effects where `sync` needs no source for it, else as problems."""
    found = standings(draft.inventory, supply)
    for standing in found:
        if standing.drift:
            draft.report.problems.append(standing.drift)
        if standing.state in _NEEDS_NO_SOURCE:
            keep(draft, standing.skill)
    for key, wanted in draft.wanted.items():
        try:
            supply.check_allowed([wanted])
        except SkillyardError as error:
            draft.report.problems.append(Remark(key, str(error)))
    _sync_derived(draft, found)
    return found


def update(draft: Draft, supply: Supply, names: Sequence[str]) -> None:
    """A source that cannot be reached holds up only its own skills. One that is refused stops them all."""
    chosen = sorted({draft.inventory.find(name) for name in names} or draft.wanted)
    if without_source := [key for key in chosen if key not in draft.wanted]:
        raise UnusableInput(f"{without_source[0]} has no source in skillyard.toml to update from.")
    supply.check_allowed(draft.wanted[key] for key in chosen)
    for key in chosen:
        try:
            package = supply.latest(key, draft.wanted[key], draft.locked.get(key))
        except UnusableInput as error:
            draft.report.problems.append(Remark(key, str(error)))
        else:
            install(draft, supply, key, package)


def _sync_skill(draft: Draft, supply: Supply, standing: Standing) -> None:
    skill, key = standing.skill, standing.skill.key
    if standing.state in (State.WANTED, State.REPINNED):
        install(draft, supply, key, supply.latest(key, draft.wanted[key], skill.locked))
    elif standing.state in (State.MISSING, State.BEHIND):
        locked = draft.locked[key]
        install(draft, supply, key, Package(draft.wanted[key], locked, supply.exact(key, locked)))
    elif standing.state is not State.UNWANTED:
        keep(draft, skill)
        if standing.drift:
            draft.report.notes.append(Remark(key, f"{standing.drift.text} (kept)"))
    elif loss := own_work(skill):
        draft.forget(key)
        draft.tell(key, Action.RELEASE, f"it {loss}, so it stays as a hand-written skill")
        keep(draft, skill)
    else:
        remove(draft, key)


def _sync_derived(draft: Draft, found: Sequence[Standing]) -> None:
    """What follows from the project as a whole rather than from one skill. It needs no source."""
    drop_strays(draft, {standing.skill.key for standing in found})


def _refuse(drift: Sequence[Remark]) -> None:
    if drift:
        lines = "".join(f"\n  {remark.key}: {remark.text}" for remark in drift)
        raise Refusal(f"--frozen needs everything as the lock has it. Nothing was changed.{lines}")
