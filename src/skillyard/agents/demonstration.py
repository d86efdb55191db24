"""What was asked and done in a conversation or a shell, as far as a skill could repeat it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.logs import Reader


@dataclass(frozen=True)
class Act:
    kind: Literal["ask", "object", "run", "write", "edit", "delete"]
    text: str = ""
    """The request, what the user said in refusing a step, the command, the file's content, or a diff."""
    place: str = ""
    """The file, or for a request or a command the working folder."""
    worked: bool = True
    purpose: str = ""


class Demonstrations(Protocol):
    def files(self, environment: AgentEnvironment) -> list[Path]:
        """The logs of the conversations that a person had, in any project."""

    def acts(self, file: Path, reader: Reader) -> Iterator[Act]:
        """In the order in which they ended. None for another agent's log."""
