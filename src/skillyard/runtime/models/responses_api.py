"""OpenAI's Responses API. Its current models take tools through no other."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from skillyard.runtime.models.messages import Message, Reply, Tokens, ToolCall, parsed_arguments
from skillyard.runtime.tools import Tool


class _Part(Struct):
    type: str
    text: str = ""
    refusal: str = ""


class _Item(Struct):
    type: str
    content: list[_Part] | None = None
    call_id: str = ""
    name: str = ""
    arguments: str | dict[str, Any] | None = None


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None


class _Cause(Struct):
    reason: str | None = None
    message: str | None = None


class _Response(Struct):
    output: list[dict[str, Any]]
    status: str | None = None
    incomplete_details: _Cause | None = None
    error: _Cause | None = None
    usage: _Usage | None = None


def send(client: Any, system: str, history: Sequence[Message], tools: Sequence[Tool], **rest: Any) -> Reply:
    if system:
        rest["instructions"] = system
    if tools:
        rest["tools"] = [tool.for_responses() for tool in tools]
    # Nothing is stored with the provider, so its reasoning comes back encrypted and is sent again.
    answer = client.responses.with_raw_response.create(
        input=[item for message in history for item in _items(message)], store=False, **rest
    )
    response = msgspec.json.decode(answer.http_response.read(), type=_Response)
    if response.status not in (None, "completed", "incomplete"):
        cause = response.error.message if response.error else "no reason given"
        raise msgspec.ValidationError(f"the response is {response.status}: {cause}")
    items, usage = msgspec.convert(response.output, list[_Item]), response.usage or _Usage()
    parts = [part for item in items if item.type == "message" for part in item.content or ()]
    calls = (item for item in items if item.type == "function_call")
    is_filtered = (response.incomplete_details or _Cause()).reason == "content_filter"
    return Reply(
        "".join(part.text or part.refusal for part in parts),
        tuple(ToolCall(call.call_id, call.name, parsed_arguments(call.arguments)) for call in calls),
        Tokens(usage.input_tokens or 0, usage.output_tokens or 0),
        is_cut_off=response.status == "incomplete" and not is_filtered,
        is_refusal=is_filtered or any(part.type == "refusal" for part in parts),
        _echo=response.output,
        _api=__name__,
    )


def _items(message: Message) -> Any:
    if isinstance(message, str):
        return [{"role": "user", "content": message}]
    return message._echo if isinstance(message, Reply) else [message.result.for_responses(message.call.id)]
