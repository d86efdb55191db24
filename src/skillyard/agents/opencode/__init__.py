"""OpenCode."""

from skillyard.agents.agent import Agent
from skillyard.agents.instructions import Instructions, ListSetting

AGENT = Agent(
    id="opencode",
    title="OpenCode",
    version="1.19.5",
    program="opencode",
    npm_package="opencode-ai",
    package=__name__,
    mcp_client="opencode",
    instructions=Instructions(
        "AGENTS.md",
        fallback="CLAUDE.md",
        nested=True,
        list_setting=ListSetting(
            ("opencode.jsonc", "opencode.json"), "instructions", "https://opencode.ai/config.json"
        ),
    ),
    own_skills=(".opencode/skills", ".opencode/skill"),
    home_skills=(".config", "opencode/skills"),
    home_variables=("XDG_CONFIG_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
    # OPENCODE_CONFIG_CONTENT can name programs to run, so the mirror filters it instead of passing it on.
    switch_variables=(
        "OPENCODE_DISABLE_CLAUDE_CODE",
        "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS",
        "OPENCODE_DISABLE_EXTERNAL_SKILLS",
        "OPENCODE_DISABLE_PROJECT_CONFIG",
        "OPENCODE_PERMISSION",
    ),
)
