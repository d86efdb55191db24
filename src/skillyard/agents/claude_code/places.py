"""The folders in which Claude Code keeps settings, skills and commands."""

import os
import sys
from pathlib import Path

from skillyard.agents.listing import Root, Scope
from skillyard.agents.situation import Situation
from skillyard.skill.disk import read_limited

_MANAGED = {"darwin": "Library/Application Support/ClaudeCode", "win32": "Program Files/ClaudeCode"}


def config_folder(situation: Situation) -> Path:
    return situation.folder_from("CLAUDE_CONFIG_DIR", situation.home / ".claude")


def state_file(situation: Situation) -> Path:
    """Holds the usage counts and the trusted folders."""
    return situation.folder_from("CLAUDE_CONFIG_DIR", situation.home) / ".claude.json"


def plugins_folder(situation: Situation) -> Path:
    return situation.folder_from("CLAUDE_CODE_PLUGIN_CACHE_DIR", config_folder(situation) / "plugins")


def managed_folder(situation: Situation) -> Path:
    return situation.system_root / _MANAGED.get(sys.platform, "etc/claude-code")


def main_checkout(situation: Situation) -> Path | None:
    """The root of the repository or, from a linked worktree, of its main checkout."""
    checkout = situation.marked_root(".git")
    if checkout is None:
        return None
    try:
        private = checkout / _pointer(checkout / ".git").removeprefix("gitdir: ")
        shared = Path(os.path.realpath(private / _pointer(private / "commondir")))
    except (OSError, ValueError):
        return checkout
    return shared.parent if shared.name == ".git" else checkout


def _pointer(path: Path) -> str:
    return os.fsdecode(read_limited(path)).strip()


def roots(situation: Situation, kind: str) -> list[Root]:
    """The `skills` or `commands` folders, in the order of precedence."""
    checkout = situation.marked_root(".git")
    project = []
    for folder in situation.folders_up_to(checkout):
        if situation.at(folder).real == situation.at(situation.home).real:
            break
        project.append(folder / ".claude" / kind)
    if not situation.personal:
        return [Root(situation.at(path), Scope.PROJECT) for path in project]

    main = main_checkout(situation)
    if checkout and main and main != checkout and not situation.at(checkout / ".claude" / kind).exists:
        project.append(main / ".claude" / kind)
    return [
        Root(situation.at(managed_folder(situation) / ".claude" / kind), Scope.ADMIN),
        Root(situation.at(config_folder(situation) / kind), Scope.PERSONAL),
        *(Root(situation.at(path), Scope.PROJECT) for path in project),
    ]
