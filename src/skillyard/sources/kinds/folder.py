"""A folder on this machine, as it is on disk. Only what can be installed, and what that links to, is read."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterable
from functools import cache, partial
from itertools import takewhile
from pathlib import Path

from skillyard.changes.content import HAS_RUN_BITS, is_folder, is_link
from skillyard.skill.disk import read_limited
from skillyard.skill.limits import MAX_FILE_BYTES
from skillyard.skill.source import SKILL_FILE
from skillyard.sources import discovery, licences, limits, snapshots
from skillyard.sources.access import Access, Fetched
from skillyard.sources.failures import Unreachable
from skillyard.sources.layout import lay_out
from skillyard.sources.plugins import MARKETPLACES
from skillyard.sources.source import Source
from skillyard.sources.tree import Draft, Entry, Tree, joined
from skillyard.util.walking import PACKAGE_FOLDERS, is_never_copied

_NOTES_FOLDER = re.compile(r"([^./][^/]*/)*(rules|memories)")
_PRIVATE = Entry("ignored", "is private, since git ignores it")


def latest(source: Source, access: Access) -> Fetched:
    def read_folder() -> Fetched:
        listed, draft = _read_source(source, access)

        def read(keys: Collection[str]) -> dict[str, bytes]:
            return {key: draft.data[key] if key in draft.data else _read([key])[key] for key in keys}

        # The other files stay in view, so that a skill's links to them can be told from broken links.
        return snapshots.keep(source, draft)._replace(tree=Tree({**listed.entries, **draft.entries}, read))

    return access.once(("folder", source.location), read_folder)._replace(source=source)


def exact(source: Source, revision: str, access: Access) -> Fetched:
    return snapshots.find(source, revision, access, lambda: [_read_source(source, access)[1]])


def _read_source(source: Source, access: Access) -> tuple[Tree, Draft]:
    """What is private is not read, so it has no say in the revision either."""
    top = os.path.realpath(access.path(source))
    tree = tree_of(source, Path(top))
    while True:
        used = {folder: lay_out(tree, folder).used for folder in discovery.skill_folders(tree)}
        private = _private_parts(tree, used, partial(access.is_private, top)) if access.is_private else set()
        if not private:
            return tree, _skills_of(source, tree, used.values())
        kept = {
            path: entry for path, entry in tree.entries.items() if private.isdisjoint(discovery.above(path))
        }
        tree = Tree(kept | dict.fromkeys(private, _PRIVATE), _read)


def _private_parts(tree: Tree, used: dict[str, set[str]], is_private: Callable[[str, str], bool]) -> set[str]:
    """The outermost files and folders. `used` has the paths that make up each skill."""
    found = set()
    for folder, paths in used.items():
        if main := tree.find(joined(folder, SKILL_FILE)):
            is_left_out = cache(partial(is_private, main))
            for path in filter(is_left_out, paths):
                found.add([path, *takewhile(is_left_out, discovery.above(path))][-1])
    return found


def _skills_of(source: Source, tree: Tree, in_skills: Iterable[set[str]]) -> Draft:
    used = {path for path in tree.entries if path.endswith(MARKETPLACES)}
    # With the links outside skills, a skill can be found again by any path that led to it.
    used |= {path for path, entry in tree.entries.items() if entry.kind == "link" and tree.find(path)}
    used.update(*in_skills)
    found = licences.Licences(tree)
    for folder in discovery.skill_folders(tree):
        used.update(filter(None, map(tree.find, found.paths_for(folder).values())))
    used |= _notes_of(tree)
    what = f"The set of skills in {source.location}"
    limits.check_count(what, len(used), limits.MAX_UNPACKED_FILES)
    limits.check_size(what, sum(tree.entries[path].size for path in used), limits.MAX_UNPACKED_BYTES)
    draft = Draft()
    for path in used:
        draft.entries[path] = entry = tree.entries[path]
        if entry.is_file:
            try:
                data = read_limited(entry.key, limits.MAX_SKILL_BYTES)
                draft.add_file(path, data, executable=entry.kind == "program")
            except OSError as error:
                draft.entries[path] = Entry("refused", f"it cannot be read ({error.strerror})")
    return draft


def _notes_of(tree: Tree) -> set[str]:
    """The rules and memories that someone who follows the source may ask for."""
    folders = (path for path in (*tree.folders, *tree.entries) if _NOTES_FOLDER.fullmatch(path))
    paths = (joined(path, name) for path in folders for name in tree.folders.get(tree.find(path) or path, ()))
    files = (path for path in map(tree.find, paths) if path and path.endswith(".md"))
    return {path for path in files if (entry := tree.file(path)) and entry.size <= MAX_FILE_BYTES}


def tree_of(source: Source, top: Path, skip: Callable[[str], bool] = lambda folder: False) -> Tree:
    """`skip` tells further folders that are not to be entered."""
    entries: dict[str, Entry] = {}
    waiting = [("", os.path.realpath(top))]
    real_top = waiting[0][1]
    while waiting:
        folder, place = waiting.pop()
        try:
            with os.scandir(place) as scan:
                children = [(c, c.stat(follow_symlinks=False)) for c in scan if not is_never_copied(c.name)]
        except OSError as error:
            if not folder:
                raise Unreachable(f"Cannot read the folder {source.location}: {error.strerror}.") from None
            entries[folder] = Entry("refused", f"it cannot be read ({error.strerror})")
            continue
        for child, status in children:
            if child.name in PACKAGE_FOLDERS:
                entries[joined(folder, child.name)] = Entry(
                    "ignored", "holds packages installed for this machine"
                )
            elif is_folder(status) and skip(child.path):
                entries[joined(folder, child.name)] = Entry("refused", "it was left out")
            elif is_folder(status):
                waiting.append((joined(folder, child.name), child.path))
            else:
                entries[joined(folder, child.name)] = _entry(child.path, status, real_top)
        limits.check_count(source.location, len(entries) + len(waiting), limits.MAX_LISTED_FILES)
    return Tree(entries, _read)


def _entry(place: str, status: os.stat_result, top: str) -> Entry:
    if is_link(status):
        target = os.readlink(place)
        if Path(real := os.path.realpath(place)).is_relative_to(top) and (
            os.path.isabs(target) or not Path(os.path.abspath(Path(place, "..", target))).is_relative_to(top)
        ):
            target = os.path.relpath(real, os.path.dirname(place))
        return Entry("link", target.replace(os.sep, "/"))
    if not stat.S_ISREG(status.st_mode):
        return Entry("refused", "it is a pipe, socket or device, not a file")
    return Entry(
        "program" if HAS_RUN_BITS and status.st_mode & stat.S_IXUSR else "file", place, status.st_size
    )


def _read(places: Collection[str]) -> dict[str, bytes]:
    try:
        return {place: read_limited(place, limits.MAX_SKILL_BYTES) for place in places}
    except OSError as error:
        raise Unreachable(f"Cannot read {error.filename}: {error.strerror}.") from None
