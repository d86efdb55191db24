"""A collection as its users get it. Unlike `doctor --as-installed`, this only imagines their project."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from skillyard.agents.environment import AgentEnvironment
from skillyard.doctor.as_installed import HOLDERS, offered
from skillyard.doctor.survey import Survey, survey_of_agents
from skillyard.inventory import keys
from skillyard.skill.disk import Disk, Node

_ROOT = Path(os.path.abspath(os.sep), "an-empty-project")


def as_installed(survey: Survey, unsaved: Mapping[str, bytes]) -> Survey:
    """Of two skills with one name, the one in the likelier place is taken."""
    folders: dict[str, str] = {}
    for skill, _ in sorted(offered(survey).items(), key=lambda pair: pair[1]):
        folder = os.path.dirname(skill.file.real)
        folders.setdefault(skill.name if keys.is_name(skill.name) else os.path.basename(folder), folder)
    links = {_ROOT / holder / name: folder for holder in HOLDERS for name, folder in folders.items()}
    disk = _ImaginedDisk(links, unsaved)
    there = AgentEnvironment(_ROOT, Path.home(), personal=False, versions=survey.versions, disk=disk)
    return survey_of_agents(replace(survey, environment=there))


@dataclass(frozen=True)
class _Entry:
    """Stands in for an `os.DirEntry`: a link to a real folder, or without a target, a folder."""

    name: str
    target: str = ""

    def __fspath__(self) -> str:
        return self.target

    def is_symlink(self) -> bool:
        return bool(self.target)

    def is_dir(self) -> bool:
        return True

    def is_file(self) -> bool:
        return False


class _ImaginedDisk(Disk):
    """The real disk, with these links below `_ROOT`."""

    def __init__(self, links: Mapping[Path, str], unsaved: Mapping[str, bytes]):
        super().__init__(unsaved=unsaved)
        targets, resolve = {str(link): target for link, target in links.items()}, self.resolve
        self.resolve = lambda path: targets.get(path) or resolve(path)
        self._imagined: dict[str, dict[str, _Entry]] = {}
        for link, target in links.items():
            self._imagined.setdefault(str(link.parent), {})[link.name] = _Entry(link.name, target)
        for holder in {link.parent for link in links}:
            for folder in (one for one in (holder, *holder.parents) if _ROOT in one.parents):
                self._imagined.setdefault(str(folder.parent), {})[folder.name] = _Entry(folder.name)
        self.at(_ROOT).is_folder = True

    def at(self, path: Path) -> Node:
        imagined = self.at(path.parent).children.get(path.name) if _ROOT in path.parents else None
        return imagined or super().at(path)

    def entries(self, folder: Node) -> list[os.DirEntry[str]]:
        if (inside := self._imagined.get(folder.real)) is None:
            return super().entries(folder)
        return cast(list[os.DirEntry[str]], [inside[name] for name in sorted(inside)])
