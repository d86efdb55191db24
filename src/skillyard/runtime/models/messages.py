"""A conversation in no provider's terms."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from skillyard.runtime.tools import ToolResult


@dataclass(frozen=True, slots=True)
class Tokens:
    """As the provider reports them. Cached input counts as input."""

    input: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.input + other.input, self.output + other.output)


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any] | str
    """Text only if the model did not write a JSON object."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...]
    tokens: Tokens
    is_cut_off: bool
    is_refusal: bool = False
    """The model or the provider's filter declined to answer."""
    _echo: Any = field(default=None, repr=False, compare=False)
    """The message to send back, with what only its provider understands, such as signed reasoning."""
    _api: str = field(default="", repr=False, compare=False)
    """The module of the API in whose terms that is."""

    @property
    def refusal(self) -> str | None:
        """For the user."""
        if not self.is_refusal:
            return None
        return f"The model refused: {self.text}" if self.text else "The model refused to answer."


@dataclass(frozen=True, slots=True)
class ToolUse:
    call: ToolCall
    result: ToolResult


Message = str | Reply | ToolUse
"""A text is the user's."""


def parsed_arguments(arguments: str | dict[str, Any] | None) -> dict[str, Any] | str:
    if not arguments or isinstance(arguments, dict):
        return arguments or {}
    try:
        return msgspec.json.decode(arguments, type=dict[str, Any])
    except (msgspec.MsgspecError, RecursionError):
        return arguments
