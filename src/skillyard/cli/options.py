"""Options that mean the same in every command."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from skillyard.agents.agent import Agent
from skillyard.agents.editors import EDITORS, READERS, Reader
from skillyard.agents.registry import AGENTS
from skillyard.errors import UnusableInput
from skillyard.inventory import collection
from skillyard.inventory.project import Project, root_of

F = TypeVar("F", bound=Callable[..., Any])

Command = Callable[..., None]


class _Folder(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(_on_disk(str(value)), param, ctx)


FOLDER = _Folder(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
WORKSPACE_PATH = click.Path(readable=False, path_type=Path)
"""Unchecked, since `/api` may mean the project's folder. `Project.path_of` decides."""


class SkillPath(click.Path):
    """A path, or if nothing is there, the name of a skill."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(path_or_skill(str(value)), param, ctx)


def _on_disk(given: str) -> str:
    """`/api` means the project's folder, unless the disk has one of that name."""
    if not given.startswith("/") or os.path.lexists(given):
        return given
    from_root = root_of(Path.cwd()) / given.lstrip("/")
    return str(from_root) if os.path.lexists(from_root) else given


def path_or_skill(given: str) -> str:
    if os.path.lexists(place := _on_disk(given)):
        return place
    skill = collection.find(given, Path.cwd())
    return str(skill.place) if skill else given


def _to_agents(context: click.Context, parameter: click.Parameter, ids: tuple[str, ...]) -> list[Agent]:
    if editor := next((EDITORS[one] for one in ids if one in EDITORS), None):
        raise UnusableInput(
            f"`{context.info_name}` needs an agent that was measured, and {editor.title} is known only from "
            f"its documentation. `skillyard doctor --agent {editor.id}` shows what it finds."
        )
    return [agent for agent in AGENTS.values() if agent.id in ids]


def _to_readers(context: click.Context, parameter: click.Parameter, ids: tuple[str, ...]) -> list[Reader]:
    return [reader for reader in READERS.values() if reader.id in ids]


_agent_option = partial(
    click.option,
    "--agent",
    type=click.Choice(list(READERS)),
    multiple=True,
    help="Only this agent. May be repeated.",
)
agents = _agent_option("agents", callback=_to_agents, metavar=f"[{'|'.join(AGENTS)}]")
readers = _agent_option("readers", callback=_to_readers)
"""For the commands that also serve the editors."""
start_folder = click.option(
    "--in", "folder", type=FOLDER, default=".", metavar="FOLDER", help="The folder that the agents start in."
)
dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
yes = click.option(
    "--yes", "-y", is_flag=True, help="Answer routine questions with yes. Never discards an edit."
)


project = click.option(
    "--global",
    "-g",
    "project",
    is_flag=True,
    callback=lambda _context, _parameter, personal: Project.around(Path.cwd(), personal=personal),
    help="Your personal skills, not the project's.",
)
personal = click.option("--global", "-g", "personal", is_flag=True, help="A personal one, for all projects.")
path = click.option("--path", type=WORKSPACE_PATH, metavar="FOLDER", help="The folder that it belongs to.")


def output_format(*further: str) -> Callable[[F], F]:
    choices = click.Choice(["text", "json", *further])
    return click.option(
        "--format", "output_format", type=choices, default="text", help="How to print the result."
    )


def what_if(command: F) -> F:
    model = click.option("--model", metavar="ID", help="Assume this model, in the agents that can run it.")
    window = click.option(
        "--context-window",
        type=click.IntRange(1, 10**9),
        metavar="TOKENS",
        help="Assume this context window.",
    )
    return model(window(command))
