"""A project, or the user's home as the project of personal items. Every path to write comes from here."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, reduce
from itertools import takewhile
from pathlib import Path
from unicodedata import normalize

from msgspec import Struct

from skillyard.agents import installed
from skillyard.agents.agent import Agent
from skillyard.agents.editors import EDITORS, Editor
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.registry import AGENTS
from skillyard.agents.releases import Versions
from skillyard.errors import Refusal, SkillyardError, UnusableInput
from skillyard.inventory import config, keys
from skillyard.inventory.config import CONFIG_FILE, Acceptance, Config
from skillyard.inventory.lock import LOCK_FILE
from skillyard.util import globs
from skillyard.util.names import folded
from skillyard.util.wording import short_path

SKILLS_FOLDER = ".agents/skills"
PATCHES_FOLDER = "skillyard.patches"
LINKED_AGENTS = [agent for agent in AGENTS.values() if agent.skills_folder != SKILLS_FOLDER]


class Project(Struct, frozen=True, dict=True):
    root: Path
    is_personal: bool = False

    @classmethod
    def around(cls, folder: Path, *, personal: bool = False) -> "Project":
        home = Path.home().resolve()
        root = home if personal else root_of(folder.resolve())
        return cls(home, is_personal=True) if root in (home, home / ".agents") else cls(root)

    @property
    def is_too_wide(self) -> bool:
        """A home, or a folder above it, holds too much else to be searched as a whole."""
        return Path.home().resolve().is_relative_to(self.root)

    @cached_property
    def config(self) -> Config:
        return config.load(self._place_of(CONFIG_FILE))

    @property
    def agents(self) -> list[Agent]:
        return [agent for agent in AGENTS.values() if agent.id in self.config.agents]

    @property
    def editors(self) -> list[Editor]:
        return [editor for editor in EDITORS.values() if editor.id in self.config.agents]

    def accepted(self, *, private: bool) -> tuple[Acceptance, ...]:
        """The audit findings that were accepted. For a private item, that is kept where no teammate looks."""
        own = Project.around(self.root, personal=True).config.audit.accepted if private else ()
        return (*self.config.audit.accepted, *own)

    def agent_versions(self) -> Versions:
        """The release of each agent that is installed, or else the one that the project names."""
        found = {agent.id: installed.find(agent) for agent in AGENTS.values()}
        told = {name: install.version for name, install in found.items() if install and install.version}
        return {**self._named_versions, **told}

    def assuming_versions(self, environment: AgentEnvironment) -> AgentEnvironment:
        return replace(environment, versions={**self._named_versions, **environment.versions})

    @property
    def _named_versions(self) -> Versions:
        """A broken file must not stop the hook. Commands report it when they read their other settings."""
        with suppress(SkillyardError):
            return self.config.agent_versions
        return {}

    def excludes(self, path: Path) -> bool:
        if not self.config.exclude or not path.is_relative_to(self.root):
            return False
        return self._exclusions.covers("/".join(path.relative_to(self.root).parts), os.path.isdir(path))

    @cached_property
    def _exclusions(self) -> globs.Exclusions:
        return globs.Exclusions(self.config.exclude)

    @property
    def config_file(self) -> Path:
        return self._own_file(CONFIG_FILE)

    @property
    def lock_file(self) -> Path:
        return self._own_file(LOCK_FILE)

    def skills_folder(self, path: str) -> Path:
        if self.is_personal and path:
            raise UnusableInput(f"Personal skills belong to no folder, so `{path}/` cannot be used here.")
        return self.root.joinpath(path, SKILLS_FOLDER)

    def folder_of(self, key: str) -> Path:
        """For a rule or memory, its file."""
        folder = self.skills_folder(keys.path_of(key))
        return self.root / key if keys.is_note(key) else folder / keys.name_of(key)

    def patch_file(self, key: str) -> Path:
        """Beside the lock, since many projects have git ignore all of `.agents`."""
        return self._place_of(PATCHES_FOLDER) / f"{key.replace('.agents/', '')}.patch"

    def agent_folder(self, agent: Agent, path: str) -> Path:
        if self.is_personal:
            return agent.personal_skills(self.root, os.environ)
        return self.root.joinpath(path, agent.skills_folder)

    def command(self, *words: str) -> str:
        """A command to suggest. Names come from strangers, so they are quoted."""
        command = shlex.join(["skillyard", *words])
        return f"{command} --global" if self.is_personal else command

    def path_of(self, place: Path | str) -> str:
        """`place` as a path from the root. It need not exist. Both `api` and `/api` start at the root."""
        if "\0" in str(place):
            raise UnusableInput("A path cannot hold a NUL character.")
        whole = self.root / place
        if whole.drive == self.root.drive:  # on Windows, resolving a path on another host would contact it
            if self._starts_at_root(whole):
                whole = self.root.joinpath(*whole.parts[1:])
            whole = Path(os.path.realpath(reduce(_as_saved, whole.parts, Path())))
        if not self.holds(whole):
            raise Refusal(f"{place} is outside the workspace.")
        return "/".join(whole.relative_to(self.root).parts)

    def _starts_at_root(self, place: Path) -> bool:
        """Whether an absolute path is meant as `/api/pay.py`, and not as one on the disk."""
        if Path(os.path.realpath(place)).is_relative_to(self.root) or place.is_relative_to(self.root):
            return False
        first = "".join(place.parts[1:2])
        return os.path.lexists(_as_saved(self.root, first)) or not os.path.lexists(place.anchor + first)

    def path_to(self, folder: Path) -> str:
        """The path part of the key for skills that belong to `folder`."""
        if not keys.is_path(path := self.path_of(folder.absolute())):
            raise UnusableInput(f"Skills cannot belong to {folder}. Name the folder that they are about.")
        return path

    def shown(self, file: Path) -> str:
        return (file.relative_to(self.root) if file.is_relative_to(self.root) else file).as_posix()

    def is_own(self, folder: Path) -> bool:
        """For a folder of skills, rules or memories. A clone can hold any link, unlike a home."""
        real = Path(os.path.realpath(folder))
        return self.is_personal or (self.holds(real) and folded(real.name) == folder.name)

    def check_own(self, skills_folder: Path) -> None:
        if not self.is_own(skills_folder):
            raise Refusal(
                f"{short_path(skills_folder)} leads to {os.path.realpath(skills_folder)}, which is not a "
                "skills folder of this project. Replace the link with a folder."
            )

    def _place_of(self, name: str) -> Path:
        return self.root / ".agents" / name if self.is_personal else self.root / name

    def _own_file(self, name: str) -> Path:
        path = self._place_of(name)
        real = Path(os.path.realpath(path))
        if not self.is_personal and not (self.holds(real) and real.name == name):
            raise Refusal(
                f"{path} leads to {real}, which is not this project's. Replace the link with a file."
            )
        return real

    def holds(self, real: Path) -> bool:
        return real.is_relative_to(self.root) and ".git" not in map(folded, real.relative_to(self.root).parts)


def listing(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as scan:
            return sorted(scan, key=lambda entry: entry.name)
    except OSError:
        return []


def _as_saved(folder: Path, name: str) -> Path:
    """With its umlauts composed or not, as they are on the disk."""
    spellings = (folder / spelt for spelt in (name, normalize("NFC", name), normalize("NFD", name)))
    return next(filter(os.path.lexists, spellings), folder / name)


def root_of(folder: Path) -> Path:
    """The nearest folder with a `skillyard.toml` or a `.git`, or else `folder` itself."""
    markers = (place / name for place in up_to_home(folder) for name in (CONFIG_FILE, ".git"))
    return next((marker.parent for marker in markers if os.path.lexists(marker)), folder)


def up_to_home(folder: Path) -> Iterator[Path]:
    """Without the home: a repository of dotfiles there neither makes one project of all, nor ignores it."""
    homes = Path.home(), Path.home().resolve()
    return takewhile(lambda place: place not in homes, (folder, *folder.parents))
