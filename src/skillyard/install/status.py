"""How each skill stands against the toml and the lock, and what the user has edited in it."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from skillyard.changes.content import File, Folder, Link
from skillyard.changes.plan import Step
from skillyard.errors import UnusableInput
from skillyard.install.patching import missing_patch
from skillyard.install.resolver import SourceResolver
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.installation import Installation, Installed
from skillyard.planning.report import Remark
from skillyard.util.wording import joined


class State(StrEnum):
    INSTALLED = "installed"
    EDITED = "edited"
    PATCHED = "patched"
    REPATCHED = "repatched"  # the patch is not the one that the lock holds
    MISSING = "missing"
    BEHIND = "behind"  # the lock has moved on
    WANTED = "wanted"  # in the toml only
    UNWANTED = "unwanted"  # in the lock only
    REPINNED = "repinned"
    HAND_WRITTEN = "hand-written"


_DRIFT = {
    State.MISSING: "it is in the lock, but its folder is missing",
    State.BEHIND: "its files are not all of the version that the lock holds",
    State.REPATCHED: "its patch is not the one that the lock holds",
    State.WANTED: "it is in skillyard.toml, but not in the lock",
    State.UNWANTED: "it is installed, but no longer in skillyard.toml",
    State.REPINNED: "skillyard.toml asks for another source or version than the lock holds",
}


class SkillStatus(Struct, frozen=True):
    skill: Installed
    state: State

    @property
    def follows_from_lock(self) -> bool:
        """Whether the lock as it is can be installed here, with no edit in the way."""
        if self.state is State.UNWANTED:
            return not self.skill.locked and not self.skill.edits
        return self.state not in (State.WANTED, State.REPINNED, State.REPATCHED) and not self.skill.edits

    @property
    def drift(self) -> Remark | None:
        key, sync = self.skill.key, self.skill.project.command("sync")
        if self.state is State.EDITED:
            diff = self.skill.project.command("diff", key)
            patch = self.skill.project.command("patch", key)
            fix = f"see `{diff}`; keep the edits with `{patch}`, or delete it and run `{sync}`"
            return Remark(key, f"edited: {joined(list(self.skill.edits), 3)}", fix)
        if self.state is State.REPATCHED and self.skill.patch is None:
            return missing_patch(self.skill)
        return Remark(key, _DRIFT[self.state], f"run `{sync}`") if self.state in _DRIFT else None


def statuses(installation: Installation, resolver: SourceResolver) -> list[SkillStatus]:
    """Nothing is fetched for this."""
    return [
        SkillStatus(skill, _state(installation, resolver, skill)) for skill in installation.skills.values()
    ]


def _state(installation: Installation, resolver: SourceResolver, skill: Installed) -> State:
    wanted = installation.wanted.get(skill.key)
    if not skill.locked:
        is_dropped = installation.lock_file and not wanted and skill.version
        return State.WANTED if wanted else State.UNWANTED if is_dropped else State.HAND_WRITTEN
    if not wanted:
        return State.UNWANTED
    if not resolver.satisfies(skill.locked, wanted):
        return State.REPINNED
    if not skill.is_patch_locked:
        return State.REPATCHED
    if skill.is_missing:
        return State.MISSING
    if skill.version != skill.locked:
        return State.BEHIND
    if skill.edits:
        return State.EDITED
    return State.PATCHED if skill.locked.patch else State.INSTALLED


def local_edits(
    installation: Installation, resolver: SourceResolver, names: Sequence[str]
) -> dict[str, Step]:
    """From the locked files to the edited ones, for showing only. This may fetch the locked ones."""
    steps = {}
    for key in sorted({installation.find(name).key for name in names} or installation.locked):
        skill = installation.skills[key]
        if not skill.version:
            raise UnusableInput(f"{key} is not in the lock, so there is nothing to compare it with.")
        if edits := all_edits(skill):
            only_added = set(edits.values()) == {prints.Edit.ADDED}
            base = None if only_added else resolver.exact(key, skill.version)
            before, after = (skill.on_disk_as(_shown(side, edits)) for side in (base, skill.working))
            steps[key] = Step(skill.folder, before, after)
    return steps


def all_edits(skill: Installed) -> dict[str, prints.Edit]:
    """Against the source, so with those that a patch records."""
    if skill.version and skill.version.patch and skill.working:
        return prints.edits(skill.version.files, prints.fingerprints(skill.working))
    return skill.edits


def _shown(folder: Folder | None, edits: dict[str, prints.Edit]) -> Folder:
    """Only the edited files, and with LF, so that a checkout's line ends do not drown the edit."""
    entries = folder.entries if folder else {}
    return Folder({name: _with_lf(entries[name]) for name in edits if name in entries})


def _with_lf(leaf: File | Link) -> File | Link:
    return File(prints.with_lf(leaf.data), leaf.executable) if isinstance(leaf, File) else leaf
