"""Which skills the permission rules keep from the agent that OpenCode starts with."""

from collections.abc import Iterator
from typing import NamedTuple

from skillyard.agents.listing import Reason
from skillyard.agents.opencode.config import Config, Tree, as_permission
from skillyard.agents.settings import matches_wildcards


class Rule(NamedTuple):
    pattern: str
    denial: Reason | None


def default_agent(config: Config) -> str:
    return str(config.merged.get("default_agent") or "build")


def rules(config: Config) -> list[Rule]:
    """Strongest first: the agent's own before the general ones, and a later before an earlier."""
    name = default_agent(config)
    tools = as_permission(config.merged.get("tools", {}))
    general = tools | config.merged.get("permission", {})
    own = config.merged.get("agent", {}).get(name, {}).get("permission", {})
    return [*_rules(general, config), *_rules(own, config, "agent", name)][::-1]


def denial(name: str, rules: list[Rule]) -> Reason | None:
    return next((rule.denial for rule in rules if _matches(rule.pattern, name)), None)


def _rules(permission: Tree, config: Config, *place: str) -> Iterator[Rule]:
    for tool, value in permission.items():
        if not _matches(tool, "skill"):
            continue
        for pattern, action in value.items() if isinstance(value, dict) else [("*", value)]:
            keys = (*place, "permission", tool, *([pattern] if isinstance(value, dict) else []))
            yield Rule(pattern, _denial(keys, config) if action == "deny" else None)


def _denial(keys: tuple[str, ...], config: Config) -> Reason:
    if layer := config.source(*keys):
        return layer.reason("a permission rule denies it", 'change the rule to "allow"', *keys)
    keys = ("tools", keys[-1])
    layer = config.source(*keys) or config.layers[-1]
    return layer.reason("the skill tool is turned off", "set it to true", *keys)


def _matches(pattern: str, text: str) -> bool:
    """A final ` *` also stands for nothing at all, and a backslash for a slash."""
    pattern, text = pattern.replace("\\", "/"), text.replace("\\", "/")
    return matches_wildcards(pattern, text) or (
        pattern.endswith(" *") and matches_wildcards(pattern[:-2], text)
    )
