"""The instruction files that Claude Code loads in every project."""

from skillyard.agents.claude_code import AGENT, places
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.instructions import Instructions


def configured(environment: AgentEnvironment) -> Instructions:
    folder = places.config_folder(environment)
    return AGENT.instructions._replace(personal=(folder / "CLAUDE.md",), personal_rules=folder / "rules")
