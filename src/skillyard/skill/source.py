"""The bytes of a skill, before anyone has interpreted them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillyard.skill.disk import Node

SKILL_FILE = "SKILL.md"
SUITE_FOLDER = "evals"
OPENAI_FILE = ("agents", "openai.yaml")


@dataclass(frozen=True)
class SkillSource:
    """All that decides how an agent reads a skill, so that an edit can be tried without touching the disk."""

    folder_name: str
    data: bytes
    openai_yaml: bytes | None = None
    is_link: bool = False
    """Whether SKILL.md itself, rather than its folder, is a symbolic link."""

    @cached_property
    def text(self) -> str:
        """SKILL.md as most agents decode it, with U+FFFD for what is not UTF-8. A byte order mark stays."""
        return self.data.decode(errors="replace")

    @classmethod
    def load(cls, file: Node) -> "SkillSource":
        """Raises OSError if SKILL.md is unreadable. An unreadable `openai.yaml` counts as absent."""
        folder = file.parent or file
        sidecar = folder.file(*OPENAI_FILE)
        try:
            openai_yaml = sidecar.read() if sidecar else None
        except OSError:
            openai_yaml = None
        return cls(folder.name, file.read(), openai_yaml, file.is_link)


def openai_path(skill_file: Path) -> Path:
    return skill_file.parent.joinpath(*OPENAI_FILE)


def is_agents_folder(folder: Path) -> bool:
    """`.agents/skills`, `.claude/skills` and the like."""
    return folder.name == "skills" and folder.parent.name.startswith(".")


def identity(skill_file: Path, data: bytes) -> object:
    """Equal for equal copies of a skill in one folder's `.agents/skills`, `.claude/skills` and the like."""
    parts = skill_file.parts
    is_in_agent_folder = len(parts) > 4 and parts[-4].startswith(".") and parts[-3] == "skills"
    return (parts[:-4], parts[-2:], hash(data)) if is_in_agent_folder else parts
