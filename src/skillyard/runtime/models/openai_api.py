"""The Chat Completions API, which Ollama, llama.cpp and many others speak too."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from skillyard.runtime.models.messages import Message, Reply, Tokens, ToolCall
from skillyard.runtime.tools import Tool

CLIENT = "OpenAI"
KEY_HEADER = "authorization"


class _Function(Struct):
    name: str
    arguments: str | dict[str, Any] | None = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(Struct):
    message: _Message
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
    message = choice.message
    calls = tuple(
        ToolCall(call.id or f"call_{len(history)}_{number}", call.function.name, _arguments(call.function))
        for number, call in enumerate(message.tool_calls or ())
    )
    text = message.content or message.refusal or ""
    echo = {"role": "assistant", "content": text, "tool_calls": list(map(_echoed, calls))}
    if message.reasoning_content:
        echo["reasoning_content"] = message.reasoning_content
    tokens = Tokens(usage.prompt_tokens or 0, usage.completion_tokens or 0)
    return Reply(text, calls, tokens, choice.finish_reason == "length", echo)


def _message(message: Message) -> Any:
    if isinstance(message, str):
        return {"role": "user", "content": message}
    return message._echo if isinstance(message, Reply) else message.result.for_openai(message.call.id)


def _arguments(function: _Function) -> dict[str, Any] | str:
    if not function.arguments or isinstance(function.arguments, dict):
        return function.arguments or {}
    try:
        return msgspec.json.decode(function.arguments, type=dict[str, Any])
    except (msgspec.MsgspecError, RecursionError):
        return function.arguments


def _echoed(call: ToolCall) -> dict[str, Any]:
    """Servers parse earlier calls for their chat template, and refuse a conversation with broken JSON."""
    arguments = json.dumps(call.arguments if isinstance(call.arguments, dict) else {})
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}
