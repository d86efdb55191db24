"""A collection as its users get it: what `add --all` would put into an empty project."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from skillyard.agents.listing import Scope
from skillyard.agents.registry import AGENTS
from skillyard.changes.content import File, Folder
from skillyard.changes.trees import build
from skillyard.doctor.survey import Skill, Survey
from skillyard.errors import UnusableInput
from skillyard.inventory import keys
from skillyard.inventory.config import CONFIG_FILE
from skillyard.inventory.items import Kind
from skillyard.inventory.project import Project
from skillyard.inventory.scanning import Scan
from skillyard.sources.fetcher import Fetcher
from skillyard.sources.places import Place, place_of
from skillyard.sources.selection import Selection, folder_name, select_all
from skillyard.sources.source import Source
from skillyard.util.throwaway import throwaway
from skillyard.util.wording import short_path

HOLDERS = sorted({Kind.SKILL.folder, *(agent.skills_folder for agent in AGENTS.values())})


@dataclass(frozen=True)
class Trial:
    root: Path
    originals: dict[Path, Path]
    """The author's folder for each one in the trial project."""
    lost: dict[Path, str]
    """The skills that are meant for users and that `add --all` skips, each with the cause."""
    set_aside: dict[Path, str]
    """Those that it takes for something else, such as an example."""


@contextmanager
def trial_project(folder: Path) -> Iterator[Trial]:
    """It lasts as long as the context. Nothing is audited."""
    folder = folder.resolve()
    project = Project.around(folder)
    offer = Fetcher(project.root).offer(Source("folder", folder.as_posix()))
    scan = Scan(project, start=folder)
    selection = select_all(offer, is_private=lambda skill: scan.is_private_skill(folder / skill.path))
    lost = _lost(selection, folder)
    set_aside = {folder / skill.path: kind for skill, kind in selection.set_aside.items()}
    contents, originals = {}, {}
    for skill in selection.skills:
        name, original = folder_name(skill), folder / skill.path
        if not keys.is_name(name):
            lost[original] = f"{name!r} cannot be the name of a folder"
        else:
            contents[name], originals[name] = offer.content(skill), original
    if not contents and not lost:
        raise UnusableInput(f"`add --all` would find no skill to install in {short_path(folder)}.")
    with throwaway() as top:
        root = top / "project"
        _install(root, contents, project)
        places = {root / holder / name: originals[name] for holder in HOLDERS for name in originals}
        yield Trial(root, places, lost, set_aside)


def is_collection(survey: Survey) -> bool:
    """Whether the project keeps skills for others, where its own agents do not look."""
    items = [skill.item for skill in survey.skills if skill.item and skill.scope is Scope.PROJECT]
    places = offered(survey).values()
    return Place.CONVENTIONAL in places or len(places) > sum(item.is_attached for item in items)


def offered(survey: Survey) -> dict[Skill, Place]:
    """The skills outside agents' folders that, going by their places, are no examples or builds."""
    places = {
        skill: place_of(os.path.relpath(skill.item.place, survey.project.root).replace(os.sep, "/"))
        for skill in survey.skills
        if skill.item and skill.scope is Scope.PROJECT and not skill.item.is_attached
    }
    return {skill: place for skill, place in places.items() if place <= Place.PLAIN}


def _lost(selection: Selection, folder: Path) -> dict[Path, str]:
    lost = {folder / skill.path: str(skill.problem) for skill in selection.broken}
    for skill in (skill for group in selection.contested for skill in group):
        lost[folder / skill.path] = f"another skill is also called {skill.name}"
    return lost


def _install(root: Path, contents: dict[str, Folder], author: Project) -> None:
    """The author's toml still says which agents count, and in which releases."""
    lines = [f"agents = {json.dumps(author.config.agents)}"]
    lines += [f'agent-versions.{agent} = "{one}"' for agent, one in author.config.agent_versions.items()]
    files = {
        f"{Kind.SKILL.folder}/{name}/{path}": leaf
        for name, content in contents.items()
        for path, leaf in content.entries.items()
    }
    try:
        build(root, Folder({**files, CONFIG_FILE: File("\n".join(lines).encode())}), {}, destination=root)
        (root / ".git").mkdir()  # where agents stop looking in the folders above
        for holder in set(HOLDERS) - {Kind.SKILL.folder}:
            (root / holder).mkdir(parents=True)
            for name, content in contents.items():
                _link(root / holder / name, root / Kind.SKILL.folder / name, content)
    except OSError as error:
        raise UnusableInput(f"--as-installed needs a temporary folder: {error}") from None


def _link(place: Path, target: Path, content: Folder) -> None:
    try:
        place.symlink_to(target, target_is_directory=True)
    except OSError:  # `add` too makes a copy where it cannot link
        build(place, content, {}, destination=place)
