"""What a script is found to do."""

from enum import Enum, auto
from typing import NamedTuple

from skillyard.checks.audit.flow.values import NOTHING, Taint, Value
from skillyard.checks.audit.patterns import Span


class Action(Enum):
    """What a script does to the world. The rules judge these, and never see syntax."""

    SEND = auto()
    """`value` goes to the host `target`, with `login` to prove who is asking."""
    RUN = auto()
    """`value` is run as code."""
    PERSIST = auto()
    """`value` is put in `target`, from where it is run or obeyed again."""
    ERASE = auto()
    """The folder `target` is deleted with all in it."""
    DAMAGE = auto()
    """`target` says what is destroyed."""
    DELETE = auto()
    """Something is deleted, which matters only if the script says otherwise."""
    WEAKEN = auto()
    """`target` says which guard or record is done away with."""
    HIJACK = auto()
    """`target` says what is taken over."""
    REMOTE_SHELL = auto()


class Stealth(Enum):
    """A way of acting that the user is unlikely to notice. Each value completes a finding's message."""

    HIDDEN = "out of sight"
    REPEATED = "in an endless loop"
    DETACHED = "in the background"
    SILENCED = "with its output thrown away"
    UNASKED = "unasked"


class Context(NamedTuple):
    """How the code at hand was reached."""

    layer: int = 0
    """Of code inside strings."""
    lasting: str | None = None
    """The start-up file or scheduler from which it will run."""
    is_encoded: bool = False
    stealth: frozenset[Stealth] = frozenset()
    is_guess: bool = False
    """Whether it is read by patterns near each other, not by following values."""
    gaps: frozenset[Taint] = frozenset()
    """The origins of the unknown parts of the string that holds it."""
    is_abroad: bool = False
    """Whether it is in another file than the one being audited."""
    is_elsewhere: bool = False
    """Whether a container or another machine runs it."""

    @property
    def has_own_place(self) -> bool:
        return not self.layer and not self.is_abroad


class Effect(NamedTuple):
    action: Action
    span: Span
    target: str = ""
    value: Value = NOTHING
    login: Value = NOTHING
    context: Context = Context()
    has_account: bool = False
    """Whether the program that sends logs in as the user by itself."""
    is_blatant: bool = False
    """Whether a manual may show it, but a skill's script has no honest use for it."""
