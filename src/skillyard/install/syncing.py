"""`sync` and `update`: from what is wanted to the lock, and from the lock to the disk."""

from collections.abc import Sequence

from skillyard.errors import Refusal, SkillyardError, UnusableInput
from skillyard.install import following, needs
from skillyard.install.installing import install, keep, own_work, remove
from skillyard.install.resolver import Package, SourceResolver
from skillyard.install.status import SkillStatus, State, statuses
from skillyard.install.targets import targets
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.config import Followed, Wanted, brought_by
from skillyard.planning.draft import Draft
from skillyard.planning.linking import drop_strays
from skillyard.planning.report import Action, Remark
from skillyard.util.wording import joined

_NEEDS_NO_SOURCE = (State.INSTALLED, State.PATCHED, State.EDITED, State.HAND_WRITTEN)


def sync(draft: Draft, resolver: SourceResolver, *, frozen: bool = False) -> None:
    resolver.check_allowed([*draft.wanted.values(), *draft.followed.values()])
    found = statuses(draft.installation, resolver)
    if frozen:
        drift = [item.drift for item in found if item.drift and not item.follows_from_lock]
        _refuse([*following.drift(draft, resolver), *drift])
    settled = following.sync(draft, resolver)
    for status in found:
        if status.skill.key not in settled:
            _sync_skill(draft, resolver, status, frozen=frozen)
    drop_strays(draft, {*settled, *(status.skill.key for status in found)})
    if frozen:
        _refuse(draft.report.problems)


def check(draft: Draft, resolver: SourceResolver) -> list[SkillStatus]:
    """Leaves all drift in the report: as effects where `sync` needs no source for it, else as problems."""
    found = statuses(draft.installation, resolver)
    draft.report.problems += following.drift(draft, resolver)
    for status in found:
        if status.drift:
            draft.report.problems.append(status.drift)
        if status.state in _NEEDS_NO_SOURCE:
            keep(draft, status.skill)
    entries: list[tuple[str, Wanted | Followed]] = [*draft.followed.items()]
    entries += [(key, wanted) for key, wanted in draft.wanted.items() if not brought_by(wanted)]
    for key, wanted in entries:
        try:
            resolver.check_allowed([wanted])
        except SkillyardError as error:
            draft.problem(key, str(error))
    drop_strays(draft, {status.skill.key for status in found})
    return found


def update(draft: Draft, resolver: SourceResolver, names: Sequence[str]) -> None:
    """A source that cannot be reached holds up only its own skills. One that is refused stops them all."""
    meant = targets(draft.installation, resolver, names)
    chosen = sorted(meant.items if names else draft.wanted)
    whole = meant.followed if names else set(draft.followed)
    if without_source := [key for key in chosen if key not in draft.wanted]:
        raise UnusableInput(f"{without_source[0]} has no source in skillyard.toml to update from.")
    followed = sorted(whole | {name for key in chosen if (name := brought_by(draft.wanted[key]))})
    resolver.check_allowed([*(draft.wanted[key] for key in chosen), *(draft.followed[n] for n in followed)])
    for key in [key for key in chosen if not brought_by(draft.wanted[key])]:
        try:
            package = resolver.latest(key, draft.wanted[key], draft.locked.get(key))
        except UnusableInput as error:
            _tell_once(draft, resolver.failure(key, resolver.source(draft.wanted[key].source), error))
        else:
            install(draft, resolver, key, package)
    for name in followed:
        source = resolver.source(draft.followed[name].source)
        try:
            offer = resolver.offer(source)
        except UnusableInput as error:
            _tell_once(draft, resolver.failure(name, source, error))
        else:
            following.update(draft, resolver, name, offer, None if name in whole else chosen)
    draft.report.notes += needs.remarks_on_updates(draft, resolver)


def _tell_once(draft: Draft, problem: Remark) -> None:
    if problem not in draft.report.problems:
        draft.report.problems.append(problem)


def _sync_skill(draft: Draft, resolver: SourceResolver, status: SkillStatus, *, frozen: bool) -> None:
    skill, key = status.skill, status.skill.key
    if status.state in (State.WANTED, State.REPINNED):
        install(draft, resolver, key, resolver.latest(key, draft.wanted[key], skill.locked))
    elif status.state in (State.MISSING, State.BEHIND, State.REPATCHED):
        install(draft, resolver, key, _as_locked(draft, resolver, key, frozen=frozen))
    elif status.state is not State.UNWANTED:
        keep(draft, skill)
        if status.drift:
            draft.note(key, f"{status.drift.text} (kept)")
    elif loss := own_work(skill):
        draft.forget(key)
        draft.tell(key, Action.RELEASE, f"it {loss}, so it stays as a hand-written skill")
        keep(draft, skill)
    else:
        remove(draft, skill)


def _as_locked(draft: Draft, resolver: SourceResolver, key: str, *, frozen: bool) -> Package:
    """Another user's private files, which no clone can have, leave the lock. Nothing else may differ."""
    wanted, locked = draft.wanted[key], draft.locked[key]
    try:
        return Package(wanted, locked, resolver.exact(key, locked))
    except Refusal:
        if frozen or not (private := resolver.private_elsewhere(locked)):
            raise
        latest = resolver.latest(key, wanted, locked)
        if prints.edits(locked.files, latest.locked.files).keys() - private:
            raise
        draft.note(
            key, f"the lock no longer holds {joined(sorted(private), 3)}, which git ignores in its source"
        )
        return latest


def _refuse(drift: Sequence[Remark]) -> None:
    if drift:
        lines = "".join(f"\n  {remark.key}: {remark.text}" for remark in drift)
        raise Refusal(f"--frozen needs everything as the lock has it. Nothing was changed.{lines}")
