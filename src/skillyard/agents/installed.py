"""Which version of an agent is installed, told from its files without starting it."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.settings import read_json

_VERSION = re.compile(r"\d+\.\d+\.\d+")
_LEVELS_SEARCHED = 4


@dataclass(frozen=True)
class Installed:
    program: Path
    version: str | None
    """None where the way it was installed does not tell."""


def find(agent: Agent) -> Installed | None:
    found = shutil.which(agent.program)
    return Installed(Path(found).absolute(), _version(agent, Path(found))) if found else None


def _version(agent: Agent, program: Path) -> str | None:
    real = program.resolve()
    # On Windows, and with pnpm, npm's launcher is a script beside the packages rather than a link into one.
    beside = (program.parent / "node_modules" / agent.npm_package, program.parent.parent / agent.npm_package)
    for folder in (*real.parents[:_LEVELS_SEARCHED], *beside):
        manifest = read_json(folder / "package.json")
        if (manifest.get(str, "name") or "").startswith(agent.npm_package):
            version = _VERSION.match(manifest.get(str, "version") or "")
            return version[0] if version else None
    # Homebrew and the vendors' installers keep each version in `<the agent's name>/[versions/]<version>`.
    for path in (real, *real.parents[:_LEVELS_SEARCHED]):
        if _VERSION.fullmatch(path.name) and any(agent.program in part for part in path.parts[-3:-1]):
            return path.name
    return None
