"""Starting OpenCode against the stand-in model."""

import json
from functools import reduce
from pathlib import Path

from skillyard.agents import xml_listing
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.live.mirror import Mirror, empty_repository
from skillyard.agents.opencode import config, parser, permissions, roots
from skillyard.agents.opencode.config import Origin, Tree
from skillyard.agents.turns import Launch
from skillyard.errors import Refusal
from skillyard.util.walking import files_below

sent = xml_listing.sent

# Stands in for the administrator's folder, whose real files may name MCP servers and endpoints.
MANAGED = ".opencode-managed"
QUIET = ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH", "SHARE")


def mirror(environment: AgentEnvironment, mirror: Mirror) -> None:
    _refuse_managed_profile(environment)
    _empty_files_with_code(mirror.top)
    if not environment.marked_root(".git"):
        empty_repository(mirror.top / ".git")  # or OpenCode would climb out of the mirror for more config
    settings = config.load(environment)
    agent = permissions.default_agent(settings)
    managed: list[Tree] = [{"agent": {agent: {}}}]  # it must exist, wherever it was defined
    managed.append({"instructions": config.listed_instructions(environment)})
    for layer in settings.layers:
        tree = _moved(layer.tree, agent, environment, mirror)
        if layer.origin is Origin.FILE:
            mirror.write(layer.file.path, literal_json(tree))
        elif layer.origin is Origin.AGENT_FILE and "agent" in tree:
            fields = {"name": agent, **tree["agent"][agent]}
            mirror.write(layer.file.path, f"---\n{json.dumps(fields)}\n---\n")
        elif layer.origin in (Origin.OPENCODE_CONFIG_CONTENT, Origin.ADMIN):
            managed.append(tree)
    mirror.write(
        environment.home / MANAGED / "opencode.json", literal_json(reduce(config.merge, managed, {}))
    )


def launch(environment: AgentEnvironment, base_url: str, prompt: str) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{base_url}/v1", "apiKey": "stand-in"},
        "models": {"model": {}},
    }
    overrides = {"provider": {"stand-in": provider}, "enabled_providers": ["stand-in"], "snapshot": False}
    env = enforce(overrides, environment)
    return Launch(["run", "--pure", "--model=stand-in/model", "--title=listing", "--", prompt], env)


def enforce(overrides: Tree, environment: AgentEnvironment) -> dict[str, str]:
    """Saves settings that outrank all others, and returns the variables to start OpenCode with."""
    managed = environment.home / MANAGED
    managed.mkdir(parents=True, exist_ok=True)
    (managed / "opencode.jsonc").write_text(literal_json(overrides), encoding="utf-8")
    return {
        "OPENCODE_TEST_MANAGED_CONFIG_DIR": str(managed),
        "npm_config_offline": "true",  # it installs its plugin library into every config folder
        **{f"OPENCODE_DISABLE_{feature}": "1" for feature in QUIET},
    }


def _refuse_managed_profile(environment: AgentEnvironment) -> None:
    folder = environment.system_root / "Library/Managed Preferences"
    if profile := next(folder.rglob("ai.opencode.managed.plist"), None):
        raise Refusal(f"OpenCode was not started: it would obey {profile}, which may name programs to run")


def _empty_files_with_code(top: Path) -> None:
    """All files are checked, since a linked SKILL.md leads to a file of any name."""
    for file in files_below(top, skip=lambda _: False):
        if not file.is_symlink() and parser.is_code(file.read_bytes()):
            file.write_bytes(b"")


def _moved(tree: Tree, agent: str, environment: AgentEnvironment, mirror: Mirror) -> Tree:
    moved = {key: value for key, value in tree.items() if key != "agent"}
    if agent in tree.get("agent", {}):
        moved["agent"] = {agent: tree["agent"][agent]}
    if "skills" in tree:
        folders = (roots.resolved(path, environment) for path in tree["skills"]["paths"])
        moved["skills"] = {"paths": [str(mirror.moved(folder)) for folder in folders]}
    return moved


def literal_json(tree: Tree) -> str:
    """Spelt so that OpenCode finds no `{file:...}` to fill in."""
    return json.dumps(tree).replace("{file:", "\\u007bfile:")
