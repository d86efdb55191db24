"""A small agent: one turn of a model with skills, files and a shell."""

import math
import threading
import time
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from enum import StrEnum

from skillyard.runtime.catalog import Catalog
from skillyard.runtime.models.messages import Message, Reply, Tokens, ToolUse
from skillyard.runtime.models.model import Model, ModelError, ModelTimeout, RateLimited, Stopped
from skillyard.runtime.runtime import Runtime
from skillyard.runtime.skill_tools import offered_tools
from skillyard.runtime.tools import Load, Status, Tool, call_among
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
    started = time.monotonic()
    loop, processes = _Loop(model, runtime, prompt, watch, approvable), runtime._host.processes
    turn = loop.turn
    processes.deadline = started + (math.inf if timeout is None else timeout)
    processes.stop = stop or threading.Event()
    try:
        turn.ending, turn.error = loop.run(max_steps)
    except ModelError as error:
        endings = {ModelTimeout: Ending.TIMEOUT, RateLimited: Ending.RATE_LIMIT, Stopped: Ending.STOPPED}
        turn.ending, turn.error = endings.get(type(error), Ending.PROVIDER_ERROR), str(error)
    finally:
        runtime._host.permissions.clear()
        processes.deadline, processes.stop = math.inf, threading.Event()
    turn.seconds = time.monotonic() - started
    return turn


class _Loop:
    def __init__(
        self,
        model: Model,
        runtime: Runtime,
        prompt: str,
        watch: Callable[[Event], None] | None,
        approvable: Container[str],
    ):
        self._model, self._host, self._watch, self._approvable = model, runtime._host, watch, approvable
        runtime.forget()
        self._history: list[Message] = [runtime.begin_turn(prompt)]
        self.turn = Turn(runtime.catalog())
        self._tools = [*offered_tools(self._host, self.turn.catalog), *work_tools(self._host)]
        self._host.processes.conceal(model._endpoint.key or "")

    def run(self, max_steps: int) -> tuple[Ending, str | None]:
        system = f"{_ROLE.format(self._host.folder)}\n\n{self.turn.catalog.text}".strip()
        self._record(*self._host.loads)
        # Providers bind the model's reasoning to the list of tools, so it must not change within the turn.
        shown, limits = list(filter(self._is_shown, self._tools)), self._host.processes
        for _ in range(max_steps):
            reply = self._model._reply(system, self._history, shown, limits.deadline, limits.stop)
            self._record(reply)
            if reply.refusal:
                return Ending.REFUSED, reply.refusal
            if reply.is_cut_off:
                return Ending.CUT_OFF, "The model ran out of tokens in the middle of a reply."
            if not reply.calls:
                return Ending.DONE, None
            for call in reply.calls:
                known = len(self._host.loads)
                use = ToolUse(call, call_among(self._tools, call.name, call.arguments))
                self._record(use, *self._host.loads[known:])
                if limits.stop.is_set():
                    return Ending.STOPPED, "The turn was stopped."
                if time.monotonic() >= limits.deadline:
                    return Ending.TIMEOUT, "The turn reached its time limit."
        return Ending.MAX_STEPS, f"The model had not finished after the limit of {max_steps} requests."

    def _is_shown(self, tool: Tool) -> bool:
        needed = _NEEDS.get(tool.name)
        return not needed or self._host.permissions.could_allow(
            needed, self._approvable, self._host.offered()
        )

    def _record(self, *events: Event) -> None:
        for event in events:
            self.turn.events.append(event)
            if not isinstance(event, Load):
                self._history.append(event)
            if self._watch:
                self._watch(event)
