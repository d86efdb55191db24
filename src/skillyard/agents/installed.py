"""Which version of an agent is installed, told from its files without starting it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.live import memory
from skillyard.agents.releases import VERSION
from skillyard.agents.settings import FROM_DISK, SettingsReader
from skillyard.util.executables import find_program

_LEVELS_SEARCHED = 4


@dataclass(frozen=True)
class Installed:
    program: Path
    version: str | None
    """None where the way it was installed does not tell, and no live check has asked it lately."""


def find(
    agent: Agent, env: Mapping[str, str] = os.environ, reader: SettingsReader = FROM_DISK
) -> Installed | None:
    if not (program := find_program(agent.program, env.get("PATH", ""))):
        return None
    if reader.before_reading:
        reader.before_reading(program)
    version = _version(agent, program, reader) or memory.load(agent.id, reader).version_of(program)
    return Installed(program, version)


def _version(agent: Agent, program: Path, reader: SettingsReader) -> str | None:
    real = program.resolve()
    # On Windows, and with pnpm, npm's launcher is a script beside the packages rather than a link into one.
    beside = (program.parent / "node_modules" / agent.npm_package, program.parent.parent / agent.npm_package)
    for folder in (*real.parents[:_LEVELS_SEARCHED], *beside):
        manifest = reader.json(folder / "package.json")
        if (manifest.get(str, "name") or "").startswith(agent.npm_package):
            version = VERSION.match(manifest.get(str, "version") or "")
            return version[0] if version else None
    return _version_in_path(agent.program, real)


def _version_in_path(name: str, program: Path) -> str | None:
    """Homebrew and the vendors' installers keep each version in a place that is named for it."""
    version, own_folder = f"(?P<version>{VERSION.pattern})", f"[^/]*{re.escape(name)}[^/]*"
    layouts = (
        rf"/{own_folder}/([^/]+/)?{version}(_\d+)?$",  # Homebrew numbers its rebuilds
        rf"/{own_folder}/packages/standalone/releases/{version}-(x86_64|aarch64)-[^/]+$",
    )
    places = (path.as_posix() for path in (program, *program.parents[:_LEVELS_SEARCHED]))
    matches = (re.search(layout, place) for place in places for layout in layouts)
    return next((match["version"] for match in matches if match), None)
