"""Turns the arguments of `audit` into jobs: from the disk, from what the agents load, or from a source."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skillyard.changes.content import File, Folder, Link
from skillyard.checks.audit.batch import Job
from skillyard.checks.audit.limits import MAX_SKILL_BYTES
from skillyard.checks.audit.targets import MARKETPLACE, PLUGIN_SIGNS, TOO_LARGE, find_targets
from skillyard.cli.terminal import say
from skillyard.errors import Refusal, UnusableInput
from skillyard.inventory import config
from skillyard.util.wording import joined

if TYPE_CHECKING:
    from skillyard.sources.offer import Offer, OfferedSkill

_ARCHIVES = (".zip", ".skill", ".tar", ".tgz", ".gz")


def jobs_for(targets: Sequence[str], root: Path) -> list[Job]:
    jobs = [] if targets else list(map(Job, _loaded_here()))
    for target in targets:
        if os.path.isdir(target) or (os.path.isfile(target) and not target.lower().endswith(_ARCHIVES)):
            found = list(map(Job, find_targets(Path(os.path.abspath(target)))))
        else:
            found = _fetched(target, root)
        if not found:
            raise UnusableInput(f"there is no SKILL.md in {target}")
        jobs += found
    # Two paths can lead to one folder. Two sources with the same path in them are still two.
    return list({id(job) if job.content else os.path.realpath(job.path): job for job in jobs}.values())


def _loaded_here() -> Iterator[Path]:
    from skillyard.cli.surveying import survey_of

    return survey_of(Path.cwd()).loaded()


def _fetched(spelling: str, root: Path) -> list[Job]:
    from skillyard.sources.fetcher import Fetcher
    from skillyard.sources.source import parse

    allowed = config.load(root / config.CONFIG_FILE).allowed_sources
    offer = Fetcher(root, allowed).offer(parse(spelling, Path.cwd(), root))
    jobs = [_skill(offer, skill) for skill in offer.skills]
    if elsewhere := [plugin.name for plugin in offer.plugins_elsewhere]:
        say(f"Not checked, since they are in other sources: {joined(elsewhere, limit=5)}", err=True)
    plugins = _plugins(offer)
    apart = {skill.path for skill in offer.skills} | plugins
    return jobs + [_as_stored(offer, path, apart) for path in sorted(plugins)]


def _skill(offer: "Offer", skill: "OfferedSkill") -> Job:
    from skillyard.sources.failures import NotAllowed

    try:
        return Job(Path(skill.path or skill.name), offer.content(skill))
    except NotAllowed:
        raise
    except Refusal as refusal:  # one that cannot be installed is all the more worth reading
        job = _as_stored(offer, skill.path, set())
        return job._replace(unread=(*job.unread, ("", str(refusal))))


def _plugins(offer: "Offer") -> set[str]:
    """The plugins' folders, and each marketplace outside them, whose entries can hold hooks too."""
    from skillyard.sources.tree import is_within

    found = {
        path.removesuffix(sign).rstrip("/")
        for path in offer.tree.entries
        for sign in PLUGIN_SIGNS
        if f"/{path}".endswith(f"/{sign}")
    }
    found |= {
        path
        for path in offer.tree.entries
        if f"/{path}".endswith(f"/{MARKETPLACE}") and posixpath.dirname(posixpath.dirname(path)) not in found
    }
    found -= {skill.path for skill in offer.skills}
    if offer.source.skill:
        plugin = offer.plugin(offer.source.skill)
        folders = plugin.folders if plugin else ()
        return {path for path in found if any(is_within(folder, path) for folder in folders)}
    return {path for path in found if is_within(path, offer.source.subfolder)}


def _as_stored(offer: "Offer", top: str, apart: set[str]) -> Job:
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
