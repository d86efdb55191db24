"""A real turn of an agent, against the user's own model: what is asked, and what came of it.

Tools go by Claude Code's names, since those are the ones that suites are written with.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from msgspec import Struct

from skillyard.agents.environment import AgentEnvironment

SKILL_TOOL = "Skill"
GATED_TOOLS = ("Bash", "Edit", "Write", "WebFetch", "WebSearch")
"""What a turn may use only when granted."""

Event = dict[str, Any]


class Said(Struct, tag="said"):
    text: str


class Call(Struct, tag="call"):
    tool: str
    input: dict[str, Any]
    output: str = ""
    status: Literal["ok", "failed", "denied"] = "failed"
    """A call that never got its result has failed."""

    @property
    def skill(self) -> str | None:
        """The skill that it asks for."""
        return str(self.input.get("skill", "")) if self.tool == SKILL_TOOL else None


class Transcript(Struct):
    steps: list[Said | Call] = []
    tokens: int = 0
    cost: float | None = None
    """In US dollars, where the agent says."""
    error: str | None = None
    is_finished: bool = False
    """Whether the agent said that the turn was over."""
    out_of_steps: bool = False

    @property
    def calls(self) -> list[Call]:
        return [step for step in self.steps if isinstance(step, Call)]

    @property
    def answer(self) -> str:
        return next((step.text for step in reversed(self.steps) if isinstance(step, Said)), "")

    @property
    def skills(self) -> list[str]:
        """Those whose instructions reached the model."""
        return list(dict.fromkeys(call.skill for call in self.calls if call.skill and call.status == "ok"))

    def say(self, text: str) -> None:
        if text.strip():
            self.steps.append(Said(text))

    def note_load(self, skill: str) -> None:
        """For a skill that reached the model without a call of the skill tool."""
        self.steps.append(Call(SKILL_TOOL, {"skill": skill}, status="ok"))


@dataclass(frozen=True)
class Access:
    """How the user reaches a model."""

    env: Mapping[str, str] = field(repr=False)
    model: str | None = None
    base_url: str | None = None

    def variables(self, *names: str) -> dict[str, str]:
        return {name: self.env[name] for name in names if self.env.get(name)}


@dataclass(frozen=True)
class Turn:
    environment: AgentEnvironment
    """A throwaway one."""
    prompt: str
    """It goes in on stdin, where no launcher script can take it for options or commands."""
    access: Access
    grants: Sequence[str] = ()
    """Such as `Write` or `Bash(git log:*)`."""
    hides_gated: bool = False
    """Whether tools without a grant are taken away, rather than offered and then denied."""
    max_steps: int | None = None
    instructions: str = ""
    skills: Mapping[str, Path] = field(default_factory=dict)
    """The SKILL.md of each skill that the agent can find, by its name there. Known only to `read`."""

    @property
    def withheld(self) -> list[str]:
        granted = {tool for tool, _ in self.split_grants()}
        return [tool for tool in GATED_TOOLS if tool not in granted]

    @property
    def may_write(self) -> bool:
        """For agents that cannot narrow a grant to some files, where a narrow grant is none."""
        return "Write" in self.grants or "Edit" in self.grants

    def split_grants(self) -> Iterator[tuple[str, str | None]]:
        for grant in self.grants:
            tool, bracket, pattern = grant.partition("(")
            yield tool, pattern.removesuffix(")") if bracket else None

    def command_prefixes(self) -> list[str]:
        """How the granted commands start. An empty one grants all."""
        patterns = (pattern or "" for tool, pattern in self.split_grants() if tool == "Bash")
        return [pattern.rstrip("*").rstrip(": ") for pattern in patterns]


class Launch(NamedTuple):
    """How to start an agent's program."""

    arguments: list[str]
    env: dict[str, str]


class Turns(Protocol):
    def problem(self, access: Access) -> str | None:
        """What the user must set before the agent can reach a model from a throwaway home."""

    def launch(self, turn: Turn) -> Launch:
        """How to start the agent so that it prints one JSON event a line. May write to the home."""

    def read(self, events: Sequence[Event], turn: Turn) -> Transcript:
        """Raises LookupError, TypeError or AttributeError if the events have an unknown shape."""
