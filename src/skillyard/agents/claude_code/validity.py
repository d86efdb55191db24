"""Values that make Claude Code ignore the whole settings file that they are in."""

from collections.abc import Iterator
from typing import Any

from skillyard.agents.listing import Reason
from skillyard.agents.settings import FLAG, SettingsFile, ValueKind

_OVERRIDES = ("on", "name-only", "user-invocable-only", "off")
_MODES = ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan")


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**53


def _one_of(choices: tuple[str, ...]) -> ValueKind:
    return ValueKind(
        "one of " + ", ".join(f'"{choice}"' for choice in choices), lambda value: value in choices
    )


_TEXT = ValueKind("text in quotes", lambda value: isinstance(value, str))
_OBJECT = ValueKind("an object", lambda value: isinstance(value, dict))
_LIST = ValueKind("a list", lambda value: isinstance(value, list))
_COUNT = ValueKind("a whole number above 0", lambda value: is_number(value) and value > 0 and value % 1 == 0)

_KINDS = {
    "alwaysThinkingEnabled": FLAG,
    "apiKeyHelper": _TEXT,
    "cleanupPeriodDays": _COUNT,
    "disableAllHooks": FLAG,
    "disableBundledSkills": ValueKind(FLAG.wording, lambda value: value is None or isinstance(value, bool)),
    "disableWorkflows": FLAG,
    "enableAllProjectMcpServers": FLAG,
    "enabledPlugins": _OBJECT,
    "enabledPlugins.*": ValueKind(FLAG.wording, lambda value: isinstance(value, bool | list)),
    "env": _OBJECT,
    "includeCoAuthoredBy": FLAG,
    "model": _TEXT,
    "outputStyle": _TEXT,
    "permissions": _OBJECT,
    "permissions.additionalDirectories": _LIST,
    "permissions.allow": _LIST,
    "permissions.ask": _LIST,
    "permissions.defaultMode": _one_of(_MODES),
    "permissions.deny": _LIST,
    "skillListingBudgetFraction": ValueKind(
        "a number above 0 and at most 1", lambda value: is_number(value) and 0 < value <= 1
    ),
    "skillListingMaxDescChars": _COUNT,
    "skillOverrides": _OBJECT,
    "skillOverrides.*": _one_of(_OVERRIDES),
    "statusLine": _OBJECT,
}


def faults(file: SettingsFile) -> Iterator[Reason]:
    for keys, kind, value in _checked_values(file.data):
        if kind and not kind.accepts(value):
            text = f"`{'.'.join(keys)}` has an invalid value, so all of {file.path.name} is ignored"
            yield file.reason(text, f"make it {kind.wording}", *keys)


def _checked_values(data: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], ValueKind | None, Any]]:
    for key, value in data.items():
        yield (key,), None if "." in key else _KINDS.get(key), value
        for inner, inner_value in value.items() if isinstance(value, dict) else ():
            yield (key, inner), _KINDS.get(f"{key}.{inner}", _KINDS.get(f"{key}.*")), inner_value
