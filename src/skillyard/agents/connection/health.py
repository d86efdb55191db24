"""Why the hook will not work in a project that is connected."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from skillyard.agents import hooking
from skillyard.agents.agent import Agent
from skillyard.agents.connection import backups, connected
from skillyard.agents.editing.draft import saved
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.hooking import Hook, Programs, Registration
from skillyard.agents.listing import Reason
from skillyard.changes.identity import identify
from skillyard.errors import UnusableInput

_REPAIR = "skillyard connect"


def troubles(agent: Agent, environment: AgentEnvironment) -> list[Reason]:
    registration = _registration(agent, environment)
    try:
        fault = next(_faults(agent, registration), None)
    except UnusableInput as error:
        fault = Reason(str(error))
    return [fault] if fault else list(agent.hooking.obstacles(environment, registration))


def steps_left(agent: Agent, environment: AgentEnvironment, ours: Programs) -> list[Reason]:
    """What the user has yet to do after `connect`."""
    return list(agent.hooking.obstacles(environment, agent.hooking.registration(environment, ours)))


def team_steps(agent: Agent, root: Path) -> list[Reason]:
    """The same for a team's server."""
    name = hooking.TOKEN_VARIABLE
    unset = Reason(f"{name} is not set", "set it to your token, in the shell that starts the agent")
    reasons = None if os.environ.get(name) else unset, agent.hooking.team_entry(root).consent
    return [reason for reason in reasons if reason]


def unguarded(agent: Agent, environment: AgentEnvironment) -> Reason | None:
    """A registration in the form of release 0.1.0, which fails once its program is gone."""
    registration = _registration(agent, environment)
    text = "if Skillyard is removed or its Python upgraded, the command will fail on every prompt"
    for hook in registration.hooks:
        if any(map(hooking.is_unguarded, _commands(hook))):
            return hook.file.reason(text, _REPAIR, hook.event)
    for own in registration.files:
        if any(map(hooking.is_unguarded, own.commands)):
            return Reason(text, _REPAIR, own.path)
    return None


def left_behind(root: Path) -> dict[str, list[str]]:
    """The connections of a project that has moved: the agents' ids, by the path that is gone."""
    projects = connected.load()
    earlier = identify(root).paths[:-1] if projects else []
    return {path: projects[path] for path in earlier if path in projects and not os.path.isdir(path)}


def moved_away(agent: Agent, root: Path) -> Reason | None:
    for path, agent_ids in left_behind(root).items():
        if agent.id in agent_ids:
            return Reason(f"this project has moved, and its connection stayed behind at {path}", _REPAIR)
    return None


def _registration(agent: Agent, environment: AgentEnvironment) -> Registration:
    return agent.hooking.registration(environment, Programs(Path(), Path()))


def _commands(hook: Hook) -> list[str]:
    return [str(handler["command"]) for _, _, handler in hook.found_in(hook.file.data)]


def _faults(agent: Agent, registration: Registration) -> Iterator[Reason]:
    failure_of = cache(partial(_failure, agent))
    for hook in registration.hooks:
        failures = [failure_of(hooking.program_in(command)) for command in _commands(hook)]
        if hook.file.problem:
            yield hook.file.problem
        elif not failures:
            yield Reason("it is no longer registered", _REPAIR, hook.file.path)
        elif all(failures):
            yield hook.file.reason(failures[0], _REPAIR, hook.event)
    for own in registration.files:
        content, backup = saved(own.path), backups.load(own.path)
        if content is None:
            yield Reason("it is no longer registered", _REPAIR, own.path)
        elif backup.is_intact(content) and (failure := failure_of(backup.program)):
            yield Reason(failure, _REPAIR, own.path)


def _failure(agent: Agent, program: str) -> str:
    """Empty if it starts. Only a trial tells whether its Python, and Skillyard in that, are still there."""
    if not os.path.isabs(program):  # a bare name is left to the agent's PATH
        return ""
    if not os.access(program, os.X_OK):
        return f"its program is gone: {program}"

    from skillyard.util.programs import run  # slow to import

    with suppress(UnusableInput):
        command = [program, "--agent", agent.id]
        if run(command, Path(program).parent, os.environ, hooking.TIMEOUT_SECONDS, stdin="{}").status == 0:
            return ""
    return f"its program cannot start, as happens when its Python is upgraded or removed: {program}"
