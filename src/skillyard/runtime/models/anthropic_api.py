"""The Messages API."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import msgspec
from msgspec import Struct

from skillyard.runtime.models.messages import Message, Reply, Tokens, ToolCall
from skillyard.runtime.tools import Tool

_MAX_OUTPUT_TOKENS = 16_000


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] | str = {}


class _Usage(Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None


class _Message(Struct):
    content: list[dict[str, Any]]
    stop_reason: str | None = None
    usage: _Usage | None = None


def send(client: Any, system: str, history: Sequence[Message], tools: Sequence[Tool], **rest: Any) -> Reply:
    if system:
        rest["system"] = system
    if tools:
        rest["tools"] = [tool.for_anthropic() for tool in tools]
    messages = [
        {"role": "assistant" if is_reply else "user", "content": [b for part in parts for b in _blocks(part)]}
        for is_reply, parts in groupby(history, lambda message: isinstance(message, Reply))
    ]
    answer = client.messages.with_raw_response.create(
        messages=messages, max_tokens=_MAX_OUTPUT_TOKENS, **rest
    )
    message = msgspec.json.decode(answer.http_response.read(), type=_Message)
    blocks, usage = msgspec.convert(message.content, list[_Block]), message.usage or _Usage()
    inputs = usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens
    return Reply(
        "".join(block.text for block in blocks if block.type == "text"),
        tuple(ToolCall(block.id, block.name, block.input) for block in blocks if block.type == "tool_use"),
        Tokens(sum(filter(None, inputs)), usage.output_tokens or 0),
        is_cut_off=message.stop_reason in ("max_tokens", "model_context_window_exceeded"),
        is_refusal=message.stop_reason == "refusal",
        _echo=message.content,
        _api=__name__,
    )


def _blocks(message: Message) -> Any:
    if isinstance(message, str):
        return [{"type": "text", "text": message}]
    return message._echo if isinstance(message, Reply) else [message.result.for_anthropic(message.call.id)]
