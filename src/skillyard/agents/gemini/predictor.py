"""What Gemini CLI lists."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from skillyard.agents import loading, xml_listing
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.gemini import AGENT, extensions, files, parser, settings
from skillyard.agents.gemini.extensions import Extension
from skillyard.agents.listing import Entry, Listing, Reason, Root, Scope, State
from skillyard.skill.disk import Node
from skillyard.skill.source import SKILL_FILE

_ROOTS = (".agents/skills", ".gemini/skills")
_BUILTIN_SIZES = {"antigravity-support": 369, "skill-creator": 320}
_BLANK_LINES = re.compile(r"\n{3,}")


class _Source(NamedTuple):
    root: Root
    withheld: Reason | None = None
    extension: Extension | None = None


def predict(environment: AgentEnvironment) -> Listing:
    config = settings.load(environment)
    installed, notices = extensions.installed(config)
    sources = _sources(environment, config.distrust, installed)
    entries = list(_found(sources, environment))
    entries += [xml_listing.builtin(name, size) for name, size in _BUILTIN_SIZES.items()]
    _shadow(entries)

    all_off, disabled = config.all_off(), config.disabled_skills()
    for entry in entries:
        if entry.state is not State.FULL:
            continue
        if reason := all_off or disabled.get(entry.name.lower()):
            xml_listing.withhold(entry, State.HIDDEN, reason)
        else:
            entry.size += 2 * len(entry.name.encode(errors="replace")) + 7  # the tool names it twice more
    # The weakest root comes first. Within a root the order is roughly this, but varies.
    entries.reverse()
    entries.sort(key=lambda entry: entry.state is not State.FULL)
    roots = [source.root for source in sources]
    return Listing(entries, xml_listing.budget(entries), roots, 4.5, config.notices + notices, ordered=False)


def passed_over(root: Node, file: Node) -> str | None:
    folders = file.path.relative_to(root.path).parts[:-1]
    if len(folders) > 1:
        return "Gemini CLI looks only one folder deep"
    return "Gemini CLI skips node_modules and hidden folders" if folders and _is_skipped(folders[0]) else None


def _is_skipped(folder: str) -> bool:
    return folder.startswith(".") or folder == "node_modules"


def _sources(
    environment: AgentEnvironment, distrust: Reason | None, installed: list[Extension]
) -> list[_Source]:
    """Strongest first."""
    home = environment.at(files.home(environment))
    sources = []
    if home.real != str(environment.cwd) or not environment.personal:
        sources += [
            _Source(Root(environment.at(environment.cwd / f), Scope.PROJECT), distrust) for f in _ROOTS
        ]
    if environment.personal:
        sources += [_Source(Root(environment.at(home.path / folder), Scope.PERSONAL)) for folder in _ROOTS]
    return sources + [
        _Source(Root(environment.at(one.folder / "skills"), Scope.PLUGIN), one.refused or one.disabled, one)
        for one in reversed(installed)
    ]


def _found(sources: list[_Source], environment: AgentEnvironment) -> Iterator[Entry]:
    """One entry for each real file, by a path that loads if it has one."""
    ordered = sorted(sources, key=lambda source: source.withheld is not None)
    sightings = ((source, file) for source in ordered for file in _skill_files(source.root.folder))
    read = partial(parser.read, version=environment.version_of(AGENT))
    for source, file in loading.each_once(sightings):
        entry = loading.entry(file, source.root, read)
        if entry.state is State.FULL:
            entry.description = _BLANK_LINES.sub("\n\n", entry.description or "")
            if source.extension:
                entry.description = source.extension.filled_in(entry.description, environment.cwd)
            xml_listing.show(entry)
            if source.withheld:
                xml_listing.withhold(entry, State.HIDDEN, source.withheld)
        yield entry


def _skill_files(root: Node) -> Iterator[Node]:
    folders = (*(child for child in root.children.values() if not _is_skipped(child.name)), root)
    return (file for folder in folders if (file := folder.file(SKILL_FILE)))


def _shadow(entries: list[Entry]) -> None:
    winners: dict[str, Entry] = {}
    for entry in (entry for entry in entries if entry.state is State.FULL):
        winner = winners.setdefault(entry.name, entry)
        if winner is entry:
            continue
        path = winner.file.path if winner.file else None
        reason = Reason("another skill of the same name takes precedence", "rename or remove one", path)
        xml_listing.withhold(entry, State.SHADOWED, reason)
