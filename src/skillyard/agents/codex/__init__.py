"""Codex."""

from skillyard.agents.agent import Agent

AGENT = Agent(
    id="codex",
    title="Codex",
    version="0.177.4",
    program="codex",
    npm_package="@openai/codex",
    package=__name__,
    shortens_descriptions=True,
    manual_only_switch="`policy: {allow_implicit_invocation: false}` in agents/openai.yaml",
    home_variables=("CODEX_HOME",),
)
