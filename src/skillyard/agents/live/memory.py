"""What live checks have shown of programs that the prediction does not cover. It is a cache."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec

from skillyard.agents.live.compare import Difference
from skillyard.agents.releases import VERSION
from skillyard.agents.settings import FROM_DISK, SettingsReader
from skillyard.changes import state
from skillyard.util import folders

# A version manager's launcher stays the same file when the program behind it changes.
_SECONDS_TRUSTED = 7 * 24 * 3600
_MOST_KEPT = 50


class Observation(msgspec.Struct, frozen=True):
    release: str
    """The program's version, or else its fingerprint."""
    model: str
    """The newest release that Skillyard covered. With another, the prediction is not the one compared."""
    folder: str
    date: str
    differences: list[Difference]


class Told(msgspec.Struct, frozen=True):
    """The version that a program gave when it was asked."""

    fingerprint: str
    version: Annotated[str, msgspec.Meta(pattern=f"^{VERSION.pattern}$")]
    time: float


class Memory(msgspec.Struct):
    observations: list[Observation] = []
    told: list[Told] = []

    def version_of(self, program: Path) -> str | None:
        recent = (told for told in reversed(self.told) if 0 <= time.time() - told.time < _SECONDS_TRUSTED)
        return next((told.version for told in recent if told.fingerprint == fingerprint(program)), None)


def fingerprint(program: Path) -> str:
    with suppress(OSError):
        status = program.stat()
        return f"{program.resolve().as_uri()} {status.st_size} {status.st_mtime_ns}"
    return program.as_uri()


def load(agent_id: str, reader: SettingsReader = FROM_DISK) -> Memory:
    with suppress(msgspec.ValidationError):
        return msgspec.convert(reader.json(_file(agent_id)).data, Memory)
    return Memory()


def keep_version(agent_id: str, program: Path, version: str) -> None:
    memory = load(agent_id)
    memory.told = [*memory.told, Told(fingerprint(program), version, time.time())][-_MOST_KEPT:]
    _save(agent_id, memory)


def keep_observation(agent_id: str, new: Observation) -> None:
    """It replaces only that of the same folder: agreement on other skills does not undo a difference."""
    memory = load(agent_id)
    others = [old for old in memory.observations if (old.release, old.folder) != (new.release, new.folder)]
    memory.observations = [*others, new][-_MOST_KEPT:]
    _save(agent_id, memory)


def _file(agent_id: str) -> Path:
    return Path(folders.cache("live"), f"{agent_id}.json")


def _save(agent_id: str, memory: Memory) -> None:
    _file(agent_id).parent.mkdir(parents=True, exist_ok=True)
    state.save(_file(agent_id), [json.dumps(msgspec.to_builtins(memory)).encode()])
