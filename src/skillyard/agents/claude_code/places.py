"""The folders in which Claude Code keeps settings, skills and commands."""

import os
import sys
from pathlib import Path

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Root, Scope
from skillyard.skill.disk import read_limited

_MANAGED = {"darwin": "Library/Application Support/ClaudeCode", "win32": "Program Files/ClaudeCode"}


def config_folder(environment: AgentEnvironment) -> Path:
    return environment.folder_from("CLAUDE_CONFIG_DIR", environment.home / ".claude")


def state_file(environment: AgentEnvironment) -> Path:
    """Holds the usage counts and the trusted folders."""
    return environment.folder_from("CLAUDE_CONFIG_DIR", environment.home) / ".claude.json"


def plugins_folder(environment: AgentEnvironment) -> Path:
    return environment.folder_from("CLAUDE_CODE_PLUGIN_CACHE_DIR", config_folder(environment) / "plugins")


def managed_folder(environment: AgentEnvironment) -> Path:
    return environment.system_root / _MANAGED.get(sys.platform, "etc/claude-code")


def main_checkout(environment: AgentEnvironment) -> Path | None:
    """The root of the repository or, from a linked worktree, of its main checkout."""
    checkout = environment.marked_root(".git")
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


def roots(environment: AgentEnvironment, kind: str) -> list[Root]:
    """The `skills` or `commands` folders, in the order of precedence."""
    checkout = environment.marked_root(".git")
    project = []
    for folder in environment.folders_up_to(checkout):
        if environment.at(folder).real == environment.at(environment.home).real:
            break
        project.append(folder / ".claude" / kind)
    if not environment.personal:
        return [Root(environment.at(path), Scope.PROJECT) for path in project]

    main = main_checkout(environment)
    if checkout and main and main != checkout and not environment.at(checkout / ".claude" / kind).exists:
        project.append(main / ".claude" / kind)
    return [
        Root(environment.at(managed_folder(environment) / ".claude" / kind), Scope.ADMIN),
        Root(environment.at(config_folder(environment) / kind), Scope.PERSONAL),
        *(Root(environment.at(path), Scope.PROJECT) for path in project),
    ]
