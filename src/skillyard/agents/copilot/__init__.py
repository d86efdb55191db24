"""Copilot CLI."""

from skillyard.agents.agent import Agent

AGENT = Agent(
    id="copilot",
    title="Copilot CLI",
    version="1.0.102",
    program="copilot",
    npm_package="@github/copilot",
    package=__name__,
    manual_only_switch="`disable-model-invocation: true` in SKILL.md",
    home_variables=("COPILOT_HOME",),
    switch_variables=("SKILL_CHAR_BUDGET", "COPILOT_ALLOW_ALL"),
)
