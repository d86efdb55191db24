"""The agents that Skillyard has a measured model of."""

from skillyard.agents import claude_code, codex, copilot, gemini, opencode
from skillyard.agents.agent import Agent

AGENTS: dict[str, Agent] = {
    agent.id: agent for agent in (claude_code.AGENT, codex.AGENT, copilot.AGENT, gemini.AGENT, opencode.AGENT)
}
