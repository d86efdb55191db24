"""Items, plans and conflicts as JSON, the same for every edge."""

import os
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skillyard.changes.content import File, Folder
from skillyard.changes.diff import diff
from skillyard.checks import formats
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Item, Kind, Standing
from skillyard.planning import texts
from skillyard.planning.existing import ExistingRule
from skillyard.planning.texts import MAIN
from skillyard.workspace import versions
from skillyard.workspace.versions import Conflict

if TYPE_CHECKING:
    from skillyard.workspace.editing import Plan

Json = dict[str, Any]


def summary(inventory: Inventory, item: Item) -> Json:
    found: Json = {"kind": item.kind, "name": item.name, "key": item.key, "path": item.path}
    found |= {"personal": item.personal, "standing": item.standing, "file": inventory.shown(item.file)}
    if not item.unusable:
        found["description"] = item.description
        if item.kind is Kind.RULE:
            found |= {"priority": item.priority, "globs": list(item.globs)}
        if item.kind is Kind.SKILL:
            found |= {"source": asdict(item.source), "manual_only": item.manual_only}
    return found


def listing(inventory: Inventory, items: Iterable[Item]) -> Json:
    broken = [{"file": inventory.shown(one.file), "cause": one.cause} for one in inventory.broken]
    return {"items": [summary(inventory, item) for item in items], "broken": broken}


def existing(inventory: Inventory, rule: ExistingRule) -> Json:
    return {
        "kind": Kind.RULE,
        "name": rule.name,
        "path": rule.path,
        "file": inventory.shown(rule.file),
        "standing": Standing.PRIVATE if rule.is_private else Standing.SHARED,
        "description": rule.about.description,
        "when": None if rule.about.unusable else rule.when,
        "globs": list(rule.about.globs),
        "agents": [reader.id for reader in rule.readers],
        "broken": rule.about.unusable,
    }


def reading(inventory: Inventory, item: Item, file: str = MAIN) -> Json:
    """A read, which hands out the token."""
    found = summary(inventory, item)
    found |= {"token": versions.issue_token(item), "text": texts.as_text(File(texts.bundled(item, file)))}
    if item.kind is Kind.SKILL:
        found["files"] = sorted(item.files.entries)
    return found | {"broken": item.unusable} if item.unusable else found


def plan(planned: "Plan") -> Json:
    root, item = planned.project.root, planned.after or planned.before
    change = planned.in_project
    # A folder that is only moved, copied or deleted holds no new text.
    texts_only = [
        s for s in change.steps if not planned.before or Folder not in map(type, (s.before, s.after))
    ]
    return {
        "summary": planned.change.summary,
        "key": item and item.key,
        "changes": [Path(os.path.relpath(step.path, root)).as_posix() for step in change.steps],
        "diff": diff(replace(change, steps=texts_only), root),
        "findings": [formats.as_json(finding) for finding in planned.findings],
        "blocked": bool(planned.blocking),
        "remarks": [{"file": one.key, "text": one.text, "fix": one.fix} for one in planned.remarks],
    }


def conflict(found: Conflict) -> Json:
    return {
        "error": str(found),
        "token": found.token,
        "mine": _texts(found.mine),
        "theirs": _texts(found.theirs),
        "diff": found.diff,
        "merged": found.merged and _texts(found.merged),
    }


def _texts(files: Folder) -> dict[str, str | None]:
    return {name: texts.as_text(leaf) for name, leaf in files.entries.items()}
