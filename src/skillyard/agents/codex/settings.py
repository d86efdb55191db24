"""Codex's configuration: which files count, the settings that bear on skills, and what is wrong with them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from skillyard.agents.codex import AGENT
from skillyard.agents.codex.releases import RELEASES, Traits
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.instructions import Instructions
from skillyard.agents.listing import Notice, Reason
from skillyard.agents.settings import FLAG, Choice, SettingsFile, ValueKind
from skillyard.skill.disk import read_limited

TEXT = ValueKind("a string", lambda value: isinstance(value, str))
TEXTS = ValueKind(
    "a list of strings", lambda value: isinstance(value, list) and all(map(TEXT.accepts, value))
)
NUMBER = ValueKind("a whole number", lambda value: type(value) is int)
POSITIVE = ValueKind("a whole number above 0", lambda value: type(value) is int and value > 0)
TABLE = ValueKind("a table", lambda value: isinstance(value, dict))
TRUST = ValueKind('"trusted" or "untrusted"', lambda value: value in ("trusted", "untrusted"))

CONFIG_FILE = "config.toml"
MANAGED_FILE = "managed_config.toml"


class Setting(NamedTuple):
    keys: tuple[str, ...]
    kind: ValueKind

    def __str__(self) -> str:
        return ".".join(self.keys)

    def value_in(self, file: SettingsFile) -> Any:
        """None if it is missing or of the wrong kind."""
        value = file.get(object, *self.keys)
        return value if self.kind.accepts(value) else None


NAMES_ONLY = Setting(("features", "omit_skill_descriptions"), FLAG)
PLUGINS = Setting(("features", "plugins"), FLAG)
LISTING = Setting(("skills", "include_instructions"), FLAG)
BUNDLED = Setting(("skills", "bundled", "enabled"), FLAG)
MAX_TOKENS = Setting(("skills", "max_context_tokens"), POSITIVE)
MODEL = Setting(("model",), TEXT)
WINDOW = Setting(("model_context_window",), NUMBER)
CATALOGUE = Setting(("model_catalog_json",), TEXT)
MARKERS = Setting(("project_root_markers",), TEXTS)
DOC_BYTES = Setting(("project_doc_max_bytes",), NUMBER)
DOC_NAMES = Setting(("project_doc_fallback_filenames",), TEXTS)
SETTINGS = (
    NAMES_ONLY,
    PLUGINS,
    LISTING,
    BUNDLED,
    MAX_TOKENS,
    MODEL,
    WINDOW,
    CATALOGUE,
    MARKERS,
    DOC_BYTES,
    DOC_NAMES,
)

_TABLES = [("features",), ("skills",), ("skills", "bundled"), ("plugins",), ("projects",)]
_EASILY_MISPLACED = {setting.keys[-1]: setting for setting in (NAMES_ONLY, MAX_TOKENS, WINDOW, MARKERS)}
_NOT_MODELLED = [
    Setting(("features", name), FLAG) for name in ("compress_skill_paths", "skill_catalog_deltas")
]
_NO_SWITCH = [Setting(keys, FLAG) for keys in (("features", "skills"), ("skills", "enabled"))]


class Layers(NamedTuple):
    home: Path
    """Codex's own folder."""
    user: SettingsFile
    projects: list[SettingsFile]
    """Of each folder from the working one up to the project's top, if Codex trusts it."""
    untrusted: list[SettingsFile]
    in_force: list[SettingsFile]
    """Strongest first."""
    markers: list[str]
    """The names that mark the top of a project."""
    folders: list[Path]
    """The project's `.codex` folders, nearest first. They need not exist."""
    traits: Traits
    refused: list[Path]
    """The folders that the user has marked as untrusted. Codex loads no instructions there."""


def own_folder(environment: AgentEnvironment) -> Path:
    return environment.folder_from("CODEX_HOME", environment.home / ".codex")


def admin_folder(environment: AgentEnvironment) -> Path:
    return environment.system_root / ("ProgramData/OpenAI/Codex" if os.name == "nt" else "etc/codex")


def load(environment: AgentEnvironment) -> Layers:
    def outside_project(path: Path) -> SettingsFile:
        return environment.reader.toml(path) if environment.personal else SettingsFile(path)

    home = own_folder(environment)
    user = outside_project(home / CONFIG_FILE)
    managed, defaults = (outside_project(admin_folder(environment) / n) for n in (MANAGED_FILE, CONFIG_FILE))
    written = (MARKERS.value_in(file) for file in (managed, user, defaults))
    markers = next((names for names in written if names is not None), [".git"])
    top = next((f for f in environment.folders_up_to(None) if _is_top(f, markers)), environment.cwd)
    folders = [f / ".codex" for f in environment.folders_up_to(top)]
    folders = [folder for folder in folders if os.path.realpath(folder) != os.path.realpath(home)]

    levels = trust_levels(defaults) | trust_levels(user)
    repository = main_checkout(environment)
    trusted: list[SettingsFile] = []
    untrusted: list[SettingsFile] = []
    refused: list[Path] = []
    for folder in folders:
        keys = (trust_key(place) for place in (folder.parent, top, repository) if place)
        level = next((levels[key] for key in keys if key in levels), None)
        files = trusted if level == "trusted" or not environment.personal else untrusted
        files.append(environment.reader.toml(folder / CONFIG_FILE))
        if level == "untrusted":
            refused.append(folder.parent)
    in_force, traits = [managed, *trusted, user, defaults], RELEASES.at(environment.version_of(AGENT))
    return Layers(home, user, trusted, untrusted, in_force, markers, folders, traits, refused)


def trust_key(folder: Path | str) -> str:
    """Codex compares the text, so a final slash or a path through a link does not match."""
    return os.path.normcase(folder)


def trust_levels(file: SettingsFile) -> dict[str, str]:
    levels = {key: file.get(str, "projects", key, "trust_level") for key in file.get(dict, "projects") or {}}
    return {trust_key(key): level for key, level in levels.items() if level in ("trusted", "untrusted")}


def main_checkout(environment: AgentEnvironment) -> Path | None:
    """The top of the git repository. A linked worktree has the trust of the checkout it came from."""
    top = environment.marked_root(".git")
    if top is None or os.path.isdir(top / ".git"):
        return top
    with suppress(OSError, ValueError):
        pointer = read_limited(top / ".git").decode().removeprefix("gitdir:").strip()
        git_folder = Path(os.path.realpath(top / pointer))
        if git_folder.parent.name == "worktrees":
            return git_folder.parent.parent.parent
    return None


def _is_top(folder: Path, markers: list[str]) -> bool:
    """For its configuration, Codex counts a `.git` folder only if that has a HEAD."""
    signs = (".git/HEAD" if name == ".git" and os.path.isdir(folder / name) else name for name in markers)
    return any(os.path.exists(folder / sign) for sign in signs)


def choice(layers: Layers, setting: Setting) -> Choice:
    for file in layers.in_force:
        if (value := setting.value_in(file)) is not None:
            return Choice(value, setting.keys, file)
    return Choice(file=layers.user)  # where the user would set it


def omits_descriptions(layers: Layers) -> bool:
    chosen: bool | None = choice(layers, NAMES_ONLY).value
    return layers.traits.can_omit_descriptions and (
        layers.traits.omits_descriptions if chosen is None else chosen
    )


def plugin_switch(key: str) -> Setting:
    return Setting(("plugins", key, "enabled"), FLAG)


def path_in(file: SettingsFile, text: str, home: Path) -> Path:
    """Where a path that is written in a configuration file leads."""
    if text == "~" or text.startswith(("~/", "~\\")):
        return home / text[2:]
    return file.path.parent / text


def notices(layers: Layers) -> Iterator[Notice]:
    for file in layers.in_force:
        if file.problem:
            yield Notice(file.problem, fatal=True)
        yield from (Notice(reason, fatal=True) for reason in _wrong_kinds(file))
        yield from map(Notice, _without_effect(file))
        if NAMES_ONLY.value_in(file) and not layers.traits.can_omit_descriptions:
            text = f"`{NAMES_ONLY}` is ignored by this release of Codex"
            yield Notice(file.reason(text, "update Codex", *NAMES_ONLY.keys))
    if "profile" in layers.user.data:
        fix = "remove it, move the profile to NAME.config.toml, and start Codex with `--profile NAME`"
        yield Notice(layers.user.reason("`profile` is no longer supported", fix, "profile"), fatal=True)
    for file in layers.projects:
        if MARKERS.value_in(file) is not None:
            text = f"`{MARKERS}` is ignored in a project's configuration"
            yield Notice(file.reason(text, "move it to your own config.toml", *MARKERS.keys))
    for file in layers.untrusted:
        if keys := next((keys for keys in _keys_in(file) if keys != MARKERS.keys), None):
            text = "the project's configuration is ignored, because Codex does not trust the project"
            yield Notice(file.reason(text, "start Codex in the project and choose to trust it", *keys))


def _keys_in(file: SettingsFile) -> Iterator[tuple[str, ...]]:
    candidates = (*(setting.keys for setting in SETTINGS), ("skills", "config"), ("plugins",))
    return (keys for keys in candidates if file.get(object, *keys) is not None)


def _wrong_kinds(file: SettingsFile) -> Iterator[Reason]:
    settings = [*SETTINGS, *(Setting(keys, TABLE) for keys in _TABLES)]
    for key in file.get(dict, "plugins") or {}:
        settings += [Setting(("plugins", key), TABLE), plugin_switch(key)]
    settings += [Setting(("projects", key, "trust_level"), TRUST) for key in file.get(dict, "projects") or {}]
    for setting in settings:
        if setting.value_in(file) is None and file.get(object, *setting.keys) is not None:
            yield file.reason(f"`{setting}` must be {setting.kind.wording}", "correct it", *setting.keys)


def _without_effect(file: SettingsFile) -> Iterator[Reason]:
    for keys in _all_keys(file.data):
        if (setting := _EASILY_MISPLACED.get(keys[-1])) and keys != setting.keys:
            place = f"under [{setting.keys[0]}]" if setting.keys[1:] else "above the first table"
            yield file.reason(f"`{'.'.join(keys)}` is ignored", f"move `{keys[-1]}` {place}", *keys)
    for setting in _NO_SWITCH:
        if setting.value_in(file) is False:
            fix = f"to keep all skills from the model, set `{LISTING} = false`"
            yield file.reason(f"`{setting}` is ignored", fix, *setting.keys)
    for setting in _NOT_MODELLED:
        if setting.value_in(file):
            text = f"`{setting}` is an unfinished feature, and this prediction leaves it out"
            yield file.reason(text, "turn it off for an exact prediction", *setting.keys)


def _all_keys(data: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    tables: list[tuple[tuple[str, ...], dict[str, Any]]] = [((), data)]
    for above, table in tables:
        for key, value in table.items():
            yield (*above, key)
            children = value if isinstance(value, list) else [value]
            tables += [((*above, key), child) for child in children if isinstance(child, dict)]


def instructions(environment: AgentEnvironment) -> Instructions:
    config, how = load(environment), AGENT.instructions
    limit = choice(config, DOC_BYTES).value
    own = (config.home / name for name in (how.override, how.file) if name)
    return how._replace(
        max_bytes=how.max_bytes if limit is None else max(limit, 0),
        stand_ins=tuple(choice(config, DOC_NAMES).value or ()),
        is_shut_out=environment.cwd in config.refused,
        personal=tuple(filter(os.path.isfile, own))[:1],
    )
