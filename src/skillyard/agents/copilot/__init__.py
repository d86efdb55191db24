"""Copilot CLI."""

from skillyard.agents import claude_code
from skillyard.agents.agent import Agent, Modules, Paths, Predictor
from skillyard.agents.copilot import parser
from skillyard.agents.copilot.releases import RELEASES
from skillyard.agents.instructions import Instructions, RulesFolder

RULES = RulesFolder(".github/instructions", ".instructions.md", "applyTo", "quoted")


def _predictor() -> Predictor:
    from . import predictor

    return predictor


def _modules() -> Modules:
    from . import headless, hooking, logs, switches, turns

    return Modules(headless, hooking, switches, turns, logs)


AGENT = Agent(
    id="copilot",
    title="Copilot CLI",
    releases=RELEASES,
    program="copilot",
    npm_package="@github/copilot",
    mcp_client="copilot-cli",
    parser=parser,
    load_predictor=_predictor,
    load_modules=_modules,
    paths=Paths(
        settings=(".copilot/", "copilot-instructions.md"), plugin_signs=(".github/plugin/plugin.json",)
    ),
    instructions=Instructions(
        "AGENTS.md",
        also=("CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
        also_on_read=(".claude/CLAUDE.md",),
        nested=True,
        importing=("AGENTS.md", "CLAUDE.md", "copilot-instructions.md"),
        skips="same text",
        rules_folders=(RULES, claude_code.RULES),
        opt_out='excludeAgent: "coding-agent"',
        configured=f"{__name__}.settings",
        repeats_imports=True,
    ),
    own_skills=(".github/skills",),
    home_skills=(".copilot", "skills"),
    manual_only_switch="`disable-model-invocation: true` in SKILL.md",
    own_fields=("argument-hint", "disable-model-invocation", "user-invocable"),
    home_variables=("COPILOT_HOME",),
    switch_variables=("SKILL_CHAR_BUDGET", "COPILOT_ALLOW_ALL"),
)
