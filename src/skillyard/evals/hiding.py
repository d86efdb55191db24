"""Keeps secrets out of what a judge is shown, and out of stored transcripts."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from skillyard.checks.audit.masking import mask_secrets
from skillyard.checks.audit.secrets.detector import Certainty, find_secrets, secrets_in_environment
from skillyard.checks.audit.secrets.names import is_secret_name
from skillyard.util.wording import sendable

Hide = Callable[[str], str]

_HIDDEN = "[hidden]"
_SHORTEST_SECRET = 8
_MOST_CHARACTERS_KEPT = 20_000


def hider(env: Mapping[str, str]) -> Hide:
    values = list(secrets_in_environment(env).values())
    values += (value.strip() for name, value in env.items() if name.upper().endswith("HEADERS"))
    values += re.findall(r"://([^/@\s]+)@", " ".join(env.values()))  # such as a proxy's login
    return _hider_of(values)


def cleaned(data: Any, hide: Hide) -> Any:
    """JSON data without secrets. One that a command gave away also goes from the reply that repeats it."""
    found = (secret for text in _texts(data) for secret in find_secrets(sendable(text).encode()))
    hide_repeats = _hider_of(secret.value for secret in found)

    def clean(value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {clean(key): clean(item, str(key)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [clean(item) for item in value]
        if not isinstance(value, str):
            return value
        if is_secret_name(name):
            return _HIDDEN
        text = hide_repeats(mask_secrets(sendable(hide(value)), Certainty.POSSIBLE))
        return text if len(text) <= _MOST_CHARACTERS_KEPT else f"{text[:_MOST_CHARACTERS_KEPT]} [...]"

    return clean(data)


def _hider_of(values: Iterable[str]) -> Hide:
    secrets = sorted({value for value in values if len(value) >= _SHORTEST_SECRET}, key=len, reverse=True)

    def hide(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, _HIDDEN)
        return text

    return hide


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list | tuple):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _texts(item)
