"""A locked skill against the user's edits."""

from collections.abc import Sequence

from skillyard.changes.content import File, Folder, Link
from skillyard.changes.plan import Step
from skillyard.errors import UnusableInput
from skillyard.install.resolver import SourceResolver
from skillyard.inventory import fingerprints as prints
from skillyard.inventory.installation import Installation, Installed


def local_edits(
    installation: Installation, resolver: SourceResolver, names: Sequence[str]
) -> dict[str, Step]:
    """From the locked files to the edited ones, for showing only."""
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
