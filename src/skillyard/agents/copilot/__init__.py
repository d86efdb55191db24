"""Copilot CLI."""

from skillyard.agents.agent import Agent
from skillyard.agents.instructions import Instructions

AGENT = Agent(
    id="copilot",
    title="Copilot CLI",
    version="1.0.102",
    program="copilot",
    npm_package="@github/copilot",
    package=__name__,
    mcp_client="copilot-cli",
    instructions=Instructions(
        "AGENTS.md", also=("CLAUDE.md", "GEMINI.md"), nested=True, opt_out='excludeAgent: "coding-agent"'
    ),
    own_skills=(".github/skills",),
    home_skills=(".copilot", "skills"),
    manual_only_switch="`disable-model-invocation: true` in SKILL.md",
    home_variables=("COPILOT_HOME",),
    switch_variables=("SKILL_CHAR_BUDGET", "COPILOT_ALLOW_ALL"),
)
