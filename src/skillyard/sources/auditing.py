"""Turns the targets of an audit into jobs, from the disk or from a source."""

import os
import posixpath
from collections.abc import Callable, Sequence
from pathlib import Path

from skillyard.changes.content import File, Folder, Link
from skillyard.checks.audit.batch import Job
from skillyard.checks.audit.limits import MAX_SKILL_BYTES
from skillyard.checks.audit.targets import MARKETPLACES, PLUGIN_SIGNS, TOO_LARGE, find_targets
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import config
from skillyard.sources.discovery import OfferedSkill
from skillyard.sources.failures import NotAllowed
from skillyard.sources.fetcher import Fetcher
from skillyard.sources.offer import Offer
from skillyard.sources.source import parse
from skillyard.sources.tree import is_within

_ARCHIVES = (".zip", ".skill", ".tar", ".tgz", ".gz")


def jobs_for(targets: Sequence[str], root: Path, on_elsewhere: Callable[[list[str]], None]) -> list[Job]:
    """`on_elsewhere` gets the names of a source's plugins that other sources hold, which go unchecked."""
    jobs = []
    for target in targets:
        if os.path.isdir(target) or (os.path.isfile(target) and not target.lower().endswith(_ARCHIVES)):
            found = list(map(Job, find_targets(Path(os.path.abspath(target)))))
        else:
            allowed = config.load(root / config.CONFIG_FILE).allowed_sources
            offer = Fetcher(root, allowed).offer(parse(target, Path.cwd(), root))
            found = _offered(offer)
            if offer.plugins_elsewhere:
                on_elsewhere([plugin.name for plugin in offer.plugins_elsewhere])
        if not found:
            raise UnusableInput(f"there is no SKILL.md in {target}")
        jobs += found
    return jobs


def distinct(jobs: Sequence[Job]) -> list[Job]:
    """Two paths can lead to one folder. Two sources with the same path in them are still two."""
    return list({id(job) if job.content else os.path.realpath(job.path): job for job in jobs}.values())


def _offered(offer: Offer) -> list[Job]:
    jobs, plugins = [_skill(offer, skill) for skill in offer.skills], _plugins(offer)
    within = (e for path, e in offer.tree.entries.items() if any(is_within(path, top) for top in plugins))
    offer.tree.fetch(within)
    apart = {skill.path for skill in offer.skills} | plugins
    return jobs + [_as_stored(offer, path, apart) for path in sorted(plugins)]


def _skill(offer: Offer, skill: OfferedSkill) -> Job:
    try:
        return Job(Path(skill.path or skill.name), offer.content(skill))
    except NotAllowed:
        raise
    except Refusal as refusal:  # one that cannot be installed is all the more worth reading
        job = _as_stored(offer, skill.path, set())
        return job._replace(unread=(*job.unread, ("", str(refusal))))


def _plugins(offer: Offer) -> set[str]:
    """The plugins' folders, and each marketplace outside them, whose entries can hold hooks too."""
    found = {
        path.removesuffix(sign).rstrip("/")
        for path in offer.tree.entries
        for sign in PLUGIN_SIGNS
        if f"/{path}".endswith(f"/{sign}")
    }
    found |= {
        path
        for path in offer.tree.entries
        if any(f"/{path}".endswith(f"/{name}") for name in MARKETPLACES)
        and posixpath.dirname(posixpath.dirname(path)) not in found
    }
    found -= {skill.path for skill in offer.skills}
    if offer.source.skill:
        plugin = offer.plugin(offer.source.skill)
        folders = plugin.folders if plugin else ()
        return {path for path in found if any(is_within(folder, path) for folder in folders)}
    return {path for path in found if is_within(path, offer.source.subfolder)}


def _as_stored(offer: Offer, top: str, apart: set[str]) -> Job:
    """All at or below `top`, with links as links, but for the paths in `apart`."""
    tree, room = offer.tree, MAX_SKILL_BYTES
    files, links, unread = {}, {}, []
    waiting = [("" if top in tree.folders else posixpath.basename(top), top)]
    while waiting:
        name, path = waiting.pop()
        entry = tree.entries.get(path)
        if entry is None:
            below = (
                (posixpath.join(name, child), posixpath.join(path, child)) for child in tree.folders[path]
            )
            waiting += [pair for pair in below if pair[1] not in apart]
        elif entry.kind == "link":
            links[name] = Link(entry.key)
        elif not entry.is_file or entry.size > room:
            unread.append((name, TOO_LARGE if entry.is_file else "the source does not hold its content"))
        else:
            files[name], room = entry, room - entry.size
    tree.load(files.values())
    read = {name: File(tree.read(entry), entry.kind == "program") for name, entry in files.items()}
    folder = top if top in tree.folders else posixpath.dirname(top)
    return Job(Path(folder or offer.source.title), Folder({**read, **links}), tuple(unread))
