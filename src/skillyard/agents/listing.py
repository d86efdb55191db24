"""An agent's view of all skills: what it tells its model, and what became of the rest."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from skillyard.skill.disk import Node


class State(StrEnum):
    FULL = "full"
    CUT = "cut"
    NAME_ONLY = "name-only"
    OMITTED = "omitted"  # for the budget
    HIDDEN = "hidden"  # by a setting or switch
    DEFERRED = "deferred"  # until a path is touched
    SHADOWED = "shadowed"  # by a skill of the same name
    DROPPED = "dropped"  # unreadable to this agent
    UNSEEN = "unseen"  # not where it looks


LISTED = frozenset({State.FULL, State.CUT, State.NAME_ONLY})
OUT_OF_REACH = (State.UNSEEN, State.DROPPED, State.SHADOWED)
MISREAD = "misread"
TALLIED = (State.FULL, MISREAD, State.CUT, State.NAME_ONLY, "not shown")


class Scope(StrEnum):
    PROJECT = "project"
    PERSONAL = "personal"
    PLUGIN = "plugin"
    ADMIN = "admin"
    BUILTIN = "built-in"


@dataclass(frozen=True, slots=True)
class Reason:
    """Why something is as it is. Skills with equal `text` are reported together, so it names no one skill."""

    text: str
    fix: str | None = None
    path: Path | None = None
    """The file to change or look at: a settings file, or the skill that shadows this one."""
    line: int | None = None


class Root(NamedTuple):
    """A folder in which the agent looks for skills. It need not exist."""

    folder: Node
    scope: Scope


class Entry(Struct):
    name: str
    """As the agent lists it, or would."""
    scope: Scope
    state: State
    file: Node | None = None
    """SKILL.md or the command file, by the path the agent takes. None for skills built into the program."""
    root: Root | None = None
    description: str | None = None
    """The whole text that the agent would show if nothing were cut."""
    shown: str | None = None
    """The text that the model gets. None for built-in skills, of which only sizes are kept."""
    reason: Reason | None = None
    """Why the state is not FULL."""
    lost_to_budget: bool = False
    """Whether more room would have shown more of it."""
    unpredictable: bool = False
    """Whether the real agent picks among several outcomes, of which this is one. `reason` says why."""
    is_command: bool = False
    """A slash command that the agent lists among its skills. No other agent is expected to see it."""
    misread: str | None = None
    """What comes of it, if the agent lists the skill but reads it otherwise than its author means."""
    lost: str = ""
    """What the misreading takes from the description."""
    is_manual_only: bool = False
    """Whether it is hidden as its author wants."""
    ignores_switch: bool = False
    """Whether the skill is manual-only by a switch that this agent does not know."""
    cost: int = 0
    """Its share of the budget, in the budget's unit."""
    size: int = 0
    """The UTF-8 bytes that it adds to every request."""
    builtin_length: int | None = None
    """The characters of a built-in skill's description, where a budget depends on them."""

    @property
    def label(self) -> str:
        """The state as people are shown it."""
        return MISREAD if self.misread and self.state is State.FULL else self.state

    def settle(self, state: State, reason: Reason) -> None:
        self.state, self.reason = state, reason


class Sent(NamedTuple):
    """A skill as the real program listed it."""

    name: str
    shown: str | None


@dataclass(frozen=True, slots=True)
class Budget:
    limit: int | None
    used: int
    unit: str
    source: str = ""
    """How the limit comes about, such as "2% of a 272,000-token context window"."""


class Notice(NamedTuple):
    """Something to know about the agent as a whole, such as a broken or ignored setting."""

    reason: Reason
    fatal: bool = False
    """Whether the agent refuses to start. The listing is then what it would be without that setting."""


@dataclass
class Listing:
    entries: list[Entry]
    """The listed skills in the model's order, then the rest. UNSEEN ones are not the agent's to know."""
    budget: Budget
    roots: list[Root]
    """In the order of precedence."""
    bytes_per_token: float
    """A rough figure for the model's tokenizer."""
    notices: list[Notice] = field(default_factory=list)
    ordered: bool = True
    """False where the order of the listing varies from one start to the next."""
    mcp_servers: frozenset[str] | None = None
    """The configured MCP servers, for an agent that honours the dependencies in `openai.yaml`."""

    @property
    def listed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.state in LISTED]

    @property
    def is_over_budget(self) -> bool:
        return any(entry.lost_to_budget for entry in self.entries)

    @property
    def replacing_builtins(self) -> list[Entry]:
        """The skills that take the place of one that comes with the agent."""
        gone = {e.name for e in self.entries if e.scope is Scope.BUILTIN and e.state is State.SHADOWED}
        return [entry for entry in self.listed if entry.name in gone]

    @property
    def tally(self) -> dict[str, int]:
        """How many skills, apart from built-in ones, the model gets in each way."""
        own = [entry for entry in self.entries if entry.scope is not Scope.BUILTIN]
        labels = Counter(entry.label if entry.state in LISTED else "not shown" for entry in own)
        return {label: labels[label] for label in TALLIED}

    @property
    def tokens(self) -> int:
        """An estimate of what the listed skills add to every request."""
        return self.tokens_of(sum(entry.size for entry in self.entries))

    @property
    def builtin_tokens(self) -> int:
        """The share of those that the built-in skills have."""
        return self.tokens_of(sum(entry.size for entry in self.entries if entry.scope is Scope.BUILTIN))

    def tokens_of(self, size: int) -> int:
        return round(size / self.bytes_per_token)
