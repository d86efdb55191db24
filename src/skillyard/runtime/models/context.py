"""Notices when a local server has less room than a request needs. Ollama then cuts it short silently."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from skillyard.runtime.models.messages import Message, Reply
from skillyard.runtime.tools import Tool

ADVICE = (
    "Give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), or lower the catalog's budget."
)

_BYTES_PER_TOKEN = 4.5  # few tokenizers get more into one, so the estimate errs on the low side
_USUAL_SIZES = (2048, 4096, 8192, 16384, 32768)
_SECONDS = 5


class _Running(Struct):
    name: str
    context_length: int | None = None


class _Processes(Struct):
    models: list[_Running]


def tokens_needed(system: str, history: Sequence[Message], tools: Sequence[Tool]) -> int:
    texts = [system, *map(_text, history), *(json.dumps(tool.for_anthropic()) for tool in tools)]
    return int(sum(len(text.encode(errors="replace")) for text in texts) / _BYTES_PER_TOKEN)


def too_small(http: Any, url: str, model: str, needed: int, read: int) -> int | None:
    """The context's size, if that is less than `needed`. `read` is the input that the server reported."""
    if needed <= _USUAL_SIZES[0]:
        return None
    if size := _size_in_ollama(http, url, model):
        return size if size < needed else None
    return read if read in _USUAL_SIZES and read < needed else None


def _size_in_ollama(http: Any, url: str, model: str) -> int | None:
    """Known only once the model is loaded. Other servers have no such address."""
    import httpx2  # slow to import, and loaded with the SDK by now

    try:
        answer = http.get(f"{url.removesuffix('/v1')}/api/ps", timeout=_SECONDS)
        running = msgspec.json.decode(answer.content, type=_Processes).models
    except (httpx2.HTTPError, msgspec.MsgspecError):
        return None
    return next((one.context_length for one in running if one.name in (model, f"{model}:latest")), None)


def _text(message: Message) -> str:
    if isinstance(message, str):
        return message
    return message.text if isinstance(message, Reply) else message.result.text
