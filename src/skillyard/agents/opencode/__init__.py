"""OpenCode."""

from skillyard.agents.agent import Agent, Modules, Paths, Predictor
from skillyard.agents.instructions import Instructions, ListSetting
from skillyard.agents.opencode import parser
from skillyard.agents.opencode.releases import RELEASES


def _predictor() -> Predictor:
    from . import predictor

    return predictor


def _modules() -> Modules:
    from . import headless, hooking, logs, switches, turns

    return Modules(headless, hooking, switches, turns, logs)


AGENT = Agent(
    id="opencode",
    title="OpenCode",
    releases=RELEASES,
    program="opencode",
    npm_package="opencode-ai",
    mcp_client="opencode",
    parser=parser,
    load_predictor=_predictor,
    load_modules=_modules,
    paths=Paths(settings=("opencode.jsonc", "opencode.json")),
    instructions=Instructions(
        "AGENTS.md",
        fallback="CLAUDE.md",
        nested=True,
        list_setting=ListSetting(
            ("opencode.jsonc", "opencode.json"), "instructions", "https://opencode.ai/config.json"
        ),
        configured=f"{__name__}.config",
    ),
    own_skills=(".opencode/skills", ".opencode/skill"),
    home_skills=(".config", "opencode/skills"),
    runs_frontmatter=parser.is_code,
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
