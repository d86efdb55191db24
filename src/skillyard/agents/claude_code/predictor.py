"""What Claude Code lists: which of the skills found reach its model, and under which aliases."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from skillyard.agents.claude_code import budget, discovery, places, plugin_contents, plugins
from skillyard.agents.claude_code.discovery import Candidate
from skillyard.agents.claude_code.parser import name_fault
from skillyard.agents.claude_code.releases import RESERVED_NAMES, Traits
from skillyard.agents.claude_code.settings import Settings
from skillyard.agents.claude_code.settings import load as load_settings
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import LISTED, Entry, Listing, Notice, Reason, Scope, State
from skillyard.agents.settings import Choice
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE

_ALIAS = re.compile(r"[\w.:-]{1,256}")
_OVERRIDDEN = {"name-only": State.NAME_ONLY, "user-invocable-only": State.HIDDEN, "off": State.HIDDEN}
_MANUAL_ONLY = "disable-model-invocation"
_SKILL_TOOL_RULES = ("Skill", "Skill(*)")


def predict(environment: AgentEnvironment) -> Listing:
    settings = load_settings(environment)
    roots = places.roots(environment, "skills")
    found_plugins, plugin_notices = plugins.find(settings)
    found = chain(
        *(discovery.skills(root, settings.traits) for root in roots),
        discovery.commands(places.roots(environment, "commands"), settings.traits),
        *(plugin_contents.commands(plugin, settings.traits) for plugin in found_plugins),
        *(plugin_contents.skills(plugin, settings.traits) for plugin in found_plugins),
        _builtins(settings),
    )
    candidates = _select(found, settings)
    allowance = budget.allowance(settings)
    fitted = budget.fit(candidates, settings, allowance)

    loaded = [plugin for plugin in found_plugins if not plugin.obstacle]
    return Listing(
        entries=sorted((found.entry for found in candidates), key=lambda entry: entry.state not in LISTED),
        budget=fitted,
        roots=[*roots, *chain(*map(plugin_contents.skill_roots, loaded))],
        bytes_per_token=allowance.characters_per_token,
        notices=[*settings.notices, *plugin_notices, *_idle_overrides(candidates, settings)],
        ordered=sum(plugin.offer is None for plugin in loaded) < 2,
    )


def passed_over(root: Node, file: Node) -> str | None:
    depth = len(file.path.parts) - len(root.path.parts)
    if depth < 2:
        return f"{SKILL_FILE} must be in a folder of its own"
    if depth > 2:
        return "it looks only one folder deep"
    return None if file.opens_as(SKILL_FILE) else f"the file must be named exactly {SKILL_FILE}"


def _builtins(settings: Settings) -> Iterator[Candidate]:
    bundled = settings.switch("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS", "disableBundledSkills")
    plugins = settings.table("enabledPlugins")
    authoring = (plugins.get(f"{prefix}plugin-authoring@builtin") for prefix in ("cc-plugin-", ""))
    switches = {
        "plugin-authoring": next((switch for switch in authoring if switch and switch.value is False), None),
        "workflow-authoring": bundled or _workflows_off(settings),
    }
    for name, builtin in settings.traits.builtins.items():
        entry = Entry(name, Scope.BUILTIN, State.FULL, builtin_length=builtin.length)
        found = Candidate(entry, builtin=builtin)
        if switch := switches.get(name, bundled):
            found.entry.settle(State.HIDDEN, _turned_off_by(switch))
        yield found


def _select(found: Iterable[Candidate], settings: Settings) -> list[Candidate]:
    """Settles all that the budget has no say in. Each step sees what the ones before have left."""
    candidates = _one_per_file(list(found))
    if settings.traits.guards_builtins:
        _guard_builtins(candidates, settings)
    _defer(candidates)
    _grant_aliases(candidates, settings.traits)
    _hide(candidates, settings)
    _shadow(candidates)
    _override(candidates, settings)
    return candidates


def _idle_overrides(candidates: list[Candidate], settings: Settings) -> Iterator[Notice]:
    """Keys of `skillOverrides` that name a skill, but not in a way that counts."""
    overrides = settings.table("skillOverrides")
    effective = {found.entry.name for found in candidates if found.entry.scope is not Scope.PLUGIN}
    for found in candidates if overrides else ():
        name, declared = found.entry.name, found.document.declared_name if found.document else None
        if found.entry.scope is Scope.PLUGIN:
            keys = [name, name.partition(":")[2]]
            why, fix = "it does not apply to a plugin's skills", "disable the plugin instead"
        else:
            keys = [declared] if declared else []
            why, fix = "it goes by folder names", f'use "{name}" as the key'
        for key in keys:
            if key not in effective and (override := overrides.pop(key, None)) and override.value != "on":
                yield Notice(override.reason(f"`skillOverrides` has no effect on {key}: {why}", fix))


def _one_per_file(candidates: list[Candidate]) -> list[Candidate]:
    """The first path that loads a file stands for it, or else the first path."""
    chosen: dict[str, Candidate] = {}
    for found in sorted(candidates, key=lambda found: not found.in_play):
        if found.entry.file:
            chosen.setdefault(found.entry.file.real, found)
    return [found for found in candidates if not found.entry.file or chosen[found.entry.file.real] is found]


def _workflows_off(settings: Settings) -> Choice | None:
    return settings.switch("CLAUDE_CODE_DISABLE_WORKFLOWS", "disableWorkflows")


def _guard_builtins(candidates: list[Candidate], settings: Settings) -> None:
    guarded = {"claude-api"} if _workflows_off(settings) else {"claude-api", "workflow-authoring"}
    for found in candidates:
        names = {found.entry.name.lower(), (found.alias or "").lower()}
        if found.in_play and found.entry.scope is Scope.PROJECT and names & guarded:
            text = "a project may not use the name of this built-in skill"
            found.entry.settle(State.SHADOWED, Reason(text, "change both its folder and its `name`"))


def _defer(candidates: list[Candidate]) -> None:
    for found in candidates:
        entry, document = found.entry, found.document
        can_wait = found.in_play and not entry.is_command and entry.scope is not Scope.PLUGIN
        if can_wait and document and document.has_paths:
            text = "it is listed only once a file that matches its `paths` is touched"
            fix = "remove `paths` to have it listed from the start"
            found.entry.settle(State.DEFERRED, found.field_reason("paths", text, fix))


def _grant_aliases(candidates: list[Candidate], traits: Traits) -> None:
    taken = {*RESERVED_NAMES, *(found.entry.name for found in candidates if found.in_play)}
    for found in candidates:
        alias = found.alias or ""
        is_usable = alias not in taken and _ALIAS.fullmatch(alias) and not name_fault(alias, traits)
        if traits.lists_aliases and found.in_play and is_usable:
            taken.add(alias)
        else:
            found.alias = None


def _hide(candidates: list[Candidate], settings: Settings) -> None:
    everything = _listing_turned_off(settings)
    safe_mode = settings.switch("CLAUDE_CODE_SAFE_MODE") or settings.switch("CLAUDE_CODE_SIMPLE")
    for found in candidates:
        if found.entry.state not in (State.FULL, State.DEFERRED):
            continue
        if everything:
            found.entry.settle(State.HIDDEN, everything)
        elif safe_mode and not found.builtin:
            found.entry.settle(State.HIDDEN, _turned_off_by(safe_mode))
        elif found.document and found.document.manual_only:
            text, fix = f"it has `{_MANUAL_ONLY}`", "remove that field to let the model start it"
            found.entry.settle(State.HIDDEN, found.field_reason(_MANUAL_ONLY, text, fix))


def _listing_turned_off(settings: Settings) -> Reason | None:
    for file in settings.files:
        if any(rule in _SKILL_TOOL_RULES for rule in file.get(list, "permissions", "deny") or ()):
            return file.reason("the Skill tool is denied", "remove the rule", "permissions", "deny", "Skill")
    switch = settings.switch("CLAUDE_CODE_SIMPLE")
    if not switch or switch.file:  # from a settings file it comes too late to remove the Skill tool
        switch = settings.switch("CLAUDE_CODE_DISABLE_ATTACHMENTS")
    return _turned_off_by(switch) if switch else None


def _turned_off_by(switch: Choice) -> Reason:
    return switch.reason(f"`{switch.keys[-1]}` turns it off", "remove that setting")


def _shadow(candidates: list[Candidate]) -> None:
    winners: dict[str, Entry] = {}
    for found in candidates:
        if found.in_play and (winner := winners.setdefault(found.entry.name, found.entry)) is not found.entry:
            text = f"a {winner.scope} {'command' if winner.is_command else 'skill'} has the same name"
            path = winner.file.path if winner.file else None
            found.entry.settle(State.SHADOWED, Reason(text, "rename or remove one of the two", path))


def _override(candidates: list[Candidate], settings: Settings) -> None:
    overrides = settings.table("skillOverrides")
    for found in candidates:
        override = overrides.get(found.entry.name) if found.entry.scope is not Scope.PLUGIN else None
        if not override or not (state := _OVERRIDDEN.get(override.value)):
            continue
        if found.in_play or (state is State.HIDDEN and found.entry.state is State.DEFERRED):
            text = f'`skillOverrides` sets it to "{override.value}"'
            found.entry.settle(state, override.reason(text, 'set it to "on"'))
