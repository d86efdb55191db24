"""Codex."""

from skillyard.agents.agent import Agent
from skillyard.agents.instructions import Instructions

AGENT = Agent(
    id="codex",
    title="Codex",
    version="0.177.4",
    program="codex",
    npm_package="@openai/codex",
    package=__name__,
    mcp_client="codex-mcp-client",
    instructions=Instructions("AGENTS.md", override="AGENTS.override.md", max_bytes=32 * 1024),
    own_skills=(".codex/skills",),
    home_skills=(".codex", "skills"),
    shortens_descriptions=True,
    manual_only_switch="`policy: {allow_implicit_invocation: false}` in agents/openai.yaml",
    recordable=True,
    has_plugins=True,
    home_variables=("CODEX_HOME",),
)
