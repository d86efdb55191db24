"""Runs an agent once against the stand-in model and returns the skills that it listed."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skillyard.agents.agent import Agent
from skillyard.agents.environment import AgentEnvironment
from skillyard.agents.listing import Sent
from skillyard.agents.live.standin import stand_in
from skillyard.agents.releases import VERSION
from skillyard.errors import UnusableInput
from skillyard.util import programs

TIMEOUT_SECONDS = 180
_NEEDED_TO_START = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC")


def ask(agent: Agent, program: Path, environment: AgentEnvironment) -> list[Sent]:
    """The agent writes to the environment's home and project, so both must be throwaway ones."""
    known = agent.predictor.predict(environment).entries
    return agent.headless.sent(request_text(agent, program, environment), known)


def ask_version(program: Path, environment: AgentEnvironment) -> str | None:
    """What the program says that it is. The environment must be a throwaway one."""
    with stand_in() as model:
        variables = offline_environment(environment, model.url)
        finished = programs.run([program, "--version"], environment.cwd, variables, TIMEOUT_SECONDS)
    found = None if finished.status else VERSION.search(finished.out)
    return found[0] if found else None


def request_text(agent: Agent, program: Path, environment: AgentEnvironment) -> str:
    """All the text of the agent's longest request. Shorter ones ask for titles and the like."""
    with stand_in() as model:
        launch = agent.headless.launch(environment, model.url, "hello")
        variables = offline_environment(environment, model.url) | launch.env
        finished = programs.run([program, *launch.arguments], environment.cwd, variables, TIMEOUT_SECONDS)
    if finished.cut_short:
        raise UnusableInput(f"{agent.title} did not finish: it {finished.cut_short}")
    if not model.requests:
        raise UnusableInput(f"{agent.title} sent nothing to its model. It said: {finished.last_words}")
    return max(("\n\n".join(_strings(request)) for request in model.requests), key=len)


def offline_environment(environment: AgentEnvironment, proxy: str) -> dict[str, str]:
    """Sends whatever else the agent would fetch to the stand-in too."""
    proxies = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1"}
    return proxies | bare_environment(environment)


def bare_environment(environment: AgentEnvironment) -> dict[str, str]:
    """What a program needs to start in a throwaway environment, and nothing of the user's."""
    scratch = environment.home / ".tmp"
    scratch.mkdir(parents=True, exist_ok=True)
    return {
        **{name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE"), str(environment.home)),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)),
        "LANG": "C.UTF-8",
        "TERM": "dumb",
        **environment.env,
    }


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)
