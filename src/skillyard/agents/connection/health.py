"""Why the hook will not work in a project that is connected."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from skillyard.agents.agent import Agent
from skillyard.agents.connection import backups
from skillyard.agents.editing.draft import saved
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.hooking import Programs, Registration
from skillyard.agents.listing import Reason
from skillyard.errors import UnusableInput

_REPAIR = "skillyard connect"


def troubles(agent: Agent, environment: AgentEnvironment) -> list[Reason]:
    registration = agent.hooking.registration(environment, Programs(Path(), Path()))
    try:
        faults = list(dict.fromkeys(_faults(registration)))
    except UnusableInput as error:
        faults = [Reason(str(error))]
    return faults[:1] or list(agent.hooking.obstacles(environment, registration))


def _faults(registration: Registration) -> Iterator[Reason]:
    for hook in registration.hooks:
        commands = [str(handler["command"]) for _, _, handler in hook.found_in(hook.file.data)]
        if hook.file.problem:
            yield hook.file.problem
        elif not commands:
            yield Reason("it is no longer registered", _REPAIR, hook.file.path)
        elif all(map(_is_gone, map(_program_in, commands))):
            yield hook.file.reason(f"its program is gone: {_program_in(commands[0])}", _REPAIR, hook.event)
    for own in registration.files:
        content, backup = saved(own.path), backups.load(own.path)
        if content is None:
            yield Reason("it is no longer registered", _REPAIR, own.path)
        elif backup.is_intact(content) and _is_gone(backup.program):
            yield Reason(f"its program is gone: {backup.program}", _REPAIR, own.path)


def _program_in(command: str) -> str:
    try:
        return shlex.split(command.removeprefix("& "))[0]
    except ValueError:
        return command


def _is_gone(program: str) -> bool:
    """A bare name is left to the agent's PATH."""
    return os.path.isabs(program) and not os.access(program, os.X_OK)
