"""Claude Code."""

from skillyard.agents.agent import Agent, Modules, Paths, Predictor
from skillyard.agents.claude_code import parser
from skillyard.agents.claude_code.releases import RELEASES
from skillyard.agents.instructions import EVERY_FILE, Instructions, RulesFolder
from skillyard.skill.fields import AGENT_FIELDS

PLUGIN_MANIFEST, MARKETPLACE = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
LOGIN_VARIABLE = "CLAUDE_CODE_OAUTH_TOKEN"
RULES = RulesFolder(".claude/rules", nested=True)


def _predictor() -> Predictor:
    from . import predictor

    return predictor


def _modules() -> Modules:
    from . import demonstrations, headless, hooking, logs, packaging, switches, turns

    return Modules(headless, hooking, switches, turns, logs, demonstrations, packaging)


AGENT = Agent(
    id="claude-code",
    title="Claude Code",
    releases=RELEASES,
    program="claude",
    npm_package="@anthropic-ai/claude-code",
    mcp_client="claude-code",
    parser=parser,
    load_predictor=_predictor,
    load_modules=_modules,
    paths=Paths(
        settings=(".claude/settings*", ".claude.json", ".mcp.json"),
        credentials=(".credentials.json", ".claude.json"),
        plugin_signs=(PLUGIN_MANIFEST, "hooks/hooks.json"),  # a manifest is optional
        marketplace=MARKETPLACE,
        marketplace_runs_commands=True,
    ),
    instructions=Instructions(
        "CLAUDE.md",
        also=(".claude/CLAUDE.md",),
        private=("CLAUDE.local.md",),
        fallback="AGENTS.md",
        above_root=True,
        nested=True,
        importing=EVERY_FILE,
        imports_only_below=True,
        relay=".claude/CLAUDE.md",
        hides_comments=True,
        rules_folders=(RULES,),
        configured=f"{__name__}.settings",
    ),
    own_skills=(".claude/skills",),
    home_skills=(".claude", "skills"),
    skills_folder=".claude/skills",
    manual_only_switch="`disable-model-invocation: true` in SKILL.md",
    own_fields=AGENT_FIELDS,
    withholds_tools=True,
    nested_skills_deferred=True,
    runs_inline_shell=True,
    login_variable=LOGIN_VARIABLE,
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
