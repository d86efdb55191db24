"""Copilot CLI."""

from skillyard.agents.agent import Agent, Instructions, Modules, Paths
from skillyard.agents.copilot import parser


def _modules() -> Modules:
    from . import headless, hooking, logs, predictor, switches, turns

    return Modules(predictor, headless, hooking, switches, turns, logs)


AGENT = Agent(
    id="copilot",
    title="Copilot CLI",
    version="1.0.102",
    program="copilot",
    npm_package="@github/copilot",
    mcp_client="copilot-cli",
    parser=parser,
    load_modules=_modules,
    paths=Paths(
        settings=(".copilot/", "copilot-instructions.md"), plugin_signs=(".github/plugin/plugin.json",)
    ),
    instructions=Instructions(
        "AGENTS.md", also=("CLAUDE.md", "GEMINI.md"), nested=True, opt_out='excludeAgent: "coding-agent"'
    ),
    own_skills=(".github/skills",),
    home_skills=(".copilot", "skills"),
    manual_only_switch="`disable-model-invocation: true` in SKILL.md",
    own_fields=("argument-hint", "disable-model-invocation", "user-invocable"),
    home_variables=("COPILOT_HOME",),
    switch_variables=("SKILL_CHAR_BUDGET", "COPILOT_ALLOW_ALL"),
)
