"""Tools as a model sees them: their definitions, its calls, and what comes back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import msgspec

from skillyard.errors import Refusal, SkillyardError, UnusableInput
from skillyard.util.wording import sendable

Arguments = str | Mapping[str, Any]


class Status(StrEnum):
    OK = "ok"
    ERROR = "error"
    """A wrong call, or a command that failed or ran out of time."""
    DENIED = "denied"
    """The call needed approval, and did not get it."""


class Denied(Refusal):
    """Neither a skill's `allowed-tools` nor the user allowed the call."""


@dataclass(frozen=True, slots=True)
class Request:
    """What the user is asked to approve."""

    tool: str
    """`Bash` (also for a skill's script), `Read` or `Write`."""
    subject: str
    """The command line, or the file's path."""
    content: str | None = None
    """What would be written."""


@dataclass(frozen=True, slots=True)
class Load:
    """A skill's instructions, or one of its files, reached the model."""

    skill: str
    file: str | None = None
    """Relative to the skill's folder. None for the instructions."""
    by_user: bool = False
    grants: tuple[str, ...] = ()
    """The entries of `allowed-tools` that now hold for the turn."""
    withheld: str | None = None
    """Why `allowed-tools` does not hold."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    text: str
    status: Status = Status.OK

    def for_openai(self, call_id: str) -> Any:
        """A message for the Chat Completions API."""
        return {"role": "tool", "tool_call_id": call_id, "content": self._marked()}

    def for_responses(self, call_id: str) -> Any:
        """An input item for the Responses API."""
        return {"type": "function_call_output", "call_id": call_id, "output": self._marked()}

    def for_anthropic(self, call_id: str) -> Any:
        """A content block for the Messages API."""
        failed = self.status is not Status.OK
        return {"type": "tool_result", "tool_use_id": call_id, "content": self.text, "is_error": failed}

    def _marked(self) -> str:
        return self.text if self.status is Status.OK else f"Error: {self.text}"


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: type[msgspec.Struct]
    perform: Callable[[Any], ToolResult]
    choices: Mapping[str, list[str]] = field(default_factory=dict)
    """The values to offer for a parameter. `perform` still has to check."""

    def for_openai(self) -> Any:
        function = {"name": self.name, "description": self.description, "parameters": self._schema()}
        return {"type": "function", "function": function}

    def for_responses(self) -> Any:
        # In strict mode, which is this API's default, no parameter can be left out.
        return {"type": "function", **self.for_openai()["function"], "strict": False}

    def for_anthropic(self) -> Any:
        return {"name": self.name, "description": self.description, "input_schema": self._schema()}

    def call(self, arguments: Arguments) -> ToolResult:
        """Whatever the model got wrong comes back as a result that it can act on."""
        try:
            result = self.perform(self._parsed(arguments))
        except SkillyardError as error:
            result = ToolResult(str(error), Status.DENIED if isinstance(error, Denied) else Status.ERROR)
        except OSError as error:
            result = ToolResult(error.strerror or str(error), Status.ERROR)
        return ToolResult(sendable(result.text) or "(empty)", result.status)

    def _parsed(self, arguments: Arguments) -> msgspec.Struct:
        try:
            text = (arguments or "{}") if isinstance(arguments, str) else msgspec.json.encode(arguments)
            given = msgspec.json.decode(text, type=dict[str, Any])
            present = {name: value for name, value in given.items() if value is not None}
            return msgspec.convert(present, self.parameters, strict=False)
        except (msgspec.MsgspecError, ValueError, TypeError, RecursionError) as error:
            raise UnusableInput(f"These are not valid arguments for {self.name}: {error}") from None

    def _schema(self) -> dict[str, Any]:
        (schema,) = msgspec.json.schema_components([self.parameters])[1].values()
        properties = {
            name: {**part, "enum": self.choices[name]} if name in self.choices else part
            for name, part in schema["properties"].items()
        }
        return {"type": "object", "properties": properties, "required": schema["required"]}


def call_among(tools: list[Tool], name: str, arguments: Arguments) -> ToolResult:
    if tool := next((tool for tool in tools if tool.name == name), None):
        return tool.call(arguments)
    offered = ", ".join(tool.name for tool in tools) or "none"
    return ToolResult(f"There is no tool {name!r}. The tools are: {offered}.", Status.ERROR)
