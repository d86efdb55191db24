"""Gemini CLI."""

from skillyard.agents.agent import Agent
from skillyard.agents.instructions import Instructions

AGENT = Agent(
    id="gemini",
    title="Gemini CLI",
    version="0.72.0",
    program="gemini",
    npm_package="@google/gemini-cli",
    package=__name__,
    mcp_client="gemini-cli-mcp-client",
    instructions=Instructions("GEMINI.md", imports=True, nested=True),
    own_skills=(".gemini/skills",),
    home_skills=("", ".gemini/skills"),
    home_variables=("GEMINI_CLI_HOME", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"),
    switch_variables=("GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_RESTRICTED_MODE", "GEMINI_PROMPT_AGENTSKILLS"),
)
