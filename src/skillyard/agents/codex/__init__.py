"""Codex."""

from skillyard.agents.agent import Agent, Modules, Paths, Predictor
from skillyard.agents.codex import parser, policy
from skillyard.agents.codex.releases import RELEASES
from skillyard.agents.instructions import Instructions

PLUGIN_MANIFEST, MARKETPLACE = ".codex-plugin/plugin.json", ".agents/plugins/marketplace.json"


def _predictor() -> Predictor:
    from . import predictor

    return predictor


def _modules() -> Modules:
    from . import demonstrations, headless, hooking, logs, packaging, switches, turns

    return Modules(headless, hooking, switches, turns, logs, demonstrations, packaging)


AGENT = Agent(
    id="codex",
    title="Codex",
    releases=RELEASES,
    program="codex",
    npm_package="@openai/codex",
    mcp_client="codex-mcp-client",
    parser=parser,
    load_predictor=_predictor,
    load_modules=_modules,
    paths=Paths(
        settings=(".codex/config.toml", ".codex/hooks.json"),
        credentials=(".codex/auth*", ".codex/oauth_creds*", ".codex/credentials*"),
        plugin_signs=(PLUGIN_MANIFEST,),
        marketplace=MARKETPLACE,
    ),
    instructions=Instructions(
        "AGENTS.md",
        override="AGENTS.override.md",
        max_bytes=32 * 1024,
        configured=f"{__name__}.settings",
    ),
    own_skills=(".codex/skills",),
    home_skills=(".codex", "skills"),
    shortens_descriptions=True,
    manual_only_switch="`policy: {allow_implicit_invocation: false}` in agents/openai.yaml",
    sidecar_fields=policy.FIELDS,
    home_variables=("CODEX_HOME",),
)
