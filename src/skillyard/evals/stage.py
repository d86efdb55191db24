"""The throwaway home and project of one run."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.live.launch import bare_environment
from skillyard.agents.live.mirror import empty_repository
from skillyard.util import programs
from skillyard.util.walking import files_below, is_never_copied


class RunError(Exception):
    """Something other than the skill or the model's choice spoilt a run, which then has no score."""


@dataclass
class Stage:
    environment: AgentEnvironment
    stop: Event
    env: Mapping[str, str] = field(default_factory=dict)
    """The case's own variables."""
    places: dict[str, Path] = field(default_factory=dict)
    """The folder for each skill under test, by its name. In the arm without it, nothing is there."""

    @classmethod
    def empty(cls, top: Path, stop: Event) -> "Stage":
        (top / "home").mkdir()
        empty_repository(top / "project/.git")  # or agents would look in the folders above
        return cls(AgentEnvironment(top / "project", top / "home"), stop)

    @property
    def project(self) -> Path:
        return self.environment.cwd

    def variables(self) -> dict[str, str]:
        return bare_environment(self.environment) | dict(self.env)

    def files(self) -> dict[str, tuple[int, int]]:
        """The size and time of each plain file. A link that a run has made is never followed."""
        found, skills = {}, self.places.values()
        for path in files_below(
            self.project, lambda folder: is_never_copied(folder.name) or folder in skills
        ):
            with suppress(OSError):
                if not path.is_symlink() and path.is_file():
                    status = path.stat()
                    found[path.relative_to(self.project).as_posix()] = status.st_size, status.st_mtime_ns
        return found

    def command(self, command: str | list[str], timeout: float) -> programs.Finished:
        """A suite's own command. It gets no key."""
        finished = programs.run(command, self.project, self.variables(), timeout, self.stop)
        if finished.cut_short:
            raise RunError(f"a command of the suite was stopped: {finished.cut_short}")
        return finished
