"""Gemini CLI."""

from skillyard.agents.agent import Agent

AGENT = Agent(
    id="gemini",
    title="Gemini CLI",
    version="0.72.0",
    program="gemini",
    npm_package="@google/gemini-cli",
    package=__name__,
)
