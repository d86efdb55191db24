"""Claude Code."""

from skillyard.agents.agent import Agent

AGENT = Agent(
    id="claude-code",
    title="Claude Code",
    version="2.1.358",
    program="claude",
    npm_package="@anthropic-ai/claude-code",
    package=__name__,
    skills_folder=".claude/skills",
    manual_only_switch="`disable-model-invocation: true` in SKILL.md",
)
