"""The Chat Completions API, which Ollama, llama.cpp, Gemini and many others speak."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from skillyard.runtime.models.messages import Message, Reply, Tokens, ToolCall, parsed_arguments
from skillyard.runtime.tools import Tool

_NOT_SENT_BACK = ("annotations", "index")


class _Function(Struct):
    name: str
    arguments: str | dict[str, Any] | None = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(Struct):
    message: dict[str, Any]
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


def send(client: Any, system: str, history: Sequence[Message], tools: Sequence[Tool], **rest: Any) -> Reply:
    messages = [{"role": "system", "content": system}] if system else []
    if tools:
        rest["tools"] = [tool.for_openai() for tool in tools]
    answer = client.chat.completions.with_raw_response.create(
        messages=[*messages, *map(_message, history)], **rest
    )
    completion = msgspec.json.decode(answer.http_response.read(), type=_Completion)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message = msgspec.convert(choice.message, _Message)
    calls = tuple(
        ToolCall(
            call.id or f"call_{len(history)}_{number}",
            call.function.name,
            parsed_arguments(call.function.arguments),
        )
        for number, call in enumerate(message.tool_calls or ())
    )
    text = message.content or message.refusal or ""
    echo = {**_kept(choice.message), "role": "assistant", "content": text}
    if calls:
        echo["tool_calls"] = list(map(_echoed, calls, choice.message["tool_calls"]))
    return Reply(
        text,
        calls,
        Tokens(usage.prompt_tokens or 0, usage.completion_tokens or 0),
        is_cut_off=choice.finish_reason == "length",
        is_refusal=bool(message.refusal) or choice.finish_reason in ("content_filter", "refusal"),
        _echo=echo,
        _api=__name__,
    )


def _message(message: Message) -> Any:
    if isinstance(message, str):
        return {"role": "user", "content": message}
    return message._echo if isinstance(message, Reply) else message.result.for_openai(message.call.id)


def _kept(fields: dict[str, Any]) -> dict[str, Any]:
    """Servers add fields of their own, such as Gemini's thought signatures, and want them back."""
    return {name: value for name, value in fields.items() if value and name not in _NOT_SENT_BACK}


def _echoed(call: ToolCall, received: dict[str, Any]) -> dict[str, Any]:
    """Servers parse earlier calls for their chat template, and refuse a conversation with broken JSON."""
    arguments = json.dumps(call.arguments if isinstance(call.arguments, dict) else {})
    function = {"name": call.name, "arguments": arguments}
    return {**_kept(received), "id": call.id, "type": "function", "function": function}
