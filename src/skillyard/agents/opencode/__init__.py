"""OpenCode."""

from skillyard.agents.agent import Agent

AGENT = Agent(
    id="opencode",
    title="OpenCode",
    version="1.19.5",
    program="opencode",
    npm_package="opencode-ai",
    package=__name__,
)
