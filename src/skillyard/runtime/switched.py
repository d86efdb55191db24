"""The skills that the user has turned off. Skillyard keeps no list: `disable` writes the agents' settings."""

from collections.abc import Iterable

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.runtime.skills import Skill
from skillyard.skill.source import SKILL_FILE


def turned_off(skills: Iterable[Skill], environment: AgentEnvironment) -> dict[str, str]:
    """By each one's name, the title of an agent that has it off.

    One agent is enough, since `disable` reaches only some of them without `--global`.
    """
    files = {skill.name: skill.folder / SKILL_FILE for skill in skills}
    return {name: agent.title for agent in AGENTS.values() for name in agent.switches.off(environment, files)}
