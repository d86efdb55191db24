"""What git ignores, by any of its means: `.gitignore` files, `info/exclude` and the user's own list."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from skillyard.changes.content import Skip, folders_above
from skillyard.changes.places import real
from skillyard.errors import UnusableInput
from skillyard.inventory import tracking
from skillyard.inventory.project import up_to_home
from skillyard.skill.source import SKILL_FILE
from skillyard.util.names import composed
from skillyard.util.walking import PACKAGE_FOLDERS, is_litter

_MAX_SMALL_BYTES = 1024 * 1024


class Ignored:
    """Answers for the existing paths below `top`. Each repository is asked once, and a tracked file is never
    ignored. Outside a repository nothing is.
    """

    def __init__(self, top: Path, *, asks_git: bool = True) -> None:
        self.answers: dict[str, set[str]] = {}
        """By the folder in which git was asked."""
        self._top = str(top)
        self._listed: set[str] = set()
        self._folders: dict[str, bool] = {self._top: False}
        self._failure: str | None = None
        self._apart_from_folders = cache(_apart_from_folders)
        if asks_git and (repository := repository_around(top)):
            is_listed = repository != top and tracking.ignored(top.parent, [top.name])
            if is_listed and not tracking.is_tracked(top):
                self._folders[self._top] = True
            else:
                self._ask(self._top)

    def __contains__(self, path: str | Path) -> bool:
        place = os.fspath(path)
        if place in self._folders:
            return self._folders[place]
        if not place.startswith(os.path.join(self._top, "")):
            return False
        return self._holds_folder(os.path.dirname(place)) or composed(place) in self._listed

    def check_known(self) -> None:
        """Call this before anything is shared: where git gave no answer, all files pass for shared."""
        if self._failure:
            raise UnusableInput(f"Git cannot tell which files are private: {self._failure}")

    def foreseen(self, folder: Path, names: Iterable[str]) -> set[str]:
        """Those of the names that git will ignore in `folder`. Neither has to exist yet."""
        folder = Path(os.path.realpath(folder))
        base = next(place for place in (folder, *folder.parents) if place.is_dir())
        if base in self:
            return set(names)
        asked = {(folder / name).relative_to(base).as_posix(): name for name in names}
        return {asked[name] for name in tracking.ignored(base, asked)} if repository_around(base) else set()

    def covers(self, path: Path) -> bool:
        """Whether git ignores a file or link, which need not exist."""
        if os.path.lexists(path):
            return real(path) in self
        return bool(self.foreseen(path.parent, [path.name]))

    def extras(self, folder: Path, known: Collection[str] = ()) -> Skip:
        """Tells the ignored things in a skill's folder that are no part of it, unlike the `known` files.

        Where the skill is ignored as a whole, those are what git would ignore even if it were not.
        """
        own, real_top = {SKILL_FILE, *known, *folders_above(known)}, cache(lambda: os.path.realpath(folder))

        def is_extra(name: str) -> bool:
            if name in own or is_litter(name):
                return False
            top = real_top()
            if (place := os.path.join(top, *name.split("/"))) not in self:
                return False
            main = os.path.join(top, SKILL_FILE)
            if main not in self or posixpath.basename(name) in PACKAGE_FOLDERS:
                return True
            apart = self._apart_from_folders(top if _is_repository(top) else os.path.dirname(top))
            return composed(main) not in apart and not apart.isdisjoint(_down_to(composed(place), top))

        return is_extra

    def bulk(self, folder: Path, known: Collection[str] = ()) -> Skip:
        """Like `extras`, without the small files, such as settings."""
        is_extra = self.extras(folder, known)
        return lambda name: is_extra(name) and not is_small(folder / name)

    def _holds_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            self._folders[folder] = folder in self
            if not self._folders[folder] and _is_repository(folder):
                self._ask(folder)
        return self._folders[folder]

    def _ask(self, folder: str) -> None:
        try:
            self.answers[folder] = listed_in(folder)
        except UnusableInput as error:
            self._failure = str(error)
        else:
            self._listed |= self.answers[folder]


def listed_in(folder: str, *arguments: str) -> set[str]:
    """The outermost ignored paths, as git has them now. Raises UnusableInput if it gives no answer."""
    names = tracking.all_ignored(Path(folder), *arguments)
    # Git also lists a folder that merely holds nothing but ignored files, and then these files too.
    outermost = names - folders_above(names) - {"."}
    return {composed(os.path.normpath(f"{folder}/{name}")) for name in outermost}


def is_small(path: Path) -> bool:
    return path.is_symlink() or (path.is_file() and path.stat().st_size <= _MAX_SMALL_BYTES)


def pattern_for(path: Path, repository: Path) -> str:
    """A line for `.gitignore` that matches this path alone."""
    parts = path.relative_to(repository).parts
    return "".join("/" + re.sub(r"[\r\n]", "?", re.sub(r"[\\*?\[ ]", r"\\\g<0>", part)) for part in parts)


def repository_around(folder: Path) -> Path | None:
    return next((place for place in up_to_home(folder) if _is_repository(str(place))), None)


def _apart_from_folders(place: str) -> set[str]:
    """What git would ignore in a folder of skills, if it ignored neither the way there nor their folders."""
    folder = Path(place)
    if not (repository := repository_around(folder)):
        return set()
    way = [pattern_for(one, repository) for one in (folder, *folder.parents) if repository in one.parents]
    let_in = [f"--exclude=!{pattern}/" for pattern in (*way, *(f"{last}/*" for last in way[:1]))]
    try:
        return listed_in(
            str(repository), *let_in, "--", f":(literal){folder.relative_to(repository).as_posix()}"
        )
    except UnusableInput:
        return set()


def _down_to(place: str, top: str) -> list[str]:
    return [str(one) for one in (Path(place), *Path(place).parents) if Path(composed(top)) in one.parents]


def _is_repository(folder: str) -> bool:
    git = os.path.join(folder, ".git")
    return os.path.lexists(git) and (os.path.isfile(git) or os.path.isfile(os.path.join(git, "HEAD")))
