"""What a script is found to do."""

from enum import Enum, auto
from typing import NamedTuple

from skillyard.checks.audit.flow.values import NOTHING, Value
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
    REMOTE_SHELL = auto()


class Effect(NamedTuple):
    action: Action
    span: Span
    target: str = ""
    value: Value = NOTHING
    login: Value = NOTHING
    lasting: str | None = None
    """The start-up file or scheduler from which this will happen."""
    is_encoded: bool = False
    is_guess: bool = False
    """Found by patterns near each other, not by following a value."""
