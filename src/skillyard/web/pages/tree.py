"""The project's folders, with what is attached to each and what it inherits."""

from collections import Counter
from dataclasses import dataclass, field

from starlette.responses import Response

from skillyard.inventory import keys
from skillyard.inventory.inventory import Inventory, NotFound
from skillyard.inventory.items import PERSONAL, Item
from skillyard.planning.compiled.delivery import down_to
from skillyard.planning.existing import ExistingRule, existing_rules
from skillyard.util.globs import is_within, reaches_into
from skillyard.web.visit import Visit, route

_MOST_EMPTY_FOLDERS = 100


@dataclass
class _Folder:
    path: str
    name: str
    items: int
    children: list["_Folder"] = field(default_factory=list)


def _page(visit: Visit) -> Response:
    inventory, path = visit.console.inventory.current(), visit["path"]
    if path == PERSONAL:
        items = inventory.scan_for(personal=True).items
    elif path in inventory.scans[0].paths:
        items = inventory.inherited(path)
    else:
        raise NotFound(f"`{path}` is not a folder of this project to which items can be attached.")
    is_searching = bool(visit["q"].strip())
    below = _below(inventory, path) if is_searching else []
    wanted = [
        i for i in (*items, *below) if visit["kind"] in ("", i.kind) and visit.finds(i.name, i.description)
    ]
    return visit.show(
        "workspace.html",
        inventory=inventory,
        path=path,
        top=_tree(inventory, path),
        has_own=any((PERSONAL if item.personal else item.path) == path for item in items),
        existing=_existing_rules(visit, inventory, is_searching),
        below={item.path for item in below},
        page=visit.page_of(wanted),
    )


def _existing_rules(visit: Visit, inventory: Inventory, also_below: bool) -> list[ExistingRule]:
    path = visit["path"]
    if path == PERSONAL or visit["kind"] not in ("", "rule"):
        return []
    return [
        rule
        for rule in existing_rules(inventory.scans[0])
        if reaches_into(rule.path, rule.about.patterns, path) or (also_below and is_within(rule.path, path))
        if visit.finds(rule.name, rule.about.description)
    ]


def _below(inventory: Inventory, path: str) -> list[Item]:
    inside = (item for item in inventory.scans[0].items if item.path != path and is_within(item.path, path))
    return sorted(inside, key=lambda item: (item.path, item.name))


def _tree(inventory: Inventory, chosen: str) -> _Folder:
    """The folders that lead to items, and those beside the way to the chosen one."""
    scan, way = inventory.scans[0], set(down_to(chosen))
    counts = Counter(item.path for item in scan.items)
    near = [path for path in scan.paths if keys.path_of(path) in way][-_MOST_EMPTY_FOLDERS:]
    shown = {above for path in ("", *counts, *near, *way - {PERSONAL}) for above in down_to(path)}
    folders = {path: _Folder(path, keys.name_of(path) or inventory.root.name, counts[path]) for path in shown}
    for path in sorted(shown - {""}):
        folders[keys.path_of(path)].children.append(folders[path])
    return folders[""]


ROUTES = [route("GET", "/workspace", _page)]
