"""`[[skills.config]]`, the policy in `openai.yaml`, and the settings that let descriptions through."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from skillyard.agents import marked_yaml
from skillyard.agents.codex import settings
from skillyard.agents.codex.budget import MAX_CONFIGURED_TOKENS, allowance
from skillyard.agents.codex.rules import Rules
from skillyard.agents.editing.edits import Cannot, Edits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Entry, Scope
from skillyard.agents.switching import Mode, NoSuchSwitch, Room, Setting
from skillyard.skill.source import OPENAI_FILE

_RULES = ("skills", "config")
_POLICY = ("policy", "allow_implicit_invocation")
_TOKENS_A_STEP = 100


def switch(edits: Edits, entries: Sequence[Entry], mode: Mode, everywhere: bool) -> None:
    if mode is Mode.NAME_ONLY:
        raise NoSuchSwitch(mode)
    config = settings.load(edits.environment)
    files = [(entry, entry.file) for entry in entries if entry.file]
    if mode is Mode.OFF:
        rules = Rules(config, edits.environment.home)
        # A path spares namesakes in other projects, but a plugin's changes with its version.
        selectors = [
            {"name": entry.name} if entry.scope is Scope.PLUGIN else {"path": file.real}
            for entry, file in files
            if not rules.why_off(entry.name, file.real)
        ]
        edits.extend(config.user, _RULES, [selector | {"enabled": False} for selector in selectors])
        return
    for entry, file in files:
        _remove_rules(edits, entry.name, file.real)
        sidecar = file.path.parent.joinpath(*OPENAI_FILE)
        if mode is Mode.ON:
            edits.write(sidecar, marked_yaml.unmarked(edits.text(sidecar)))
        elif entry.scope in (Scope.PROJECT, Scope.PERSONAL):
            edits.write(sidecar, marked_yaml.marked(edits.text(sidecar), _POLICY, "false"))
        else:
            raise Cannot("its switch for that is in the skill's own files, which are not yours")


def off(environment: AgentEnvironment, skills: Mapping[str, Path]) -> list[str]:
    rules = Rules(settings.load(environment), environment.home)
    return [name for name, file in skills.items() if rules.why_off(name, str(file))]


def room(edits: Edits) -> Room:
    config = settings.load(edits.environment)
    file = next((file for file in config.projects if file.path.parent.parent == edits.root), config.user)
    now = allowance(edits.environment, config)
    larger = range(
        (now.limit // _TOKENS_A_STEP + 1) * _TOKENS_A_STEP, MAX_CONFIGURED_TOKENS + 1, _TOKENS_A_STEP
    )
    return Room(
        [Setting(file, settings.NAMES_ONLY.keys, False)] if settings.omits_descriptions(config) else [],
        [Setting(file, settings.MAX_TOKENS.keys, tokens) for tokens in larger],
    )


def _remove_rules(edits: Edits, name: str, real_file: str) -> None:
    """The last rule that matches decides, so those above one that enables the skill stay."""
    user = settings.load(edits.environment).user
    for index, rule in reversed(list(enumerate(user.get(list, *_RULES) or ()))):
        if not isinstance(rule, dict):
            continue
        written = rule.get("path")
        is_path = isinstance(written, str) and "\0" not in written
        path = settings.path_in(user, str(written), edits.environment.home) if is_path else None
        if rule.get("name") == name or (path and os.path.realpath(path) == real_file):
            if rule.get("enabled"):
                return
            edits.remove(user, [*_RULES, index])
