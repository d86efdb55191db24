"""Finds the conversation to record, and reads what was done in it."""

from collections.abc import Sequence
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.demonstration import Act
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.logs import Reader, real_path
from skillyard.agents.registry import AGENTS
from skillyard.errors import UnusableInput
from skillyard.util.wording import counted

RECORDABLE = {agent: shown for agent in AGENTS.values() if (shown := agent.modules.demonstrations)}
_TITLES = " or ".join(agent.title for agent in RECORDABLE)


def latest(environment: AgentEnvironment, root: Path, agents: Sequence[Agent] = ()) -> Path:
    """The log that was last written to, of those that began in this project."""
    if other := next((agent for agent in agents if agent not in RECORDABLE), None):
        raise UnusableInput(f"The logs of {other.title} cannot be recorded, only those of {_TITLES}.")
    logs = [(file, agent) for agent in agents or RECORDABLE for file in RECORDABLE[agent].files(environment)]
    logs = [log for log in logs if log[0].is_file()]
    for file, agent in sorted(logs, key=lambda log: log[0].stat().st_mtime, reverse=True):
        request = next((act for act in RECORDABLE[agent].acts(file, Reader()) if act.kind == "ask"), None)
        if request and Path(real_path(request.place)).is_relative_to(root):
            return file
    raise UnusableInput(
        f"There is no log of a conversation with {_TITLES} in {root}. "
        "Name one with --log, or do the steps yourself with --shell."
    )


def read(file: Path, last_requests: int | None = None) -> tuple[list[Act], int]:
    """What was done, from the first request or from one of the last, and the lines that had to be skipped."""
    for demonstrations in RECORDABLE.values():
        reader = Reader()
        acts = list(demonstrations.acts(file, reader))
        if reader.unreadable:
            raise UnusableInput(f"Cannot read {reader.unreadable[0]}.")
        if starts := [index for index, act in enumerate(acts) if act.kind == "ask"]:
            wanted = starts[-last_requests:] if last_requests else starts
            return acts[wanted[0] :], reader.skipped
    skipped = (
        f" {counted(reader.skipped, 'line')} could not be read as JSON in UTF-8." if reader.skipped else ""
    )
    raise UnusableInput(
        f"{file} is not the log of a conversation with {_TITLES}: it holds no request.{skipped}"
    )
