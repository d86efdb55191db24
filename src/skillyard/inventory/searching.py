"""The search of a project's folders, and where it does not go."""

import os
import re
from collections.abc import Callable, Collection
from itertools import takewhile
from pathlib import Path

from skillyard.agents.editors import RULES_FOLDERS
from skillyard.agents.registry import AGENTS
from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.ignored import Ignored
from skillyard.inventory.items import PACK_RECORD, Kind
from skillyard.skill.disk import Disk
from skillyard.skill.finder import Found, find_skills
from skillyard.skill.source import SKILL_FILE

MAX_FOLDERS = 50_000
AGENTS_SKILLS = [folder for agent in AGENTS.values() for folder in agent.own_skills]
HOLDERS = frozenset({".agents", *(folder.partition("/")[0] for folder in AGENTS_SKILLS)})
RULE_HOLDERS = frozenset(folder.path.partition("/")[0] for folder in RULES_FOLDERS)
INSTRUCTION_FILES = frozenset(agent.instructions.file for agent in AGENTS.values())
OTHER_PROJECTS = (".git", CONFIG_FILE)
"""What marks a nested project, which looks after itself."""

_AMONG_SKILLS = re.compile(f"/({'|'.join(map(re.escape, (Kind.SKILL.folder, *AGENTS_SKILLS)))})(/|$)")
_OUTPUT_OR_PACKAGES = re.compile(
    r"[._]?(build|dist)([-_].+)?|out(put)?|target|generated|(bazel|cmake-build)-.+"
    r"|node_modules|bower_components|\.?venv|site-packages|_?deps|_?vendor(ed)?|third[-_]?party",
    re.IGNORECASE,
)


def search(
    top: Path,
    ignored: Ignored,
    excludes: Callable[[Path], bool] | None,
    *,
    start: Path | None = None,
    hidden: bool = True,
    passes_over: Callable[[str], bool] | None = None,
    stop_at: Collection[str] = (),
    max_folders: int | None = None,
    disk: Disk | None = None,
) -> Found:
    """Leaves out the excluded folders, and those that git ignores unless they are the agents' own.

    The user chose `top`, and `start` below it, so the way to them is searched in any case.
    """
    chosen = {str(folder) for folder in (top, *((start, *start.parents) if start else ()))}
    is_all_ignored = top in ignored

    def is_skipped(folder: str) -> bool:
        if excludes and excludes(Path(folder)):
            return True
        if not hidden and os.path.basename(folder).startswith(".") and folder != str(top):
            return True
        if not is_all_ignored and folder in ignored and folder not in chosen and not is_agents_own(folder):
            return True
        return bool(passes_over and passes_over(folder))

    noted = {*HOLDERS, *RULE_HOLDERS, *INSTRUCTION_FILES, PACK_RECORD, ".gitignore"}
    found = find_skills(
        top, skip=is_skipped, stop_at=stop_at, noted=noted, max_folders=max_folders, disk=disk
    )
    if excludes:  # `vendor/*` leaves the folder itself to be searched, but nothing that it holds
        found.files = [file for file in found.files if not excludes(file)]
        for folder, names in found.folders.items():
            found.folders[folder] = names - {name for name in names & HOLDERS if excludes(Path(folder, name))}
    return found


def is_among_skills(path: str) -> bool:
    """Whether it is, or lies in, a folder from which an agent takes skills."""
    return bool(_AMONG_SKILLS.search(path.replace(os.sep, "/")))


def is_build_output(path: Path, ignored: Ignored) -> bool:
    """For an ignored place: whether a build, a package manager or `pack` made it. In doubt, it is private.

    The outermost ignored folder tells, or for a pattern such as `dist/*` the one that holds it.
    """
    way = [path, *takewhile(ignored.__contains__, path.parents)]
    outermost, holder = way[-1], way[-1].parent
    if holder.name == "skills" or is_among_skills(str(outermost)):
        return False
    names = [outermost.name] if (holder / ".git").exists() else [outermost.name, holder.name]
    return any(map(_OUTPUT_OR_PACKAGES.fullmatch, names)) or any((one / PACK_RECORD).exists() for one in way)


def is_built_part(path: Path, ignored: Ignored) -> bool:
    """For an ignored place in a shared skill: whether it is, or lies in, a folder such as `dist`."""
    outermost = [path, *takewhile(ignored.__contains__, path.parents)][-1]
    if outermost.is_dir() and _OUTPUT_OR_PACKAGES.fullmatch(outermost.name):
        return True
    # `dist/*` takes whatever comes into the folder, which `.env` in a skill called `build-docs` does not.
    holder = outermost.parent
    return bool(_OUTPUT_OR_PACKAGES.fullmatch(holder.name) and ignored.foreseen(holder, ["any-name"]))


def lies_in_output(name: str) -> bool:
    """By its path within a skill alone, for a file that is not there to ask git about."""
    return any(map(_OUTPUT_OR_PACKAGES.fullmatch, name.split("/")[:-1]))


def is_agents_own(folder: str) -> bool:
    """From `.claude` down to a skill's folder. What a skill keeps in ignored folders is no part of it."""
    above, name = os.path.split(folder)
    return name in HOLDERS or (
        is_among_skills(folder) and not os.path.lexists(os.path.join(above, SKILL_FILE))
    )
