"""The skills that Skillyard's own agent has in a folder, for `run` and for evals."""

from pathlib import Path
from typing import NamedTuple

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.inventory.inventory import Inventory
from skillyard.inventory.items import Broken, Kind
from skillyard.runtime.runtime import Runtime
from skillyard.runtime.skills import Skill
from skillyard.skill.source import SKILL_FILE


class Selection(NamedTuple):
    places: list[Path]
    """Nearest first, and personal ones last."""
    active: list[Skill]
    off: dict[str, str]
    """By each name, the agent that has it turned off."""
    broken: list[Broken]


def select(environment: AgentEnvironment) -> Selection:
    inventory = Inventory.load(environment.cwd, kinds=[Kind.SKILL])
    places = [item.place for item in inventory.inherited(inventory.path_of(environment.cwd))]
    skills = Runtime(places).skills
    files = {skill.name: skill.folder / SKILL_FILE for skill in skills}
    # One agent that has it off is enough, since `disable` reaches only some of them without `--global`.
    off = {name: agent.title for agent in AGENTS.values() for name in agent.switches.off(environment, files)}
    return Selection(places, [skill for skill in skills if skill.name not in off], off, inventory.broken)
