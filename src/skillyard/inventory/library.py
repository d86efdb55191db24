"""Skills from any folders, searchable from Python."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from skillyard.errors import UnusableInput
from skillyard.search import ranking
from skillyard.skill import own_prompts
from skillyard.skill.disk import Disk
from skillyard.skill.document import Document
from skillyard.skill.finder import find_skills
from skillyard.skill.limits import PastLimit
from skillyard.skill.source import SkillSource, identity

Folder = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Match:
    name: str
    path: Path
    """The skill's SKILL.md."""
    score: float
    description: str


class Library:
    """The skills as they were when it was made."""

    def __init__(self, skills: Mapping[Path, Document], skipped: Mapping[Path, str]):
        self.skipped = dict(skipped)
        """The files and folders that could not be read, with the cause."""
        self._size = len(skills)
        self._index = ranking.InMemoryIndex(searchable(str(path), skill) for path, skill in skills.items())

    @classmethod
    def from_folders(cls, folders: Folder | Iterable[Folder]) -> "Library":
        """Every skill at any depth. Namesakes are all kept, but links to one skill count once.

        Raises UnusableInput if one of the folders does not exist.
        """
        files: dict[str, Path] = {}
        skipped: dict[Path, str] = {}
        for folder in [folders] if isinstance(folders, str | os.PathLike) else folders:
            top = Path(os.path.abspath(os.path.expanduser(folder)))
            if not os.path.isdir(top):
                raise UnusableInput(f"{top} is not a folder.")
            found = find_skills(top)
            skipped |= {path: str(error) for path, error in found.unlistable.items()} | found.bad_links
            for file in found.files:
                files.setdefault(os.path.realpath(file), file)

        disk = Disk(keep_contents=False)
        originals: dict[object, tuple[Path, Document]] = {}
        for file in files.values():
            try:
                skill = Document.parse(SkillSource.load(disk.at(file)))
            except (OSError, PastLimit) as error:
                skipped[file] = str(error)
            else:
                originals.setdefault(identity(file, skill.source.data), (file, skill))
        return cls(dict(originals.values()), skipped)

    def __len__(self) -> int:
        return self._size

    def search(self, text: str, limit: int = 5) -> list[Match]:
        """The skills that share a word with the text, best first."""
        return [_match(found) for found in self._index.search(text, limit)]

    def offer(self, prompt: str) -> list[Match]:
        """Up to three skills that fit the prompt well, and none for an unrelated one."""
        return [_match(found) for found in self._index.offer(prompt)]


def searchable(key: str, skill: Document, *, name: str | None = None, payload: str = "") -> ranking.Document:
    """What is ranked of the skill in the file `key`. `name` replaces its own, as for a plugin's skill."""
    prompts = own_prompts.should_fire(own_prompts.suites_of(Path(key).parent), skill.name)
    return ranking.Document(key, name or skill.name, skill.description or "", skill.body, payload, prompts)


def _match(found: ranking.Match) -> Match:
    return Match(found.name, Path(found.key), found.score, found.description)
