"""A small agent: one turn of a model with skills, files and a shell."""

import math
import threading
import time
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from enum import StrEnum

from skillyard.runtime.catalog import Catalog
from skillyard.runtime.host import Host
from skillyard.runtime.models.messages import Message, Reply, Tokens, ToolUse
from skillyard.runtime.models.model import Model, ModelError, ModelTimeout, RateLimited, Stopped
from skillyard.runtime.runtime import Runtime
from skillyard.runtime.skill_tools import offered_tools
from skillyard.runtime.tools import Load, Status, call_among
from skillyard.runtime.work_tools import work_tools

Event = Load | Reply | ToolUse

_ROLE = "You are an assistant that works in the folder {}. Use tools where the task needs them."
_NEEDS = {"Write": "Write", "Bash": "Bash", "RunSkillScript": "Bash"}
"""The permission without which a tool is of no use."""


class Ending(StrEnum):
    DONE = "done"
    MAX_STEPS = "max-steps"
    TIMEOUT = "timeout"
    STOPPED = "stopped"
    CUT_OFF = "cut-off"
    """The model ran out of tokens in the middle of a reply."""
    REFUSED = "refused"
    """The model or the provider's filter declined to answer."""
    RATE_LIMIT = "rate-limit"
    PROVIDER_ERROR = "provider-error"


@dataclass(slots=True)
class Turn:
    catalog: Catalog
    """As the model was shown it."""
    events: list[Event] = field(default_factory=list)
    ending: Ending = Ending.DONE
    error: str | None = None
    """The cause, for any ending but `DONE`."""
    seconds: float = 0

    @property
    def text(self) -> str:
        """The model's last reply."""
        return next((event.text for event in reversed(self.events) if isinstance(event, Reply)), "")

    @property
    def tokens(self) -> Tokens:
        return sum((event.tokens for event in self.events if isinstance(event, Reply)), Tokens())

    @property
    def calls(self) -> list[ToolUse]:
        return [event for event in self.events if isinstance(event, ToolUse)]

    @property
    def denied(self) -> list[ToolUse]:
        return [use for use in self.calls if use.result.status is Status.DENIED]

    @property
    def skills(self) -> list[str]:
        """Those whose instructions were loaded, in order, each once."""
        return list(dict.fromkeys(e.skill for e in self.events if isinstance(e, Load) and not e.file))

    @property
    def files(self) -> list[tuple[str, str]]:
        """The skill and path of each bundled file that was read."""
        return list(dict.fromkeys((e.skill, e.file) for e in self.events if isinstance(e, Load) and e.file))


def run_agent(
    model: Model,
    runtime: Runtime,
    prompt: str,
    *,
    max_steps: int = 20,
    timeout: float | None = None,
    watch: Callable[[Event], None] | None = None,
    approvable: Container[str] = ("Write", "Bash"),
    stop: threading.Event | None = None,
) -> Turn:
    """Starts a conversation, and lets the model work until it answers or has had `max_steps` requests.

    `timeout` is in seconds, for the whole turn. `watch` gets each event as it happens. A provider's
    failure is an ending, not an exception. Raises as `Runtime.begin_turn` does.
    `Write` and `Bash` are shown to the model only if a skill could grant them, or if the runtime has an
    `approve` and they are `approvable`. Another thread can set `stop` to end the turn.
    """
    started, host = time.monotonic(), runtime._host
    runtime.forget()
    message = runtime.begin_turn(prompt)
    turn = Turn(runtime.catalog())

    def record(*events: Event) -> None:
        for event in events:
            turn.events.append(event)
            if watch:
                watch(event)

    host.processes.conceal(model._endpoint.key or "")
    host.processes.deadline = started + (math.inf if timeout is None else timeout)
    host.processes.stop = stop or threading.Event()
    try:
        record(*host.loads)
        turn.ending, turn.error = _converse(model, host, turn.catalog, message, max_steps, approvable, record)
    except ModelError as error:
        endings = {ModelTimeout: Ending.TIMEOUT, RateLimited: Ending.RATE_LIMIT, Stopped: Ending.STOPPED}
        turn.ending, turn.error = endings.get(type(error), Ending.PROVIDER_ERROR), str(error)
    finally:
        host.permissions.clear()
        host.processes.deadline, host.processes.stop = math.inf, threading.Event()
    turn.seconds = time.monotonic() - started
    return turn


def _converse(
    model: Model,
    host: Host,
    catalog: Catalog,
    message: str,
    max_steps: int,
    approvable: Container[str],
    record: Callable[..., None],
) -> tuple[Ending, str | None]:
    system = f"{_ROLE.format(host.folder)}\n\n{catalog.text}".strip()
    history: list[Message] = [message]
    tools, limits = [*offered_tools(host, catalog), *work_tools(host)], host.processes
    startable = host.offered()
    possible = {need for need in _NEEDS.values() if host.permissions.could_allow(need, approvable, startable)}
    # Providers bind the model's reasoning to the list of tools, so it must not change within the turn.
    shown = [tool for tool in tools if tool.name not in _NEEDS or _NEEDS[tool.name] in possible]
    for _ in range(max_steps):
        reply = model._reply(system, history, shown, limits.deadline, limits.stop)
        history.append(reply)
        record(reply)
        if reply.refusal:
            return Ending.REFUSED, reply.refusal
        if reply.is_cut_off:
            return Ending.CUT_OFF, "The model ran out of tokens in the middle of a reply."
        if not reply.calls:
            return Ending.DONE, None
        for call in reply.calls:
            known = len(host.loads)
            use = ToolUse(call, call_among(tools, call.name, call.arguments))
            history.append(use)
            record(use, *host.loads[known:])
            if limits.stop.is_set():
                return Ending.STOPPED, "The turn was stopped."
            if time.monotonic() >= limits.deadline:
                return Ending.TIMEOUT, "The turn reached its time limit."
    return Ending.MAX_STEPS, f"The model had not finished after the limit of {max_steps} requests."
