"""The instruction files that Copilot CLI loads in every project."""

from skillyard.agents.copilot import AGENT, settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.instructions import Instructions


def configured(environment: AgentEnvironment) -> Instructions:
    folder = settings.load(environment).folder
    own = folder / "copilot-instructions.md"
    return AGENT.instructions._replace(personal=(own,), personal_rules=folder / "instructions")
