"""Predicts the skill listing that Claude Code sends to its model."""

from itertools import chain

from skillyard.agents.claude_code import budget, discovery, places, plugin_contents, plugins, selection
from skillyard.agents.claude_code.settings import load as load_settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import LISTED, Listing
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE


def predict(environment: AgentEnvironment) -> Listing:
    settings = load_settings(environment)
    roots = places.roots(environment, "skills")
    found_plugins, plugin_notices = plugins.find(settings)
    found = chain(
        *(discovery.skills(root, settings.traits) for root in roots),
        discovery.commands(places.roots(environment, "commands"), settings.traits),
        *(plugin_contents.commands(plugin, settings.traits) for plugin in found_plugins),
        *(plugin_contents.skills(plugin, settings.traits) for plugin in found_plugins),
        selection.builtins(settings),
    )
    candidates = selection.select(found, settings)
    allowance = budget.allowance(settings)
    fitted = budget.fit(candidates, settings, allowance)

    loaded = [plugin for plugin in found_plugins if not plugin.obstacle]
    return Listing(
        entries=sorted((found.entry for found in candidates), key=lambda entry: entry.state not in LISTED),
        budget=fitted,
        roots=[*roots, *chain(*map(plugin_contents.skill_roots, loaded))],
        bytes_per_token=allowance.characters_per_token,
        notices=[*settings.notices, *plugin_notices, *selection.idle_overrides(candidates, settings)],
        ordered=sum(plugin.offer is None for plugin in loaded) < 2,
    )


def passed_over(root: Node, file: Node) -> str | None:
    depth = len(file.path.parts) - len(root.path.parts)
    if depth < 2:
        return f"{SKILL_FILE} must be in a folder of its own"
    if depth > 2:
        return "it looks only one folder deep"
    return None if file.opens_as(SKILL_FILE) else f"the file must be named exactly {SKILL_FILE}"
