"""The project's rules as they will be once a draft is applied, so that one change also compiles them."""

from pathlib import Path

from skillyard.changes.content import File, Folder
from skillyard.inventory import keys
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.inventory.scanning import Scan
from skillyard.planning.draft import Draft


def changed_rules(draft: Draft) -> dict[Path, str]:
    """The keys of the rules that the draft installs, updates or removes, by file."""
    installation = draft.installation
    known = {*draft.locked, *installation.locked, *installation.last_installed}
    files = {installation.project.folder_of(key): key for key in known if keys.is_note(key)}
    return {file: key for file, key in files.items() if file in draft.steps and file.parent.name == "rules"}


def rules_after(draft: Draft, scan: Scan) -> list[Item]:
    changed = changed_rules(draft)
    rules = [item for item in scan.items if item.file not in changed]
    for file, key in changed.items():
        if isinstance(content := draft.steps[file].after, File):
            path = keys.path_of(key)
            item = Item(kind=Kind.RULE, path=path, personal=False, file=file, standing=Standing.INSTALLED)
            rules.append(item.holding(Folder({file.name: content})))
    return [rule for rule in rules if not rule.unusable]
