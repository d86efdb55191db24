"""Tells the skills that a project uses from those that it only holds."""

import re
from pathlib import Path

from skillyard.agents.agent import PLUGIN_MARK
from skillyard.skill.disk import Node
from skillyard.skill.source import is_agents_folder

_SIDE_FOLDERS = re.compile(
    r"(__)?(tests?|fixtures)(__)?|testdata|examples?|samples?|templates?|dist|build|target|vendor|\.?venv"
)


def is_merely_kept(file: Node, project_root: Path) -> bool:
    """Whether the project holds the skill not for use here, but to ship it or to test on."""
    _, *above = file.ancestors()
    if any(is_agents_folder(folder.path) for folder in above):
        return False
    return any(
        (folder.path != project_root and _SIDE_FOLDERS.fullmatch(folder.name))
        or any(map(PLUGIN_MARK.fullmatch, folder.children))
        for folder in above
        if folder.path.is_relative_to(project_root)
    )
