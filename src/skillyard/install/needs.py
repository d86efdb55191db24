"""What a skill needs that does not come with it, and who needs a skill that is taken away."""

import posixpath
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from skillyard.agents.packaging import ROOT_SPELLINGS
from skillyard.changes.content import File, Folder
from skillyard.install.resolver import SourceResolver
from skillyard.inventory import keys
from skillyard.inventory.installation import Installation, Installed
from skillyard.planning.draft import Draft
from skillyard.planning.report import Arrival, CommonRemark, Remark
from skillyard.skill.links import relative_links
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import plugins
from skillyard.sources.discovery import OfferedSkill, above
from skillyard.sources.offer import Offer
from skillyard.sources.selection import folder_name, preferred
from skillyard.util.wording import joined

_MAX_NAMES = 8
# Each pattern starts with a literal, which keeps the search quick.
_UPWARD_PATH = re.compile(r"\.\./(?<![\w.]\.\./)[\w./@-]+")
_ROOT_PATH = re.compile(rf"(?:{ROOT_SPELLINGS.pattern})[\"']?([\w./@-]*)")
_IN_SKILLS_FOLDER = re.compile(r"skills/([\w-]+)/")
_NAME_IN_CODE = re.compile(
    r"`(?:[/$]([\w-]+)(?: [^`\n]{0,80})?`|([\w-]+)(?:/SKILL\.md`|`\*{0,2} [sS]kill\b))"
)
_CALL = re.compile(r":(?<=\w:)([a-zA-Z][\w-]*)")
_PLUGIN_NAME = re.compile(r"[\w-]+$")
_LONGEST_NAME = 64


class Mentions(Struct):
    """What a skill's files point to outside its own folder, whether or not that exists."""

    paths: set[str] = set()
    """From the skill's folder, so each starts with `../`."""
    in_plugin: set[str] = set()
    """Paths from the plugin's folder, which an agent knows only for a plugin that it has installed."""
    names: set[str] = set()
    """Words that are used as a skill's name is."""
    calls: set[tuple[str, str]] = set()
    """All that is written as `plugin:name`."""


class Needs(Struct):
    siblings: list[OfferedSkill] = []
    """Skills of the same source. Installing them meets the need."""
    files: list[str] = []
    """As seen from the skill's folder."""
    plugin_files: list[str] = []
    plugin_calls: list[str] = []
    """Skills, commands and subagents, by the names that they have only in the installed plugin."""


@lru_cache(maxsize=1024)
def _needs_of(offer: Offer, skill: OfferedSkill) -> Needs:
    mentions, needs = _mentions_in(offer.content(skill)), Needs()
    siblings = [_called(offer, name) for name in sorted(mentions.names)]
    for target in sorted(mentions.paths):
        path = posixpath.normpath(posixpath.join(skill.path, target))
        if not path.startswith("..") and offer.exists(path):
            holder = offer.holder(path)
            if holder and target.split("/")[1] == folder_name(holder):
                siblings.append(holder)
            else:
                needs.files.append(target)
    if mentions.in_plugin:
        roots = [skill.path, *above(skill.path)]  # a plugin needs no manifest
        paths = (
            path for path in mentions.in_plugin if any(offer.exists(posixpath.join(r, path)) for r in roots)
        )
        needs.plugin_files = sorted(filter(None, paths))
    for prefix, name in sorted(mentions.calls):
        for plugin in (plugin for plugin in offer.own_plugins if plugin.name == prefix):
            sibling = _called(offer, name, plugin.folder)
            if sibling != skill and (sibling or plugins.has_part_called(offer.tree, plugin, name)):
                needs.plugin_calls.append(f"{prefix}:{name}")
                siblings.append(sibling)
    needs.siblings = list({one.name: one for one in siblings if one and one.name != skill.name}.values())
    return needs


def missing_siblings(
    offer: Offer, chosen: Sequence[OfferedSkill], is_here: Callable[[str], bool]
) -> list[OfferedSkill]:
    """The skills that the chosen ones need, and that are neither chosen nor there already."""
    needed = {folder_name(one): one for skill in chosen for one in _needs_of(offer, skill).siblings}
    taken = set(map(folder_name, chosen))
    return [one for name, one in needed.items() if name not in taken and not is_here(name)]


def remarks_on(draft: Draft, key: str, offer: Offer, skill: OfferedSkill) -> Iterator[Remark]:
    """For a skill that arrives. Ask once the draft holds all that arrives with it."""

    def is_here(name: str) -> bool:
        other = keys.key_of(keys.path_of(key), name)
        if other in draft.locked or other in draft.installation.locked:
            return other in draft.locked
        return keys.is_name(name) and draft.installation[other].is_skill

    for text in offer.skipped(skill):
        yield Remark(key, text)
    if skill.problem:
        yield CommonRemark.about(key, "agents may drop or misread it", [skill.problem])
    needs = _needs_of(offer, skill)
    if names := sorted(one.name for one in missing_siblings(offer, [skill], is_here)):
        fix = "add them from the same source, with " + " ".join(f"--skill {shlex.quote(n)}" for n in names)
        yield CommonRemark.about(key, "it refers to skills that are not installed", names, fix)
    inner = [
        posixpath.dirname(name) for name in offer.content(skill).entries if name.endswith(f"/{SKILL_FILE}")
    ]
    for topic, things in (
        ("it refers to files outside its folder, which do not come along", needs.files),
        (
            "it uses files at the plugin's root, which agents find only in the whole plugin",
            needs.plugin_files,
        ),
        ("it calls on names that exist only in the whole plugin", needs.plugin_calls),
        ("it holds further skills, which agents that search subfolders will list too", inner),
    ):
        if things:
            yield CommonRemark.about(key, topic, things)


def remarks_on_updates(draft: Draft, resolver: SourceResolver) -> Iterator[Remark]:
    """For the skills that came or changed. What their earlier version needed too has been said."""
    for arrival in draft.report.arrivals:
        pin = draft.locked[arrival.key]
        if keys.is_note(arrival.key) or _has_same_mentions(arrival):
            continue
        offer = resolver.offer(resolver.source(pin.source))
        if skill := offer.skill_at(pin.folder):
            yield from remarks_on(draft, arrival.key, offer, skill)


def _has_same_mentions(arrival: Arrival) -> bool:
    return arrival.previous is not None and _mentions_in(arrival.previous) == _mentions_in(arrival.content)


def remarks_on_plugins(offer: Offer, chosen: Sequence[OfferedSkill]) -> Iterator[Remark]:
    """For each plugin that is more than the skills taken from it, how to install all of it."""
    by_plugin: dict[plugins.OwnPlugin, list[Needs]] = {}
    for skill in chosen:
        if plugin := offer.plugin_around(skill):
            by_plugin.setdefault(plugin, []).append(_needs_of(offer, skill))
    left = {plugin: plugins.other_parts(offer.tree, plugin) for plugin in by_plugin}
    partial = [p for p in by_plugin if left[p] or any(n.plugin_files or n.plugin_calls for n in by_plugin[p])]
    if not partial:
        return
    lines = [f"{plugin.name}: {', '.join(left[plugin]) or 'its shared files'}" for plugin in partial]
    if len(lines) > _MAX_NAMES:
        lines[_MAX_NAMES:] = ["; ".join(lines[_MAX_NAMES:])]
    ways = [f"`{way}`" for way in plugins.install_commands(offer.tree, offer.source, partial)]
    fix = f"to install a whole plugin instead, run {' or '.join(ways)}" if ways else None
    text = "\n".join(["only skills are installed, so these parts of its plugins stay behind:", *lines])
    yield Remark(str(offer.source), text, fix)


def remarks_on_removal(installation: Installation, removed: Collection[Installed]) -> Iterator[Remark]:
    gone = {skill.key for skill in removed}
    staying = [
        (skill, _mentions_in(skill.working))
        for key, skill in sorted(installation.skills.items())
        if key not in gone and skill.working
    ]
    for skill in removed:
        if needing := [other.key for other, mentions in staying if _is_needed(skill, mentions)]:
            text = f"it is needed by {joined(needing, _MAX_NAMES)}"
            yield Remark(skill.key, text, f"`{installation.project.command('undo')}` brings it back")


def _is_needed(skill: Installed, mentions: Mentions) -> bool:
    name = keys.name_of(skill.key)
    beside = {path.split("/")[1] for path in mentions.paths}
    return name in beside or name in mentions.names or any(name == called for _, called in mentions.calls)


def _called(offer: Offer, name: str, below: str = "") -> OfferedSkill | None:
    found = [skill for skill in offer.by_name.get(name, ()) if skill.path.startswith(below)]
    best = preferred(offer, found) if found else []
    return best[0] if len(best) == 1 else None


def _mentions_in(content: Folder) -> Mentions:
    found = Mentions()
    for name, file in content.entries.items():
        if not isinstance(file, File):
            continue
        if b"PLUGIN_ROOT" in file.data:
            paths = _ROOT_PATH.findall(file.data.decode(errors="replace"))
            found.in_plugin.update(path.rstrip(".").strip("/") for path in paths)
        if name.endswith(".md"):
            _read_markdown(file.data.decode(errors="replace"), posixpath.dirname(name), found)
    return found


def _read_markdown(text: str, folder: str, found: Mentions) -> None:
    if "../" in text:
        typed = {path.rstrip(".") for path in _UPWARD_PATH.findall(text)}
        for target in typed | {link.target for link in relative_links(text)}:
            path = posixpath.normpath(posixpath.join(folder, target))
            if path.startswith("../") and not path.endswith(".."):
                found.paths.add(path)
    found.names.update(_IN_SKILLS_FOLDER.findall(text))
    found.names.update(called or named for called, named in _NAME_IN_CODE.findall(text))
    for call in _CALL.finditer(text):
        if plugin := _PLUGIN_NAME.search(text, max(0, call.start() - _LONGEST_NAME), call.start()):
            found.calls.add((plugin[0], call[1]))
