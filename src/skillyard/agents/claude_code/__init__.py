"""Claude Code."""

from skillyard.agents.agent import Agent
from skillyard.agents.instructions import Instructions

AGENT = Agent(
    id="claude-code",
    title="Claude Code",
    version="2.1.358",
    program="claude",
    npm_package="@anthropic-ai/claude-code",
    package=__name__,
    mcp_client="claude-code",
    instructions=Instructions(
        "CLAUDE.md",
        also=(".claude/CLAUDE.md",),
        private=("CLAUDE.local.md",),
        fallback="AGENTS.md",
        imports=True,
        imports_only_below=True,
        rules_folder=".claude/rules",
    ),
    own_skills=(".claude/skills",),
    home_skills=(".claude", "skills"),
    skills_folder=".claude/skills",
    manual_only_switch="`disable-model-invocation: true` in SKILL.md",
    nested_skills_deferred=True,
    recordable=True,
    has_plugins=True,
    home_variables=("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PLUGIN_CACHE_DIR"),
    switch_variables=(
        "ANTHROPIC_DEFAULT_FABLE_MODEL",
        "ANTHROPIC_DEFAULT_HAIKU_MODEL",
        "ANTHROPIC_DEFAULT_OPUS_MODEL",
        "ANTHROPIC_DEFAULT_SONNET_MODEL",
        "ANTHROPIC_MODEL",
        "CLAUDE_CODE_DISABLE_1M_CONTEXT",
        "CLAUDE_CODE_DISABLE_ATTACHMENTS",
        "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS",
        "CLAUDE_CODE_DISABLE_WORKFLOWS",
        "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
        "CLAUDE_CODE_SAFE_MODE",
        "CLAUDE_CODE_SIMPLE",
        "DISABLE_COMPACT",
        "SLASH_COMMAND_TOOL_CHAR_BUDGET",
    ),
)
