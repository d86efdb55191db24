"""What git ignores, by any of its means: `.gitignore` files, `info/exclude` and the user's own list."""

import os
import posixpath
from pathlib import Path

from skillyard.errors import UnusableInput
from skillyard.inventory import tracking
from skillyard.util.names import composed


class Ignored:
    """Answers for the existing paths below `top`. Each repository is asked once, and a tracked file is never
    ignored. Outside a repository nothing is.
    """

    def __init__(self, top: Path) -> None:
        self._top = str(top)
        self._listed: set[str] = set()
        self._folders: dict[str, bool] = {self._top: False}
        self._failure: str | None = None
        if repository := _repository_around(top):
            if (
                repository != top
                and tracking.ignored(top.parent, [top.name])
                and not tracking.is_tracked(top)
            ):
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

    def _holds_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            self._folders[folder] = folder in self
            if not self._folders[folder] and _is_repository(folder):
                self._ask(folder)
        return self._folders[folder]

    def _ask(self, folder: str) -> None:
        try:
            names = tracking.all_ignored(Path(folder))
        except UnusableInput as error:
            self._failure = str(error)
            return
        # Git also lists a folder that merely holds nothing but ignored files, and then these files too.
        holders = {posixpath.dirname(name) for name in names}
        self._listed |= {composed(os.path.normpath(f"{folder}/{name}")) for name in names - holders - {"."}}


def _repository_around(folder: Path) -> Path | None:
    """A home that is a repository of dotfiles usually ignores everything else in it, and does not count."""
    for candidate in folder, *folder.parents:
        if candidate in (Path.home(), Path.home().resolve()):
            break
        if _is_repository(str(candidate)):
            return candidate
    return None


def _is_repository(folder: str) -> bool:
    git = os.path.join(folder, ".git")
    return os.path.lexists(git) and (os.path.isfile(git) or os.path.isfile(os.path.join(git, "HEAD")))
