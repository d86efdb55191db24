"""Filling a workspace and changing it through the editor."""

import json

from skillyard.changes.content import leaves, snapshot
from skillyard.changes.writer import writing
from skillyard.inventory.inventory import Inventory
from skillyard.workspace.editing import Editor
from support.cli import run
from support.world import write, write_skill


def write_rule(folder, name, text="Obey this.\n", **fields):
    head = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
    return write(folder / ".agents/rules" / f"{name}.md", f"---\n{head}---\n{text}" if head else text)


def write_memory(folder, name, text="This is true.\n"):
    return write(folder / ".agents/memories" / f"{name}.md", text)


def use_agents(project, *ids):
    write(project / "skillyard.toml", f"agents = {list(ids)!r}\n")


def add_reference(world, name="vendored"):
    """Installs a skill from a folder beside the project."""
    write_skill(world.top / "source" / name)
    assert run(world.project, "add", world.top / "source", "--skill", name, "--yes").status == 0


def token_of(folder, name, kind=None):
    return Inventory.load(folder).find(name, kind).token


def save(folder, request, **options):
    editor = Editor(folder, **options)
    with writing(editor.root_for(request)) as writer:
        return editor.save(request, writer)


def contents(folder):
    """Every file and link, but not git's."""
    return {name: leaf for name, leaf in leaves(snapshot(folder)).items() if ".git/" not in name}
