"""Gemini CLI."""

from skillyard.agents.agent import Agent, Modules, Paths, Predictor
from skillyard.agents.gemini import parser
from skillyard.agents.gemini.releases import RELEASES
from skillyard.agents.instructions import EVERY_FILE, Instructions

EXTENSION_MANIFEST = "gemini-extension.json"


def _predictor() -> Predictor:
    from . import predictor

    return predictor


def _modules() -> Modules:
    from . import headless, hooking, logs, packaging, switches, turns

    return Modules(headless, hooking, switches, turns, logs, packaging=packaging)


AGENT = Agent(
    id="gemini",
    title="Gemini CLI",
    releases=RELEASES,
    program="gemini",
    npm_package="@google/gemini-cli",
    mcp_client="gemini-cli-mcp-client",
    parser=parser,
    load_predictor=_predictor,
    load_modules=_modules,
    paths=Paths(
        settings=(".gemini/settings*",),
        credentials=(".gemini/auth*", ".gemini/oauth_creds*", ".gemini/credentials*"),
        plugin_signs=(EXTENSION_MANIFEST,),
    ),
    instructions=Instructions(
        "GEMINI.md",
        nested=True,
        importing=EVERY_FILE,
        aside=".gemini/skillyard.md",
        hook_needs_trust=True,
        configured=f"{__name__}.settings",
        repeats_imports=True,
    ),
    own_skills=(".gemini/skills",),
    home_skills=("", ".gemini/skills"),
    home_variables=("GEMINI_CLI_HOME", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"),
    switch_variables=("GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_RESTRICTED_MODE", "GEMINI_PROMPT_AGENTSKILLS"),
)
